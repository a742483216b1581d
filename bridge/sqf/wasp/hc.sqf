// WASP Warfare on an HC: runs the mission's own function for each piece of work, and confirms what it makes.
//
// The mission's functions assign locals that they never declared, which would overwrite
// a caller's. So a local that must outlive a call into the mission starts with _hcd_.

hcd_wasp_tags = ["delegate-townai", "delegate-ai-static-defence", "delegate-aicom-team", "delegate-sidepatrol"];
hcd_wasp_makers = ["WFBE_CL_FNC_DelegateTownAI", "WFBE_CL_FNC_DelegateAIStaticDefence", "WFBE_CO_FNC_RunCommanderTeam", "WFBE_CO_FNC_RunSidePatrol"];

// The mission seats an HC in a civilian group before giving it work. One that never gets there is
// still of use once the mission has given up, but not one whose start-up ended before it could try.
hcd_wasp_patience = diag_tickTime + 90;
hcd_on_hcReady = {
	missionNamespace getVariable ["commonInitComplete", false] && !isNil "WFBE_CL_FNC_HandlePVF"
		&& (side group player == civilian || (diag_tickTime > hcd_wasp_patience && !isNil "WFBE_HC_FNC_ReseatCivilian"))
};

// [classes, position, side, lock, group, ...]: returns [men, vehicles, group, crews].
//
// A garrison, a team and a patrol each begin with one call of this. The
// verdict comes before it returns, so the mission never announces a void copy.
hcd_wasp_wrappedCreateTeam = {
	private ["_hcd_marking", "_hcd_made"];
	if (isNil "_hcd_unmade" || {!_hcd_unmade}) exitWith {call hcd_wasp_createTeam};
	_hcd_unmade = false;
	_hcd_marking = true;
	(_this select 4) call hcd_fnc_mark;
	_hcd_made = call hcd_wasp_createTeam;
	(_hcd_made select 2) call hcd_fnc_mark;
	if (call hcd_fnc_confirm) exitWith {_hcd_made};
	// A town's script must go on, to give up its turn. The others would report a failure, and be refunded.
	if (_hcd_tag != "delegate-townai") then hcd_quit;
	[[], [], grpNull, []]
};

hcd_wasp_wrappedCreateVehicle = {
	private "_hcd_vehicle";
	if (isNil "_hcd_marking") exitWith {call hcd_wasp_createVehicle};
	_hcd_vehicle = call hcd_wasp_createVehicle;
	_hcd_vehicle call hcd_fnc_mark;
	_hcd_vehicle
};

// [side, classes, positions, team, gun, move in]. Gunners share groups, so none is marked.
// The mission makes nobody for a gun that has its man, and then there is nothing to confirm.
hcd_wasp_manGun = {
	private ["_hcd_gun", "_hcd_before", "_hcd_gunner"];
	_hcd_gun = _this select 4;
	_hcd_before = _hcd_gun call hcd_wasp_assignedTo;
	call WFBE_CL_FNC_DelegateAIStaticDefence;
	_hcd_gunner = _hcd_gun call hcd_wasp_assignedTo;
	if (!local _hcd_gunner || _hcd_gunner in [_hcd_before]) exitWith {};
	if (!(call hcd_fnc_confirm) && {gunner _hcd_gun != _hcd_gunner}) then {_hcd_gunner call hcd_deleteInTurn};
};

hcd_on_create = {
	private ["_hcd_tag", "_hcd_unmade"];
	_hcd_tag = (_this select 0) select 0;
	if (_hcd_tag == "delegate-ai-static-defence") exitWith {(call hcd_wasp_arguments) call hcd_wasp_manGun};
	_hcd_unmade = true;
	(call hcd_wasp_arguments) call (missionNamespace getVariable (hcd_wasp_makers select (hcd_wasp_tags find _hcd_tag)));
};

hcd_on_hcStart = {
	[
		["WFBE_CO_FNC_CreateTeam", "hcd_wasp_createTeam", hcd_wasp_wrappedCreateTeam],
		["WFBE_CO_FNC_CreateVehicle", "hcd_wasp_createVehicle", hcd_wasp_wrappedCreateVehicle]
	] call hcd_wasp_attach
};
