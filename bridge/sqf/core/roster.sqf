// The server: the roster of HCs, and the facts that go with it.

hcd_on_hooks = {[]};
hcd_on_registered = {true};
hcd_on_unregistered = {};

// Whether the node has taken the roster, and still answers.
hcd_rosterSent = false;

// "hcd" or "mission": who placed, or would place, the latest work.
hcd_placer = "";
// The kinds of work that hcd places now.
hcd_placing = [];

hcd_mapFacts = [["game", hcd_game], ["world", worldName call hcd_clean], ["mission", missionName call hcd_clean], ["scripts", hcd_version]];
hcd_groupCounts = [];
hcd_people = 0;
hcd_seats = 0;
// [[call, count], ...]
hcd_timeouts = [];

hcd_onNoAnswer = {
	private ["_name", "_x"];
	if (!hcd_rosterSent) exitWith {};
	_name = _this select 0;
	if ({_x select 0 == _name} count hcd_timeouts == 0) then {hcd_timeouts set [count hcd_timeouts, [_name, 0]]};
	{if (_x select 0 == _name) then {_x set [1, (_x select 1) + 1]}} forEach hcd_timeouts;
};

// Empty groups count too: they use up a side's 144. Only new groups are asked for their side.
hcd_sides = [west, east, resistance, civilian];
hcd_sideGroups = [[], [], [], []];
hcd_knownGroups = [];
hcd_countGroups = {
	private ["_index", "_x", "_forEachIndex"];
	{
		_index = hcd_sides find side _x;
		if (_index >= 0) then {hcd_sideGroups set [_index, (hcd_sideGroups select _index) + [_x]]};
	} forEach (allGroups - hcd_knownGroups);
	hcd_knownGroups = allGroups;
	{
		hcd_sideGroups set [_forEachIndex, (hcd_sideGroups select _forEachIndex) - [grpNull]];
		hcd_groupCounts set [_forEachIndex, [str _x, count (hcd_sideGroups select _forEachIndex)]];
	} forEach hcd_sides;
};

// The engine does not list a player who waits to respawn, so the last count's bodies are asked too.
hcd_bodies = [];
hcd_countPeople = {
	private ["_seated", "_unlisted", "_x", "_forEachIndex"];
	_seated = call hcd_seated;
	hcd_seats = count _seated;
	_unlisted = hcd_bodies - _seated;
	hcd_bodies = _seated;
	{if (isPlayer _x) then {hcd_bodies set [count hcd_bodies, _x]}} forEach _unlisted;
	hcd_people = {isPlayer _x} count (hcd_bodies - (call hcd_knownHCs));
};

hcd_writeRoster = {
	private ["_entries", "_unit", "_registered", "_x"];
	_entries = [];
	{
		_unit = _x;
		_registered = _unit call hcd_on_registered;
		_entries set [count _entries, [owner _unit, name _unit call hcd_clean, true, str side group _unit, _registered, _unit call hcd_processOf]];
		if (!_registered) then {
			hcd_recheckDue = 0;
			_unit spawn hcd_on_unregistered;
		};
	} forEach hcd_hcs;
	hcd_roster = str ["roster", hcd_match, _entries, hcd_mapFacts + [
		["players", hcd_people], ["groups", hcd_groupCounts], ["timeouts", hcd_timeouts],
		["hooks", call hcd_on_hooks], ["checks", hcd_checks], ["placing", hcd_placing]
	]];
	hcd_rosterPost = "post " + hcd_roster;
};

// Logs a hand-over. Takes the latest reply to a roster or a pick.
hcd_notePlacer = {
	if (_this select 0 != "error") exitWith {
		if (hcd_placer != "hcd") then {"hcd answers for delegation" call hcd_fnc_log};
		hcd_placer = "hcd";
	};
	if (hcd_placer != "mission") then {("the mission places its own work: " + (_this select 2)) call hcd_fnc_log};
	hcd_placer = "mission";
};

// Returns whether the node took it.
hcd_sendRoster = {
	private "_reply";
	_reply = (hcd_roster call hcd_send) call hcd_parse;
	_reply call hcd_notePlacer;
	hcd_rosterSent = _reply select 0 == "ok";
	if (hcd_rosterSent) then {hcd_recheckDue = 0};
	hcd_rosterSent
};
