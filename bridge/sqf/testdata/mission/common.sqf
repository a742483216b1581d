// Seconds that it takes to make each unit.
standin_pace = 0;
standin_pause = {if (standin_pace > 0) then {sleep standin_pace}};

// The groups for which this machine has started a script.
standin_driven = [];
standin_drive = {standin_driven set [count standin_driven, _this]};
WFBE_CO_FNC_WaypointSimple = {(_this select 0) setVariable ["standin_goal", _this select 1]; (_this select 0) call standin_drive};

standin_tell = {
	if (isServer) exitWith {call HandleSpecial};
	isNil {standin_special = _this; publicVariableServer "standin_special"};
};

// Takes a list of classes, and returns their new group.
standin_create = {
	private "_made";
	_made = createGroup east;
	{_made createUnit [_x, [0, 0, 0], [], 0, "NONE"]} forEach _this;
	_made
};

WFBE_CO_FNC_CreateVehicle = {(_this select 0) createVehicle [0, 0, 0]};

// [classes, position, side, lock, group]: returns [men, vehicles, group, crews].
// If the group is deleted meanwhile, each man gets one of his own.
WFBE_CO_FNC_CreateTeam = {
	private "_x";
	// Never declared, so they overwrite any caller's.
	_team = _this select 4;
	_vehicles = [];
	_soldiers = [];
	{
		if (_x isKindOf "Man") then {
			_man = (if (isNull _team) then {createGroup east} else {_team}) createUnit [_x, [0, 0, 0], [], 0, "NONE"];
			_soldiers = _soldiers + [_man];
			if (count _vehicles > 0) then {_man moveInCargo (_vehicles select 0)};
		} else {
			_vehicles = _vehicles + [[_x] call WFBE_CO_FNC_CreateVehicle];
		};
		call standin_pause;
	} forEach (_this select 0);
	[_soldiers, _vehicles, _team, []]
};

// Takes classes or a key, and returns what CreateTeam does.
standin_found = {
	[if (typeName _this == "STRING") then {["Soldier", "Soldier"]} else {_this}, [0, 0, 0], east, true, createGroup east] call WFBE_CO_FNC_CreateTeam
};

// [town, side, lists of classes, positions, teams]
standin_townCalls = 0;
WFBE_CO_FNC_CreateTownUnits = {
	private ["_garrison", "_hulls", "_made"];
	if (count _this != 5) then {call standin_wrongArguments};
	standin_townCalls = standin_townCalls + 1;
	_garrison = [];
	_hulls = [];
	{
		_made = _x call standin_found;
		if (!isNull (_made select 2)) then {
			_garrison = _garrison + [_made select 2];
			_hulls = _hulls + (_made select 1);
			(_made select 2) setVariable ["WFBE_TownAI_Town", _this select 0];
			(_made select 2) call standin_drive;
		};
	} forEach (_this select 2);
	[_garrison, _hulls]
};

// [side, classes, positions, team, gun, move in]. An empty team is replaced by a new one.
WFBE_CO_FNC_CreateUnitForStaticDefence = {
	private ["_gun", "_crew", "_man"];
	_gun = _this select 4;
	if (alive gunner _gun || _gun getVariable ["WFBE_StaticDefenseManningInProgress", false]) exitWith {[[]]};
	if (alive (_gun getVariable ["WFBE_StaticDefenseAssignedUnit", objNull])) exitWith {[[]]};
	_gun setVariable ["WFBE_StaticDefenseManningInProgress", true, true];
	call standin_pause;
	_crew = if (count units (_this select 3) == 0) then {createGroup east} else {_this select 3};
	_man = _crew createUnit [_this select 1 select 0, [0, 0, 0], [], 0, "NONE"];
	_gun setVariable ["WFBE_StaticDefenseAssignedUnit", _man, true];
	_man moveInGunner _gun;
	call standin_pause;
	_gun setVariable ["WFBE_StaticDefenseManningInProgress", false, true];
	[[_crew]]
};

// [side's number, classes, position, skill], and in the newer version six more, of which the last is an id.
WFBE_CO_FNC_RunCommanderTeam = {
	private "_founded";
	_founded = ((_this select 1) call standin_found) select 2;
	if (isNull _founded) exitWith {["aicom-team-ended", _this select 0, grpNull] call standin_tell};
	call standin_pause;
	_founded setVariable ["wfbe_aicom_hc", true, true];
	if (count _this > 9) then {_founded setVariable ["wfbe_aicom_pending_id", _this select 9, true]};
	["aicom-team-created", _this select 0, _founded] call standin_tell;
	_founded call standin_drive;
};

// [side's number, classes or a key, town]
WFBE_CO_FNC_RunSidePatrol = {
	private "_founded";
	_founded = ((_this select 1) call standin_found) select 2;
	if (isNull _founded) exitWith {["sidepatrol-ended", _this select 0, objNull] call standin_tell};
	call standin_pause;
	["sidepatrol-started", _this select 0, leader _founded] call standin_tell;
	_founded call standin_drive;
};

// [unit, function, body]. It spoils its argument.
WFBE_CO_FNC_SendToClient = {
	isNil {
		standin_message = _this select 2;
		(owner (_this select 0)) publicVariableClient "standin_message";
	};
	_this set [0, "spoilt"];
	_this set [1, "spoilt"];
};

commonInitComplete = true;
