// The server and HCs: the copies of a piece of work.
//
// Each attempt at a piece makes a copy, named "id.attempt". Its groups and
// vehicles carry that name on every machine, and are removed by it alone.

hcd_on_create = {};

// The server makes work only as its last attempt, so there these have nothing to do.
hcd_fnc_mark = {};
hcd_fnc_confirm = {true};

// [name, groups or vehicles] call hcd_partsOf
hcd_partsOf = {
	private ["_parts", "_name", "_x"];
	_parts = [];
	{
		_name = _x getVariable "hcd_copy";
		if (!isNil "_name" && {_name in [_this select 0]}) then {_parts set [count _parts, _x]};
	} forEach (_this select 1);
	_parts
};

// name call hcd_removeCopy: deletes what this machine holds of it, but no player, and no vehicle with one aboard.
hcd_removeCopy = {
	private ["_doomed", "_groups", "_part", "_x", "_forEachIndex"];
	_doomed = [];
	_groups = [_this, allGroups] call hcd_partsOf;
	{_doomed = _doomed + units _x} forEach _groups;
	{
		_part = _x;
		if ({isPlayer _x} count crew _part == 0) then {_doomed = _doomed + [_part]};
	} forEach ([_this, vehicles] call hcd_partsOf);
	if ({local _x && !isPlayer _x && {deleteVehicle _x; true}} count _doomed > 0) then {("removed copy " + _this) call hcd_fnc_log};
	// A deleted unit leaves its group only in a later frame.
	_groups spawn {sleep 1; {deleteGroup _x} forEach _this};
};
