// A player's machine: runs hcd's watchdog while hcd answers, and the mission's while it does not.

hcd_on_playerReady = {true};
hcd_on_playerStart = {[]};
hcd_on_takeOver = {};
hcd_on_handBack = {};
hcd_on_action = {"hcd is not running on this computer." call hcd_say};
hcd_on_recovered = {format ["%1 is moving again.", _this] call hcd_say};
hcd_on_pass = {};

// Whose watchdog runs: "hcd" for the node on this machine, "server" for these scripts by the rules of the
// server's node, or "mission". None does until the first has had its chance to answer.
hcd_watcher = "";
hcd_session = call hcd_unique;
hcd_watchDue = 0;
hcd_silentSince = -1;
hcd_pressed = false;

hcd_say = {player groupChat _this};

// Takes a time. The 5 ms keep rounding from costing a frame.
hcd_isDue = {diag_tickTime >= _this - 0.005};

// [notice, value, seconds that a pass took] call hcd_notice
hcd_notice = {
	private "_value";
	_value = _this select 1;
	switch (_this select 0) do {
		case "pass": {(_value + [_this select 2]) call hcd_on_pass};
		case "recovered": {_value call hcd_on_recovered};
		case "failed": {format ["%1 is still stuck", _value] call hcd_fnc_log};
		case "checked": {format ["Checked the movement of %1 AI.", _value] call hcd_say};
		case "cooldown": {"Wait a few seconds before recovering again." call hcd_say};
		case "not-leader": {"Only the group's leader can recover its AI." call hcd_say};
		case "no-units": {"You have no AI to recover." call hcd_say};
	};
};

hcd_stopWatching = {
	call hcd_stopPasses;
	call hcd_stopRecoveries;
	1e10 call hcd_release;
};

// Takes the cause.
hcd_handBack = {
	call hcd_stopWatching;
	// A new session, so that hcd does not go on with a recovery that is finished.
	hcd_session = call hcd_unique;
	hcd_watcher = "mission";
	("the mission's watchdog runs: " + _this) call hcd_fnc_log;
	call hcd_on_handBack;
	if (hcd_pressed) then {hcd_pressed = false; "recover" call hcd_on_action};
};

// [the new watcher, what to log] call hcd_takeOver
hcd_takeOver = {
	call hcd_stopWatching;
	call hcd_on_takeOver;
	hcd_watcher = _this select 0;
	(_this select 1) call hcd_fnc_log;
};

// Takes the error. One call may fail on a busy machine, so this waits for more,
// though not for long while a unit or the player is waiting.
hcd_onSilence = {
	if (hcd_watcher in ["server", "mission"]) exitWith {hcd_watchDue = diag_tickTime + (if (hcd_hasExtension) then {10} else {300})};
	if (hcd_silentSince < 0) then {hcd_silentSince = diag_tickTime};
	hcd_watchDue = diag_tickTime + 0.2;
	if (diag_tickTime - hcd_silentSince < (if (count hcd_held > 0 || hcd_pressed || hcd_watcher == "") then {0.75} else {5})) exitWith {};

	(_this select 2) call hcd_handBack;
	call hcd_startAsking;
};

// [unit, command, argument] call hcd_order. Whatever a reply says, only these seven commands are ever run.
hcd_order = {
	private ["_unit", "_argument"];
	_unit = _this select 0;
	_argument = _this select 2;
	if (!alive _unit || isPlayer _unit) exitWith {};
	if (_this select 1 == "doMove") exitWith {if (_argument call hcd_isPosition) then {_argument call hcd_doMove}};
	if (typeName _argument != "STRING") exitWith {};
	switch (_this select 1) do {
		case "enableAI": {if (_argument == "FSM") then hcd_enableFSM else {_unit enableAI _argument}};
		case "disableAI": {if (_argument == "FSM") then hcd_disableFSM};
		case "doStop": hcd_doStop;
		case "doFollow": hcd_doFollow;
		case "setUnitPos": {_unit setUnitPos _argument};
		case "doWatch": {_unit doWatch objNull};
	};
};

// [a watch call's reply, when the call began] call hcd_obey
hcd_obey = {
	private ["_reply", "_began", "_command", "_argument"];
	_reply = _this select 0;
	_began = _this select 1;
	{
		_command = _x select 0;
		_argument = _x select 1;
		{[_x call hcd_unitWithId, _command, _argument] call hcd_order} forEach (_x select 2);
	} forEach (_reply select 2);
	{
		_argument = if ((_x select 0) in ["recovered", "failed"]) then {(_x select 1) call hcd_unitWithId} else {_x select 1};
		[_x select 0, _argument, diag_tickTime - _began] call hcd_notice;
	} forEach (_reply select 3);
};

// Calls the node on this machine, which is preferred to the server's.
hcd_watch = {
	private ["_began", "_reply"];
	_began = diag_tickTime;
	hcd_watchDue = _began + 0.5;
	_reply = (["watch", hcd_session, time, hcd_pressed] + call hcd_sense) call hcd_call;
	if (_reply select 0 != "ok" || count _reply < 4) exitWith {(_reply + ["", "the answer is not hcd's"]) call hcd_onSilence};

	hcd_silentSince = -1;
	hcd_pressed = false;
	if (hcd_watcher != "hcd") then {["hcd", "hcd's watchdog runs"] call hcd_takeOver};
	[_reply, _began] call hcd_obey;
	// Asking often while a unit is held notices silence in time.
	hcd_watchDue = _began + ((_reply select 1) min (if (count hcd_held > 0) then {0.5} else {60}));
};

// Runs the watchdog in these scripts. The node hears of a unit that has come to stand, and of recoveries once they are over.
hcd_watchByRules = {
	if (hcd_passDue call hcd_isDue && {call hcd_runPass}) then {hcd_hasNews = true};
	if (hcd_recoveryDue call hcd_isDue) then hcd_runRecoveries;
	if (count hcd_endedRecoveries > 0 && count hcd_recoveries == 0) then {hcd_hasNews = true};
	call hcd_tellNews;
};

hcd_playerJob = {
	if (!hcd_running) exitWith {};
	if (hcd_watchDue call hcd_isDue) then hcd_watch;
	if (hcd_greetingDue call hcd_isDue) then hcd_greet;
	if (hcd_watcher == "server") then hcd_watchByRules;
	// A reply may never come, and a daemon that was restarted knows nothing of the held units.
	if (count hcd_held > 0) then {diag_tickTime call hcd_release};
};

// Takes the index of the first line wanted.
hcd_diagnose = {
	private "_request";
	_request = ["diagnose", hcd_session, time] + (call hcd_sense) + [_this];
	if (hcd_watcher == "server") exitWith {[_request, _this] call hcd_askForDiagnosis};
	[_request call hcd_call, _this] call hcd_onDiagnosis;
};

// [reply, the index that was asked for] call hcd_onDiagnosis
hcd_onDiagnosis = {
	private "_reply";
	_reply = _this select 0;
	if (_reply select 0 != "ok") exitWith {"diagnose" call hcd_on_action};
	{
		((if (_x select 0 == "") then {""} else {format ["%1: ", (_x select 0) call hcd_unitWithId]}) + (_x select 1)) call hcd_fnc_log;
	} forEach (_reply select 1);
	if (_reply select 2 > _this select 1) exitWith {(_reply select 2) call hcd_diagnose};
	format ["The diagnosis of %1 AI is in the game's log (RPT).", count hcd_units] call hcd_say;
};

// Takes "recover" or "diagnose".
hcd_act = {
	if (hcd_watcher == "mission" || !hcd_running) exitWith {_this call hcd_on_action};
	if (_this == "diagnose") exitWith {0 call hcd_diagnose};
	if (hcd_watcher == "server") exitWith {call hcd_press; call hcd_watchByRules};
	hcd_pressed = true;
	call hcd_watch;
};

// [unit, "recover" or "diagnose"] call hcd_fnc_addAction: adds that action and returns its id.
hcd_fnc_addAction = {
	private "_look";
	_look = if (_this select 1 == "diagnose") then {
		["<t color='#ffbd4c'>Diagnose my AI</t>", 1.2]
	} else {
		["<t color='#11ec52'>Recover my AI movement</t>", 1.1]
	};
	(_this select 0) addAction [
		_look select 0, "hcd\core\action.sqf", _this select 1, _look select 1, false, true, "",
		"alive _target && _target == player && leader group _target == _target"
	]
};

hcd_playerStart = {
	"hcd_answer" addPublicVariableEventHandler hcd_onAnswer;
	// A recovery's pauses are shorter than the timer's half second. The
	// timer must not come between a call and its orders.
	[] spawn {
		while {hcd_running} do {
			waitUntil {(hcd_watchDue min hcd_passDue min hcd_recoveryDue) call hcd_isDue || !hcd_running};
			hcd_playerJob call hcd_unpaused;
		};
	};
	format ["hooks: %1", call hcd_on_playerStart]
};

hcd_roles = hcd_roles + [["player", {!isNull player && {call hcd_on_playerReady}}, hcd_playerStart, hcd_playerJob, {1e10 call hcd_release}]];
