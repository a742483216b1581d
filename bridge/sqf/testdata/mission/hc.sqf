standin_received = [];

WFBE_CL_FNC_HandlePVF = {
	private "_rest";
	// Work queues before it is created.
	sleep 2;
	_rest = [];
	{if (_forEachIndex > 0) then {_rest set [count _rest, _x]}} forEach _this;
	switch (_this select 0) do {
		case "delegate-townai": {_rest resize 5; _rest call WFBE_CO_FNC_CreateTownUnits};
		case "delegate-ai-static-defence": {_rest call WFBE_CO_FNC_CreateUnitForStaticDefence};
		case "delegate-aicom-team": {_rest call WFBE_CO_FNC_RunCommanderTeam};
		case "delegate-sidepatrol": {_rest call WFBE_CO_FNC_RunSidePatrol};
	};
};

"standin_message" addPublicVariableEventHandler {
	standin_received set [count standin_received, _this select 1];
	(_this select 1) spawn WFBE_CL_FNC_HandlePVF;
};

standin_special = ["connected-hc", player];
if (isNil "standin_unannounced") then {publicVariableServer "standin_special"};
