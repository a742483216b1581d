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

// Takes a man or a vehicle. The game can crash when a corpse is deleted from its
// seat, so the dead, and whatever holds one, are left to the mission.
hcd_mayDelete = {
	private "_x";
	local _this && alive _this && !isPlayer _this && {isPlayer _x || !(alive _x || isNull _x)} count crew _this == 0
};

// Takes a man or a vehicle, and returns whether it was deleted. The game can crash if two
// of one crew go in the same frame, so all scripts together delete one thing at a time.
hcd_deleteInTurn = {
	private ["_waiting", "_doomed"];
	waitUntil {
		isNil {
			_doomed = call hcd_mayDelete;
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

// [groups, vehicles] call hcd_remove: deletes what this machine holds of them, men
// first, and returns whether there was any. It pauses, so it needs the scheduler.
hcd_remove = {
	private ["_men", "_any", "_x", "_forEachIndex"];
	_men = [];
	{_men = _men + units _x} forEach (_this select 0);
	_any = false;
	{_any = _x call hcd_deleteInTurn || _any} forEach (_men + (_this select 1));
	// A deleted unit leaves its group only in a later frame.
	(_this select 0) spawn {
		sleep 1;
		{if (count units _x == 0) then {deleteGroup _x}} forEach _this;
	};
	_any
};

// name call hcd_removeCopy. It goes by the marks, so only once they have proved true.
hcd_removeCopy = {
	if (!("taking over" call hcd_isOpen)) exitWith {};
	if ([[_this, allGroups] call hcd_partsOf, [_this, vehicles] call hcd_partsOf] call hcd_remove) then {
		("removed copy " + _this) call hcd_fnc_log;
	};
};
