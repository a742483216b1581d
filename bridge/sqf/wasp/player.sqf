// WASP Warfare on a player's machine. init.sqf has already claimed the watchdog.

if (hcd_wasp_tooLate) then {"the mission's watchdog started before hcd loaded, and stays" call hcd_fnc_log};

// The mission adds its action just before it starts its watchdog.
hcd_on_playerReady = {
	!hcd_wasp_tooLate && {!isNil {player getVariable "Player_AI_Recover_Action"} || missionNamespace getVariable ["clientInitComplete", false]}
};

hcd_on_handBack = hcd_wasp_startWatchdog;

hcd_on_takeOver = {
	{terminate _x} forEach hcd_wasp_watchdog;
	hcd_wasp_watchdog = [];
	Player_AI_Watchdog_Running = true;
};

hcd_on_action = {
	[player, player, -1, []] execVM (if (_this == "diagnose") then {
		"Client\Functions\Client_DiagnosePlayerAI.sqf"
	} else {
		"Client\Functions\Client_RecoverPlayerAI.sqf"
	});
};

if (localize "STR_WF_INFO_AI_Recovered" != "") then {
	hcd_on_recovered = {player groupChat format [localize "STR_WF_INFO_AI_Recovered", _this]};
};

hcd_on_pass = {
	if (isNil "PerformanceAudit_Record" || !(missionNamespace getVariable ["PerformanceAuditEnabled", true])) exitWith {};
	[
		"player_ai_watchdog", _this select 3,
		format ["groupUnits:%1;watched:%2;recovered:%3", _this select 0, _this select 1, _this select 2], "CLIENT"
	] spawn PerformanceAudit_Record;
};

// Swaps the mission's actions on a unit for hcd's. Their ids go where the mission
// keeps its own, so that it removes them at a death and before it adds any again.
hcd_wasp_swapActions = {
	private ["_unit", "_id", "_x"];
	_unit = _this;
	if (!alive _unit) exitWith {};
	{
		_id = _unit getVariable [_x select 1, -1];
		if (_id >= 0) then {
			_unit removeAction _id;
			_id = [_unit, _x select 0] call hcd_fnc_addAction;
			_unit setVariable [_x select 1, _id];
			missionNamespace setVariable [_x select 1, _id];
		};
	} forEach [["recover", "Player_AI_Recover_Action"], ["diagnose", "Player_AI_Diagnose_Action"]];
};

hcd_on_playerStart = {
	if (isNil "WFBE_CL_FNC_AddPlayerAIActions") exitWith {["watchdog"]};
	hcd_wasp_addActions = WFBE_CL_FNC_AddPlayerAIActions;
	WFBE_CL_FNC_AddPlayerAIActions = {
		_this call hcd_wasp_addActions;
		_this call hcd_wasp_swapActions;
	};
	player call hcd_wasp_swapActions;
	["watchdog", "actions"]
};
