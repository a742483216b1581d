// WASP Warfare on the server: its start, its list of HCs, and its end.

hcd_kinds = ["town", "static", "team", "patrol", "wildcard"];

// An HC passes one of these once it has seen the mission create a piece of that kind. See hc.sqf.
{
	["kind-" + _x, if (_x == "team") then {[_x, "wildcard"]} else {[_x]}, format ["waits for the mission to place a first %1 itself", _x]] call hcd_addCheck;
} forEach hcd_wasp_kinds;

hcd_wasp_registry = {missionNamespace getVariable ["WFBE_HEADLESSCLIENTS_ID", []]};

// The mission reaches an HC through the leader of a listed group, so being a member is not enough.
hcd_on_registered = {
	private "_x";
	{owner leader _x == owner _this} count (call hcd_wasp_registry) > 0
};

// While the mission's list is empty, towns, statics and teams reach no hook. So an
// HC that stays out of it for 30 s is handed to the mission's registration, and
// again after twice as long each time: HCs that share a UID push each other out.
hcd_on_unregistered = {
	private "_wait";
	if (isNull _this) exitWith {};
	_wait = _this getVariable ["hcd_wasp_wait", [0, 30]];
	// Missing now, but not at the last checks: the wait starts here.
	if (diag_tickTime - (_this getVariable ["hcd_wasp_missed", -1e6]) > 20) then {_wait set [0, diag_tickTime]};
	_this setVariable ["hcd_wasp_missed", diag_tickTime];
	_this setVariable ["hcd_wasp_wait", _wait];
	if (diag_tickTime < (_wait select 0) + (_wait select 1) || isNil "HandleSpecial") exitWith {};
	// Any other must be reseated first, which is the mission's own healer's job.
	if (side group _this != civilian || leader group _this != _this) exitWith {};
	// In observe mode, with no daemon, or after a failed check, nothing about the mission changes.
	call hcd_askMode;
	if (!hcd_rosterSent || hcd_observing || !("placing" call hcd_isOpen)) exitWith {};

	_this setVariable ["hcd_wasp_wait", [diag_tickTime, (2 * (_wait select 1)) min 600]];
	format ["the mission has not registered the HC with owner %1; handing it over", owner _this] call hcd_fnc_log;
	["connected-hc", _this] call HandleSpecial;
};

hcd_on_hasHC = {{alive leader _x && owner leader _x > 2} count (call hcd_wasp_registry) > 0};

// The older mission also names a side whose base was destroyed. Only a side that still has its HQ is sure to have won.
hcd_on_result = {
	private "_side";
	_side = if (isNil "WF_Logic") then {""} else {WF_Logic getVariable ["WF_Winner", ""]};
	if (_side in [west, east, resistance] && {alive ((_side call WFBE_CO_FNC_GetSideLogic) getVariable ["wfbe_hq", objNull])}) then {_side} else {""}
};

hcd_on_serverReady = {
	missionNamespace getVariable ["commonInitComplete", false] && missionNamespace getVariable ["serverInitComplete", false]
};

hcd_on_hooks = {hcd_wasp_hookStates};

hcd_on_serverStart = {
	private ["_lacking", "_found", "_x"];
	if (!isNil "WFBE_GameOver") then {hcd_on_over = {WFBE_GameOver}};
	// Without any one of these, work could be taken and then not be seen through.
	_lacking = [];
	{if (isNil _x) then {_lacking set [count _lacking, _x]}} forEach [
		"WFBE_CO_FNC_SendToClient", "WFBE_CO_FNC_CreateTeam", "WFBE_CO_FNC_CreateTownUnits", "WFBE_CO_FNC_CreateUnitForStaticDefence",
		"WFBE_CO_FNC_RunCommanderTeam", "WFBE_CO_FNC_RunSidePatrol", "WFBE_CO_FNC_GetSideLogic", "HandleSpecial"
	];
	_found = [];
	if (count _lacking == 0) then {
		_found = hcd_wasp_hooks call hcd_wasp_attachAll;
		"hooks" call hcd_pass;
	} else {
		["hooks", format ["the mission lacks %1, so hcd places nothing", _lacking select 0]] call hcd_fail;
	};
	call hcd_wasp_checkHooks;
	hcd_rechecks = hcd_rechecks + [hcd_wasp_checkHooks];
	_found
};
