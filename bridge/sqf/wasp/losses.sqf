// WASP Warfare on the server: what becomes of work that is lost, dropped, or left by an HC that has gone.

// Returns text that changes when the town sleeps, wakes again, or is captured.
hcd_wasp_stateOf = {
	if (isNull _this) exitWith {""};
	str [
		_this getVariable ["wfbe_episode_spawned", false], _this getVariable ["hcd_wasp_wakings", 0],
		_this getVariable ["sideID", -1], _this getVariable ["wfbe_town_ai_epoch", 0]
	]
};

// Takes a side's number, and returns the object that holds its commander's accounts.
hcd_wasp_accountsOf = {(_this call WFBE_CO_FNC_GetSideFromID) call WFBE_CO_FNC_GetSideLogic};

// Takes a team's message. Only newer missions give a team an id, and refund it after 270 s without an answer.
hcd_wasp_pendingId = {if (count _this > 10) then {_this select 10} else {-1}};

hcd_on_wanted = {
	private ["_body", "_gun", "_id", "_x"];
	_body = _this select 0;
	if (call hcd_on_over) exitWith {false};
	switch (_body select 0) do {
		case "delegate-townai": {(_this select 1) call hcd_wasp_stateOf == _this select 2};
		case "delegate-ai-static-defence": {
			_gun = _body select 5;
			alive _gun && {!alive gunner _gun && !alive (_gun call hcd_wasp_assignedTo)}
				&& {(_this select 1) call hcd_wasp_stateOf == _this select 2}
				// The mission mans a base's gun itself after 45 s.
				&& {time < (_this select 3) + 30 || !(_gun getVariable ["WFBE_DefenseManningLoopActive", false])}
		};
		case "delegate-aicom-team": {
			_id = _body call hcd_wasp_pendingId;
			_id < 0 || {{_x select 0 == _id} count (((_body select 1) call hcd_wasp_accountsOf) getVariable ["wfbe_aicom_pending_ids", []]) > 0}
		};
		// After this long the mission may send the next patrol.
		default {time < (_this select 3) + (missionNamespace getVariable ["WFBE_C_PATROLS_DELAY_SPAWN", 360])};
	}
};

// The mission would take a garrison into a town that has just gone to sleep, and add another when it wakes.
hcd_on_keep = {(_this select 0) select 0 != "delegate-townai" || {call hcd_on_wanted}};

// An HC that stops while it mans a gun leaves a latch set, which turns every later attempt away.
hcd_on_lost = {
	if ((_this select 0) select 0 == "delegate-ai-static-defence") then {
		((_this select 0) select 5) setVariable ["WFBE_StaticDefenseManningInProgress", false, true];
	};
};

// Frees the slot that the work took. A wildcard's team took none, and the mission frees that of a team with an id.
hcd_on_dropped = {
	private "_body";
	_body = _this select 0;
	if (_body select 0 == "delegate-sidepatrol") then {["sidepatrol-ended", _body select 1, objNull] call HandleSpecial};
	if (_body select 0 == "delegate-aicom-team" && {_this select 2 == "team"} && {_body call hcd_wasp_pendingId < 0}) then {
		["aicom-team-ended", _body select 1, grpNull] call HandleSpecial;
	};
};

// [work, group, vehicles]
hcd_wasp_adoptGarrison = {
	private ["_town", "_side", "_group", "_listed"];
	_town = (_this select 0) select 1;
	_side = ((_this select 0) select 0) select 2;
	_group = _this select 1;
	// The mission sets this on the machine that drives the group.
	if (!isNil {_group getVariable "WFBE_TownAI_Town"}) exitWith {};
	_listed = _group in (_town getVariable ["wfbe_town_teams", []]);
	// The town has slept or changed hands meanwhile, and no clean-up would ever end this group's script.
	if (!_listed && {!((_this select 0) call hcd_on_wanted)}) exitWith {};
	_group setVariable ["WFBE_TownAI_Town", _town];
	_group setVariable ["WFBE_TownAI_Side", _side];
	_group setVariable ["WFBE_TownAI_Group", true];
	// The HC may have gone before it could announce the group.
	if (!_listed) then {[_town, _side, [_group], _this select 2] call hcd_wasp_enlist};
	[_town, _group, _side call WFBE_CO_FNC_GetSideID] execVM "Server\FSM\server_town_patrol.sqf";
};

// [unit, side's number]: returns the nearest town that the side does not hold, or objNull.
hcd_wasp_nearestTarget = {
	private "_nearest";
	_nearest = objNull;
	{
		if (_x getVariable ["sideID", -1] != _this select 1 && !(_x getVariable ["wfbe_is_naval_hvt", false])) then {
			if (isNull _nearest || {(_this select 0) distance _x < (_this select 0) distance _nearest}) then {_nearest = _x};
		};
	} forEach towns;
	_nearest
};

// The mission's script for a patrol would first make a new one, so this leads it from town to town instead.
hcd_wasp_adoptPatrol = {
	private ["_hcd_side", "_hcd_group", "_hcd_listed", "_hcd_target"];
	_hcd_side = ((_this select 0) select 0) select 1;
	_hcd_group = _this select 1;
	_hcd_listed = objNull;
	{if (group (_x select 0) == _hcd_group) then {_hcd_listed = _x select 0}} forEach (missionNamespace getVariable ["WFBE_ACTIVE_PATROLS", []]);
	if (isNull _hcd_listed) then {
		_hcd_listed = leader _hcd_group;
		["sidepatrol-started", _hcd_side, _hcd_listed] call HandleSpecial;
	};
	_hcd_target = objNull;
	while {hcd_running && {alive _x} count units _hcd_group > 0} do {
		if (isNull _hcd_target || {_hcd_target getVariable ["sideID", -1] == _hcd_side}) then {
			_hcd_target = [leader _hcd_group, _hcd_side] call hcd_wasp_nearestTarget;
			if (!isNull _hcd_target) then {[_hcd_group, getPosATL _hcd_target, "MOVE", 25] spawn WFBE_CO_FNC_WaypointSimple};
		};
		sleep 30;
	};
	if (hcd_running) then {["sidepatrol-ended", _hcd_side, _hcd_listed] call HandleSpecial};
};

// The newer mission makes a team that the commander knows the server's, 2 s after its HC has left.
// One that was never announced joins in the same way here.
hcd_wasp_adoptTeam = {
	private ["_body", "_group"];
	_body = (_this select 0) select 0;
	_group = _this select 1;
	if (_group in (((_body select 1) call hcd_wasp_accountsOf) getVariable ["wfbe_teams", []])) exitWith {};
	if (!isNil {_group getVariable "wfbe_aicom_disband"} || {!((_this select 0) call hcd_on_wanted)}) exitWith {};
	_group setVariable ["wfbe_aicom_pending_id", _body call hcd_wasp_pendingId];
	_group setVariable ["wfbe_aicom_hc", false, true];
	_group setVariable ["wfbe_aicom_founded", true, true];
	["aicom-team-created", _body select 1, _group] call HandleSpecial;
};

hcd_on_orphan = {
	switch (((_this select 0) select 0) select 0) do {
		case "delegate-townai": hcd_wasp_adoptGarrison;
		case "delegate-sidepatrol": hcd_wasp_adoptPatrol;
		case "delegate-aicom-team": hcd_wasp_adoptTeam;
	};
};
