// WASP Warfare on the server and on an HC: what the survey and the map need to know of the mission.

hcd_on_worldSize = {missionNamespace getVariable ["WFBE_BOUNDARIESXY", 0]};

// The mission frees its commanders' teams, side patrols, boats, supply squads and mobile HQs itself.
// What is left to hcd is mostly town garrisons.
hcd_on_missionRecovers = {
	private ["_hcd_group", "_hcd_vehicle", "_hcd_logic", "_x"];
	_hcd_group = _this;
	_hcd_vehicle = vehicle leader _this;
	if ({!isNil {_hcd_group getVariable _x}} count ["wfbe_aicom_hc", "wfbe_aicom_founded", "wfbe_aicom_order", "WFBE_SidePatrol", "wfbe_usv_flotilla"] > 0) exitWith {true};
	if (!isNil {_hcd_vehicle getVariable "wfbe_aicom_supply"}) exitWith {true};
	if (isNil "WFBE_CO_FNC_GetSideLogic" || !(side _this in [west, east, resistance])) exitWith {false};
	_hcd_logic = side _this call WFBE_CO_FNC_GetSideLogic;
	!isNull _hcd_logic && {_hcd_group in (_hcd_logic getVariable ["wfbe_teams", []]) || _hcd_vehicle in [_hcd_logic getVariable ["wfbe_hq", objNull]]}
};
