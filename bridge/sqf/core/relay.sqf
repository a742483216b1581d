// The server: passes the watchdog's calls on for players who have no node. ask.sqf is the other end.
//
// An ask may come from any machine and hold anything. A test on an undefined value does not
// run its block, so every test here says what is let in, never what is kept out.

// For each owner that has asked: its number, its token, and
// [owner, how its calls begin, when it will have earned back all its calls, unit, until when it is cut off].
hcd_askOwners = [];
hcd_askTokens = [];
hcd_askers = [];

// [unit, token, secret, serial, request as text]. The answer is [secret, serial, token, reply as text].
hcd_onAsk = {
	private ["_ask", "_index", "_asker", "_earned"];
	_ask = _this select 1;
	if (hcd_running && {typeName _ask == "ARRAY"} && {count _ask == 5} && {typeName (_ask select 4) == "STRING"}) then {
		_index = hcd_askTokens find (_ask select 1);
		if (_index < 0) exitWith hcd_sendToken;
		_asker = hcd_askers select _index;
		// A call takes half a second to earn back, and a player may owe 20 s: that is 40 calls at once.
		_earned = ((_asker select 2) max diag_tickTime) + 0.5;
		if (_earned > diag_tickTime + 20) exitWith hcd_cutOff;
		_asker set [2, _earned];
		// The player's part comes last, so nothing in it can change whom the call is for. The extension sends one line or
		// none. If there is no extension, a call would have the game search its disk for one.
		(if (hcd_extension == "") then {""} else {"hcd" callExtension ((_asker select 1) + (_ask select 4) + "]")}) call hcd_sendAnswer;
	};
};

// The functions below read the locals of hcd_onAsk.

// Takes the reply. It goes to the asker's machine alone, whoever sent the ask.
hcd_sendAnswer = {
	hcd_answer = [_ask select 2, _ask select 3, hcd_askTokens select _index, _this];
	(_asker select 0) publicVariableClient "hcd_answer";
};

// An ask without a token could be anyone's, so it never counts against the player whom it names.
// Nor is it rationed, or another could use up the ration. It gets one small answer, and never reaches the node.
hcd_sendToken = {
	private "_unit";
	_unit = _ask select 0;
	if (typeName _unit == "OBJECT" && {isPlayer _unit && owner _unit > 2} && {typeName (_ask select 2) == "STRING" && typeName (_ask select 3) == "SCALAR"}) then {
		_index = (hcd_askOwners + [owner _unit]) find owner _unit;
		if (_index == count hcd_askOwners) then {
			hcd_askOwners set [_index, owner _unit];
			hcd_askers set [_index, [owner _unit, "", 0, objNull, 0]];
		};
		_asker = hcd_askers select _index;
		if (diag_tickTime < _asker select 4) exitWith {};
		// Another body gets another token, since the owner's number may have passed to another person.
		if (!(_unit in [_asker select 3])) then {
			hcd_askTokens set [_index, call hcd_unique];
			_asker set [1, format ["[""for-player"",%1,%2,", owner _unit, str (name _unit call hcd_clean)]];
			_asker set [3, _unit];
		};
		[] call hcd_sendAnswer;
	};
};

// The player is told once. Until the minute is over, their asks get nothing, not even a token.
hcd_cutOff = {
	format ["%1 (owner %2) calls the watchdog too often, and is cut off for a minute", name (_asker select 3), _asker select 0] call hcd_fnc_log;
	str ["error", "limit", "too many calls"] call hcd_sendAnswer;
	hcd_askTokens set [_index, call hcd_unique];
	_asker set [4, diag_tickTime + 60];
};

"hcd_question" addPublicVariableEventHandler hcd_onAsk;
