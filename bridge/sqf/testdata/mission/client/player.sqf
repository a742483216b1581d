// What the mission's own scripts and its audit have seen.
standin_passes = 0;
standin_actions = [];
standin_audit = [];
PerformanceAudit_Record = {standin_audit set [count standin_audit, _this]};

// Each action's id is kept twice: on the unit, and in a global for the time of death.
WFBE_CL_FNC_AddPlayerAIActions = {
	private "_id";
	{
		_this removeAction (_this getVariable [_x select 0, -1]);
		if (_x select 3) then {
			_id = _this addAction [_x select 1, _x select 2, [], 1, false, true, "", "true"];
			_this setVariable [_x select 0, _id];
			missionNamespace setVariable [_x select 0, _id];
		};
	} forEach [
		["Player_AI_Diagnose_Action", "The mission's diagnosis", "Client\Functions\Client_DiagnosePlayerAI.sqf", !isNil "WF_Debug"],
		["Player_AI_Recover_Action", "The mission's recovery", "Client\Functions\Client_RecoverPlayerAI.sqf", true]
	];
};

standin_onKilled = {
	{player removeAction (missionNamespace getVariable [_x, -1])} forEach ["Player_AI_Diagnose_Action", "Player_AI_Recover_Action"];
};

player call WFBE_CL_FNC_AddPlayerAIActions;
[] spawn compile preprocessFileLineNumbers "Client\Functions\Client_WatchdogPlayerAI.sqf";
clientInitComplete = true;
