// The server: enrols HCs, keeps the roster and relays reports.

hcd_on_serverReady = {true};
hcd_on_serverStart = {[]};
hcd_on_report = {};

hcd_match = call hcd_unique;
hcd_groupPrefix = "2.";
hcd_started = diag_tickTime;

// Every owner that has greeted the server, and the token that it was given.
hcd_owners = [];
hcd_tokens = [];

// The units of the living HCs. One enters only by a report with its token, so
// neither a name nor a seat in an HC's group makes a player an HC.
hcd_hcs = [];
hcd_everHeard = false;
hcd_roster = ["roster", hcd_match, []];
hcd_rosterSent = false;

// "hcd" or "mission": who placed, or would place, the latest work.
hcd_placer = "";

hcd_rosterDue = 0;
hcd_ownDue = 0;
hcd_ownSequence = 0;
hcd_ownGroups = [];

// Logs a hand-over. Takes the latest reply to a roster or a pick.
hcd_notePlacer = {
	if (_this select 0 != "error") exitWith {
		if (hcd_placer != "hcd") then {"hcd answers for delegation" call hcd_fnc_log};
		hcd_placer = "hcd";
	};
	if (hcd_placer != "mission") then {("the mission places its own work: " + (_this select 2)) call hcd_fnc_log};
	hcd_placer = "mission";
};

// Whether the unit in _x is still the HC that it was enrolled as.
hcd_present = {alive _x && isPlayer _x && owner _x == _x getVariable ["hcd_owner", -1]};

hcd_rebuildRoster = {
	private ["_units", "_entries"];
	_units = [];
	_entries = [];
	{
		if (call hcd_present) then {
			_units set [count _units, _x];
			_entries set [count _entries, [owner _x, name _x call hcd_clean, true]];
		};
	} forEach hcd_hcs;
	hcd_hcs = _units;
	hcd_roster = ["roster", hcd_match, _entries];
	hcd_rosterSent = false;
};

// Makes sure that the node has the roster as it is now, and returns whether it does.
hcd_syncRoster = {
	private "_reply";
	// isNil runs its code without a pause, so no report arrives half way.
	if (hcd_present count hcd_hcs < count hcd_hcs) then {isNil hcd_rebuildRoster};
	if (hcd_rosterSent) exitWith {true};
	_reply = hcd_roster call hcd_call;
	hcd_rosterSent = _reply select 0 == "ok";
	if (!hcd_rosterSent || hcd_placer != "hcd") then {_reply call hcd_notePlacer};
	hcd_rosterSent
};

// [unit, nonce, match] call hcd_welcomeHC. The answer goes to the unit's owner,
// whoever sent the greeting, so no other machine learns the token.
hcd_welcomeHC = {
	private ["_owner", "_index"];
	_owner = owner (_this select 0);
	_index = hcd_owners find _owner;
	if (_index < 0) then {
		_index = count hcd_owners;
		hcd_owners set [_index, _owner];
		hcd_tokens set [_index, call hcd_unique];
	};
	hcd_welcome = [_this select 1, _this select 2, _owner, hcd_tokens select _index, diag_tickTime - hcd_started];
	_owner publicVariableClient "hcd_welcome";
};

// [unit, nonce] call hcd_enrol. The unit replaces any earlier body of its owner.
hcd_enrol = {
	private "_unit";
	_unit = _this select 0;
	{if (owner _x == owner _unit) then {_x setVariable ["hcd_owner", -1]}} forEach hcd_hcs;
	_unit setVariable ["hcd_owner", owner _unit];
	_unit setVariable ["hcd_nonce", _this select 1];
	hcd_hcs = hcd_hcs - [_unit] + [_unit];
	hcd_everHeard = true;
	call hcd_rebuildRoster;
	call hcd_syncRoster;
};

// [unit, nonce, token, [sequence, fps, groups, lag]], from any machine at all.
hcd_onReport = {
	private ["_message", "_unit", "_owner", "_index"];
	_message = _this select 1;
	if (!hcd_running || {typeName _message != "ARRAY"} || {count _message < 4}) exitWith {};
	_unit = _message select 0;
	if (typeName _unit != "OBJECT" || {!(alive _unit && isPlayer _unit)}) exitWith {};
	_owner = owner _unit;
	_index = hcd_owners find _owner;
	if (_index < 0 || {hcd_tokens find (_message select 2) != _index}) exitWith {
		if (_owner > 2) then {[_unit, _message select 1, hcd_match] call hcd_welcomeHC};
	};
	if (!(_unit in hcd_hcs) || _unit getVariable ["hcd_owner", -1] != _owner) then {_message call hcd_enrol};
	(["relay", hcd_match, _owner] + (_message select 3)) call hcd_call;
	_unit call hcd_on_report;
};

// The server is never picked, so its own groups are counted for every sixth report only.
hcd_reportOwn = {
	hcd_ownDue = (hcd_ownDue + 5) max (diag_tickTime + 3);
	if (hcd_ownSequence mod 6 == 0) then {hcd_ownGroups = call hcd_census};
	hcd_ownSequence = hcd_ownSequence + 1;
	["relay", hcd_match, 2, hcd_ownSequence, diag_fps, hcd_ownGroups, call hcd_lag] call hcd_call;
};

hcd_serverJob = {
	if (diag_tickTime < hcd_rosterDue) exitWith {};
	hcd_rosterDue = diag_tickTime + 1.7;
	hcd_rosterSent = false;
	if (call hcd_syncRoster && diag_tickTime >= hcd_ownDue) then hcd_reportOwn;
};

hcd_serverStart = {
	"hcd_report" addPublicVariableEventHandler hcd_onReport;
	format ["match %1; hooks: %2", hcd_match, call hcd_on_serverStart]
};

hcd_serverStop = {{[_x, _x getVariable "hcd_nonce", ""] call hcd_welcomeHC} forEach hcd_hcs};

hcd_roles = hcd_roles + [["server", {call hcd_on_serverReady}, hcd_serverStart, hcd_serverJob, hcd_serverStop]];
