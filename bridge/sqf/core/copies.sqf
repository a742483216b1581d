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

hcd_deletedAt = -1e6;

// Takes a man or a vehicle, and returns whether it was deleted. The engine can crash if two
// of one crew go in the same frame, so all scripts together delete one thing at a time.
hcd_deleteInTurn = {
	private ["_waiting", "_doomed", "_x"];
	waitUntil {
		isNil {
			_doomed = local _this && !isPlayer _this && {isPlayer _x} count crew _this == 0;
			_waiting = _doomed && diag_tickTime <= hcd_deletedAt + 0.05;
			if (_doomed && !_waiting) then {
				deleteVehicle _this;
				hcd_deletedAt = diag_tickTime;
			};
		};
		!_waiting
	};
	_doomed
};

// name call hcd_removeCopy: deletes what this machine holds of it, men first, but no
// player, and no vehicle with one aboard. It pauses, so it needs the scheduler.
hcd_removeCopy = {
	private ["_parts", "_groups", "_any", "_x", "_forEachIndex"];
	_parts = [];
	_groups = [_this, allGroups] call hcd_partsOf;
	{_parts = _parts + units _x} forEach _groups;
	_any = false;
	{_any = _x call hcd_deleteInTurn || _any} forEach (_parts + ([_this, vehicles] call hcd_partsOf));
	if (_any) then {("removed copy " + _this) call hcd_fnc_log};
	// A deleted unit leaves its group only in a later frame.
	_groups spawn {sleep 1; {deleteGroup _x} forEach _this};
};
