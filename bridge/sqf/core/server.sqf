// The server: enrols HCs, keeps the roster and relays reports.

hcd_on_serverReady = {true};
hcd_on_serverStart = {[]};
hcd_on_report = {};
hcd_on_hasHC = {true};

hcd_match = call hcd_unique;
hcd_groupPrefix = "2.";
hcd_started = diag_tickTime;

// Every owner that has greeted the server, and the token that it was given.
hcd_owners = [];
hcd_tokens = [];

// The units of the living HCs, their owners and their tokens. One enters only by a report
// with its token, so neither a name nor a seat in an HC's group makes a player an HC.
hcd_hcs = [];
hcd_hcOwners = [];
hcd_hcTokens = [];
hcd_everHeard = false;
hcd_roster = str ["roster", hcd_match, []];
hcd_rosterSent = false;

// "hcd" or "mission": who placed, or would place, the latest work.
hcd_placer = "";

hcd_rosterDue = 0;
hcd_ownDue = 0;
hcd_censusDue = 0;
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

// Whether the unit in _x is still an enrolled HC's.
hcd_present = {alive _x && isPlayer _x && owner _x in hcd_hcOwners};

hcd_rebuildRoster = {
	private ["_units", "_owners", "_entries"];
	_units = [];
	_owners = [];
	_entries = [];
	hcd_hcTokens = [];
	{
		// An HC that reconnects may get its old body back.
		if (call hcd_present && !(_x in _units)) then {
			_units set [count _units, _x];
			_owners set [count _owners, owner _x];
			_entries set [count _entries, [owner _x, name _x call hcd_clean, true]];
			hcd_hcTokens set [count hcd_hcTokens, hcd_tokens select (hcd_owners find owner _x)];
		};
	} forEach hcd_hcs;
	hcd_hcs = _units;
	hcd_hcOwners = _owners;
	hcd_roster = str ["roster", hcd_match, _entries];
	hcd_rosterSent = false;
	// The units of an HC that has gone are the server's now.
	hcd_censusDue = 0;
};

// A report must not find the lists half rebuilt.
hcd_checkRoster = {if (hcd_present count hcd_hcs < count hcd_hcs) then {hcd_rebuildRoster call hcd_unpaused}};

// Returns whether the node took it.
hcd_sendRoster = {
	private "_reply";
	_reply = "hcd" callExtension hcd_roster;
	if (hcd_rosterSent && _reply == "[""ok""]") exitWith {true};
	_reply = _reply call hcd_parse;
	_reply call hcd_notePlacer;
	hcd_rosterSent = _reply select 0 == "ok";
	hcd_rosterSent
};

// [unit, the token that it gave, match] call hcd_welcomeHC. The answer goes to the
// unit's owner, whoever sent the greeting, so no other machine learns the new token.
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

// Takes a report that is not a listed HC's. Its owner's token lists the unit, in
// place of any earlier body; any other is answered with a welcome.
hcd_onStranger = {
	private ["_unit", "_owner", "_index"];
	_unit = _this select 0;
	if (!hcd_running || {typeName _unit != "OBJECT"} || {!(alive _unit && isPlayer _unit && owner _unit > 2)}) exitWith {};
	_owner = owner _unit;
	_index = hcd_owners find _owner;
	if (_index < 0 || hcd_tokens find (_this select 1) != _index) exitWith {[_unit, _this select 1, hcd_match] call hcd_welcomeHC};

	_index = (hcd_hcOwners + [_owner]) find _owner;
	hcd_hcs set [_index, _unit];
	hcd_hcOwners set [_index, _owner];
	hcd_everHeard = true;
	call hcd_rebuildRoster;
	call hcd_sendRoster;
	["hcd_report", _this] call hcd_onReport;
};

// [unit, token, [sequence, fps, groups, lag]], from any machine at all.
hcd_onReport = {
	private ["_message", "_index"];
	_message = _this select 1;
	if (typeName _message != "ARRAY" || {count _message < 3}) exitWith {};
	_index = hcd_hcTokens find (_message select 1);
	if (_index < 0 || hcd_hcs find (_message select 0) != _index) exitWith {_message call hcd_onStranger};
	"hcd" callExtension str (["relay", hcd_match, hcd_hcOwners select _index] + (_message select 2));
	(_message select 0) call hcd_on_report;
};

// The server is never picked, so its own groups are counted only once a minute.
hcd_reportOwn = {
	hcd_ownDue = (hcd_ownDue + 5) max (diag_tickTime + 3);
	if (hcd_ownDue > hcd_censusDue) then {
		hcd_censusDue = hcd_ownDue + 59;
		hcd_ownGroups = call hcd_census;
	};
	hcd_ownSequence = hcd_ownSequence + 1;
	"hcd" callExtension str ["relay", hcd_match, 2, hcd_ownSequence, diag_fps, hcd_ownGroups, call hcd_lag];
};

hcd_serverJob = {
	call hcd_checkRoster;
	if (call hcd_sendRoster && diag_tickTime >= hcd_ownDue) then hcd_reportOwn;
};

// With a player at the server, the timer ticks twice a second.
hcd_hostJob = {
	if (diag_tickTime < hcd_rosterDue) exitWith {};
	hcd_rosterDue = diag_tickTime + 1.75;
	call hcd_serverJob;
};

hcd_serverStart = {
	"hcd_report" addPublicVariableEventHandler hcd_onReport;
	format ["match %1; hooks: %2", hcd_match, call hcd_on_serverStart]
};

hcd_serverStop = {
	{[_x, hcd_hcTokens select _forEachIndex, ""] call hcd_welcomeHC} forEach hcd_hcs;
	hcd_hcs = [];
	hcd_hcTokens = [];
};

hcd_roles = hcd_roles + [[
	"server", {call hcd_on_serverReady}, hcd_serverStart, if (isDedicated) then {hcd_serverJob} else {hcd_hostJob}, hcd_serverStop
]];
