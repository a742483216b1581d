// WASP Warfare on the server: makes the work that no HC takes.
//
// Many creations at once freeze a machine, so garrisons and gunners wait in one queue.

hcd_wasp_queue = [];
hcd_wasp_worker = [] spawn {};

// [town, side, groups, vehicles] call hcd_wasp_enlist: the town's clean-up goes by these lists.
hcd_wasp_enlist = {
	private ["_town", "_men", "_x", "_forEachIndex"];
	isNil {
		_town = _this select 0;
		{
			_town setVariable [_x, (_town getVariable [_x, []]) + (_this select (2 + _forEachIndex))];
		} forEach ["wfbe_town_teams", "wfbe_active_vehicles"];
		// The commanders' ledger reckons a garrison's losses against this count.
		if ((_this select 1) in [west, east] && _town getVariable ["wfbe_ctl_ground_wave", false]) then {
			_men = 0;
			{_men = _men + count units _x} forEach (_this select 2);
			_town setVariable ["wfbe_ctl_lastspawn", (_town getVariable ["wfbe_ctl_lastspawn", 0]) + _men];
		};
	};
};

// Takes a garrison's piece, and makes it in one call with those of its town that are next in the queue.
hcd_wasp_makeGarrison = {
	private ["_hcd_order", "_hcd_made", "_next"];
	_hcd_order = call hcd_wasp_arguments;
	// A sixth argument means one thing to an HC and another to this function.
	_hcd_order resize 5;
	while {
		count hcd_wasp_queue > 0 && {
			_next = hcd_wasp_queue select 0;
			(_next select 0) select 0 == "delegate-townai" && _next select 1 == _this select 1 && _next select 2 == _this select 2
		}
	} do {
		call hcd_wasp_dequeue;
		for "_i" from 2 to 4 do {_hcd_order set [_i, (_hcd_order select _i) + ((_next select 0) select (_i + 1))]};
	};
	if (!(call hcd_on_wanted)) exitWith {};
	_hcd_made = _hcd_order call WFBE_CO_FNC_CreateTownUnits;
	// The town's own loop runs on meanwhile, and may have put it to sleep.
	if (!(call hcd_on_wanted)) exitWith {_hcd_made call hcd_remove};
	// The mission never does this while it has an HC. If it does not work, an HC gets the garrison as without hcd.
	if (count (_hcd_made select 0) == 0) exitWith {
		["town", "not made on the server"] call hcd_strike;
		[[["delegate-townai"] + _hcd_order + [(_this select 0) select 6]], call hcd_wasp_picker] call hcd_passOn;
	};
	[_hcd_order select 0, _hcd_order select 1, _hcd_made select 0, _hcd_made select 1] call hcd_wasp_enlist;
};

// Given its usual empty group, the mission's function makes a new one for each gun, and a side
// has only 144. So it is given the group of the last gunner, until that has twelve.
hcd_wasp_makeGunner = {
	private ["_hcd_order", "_hcd_team", "_hcd_crew"];
	if (!(call hcd_on_wanted)) exitWith {};
	_hcd_order = call hcd_wasp_arguments;
	_hcd_team = _hcd_order select 3;
	_hcd_crew = _hcd_team getVariable "hcd_wasp_crew";
	if (!isNil "_hcd_crew") then {_hcd_order set [3, if (count units _hcd_crew < 12) then {_hcd_crew} else {grpNull}]};
	{
		_hcd_team setVariable ["hcd_wasp_crew", _x];
		{_x setVariable ["WFBE_IsTownDefenderAI", true, true]} forEach units _x;
	} forEach ((_hcd_order call WFBE_CO_FNC_CreateUnitForStaticDefence) select 0);
};

hcd_wasp_dequeue = {
	private "_first";
	isNil {
		_first = hcd_wasp_queue select 0;
		hcd_wasp_queue set [0, ""];
		hcd_wasp_queue = hcd_wasp_queue - [""];
	};
	_first
};

// Takes the script that had the turn before. Each piece starts one of these, so an error strands no other piece.
hcd_wasp_drainQueue = {
	private "_hcd_work";
	// The mission may be about to overwrite the town's list of groups.
	while {sleep 1; !scriptDone _this} do {};
	while {count hcd_wasp_queue > 0} do {
		_hcd_work = call hcd_wasp_dequeue;
		_hcd_work call (if ((_hcd_work select 0) select 0 == "delegate-townai") then {hcd_wasp_makeGarrison} else {hcd_wasp_makeGunner});
	};
};

hcd_on_create = {
	switch ((_this select 0) select 0) do {
		case "delegate-aicom-team": {(call hcd_wasp_arguments) call WFBE_CO_FNC_RunCommanderTeam};
		case "delegate-sidepatrol": {(call hcd_wasp_arguments) call WFBE_CO_FNC_RunSidePatrol};
		default {
			isNil {
				hcd_wasp_queue set [count hcd_wasp_queue, _this];
				hcd_wasp_worker = hcd_wasp_worker spawn hcd_wasp_drainQueue;
			};
		};
	};
};
