// A player's machine with no node of its own: asks the server to pass its calls on. relay.sqf is the other end.

// Any machine can set a public variable. So the server knows this player by a token that it
// sent to this machine alone, and this machine knows the server by the echo of a secret.
hcd_askToken = "";
hcd_askSecret = call hcd_unique;

// When to send the next watch call, or to give up waiting for an answer.
hcd_askDue = 1e10;
// The mission time that the next watch call is due at, or -1 if none is.
hcd_askTime = -1;
hcd_askSerial = 0;
// The watch call that awaits its answer, or [].
hcd_asked = [];
hcd_askMisses = 0;

// A player at the server has no one to ask.
hcd_startAsking = {if (!isServer) then {hcd_askDue = 0}};

hcd_stopAsking = {
	hcd_askDue = 1e10;
	hcd_askTime = -1;
	hcd_asked = [];
	hcd_askMisses = 0;
};

// Takes the cause.
hcd_askLater = {
	if (hcd_watcher == "server") then {_this call hcd_handBack};
	call hcd_stopAsking;
	hcd_askDue = diag_tickTime + 30;
};

hcd_hasAI = {
	private "_x";
	{!isPlayer _x} count (units group player - [player]) > 0
};

// [serial, request] call hcd_sendAsk. A diagnosis has a negative serial: -1 less the line that it starts at.
hcd_sendAsk = {
	hcd_question = [player, hcd_askToken, hcd_askSecret, _this select 0, str (_this select 1)];
	publicVariableServer "hcd_question";
};

hcd_askJob = {
	if (count hcd_asked > 0) then {hcd_askMisses = hcd_askMisses + 1};
	if (hcd_askMisses >= 3) exitWith {"no answer from the server" call hcd_askLater};
	if (!call hcd_hasAI) exitWith {
		call hcd_stopAsking;
		hcd_pressed = false;
		hcd_askDue = diag_tickTime + 5;
	};
	// A call that the last answer has made late bears the time at which it was due, so that latency does not add up.
	if (abs (time - hcd_askTime) > 1.5) then {hcd_askTime = time};
	hcd_askSerial = (hcd_askSerial + 1) mod 100000;
	hcd_askDue = diag_tickTime + 2;
	hcd_asked = ["watch", hcd_session, hcd_askTime, hcd_pressed] + call hcd_sense;
	[hcd_askSerial, hcd_asked] call hcd_sendAsk;
};

// For the Recover action. If a call is on its way, its answer leads to the next at once.
hcd_askNow = {
	if (count hcd_asked > 0) exitWith {};
	hcd_askTime = time;
	call hcd_askJob;
};

// Takes the reply to hcd_asked.
hcd_onWatchAnswer = {
	if (_this select 0 == "none") exitWith {"hcd is in observe mode" call hcd_askLater};
	// One call may fail on a busy server. It counts as one that got no answer.
	if (hcd_watcher == "server" && "silent" in _this) exitWith {};
	if (_this select 0 != "ok" || count _this < 4) exitWith {format ["the server says: %1", (_this + [""]) select 2] call hcd_askLater};

	if (hcd_watcher != "server") then {["server", "hcd's watchdog runs, by way of the server"] call hcd_takeOver};
	if (hcd_asked select 3) then {hcd_pressed = false};
	hcd_asked = [];
	hcd_askMisses = 0;
	hcd_askTime = hcd_askTime + ((_this select 1) min 60);
	hcd_askDue = diag_tickTime - 0.005 + (((hcd_askTime - time) max 0) min 60);
	[_this, diag_tickTime] call hcd_obey;
	if (hcd_pressed) exitWith hcd_askNow;
	if (diag_tickTime >= hcd_askDue) then hcd_askJob;
};

// [secret, serial, token, reply as text]. [] in place of a reply means that the ask lacked this token.
hcd_onAnswer = {
	private ["_answer", "_serial", "_reply"];
	_answer = _this select 1;
	if (hcd_running && {typeName _answer == "ARRAY"} && {count _answer == 4} && {(_answer select 0) in [hcd_askSecret]}) then {
		_serial = _answer select 1;
		hcd_askToken = _answer select 2;
		_reply = if (typeName (_answer select 3) == "STRING") then {(_answer select 3) call hcd_parse} else {[]};
		if (_serial < 0) exitWith {if (count _reply > 0) then {[_reply, -1 - _serial] call hcd_onDiagnosis} else {0 call hcd_diagnose}};
		// The orders in an answer that was given up on are stale.
		if (_serial != hcd_askSerial || count hcd_asked == 0) exitWith {};
		if (count _reply > 0) then {_reply call hcd_onWatchAnswer} else {[_serial, hcd_asked] call hcd_sendAsk};
	};
};
