// The server: gives the rules to the players who have no node, and passes their accounts on. ask.sqf is the other end.
//
// A message may come from any machine and hold anything. A test on an undefined value does not
// run its block, so every test here says what is let in, never what is kept out.

// For each owner that has greeted the server: its number, its token, how its calls begin, and how many it has made lately.
hcd_guestOwners = [];
hcd_guestTokens = [];
hcd_guestHeads = [];
hcd_guestCalls = [];

// A player may make this many calls in a minute, so that a flood cannot crowd the roster out of the extension's queue.
hcd_mostGuestCalls = 20;
hcd_noGuestCalls = [];
hcd_rechecks = hcd_rechecks + [{hcd_guestCalls = +hcd_noGuestCalls}];

// [token, request as text] is posted. With a third value, the player wants the reply.
// The player's part comes last, so nothing in it can change whom the call is for. The extension sends one line or none.
hcd_onQuestion = {
	private "_index";
	_this = _this select 1;
	if (typeName _this == "ARRAY" && {count _this > 1} && {typeName (_this select 1) == "STRING"}) then {
		_index = hcd_guestTokens find (_this select 0);
		if (_index < 0) exitWith hcd_onGreeting;
		hcd_guestCalls set [_index, (hcd_guestCalls select _index) + 1];
		if (hcd_guestCalls select _index > hcd_mostGuestCalls || count _this > 2) exitWith hcd_onRareQuestion;
		("post " + (hcd_guestHeads select _index) + (_this select 1) + "]") call hcd_send;
	};
};

// Takes [unit, secret]. A greeting could be anyone's, so it never counts against the player whom
// it names. Nor is it rationed, or another could use up the ration. It never reaches the node.
hcd_onGreeting = {
	private ["_unit", "_index"];
	_unit = _this select 0;
	if (hcd_running && {typeName _unit == "OBJECT"} && {isPlayer _unit && owner _unit > 2}) then {
		_index = (hcd_guestOwners + [owner _unit]) find owner _unit;
		if (_index == count hcd_guestOwners) then {
			hcd_guestOwners set [_index, owner _unit];
			hcd_guestTokens set [_index, call hcd_unique];
			hcd_guestCalls set [_index, 0];
			hcd_noGuestCalls set [_index, 0];
		};
		// The owner's number may have passed to another person.
		hcd_guestHeads set [_index, format ["[""for-player"",%1,%2,", owner _unit, str (name _unit call hcd_clean)]];
		[_index, _this select 1, "rules", call hcd_rulesForGuests] call hcd_answerGuest;
	};
};

// Takes a call that is past its player's ration, or that wants its reply. It reads hcd_onQuestion's _index.
hcd_onRareQuestion = {
	if (hcd_guestCalls select _index <= hcd_mostGuestCalls) exitWith {
		[_index, "", "reply", ((hcd_guestHeads select _index) + (_this select 1) + "]") call hcd_send] call hcd_answerGuest;
	};
	if (hcd_guestCalls select _index == hcd_mostGuestCalls + 1) then {
		format ["owner %1 calls the watchdog too often; its calls are dropped for up to a minute", hcd_guestOwners select _index] call hcd_fnc_log;
	};
};

// [guest's index, the secret to echo, "rules" or "reply", value] call hcd_answerGuest. It goes to that guest's machine alone.
hcd_answerGuest = {
	hcd_answer = [hcd_guestTokens select (_this select 0), _this select 1, _this select 2, _this select 3];
	(hcd_guestOwners select (_this select 0)) publicVariableClient "hcd_answer";
};

// Returns the rules, or the reason why the mission's watchdog is to run.
hcd_rulesForGuests = {
	if (count hcd_rules == 0 || call hcd_nodeIsAway) exitWith {"the server's node does not answer"};
	if (hcd_rule_mayAct) then {hcd_rules} else {"hcd is in observe mode"}
};

hcd_ruleListeners set [count hcd_ruleListeners, {
	private "_rules";
	_rules = call hcd_rulesForGuests;
	for "_index" from 0 to count hcd_guestOwners - 1 do {[_index, "", "rules", _rules] call hcd_answerGuest};
}];

"hcd_question" addPublicVariableEventHandler hcd_onQuestion;
