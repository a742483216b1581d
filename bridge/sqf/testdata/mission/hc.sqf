// What came by the mission's own channel.
standin_received = [];
standin_turns = 0;

// In the newer version three garrisons are made at a time. The next waits for 100 turns of the scheduler at most.
standin_queue = {
	for "_turn" from 1 to 100 do {
		if (standin_old || standin_turns < 3) exitWith {};
		sleep 0.1;
	};
};

WFBE_CL_FNC_DelegateTownAI = {
	private "_made";
	sleep 2;
	call standin_queue;
	standin_turns = standin_turns + 1;
	_this resize 5;
	_made = call WFBE_CO_FNC_CreateTownUnits;
	call standin_pause;
	if (count (_made select 0) > 0) then {["update-town-delegation", _this select 0, _made select 0, _made select 1, _this select 1] call standin_tell};
	standin_turns = standin_turns - 1;
};
WFBE_CL_FNC_DelegateAIStaticDefence = {sleep 1; call WFBE_CO_FNC_CreateUnitForStaticDefence};

WFBE_CL_FNC_HandlePVF = {
	private "_rest";
	_rest = [];
	{if (_forEachIndex > 0) then {_rest set [count _rest, _x]}} forEach _this;
	switch (_this select 0) do {
		case "delegate-townai": {_rest call WFBE_CL_FNC_DelegateTownAI};
		case "delegate-ai-static-defence": {_rest call WFBE_CL_FNC_DelegateAIStaticDefence};
		case "delegate-aicom-team": {_rest call WFBE_CO_FNC_RunCommanderTeam};
		case "delegate-sidepatrol": {_rest call WFBE_CO_FNC_RunSidePatrol};
	};
};

"standin_message" addPublicVariableEventHandler {
	standin_received set [count standin_received, _this select 1];
	(_this select 1) spawn WFBE_CL_FNC_HandlePVF;
};

if (!isNil "standin_stopsEarly") exitWith {};
WFBE_HC_FNC_ReseatCivilian = {};
if (isNil "standin_unannounced") then {["connected-hc", player] call standin_tell};
