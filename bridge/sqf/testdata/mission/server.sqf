WFBE_HEADLESSCLIENTS_ID = [];
standin_scans = 0;

HandleSpecial = {
	private "_seat";
	_seat = group (_this select 1);
	if (_this select 0 == "connected-hc") then {WFBE_HEADLESSCLIENTS_ID = WFBE_HEADLESSCLIENTS_ID - [_seat] + [_seat]};
};
"standin_special" addPublicVariableEventHandler {(_this select 1) call HandleSpecial};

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

// The four kinds of work. Each takes sizes; an empty list of HCs keeps most of them from any hook.

standin_men = {
	private "_men";
	_men = [];
	for "_i" from 1 to _this do {_men set [_i - 1, "Soldier"]};
	_men
};

standin_town = {
	private "_order";
	_order = [standin_place, east, [], [], []];
	{
		(_order select 2) set [_forEachIndex, _x call standin_men];
		(_order select 3) set [_forEachIndex, [_forEachIndex, 0, 0]];
		(_order select 4) set [_forEachIndex, grpNull];
	} forEach _this;
	if (count WFBE_HEADLESSCLIENTS_ID == 0) exitWith {_order call WFBE_CO_FNC_CreateTownUnits};
	_order call WFBE_CO_FNC_DelegateAITownHeadless;
	standin_place setVariable ["wfbe_town_teams", []];
};

standin_static = {
	private "_order";
	_order = [east, ["Soldier"], [[0, 0, 0]], grpNull, objNull, true];
	if (count WFBE_HEADLESSCLIENTS_ID == 0 || {_order call WFBE_CO_FNC_DelegateAIStaticDefenceHeadless == 0}) then {
		_order call WFBE_CO_FNC_CreateUnitForStaticDefence;
	};
};

standin_team = {
	private "_target";
	if (count WFBE_HEADLESSCLIENTS_ID == 0) exitWith {};
	_target = call WFBE_CO_FNC_PickLeastLoadedHC;
	if (isNull _target) then {_target = leader (WFBE_HEADLESSCLIENTS_ID select 0)};
	[_target, "HandleSpecial", ["delegate-aicom-team", 1, (_this select 0) call standin_men, [0, 0, 0], 0]] call WFBE_CO_FNC_SendToClient;
};

standin_patrol = {
	private "_target";
	_target = call WFBE_CO_FNC_PickLeastLoadedHC;
	if (isNull _target) exitWith {[1, (_this select 0) call standin_men, standin_place] spawn WFBE_CO_FNC_RunSidePatrol};
	[_target, "HandleSpecial", ["delegate-sidepatrol", 1, (_this select 0) call standin_men, standin_place]] call WFBE_CO_FNC_SendToClient;
};

serverInitComplete = true;
