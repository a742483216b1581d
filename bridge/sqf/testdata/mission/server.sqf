WFBE_HEADLESSCLIENTS_ID = [];
standin_scans = 0;
WFBE_ACTIVE_PATROLS = [];
towns = if (isNil "standin_place") then {[]} else {[standin_place]};

// Both the match's logic and the one side's accounts.
WF_Logic = "Logic" createVehicle [0, 0, 0];
WF_Logic setVariable ["wfbe_hq", "Logic" createVehicle [0, 0, 0]];
WFBE_CO_FNC_GetSideLogic = {WF_Logic};
WFBE_CO_FNC_GetSideFromID = {east};
WFBE_CO_FNC_GetSideID = {1};

// [object, name, number or list] call standin_add
standin_add = {
	isNil {
		(_this select 0) setVariable [
			_this select 1, ((_this select 0) getVariable [_this select 1, if (typeName (_this select 2) == "ARRAY") then {[]} else {0}]) + (_this select 2)
		];
	};
};

// Takes a team's id, and returns whether it was pending.
standin_settle = {
	private ["_before", "_after", "_x"];
	_before = WF_Logic getVariable ["wfbe_aicom_pending_ids", []];
	_after = [];
	{if (_x select 0 != _this) then {_after = _after + [_x]}} forEach _before;
	WF_Logic setVariable ["wfbe_aicom_pending_ids", _after];
	count _after < count _before
};

standin_onTeam = {
	private "_id";
	_id = _this getVariable "wfbe_aicom_pending_id";
	if (!isNil "_id" && {_id >= 0} && {!(_id call standin_settle)}) exitWith {_this setVariable ["wfbe_aicom_disband", true, true]};
	[WF_Logic, "wfbe_teams", [_this]] call standin_add;
};

HandleSpecial = {
	switch (_this select 0) do {
		case "connected-hc": {WFBE_HEADLESSCLIENTS_ID = WFBE_HEADLESSCLIENTS_ID - [group (_this select 1)] + [group (_this select 1)]};
		case "update-town-delegation": {
			if (standin_old || {(_this select 4) in [(_this select 1) getVariable ["wfbe_town_ai_delegated_side", 0]]}) then {
				[_this select 1, "wfbe_town_teams", _this select 2] call standin_add;
				[_this select 1, "wfbe_active_vehicles", _this select 3] call standin_add;
			};
		};
		case "aicom-team-created": {(_this select 2) call standin_onTeam};
		case "aicom-team-ended": {[WF_Logic, "standin_refunds", 1] call standin_add};
		case "sidepatrol-started": {WFBE_ACTIVE_PATROLS = WFBE_ACTIVE_PATROLS + [[_this select 2, _this select 1]]};
		case "sidepatrol-ended": {[WF_Logic, "wfbe_side_patrols", -1] call standin_add};
	};
};
"standin_special" addPublicVariableEventHandler {(_this select 1) call HandleSpecial};

// In the newer version, the teams of an HC that has left become the server's after 2 s.
onPlayerDisconnected {
	if (!standin_old) then {
		[] spawn {
			sleep 2;
			{
				if (local leader _x) then {
					_x setVariable ["wfbe_aicom_hc", false, true];
					_x setVariable ["wfbe_aicom_founded", true, true];
				};
			} forEach (WF_Logic getVariable ["wfbe_teams", []]);
		};
	};
};

// The mission sees only the leaders of its listed groups.
standin_leaders = {
	private "_leaders";
	_leaders = [];
	{if (alive leader _x) then {_leaders set [count _leaders, leader _x]}} forEach WFBE_HEADLESSCLIENTS_ID;
	_leaders
};

// The HC that owns the fewest of the units that exist, by one pass over them all.
WFBE_CO_FNC_PickLeastLoadedHC = {
	private ["_choices", "_keys", "_tally", "_at", "_best", "_x"];
	standin_scans = standin_scans + 1;
	_choices = call standin_leaders;
	if (count _choices < 2) exitWith {(_choices + [objNull]) select 0};
	_keys = [];
	_tally = [];
	{_keys = _keys + [owner _x]; _tally = _tally + [0]} forEach _choices;
	{
		_at = _keys find owner _x;
		if (_at != -1) then {_tally set [_at, 1 + (_tally select _at)]};
	} forEach allUnits;
	_best = 0;
	{if (_x < _tally select _best) then {_best = _forEachIndex}} forEach _tally;
	_choices select _best
};

// [town, side, lists of classes, positions, teams]: from the lightest HC, each in turn. With none, nothing.
WFBE_CO_FNC_DelegateAITownHeadless = {
	private ["_ring", "_first", "_x"];
	(_this select 0) setVariable ["wfbe_town_ai_delegated_side", _this select 1];
	_ring = call standin_leaders;
	_first = (_ring find (call WFBE_CO_FNC_PickLeastLoadedHC)) max 0;
	if (count _ring == 0) exitWith {};
	{
		// Never declared, so they overwrite any caller's.
		_sizes = _forEachIndex;
		_place = _ring select ((_first + _forEachIndex) mod count _ring);
		[_place, "HandleSpecial", [
			"delegate-townai", _this select 0, _this select 1, [_x], [_this select 3 select _sizes], [_this select 4 select _sizes], 0
		]] call WFBE_CO_FNC_SendToClient;
	} forEach (_this select 2);
};

// [side, classes, positions, team, gun, move in]: returns how many gunners were sent.
WFBE_CO_FNC_DelegateAIStaticDefenceHeadless = {
	private ["_target", "_x"];
	{
		_target = call WFBE_CO_FNC_PickLeastLoadedHC;
		!isNull _target && {
			[_target, "HandleSpecial", [
				"delegate-ai-static-defence", _this select 0, [_x], [_this select 2 select 0], _this select 3, _this select 4, _this select 5
			]] call WFBE_CO_FNC_SendToClient;
			true
		}
	} count (_this select 1)
};

// The kinds of work. Each takes sizes; an empty list of HCs keeps most of them from any hook.
// A caller may set _class for the men, _cargo for more classes, and _town.

standin_men = {
	private "_men";
	_men = if (isNil "_cargo") then {[]} else {+_cargo};
	for "_i" from 1 to _this do {_men set [count _men, if (isNil "_class") then {"Soldier"} else {_class}]};
	_men
};

standin_town = {
	private "_order";
	_order = [if (isNil "_town") then {standin_place} else {_town}, east, [], [], []];
	{
		(_order select 2) set [_forEachIndex, _x call standin_men];
		(_order select 3) set [_forEachIndex, [_forEachIndex, 0, 0]];
		(_order select 4) set [_forEachIndex, grpNull];
	} forEach _this;
	(_order select 0) setVariable ["wfbe_episode_spawned", true];
	if (count WFBE_HEADLESSCLIENTS_ID == 0) exitWith {_order call WFBE_CO_FNC_CreateTownUnits};
	_order call WFBE_CO_FNC_DelegateAITownHeadless;
	if (standin_old) then {(_order select 0) setVariable ["wfbe_town_teams", []]};
};

// A town's gun, or a base's if the caller sets _base. The town's gunners are meant to share one team.
standin_gunners = createGroup resistance;
standin_static = {
	private "_order";
	standin_gun = "Gun" createVehicle [0, 0, 0];
	_order = [east, 1 call standin_men, [[0, 0, 0]], standin_gunners, standin_gun, true];
	if (!isNil "_base") then {
		standin_gun setVariable ["WFBE_DefenseManningLoopActive", true];
		_order spawn {
			sleep 45;
			if (!alive gunner (_this select 4)) then {(leader ((_this select 1) call standin_create)) moveInGunner (_this select 4)};
		};
	};
	if (count WFBE_HEADLESSCLIENTS_ID == 0 || {_order call WFBE_CO_FNC_DelegateAIStaticDefenceHeadless == 0}) then {
		_order call WFBE_CO_FNC_CreateUnitForStaticDefence;
	};
};

standin_teamSerial = 0;
standin_team = {
	private ["_hcUnit", "_body"];
	if (count WFBE_HEADLESSCLIENTS_ID == 0) exitWith {};
	_body = ["delegate-aicom-team", 1, (_this select 0) call standin_men, [0, 0, 0], 0];
	if (!standin_old) then {
		isNil {standin_teamSerial = standin_teamSerial + 1; _body set [5, standin_teamSerial]};
		_body = [_body select 0, _body select 1, _body select 2, _body select 3, 0, 0, "", 0, false, -1, _body select 5];
		[WF_Logic, "wfbe_aicom_pending_ids", [[_body select 10, time]]] call standin_add;
	};
	_hcUnit = call WFBE_CO_FNC_PickLeastLoadedHC;
	if (isNull _hcUnit) then {_hcUnit = leader (WFBE_HEADLESSCLIENTS_ID select 0)};
	[_hcUnit, "HandleSpecial", _body] call WFBE_CO_FNC_SendToClient;
	standin_loggedHC = _hcUnit;
};

standin_wildcard = {
	private ["_w6HcUnit", "_arguments"];
	_arguments = [1, (_this select 0) call standin_men, [0, 0, 0], 0];
	_w6HcUnit = call WFBE_CO_FNC_PickLeastLoadedHC;
	if (isNull _w6HcUnit) exitWith {_arguments spawn WFBE_CO_FNC_RunCommanderTeam};
	[_w6HcUnit, "HandleSpecial", ["delegate-aicom-team"] + _arguments] call WFBE_CO_FNC_SendToClient;
};

standin_patrol = {
	private "_hcUnit";
	[WF_Logic, "wfbe_side_patrols", 1] call standin_add;
	_hcUnit = call WFBE_CO_FNC_PickLeastLoadedHC;
	if (isNull _hcUnit) exitWith {[1, (_this select 0) call standin_men, standin_place] spawn WFBE_CO_FNC_RunSidePatrol};
	[_hcUnit, "HandleSpecial", ["delegate-sidepatrol", 1, (_this select 0) call standin_men, standin_place]] call WFBE_CO_FNC_SendToClient;
};

serverInitComplete = true;
