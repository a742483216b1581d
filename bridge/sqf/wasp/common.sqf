// WASP Warfare on the server and HCs.
//
// A piece of work is [body, town, state, mission time]. The body is the mission's own message, [tag, arguments...].
// A garrison or a town's gunner has its town and that town's state; other work has objNull and its kind.

// Takes a piece of work, and returns the arguments of its message.
hcd_wasp_arguments = {
	private "_arguments";
	_arguments = [];
	for "_i" from 1 to count (_this select 0) - 1 do {_arguments set [_i - 1, (_this select 0) select _i]};
	_arguments
};

// Takes a gun, and returns the man that the mission has made for it, or objNull.
hcd_wasp_assignedTo = {if (isNull _this) then {objNull} else {_this getVariable ["WFBE_StaticDefenseAssignedUnit", objNull]}};

// [[the mission's name, the name that keeps its function, the wrapper], ...]: returns the names that were found.
hcd_wasp_attach = {
	private ["_found", "_x"];
	_found = [];
	{
		if (!isNil (_x select 0)) then {
			missionNamespace setVariable [_x select 1, missionNamespace getVariable (_x select 0)];
			missionNamespace setVariable [_x select 0, _x select 2];
			_found set [count _found, _x select 0];
		};
	} forEach _this;
	_found
};
