// A player's machine with no node of its own. It asks the server once for the rules, and is told of each change.
// With them it runs the watchdog itself, and tells the node only when a unit stands. relay.sqf is the other end.

// Any machine can set a public variable. So the server knows this player by a token that it sent to this
// machine alone, and this machine knows the server by that token, or at first by the echo of a secret.
hcd_askToken = "";
hcd_askSecret = call hcd_unique;

hcd_greetingDue = 1e10;

// The index of the first line that the latest request for a diagnosis wanted.
hcd_diagnosisFrom = 0;

// A player at the server has no one to ask.
hcd_startAsking = {if (!isServer) then {hcd_greetingDue = 0}};

// Takes what hcd_onQuestion does.
hcd_askServer = {
	hcd_question = _this;
	publicVariableServer "hcd_question";
};

hcd_greet = {
	hcd_greetingDue = diag_tickTime + 10;
	[player, hcd_askSecret] call hcd_askServer;
};

// Takes the rules, or the reason why there are none.
hcd_onRules = {
	hcd_greetingDue = 1e10;
	if (hcd_watcher == "hcd") exitWith {};
	if (typeName _this == "STRING") exitWith {
		if (hcd_watcher == "server") then {_this call hcd_handBack} else {("the server says: " + _this) call hcd_fnc_log};
	};
	_this call hcd_setRules;
	if (hcd_watcher == "server") exitWith {};
	["server", "hcd's watchdog runs, by way of the server"] call hcd_takeOver;
	call hcd_startPasses;
};

// Tells the node what the watchdog sees, and what it has done since the last account.
hcd_sendAccount = {
	private "_account";
	_account = ["account", hcd_session, time] + (call hcd_sense) + (call hcd_accountOfPasses) + [call hcd_accountOfRecoveries];
	[hcd_askToken, str _account] call hcd_askServer;
};

// In a fight some unit comes to stand at every pass. So news is rationed: two accounts at once, and then one
// in ten minutes, which has all that waited. Nothing that the watchdog does waits for an account.
hcd_hasNews = false;
hcd_accountDue = -1e6;

hcd_tellNews = {
	if (!hcd_hasNews || diag_tickTime < hcd_accountDue) exitWith {};
	hcd_hasNews = false;
	hcd_accountDue = (hcd_accountDue + 600) max diag_tickTime;
	call hcd_sendAccount;
};

// [request, the index of the first line wanted] call hcd_askForDiagnosis
hcd_askForDiagnosis = {
	hcd_diagnosisFrom = _this select 1;
	// The node judges by the timers, which only this machine has.
	if (hcd_diagnosisFrom == 0) then hcd_sendAccount;
	[hcd_askToken, str (_this select 0), true] call hcd_askServer;
};

// [token, secret, "rules" or "reply", value]
hcd_onAnswer = {
	private "_answer";
	_answer = _this select 1;
	if (hcd_running && {typeName _answer == "ARRAY"} && {count _answer == 4}
		&& {(_answer select 1) in [hcd_askSecret] || hcd_askToken != "" && (_answer select 0) in [hcd_askToken]}) then {
		hcd_askToken = _answer select 0;
		if (_answer select 2 == "rules") exitWith {(_answer select 3) call hcd_onRules};
		[(_answer select 3) call hcd_parse, hcd_diagnosisFrom] call hcd_onDiagnosis;
	};
};
