// WASP Warfare on the server and HCs.
//
// A piece of work is [body, town, state, mission time]. The body is the mission's own message, [tag, arguments...].
// A garrison or a town's gunner has its town and that town's state; other work has objNull and its kind.

// Each kind of work, and the tag of its message. A wildcard is a team or a patrol with another sender.
hcd_wasp_kinds = ["team", "patrol", "static", "town"];
hcd_wasp_tags = ["delegate-aicom-team", "delegate-sidepatrol", "delegate-ai-static-defence", "delegate-townai"];

// Takes a piece of work, and returns the arguments of its message.
hcd_wasp_arguments = {
	private "_arguments";
	_arguments = [];
	for "_i" from 1 to count (_this select 0) - 1 do {_arguments set [_i - 1, (_this select 0) select _i]};
	_arguments
};

// Takes a gun, and returns the man that the mission has made for it, or objNull.
hcd_wasp_assignedTo = {if (isNull _this) then {objNull} else {_this getVariable ["WFBE_StaticDefenseAssignedUnit", objNull]}};

// A hook is [the mission's name, the name that keeps its function, the wrapper].
hcd_wasp_attach = {
	missionNamespace setVariable [_this select 1, missionNamespace getVariable (_this select 0)];
	missionNamespace setVariable [_this select 0, _this select 2];
};

// The hooks that placing depends on, and [name, attached] for each.
hcd_wasp_hooks = [];
hcd_wasp_hookStates = [];

["hooks", ["placing"], "waits for the mission to start"] call hcd_addCheck;

// Takes hooks, and returns the names that the mission has.
hcd_wasp_attachAll = {
	private ["_found", "_x"];
	_found = [];
	{
		if (!isNil (_x select 0)) then {
			_x call hcd_wasp_attach;
			_found set [count _found, _x select 0];
		};
	} forEach _this;
	_found
};

// Fails the check if the mission lacks a function that hcd wraps, or has replaced the wrapper.
hcd_wasp_checkHooks = {
	private ["_attached", "_x", "_forEachIndex"];
	{
		_attached = str (missionNamespace getVariable [_x select 0, {}]) == str (_x select 2);
		hcd_wasp_hookStates set [_forEachIndex, [_x select 0, _attached]];
		if (!_attached) then {["hooks", format ["hcd is not attached to %1, so it places nothing", _x select 0]] call hcd_fail};
	} forEach hcd_wasp_hooks;
};
