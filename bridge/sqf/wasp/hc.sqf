// WASP Warfare on an HC: runs the mission's own function for each piece of work, and confirms what it makes.
//
// The mission's functions assign locals that they never declared, which would overwrite
// a caller's. So a local that must outlive a call into the mission starts with _hcd_.

// The mission's function for each of hcd_wasp_kinds.
hcd_wasp_makers = ["WFBE_CO_FNC_RunCommanderTeam", "WFBE_CO_FNC_RunSidePatrol", "WFBE_CL_FNC_DelegateAIStaticDefence", "WFBE_CL_FNC_DelegateTownAI"];

// The mission seats an HC in a civilian group before giving it work. One that never gets there is
// still of use once the mission has given up, but not one whose start-up ended before it could try.
hcd_wasp_patience = diag_tickTime + 90;
hcd_on_hcReady = {
	missionNamespace getVariable ["commonInitComplete", false] && !isNil "WFBE_CL_FNC_HandlePVF"
		&& (side group player == civilian || (diag_tickTime > hcd_wasp_patience && !isNil "WFBE_HC_FNC_ReseatCivilian"))
};

// hcd places a kind only after an HC has watched the mission create one in the way that a receipt depends on.
// These are the kinds that this HC has not seen so, and [kind, when] for each piece of them that has begun.
hcd_wasp_unproven = +hcd_wasp_kinds;
hcd_wasp_watched = [];

hcd_wasp_watch = {if (_this in hcd_wasp_unproven) then {hcd_wasp_watched set [count hcd_wasp_watched, [_this, diag_tickTime]]}};

hcd_wasp_prove = {
	if (!(_this in hcd_wasp_unproven)) exitWith {};
	hcd_wasp_unproven = hcd_wasp_unproven - [_this];
	("kind-" + _this) spawn hcd_pass;
};

// The mission may have its reasons to make nothing of a piece, but not of three.
hcd_wasp_checkKind = {
	private "_x";
	if ({_x select 0 == _this && diag_tickTime > (_x select 1) + 120} count hcd_wasp_watched < 3) exitWith {};
	hcd_wasp_unproven = hcd_wasp_unproven - [_this];
	if (!(_this call hcd_isOpen)) then {
		["kind-" + _this, format ["the mission does not create a %1 in the way that hcd can confirm, so it places each one itself", _this]] call hcd_fail;
	};
};

hcd_wasp_checksDue = 0;
hcd_chores = hcd_chores + [{
	private "_x";
	if (diag_tickTime < hcd_wasp_checksDue) exitWith {};
	hcd_wasp_checksDue = diag_tickTime + 60;
	call hcd_wasp_checkHooks;
	{_x call hcd_wasp_checkKind} forEach hcd_wasp_unproven;
}];

// [kind, arguments, the mission's function]. The wrapper of CreateTeam sees _hcd_kind.
hcd_wasp_watchTeam = {
	private "_hcd_kind";
	_hcd_kind = _this select 0;
	_hcd_kind call hcd_wasp_watch;
	(_this select 1) call (_this select 2)
};

// [side, classes, positions, team, gun, move in]. Gunners share groups, so none is part of a copy.
// The mission makes nobody for a gun that has its man, and then there is nothing to confirm.
hcd_wasp_wrappedManGun = {
	private ["_hcd_gun", "_hcd_before", "_hcd_gunner"];
	_hcd_gun = _this select 4;
	_hcd_before = _hcd_gun call hcd_wasp_assignedTo;
	if (alive _hcd_gun && !alive _hcd_before && !alive gunner _hcd_gun) then {"static" call hcd_wasp_watch};
	call hcd_wasp_manGun;
	_hcd_gunner = _hcd_gun call hcd_wasp_assignedTo;
	if (!local _hcd_gunner || _hcd_gunner in [_hcd_before]) exitWith {};
	// Another piece that fails meanwhile must not take this group for its own.
	if (isNil {group _hcd_gunner getVariable "hcd_copy"}) then {group _hcd_gunner setVariable ["hcd_copy", ""]};
	"static" call hcd_wasp_prove;
	if (isNil "_hcd_task" || {call hcd_fnc_confirm}) exitWith {};
	if (gunner _hcd_gun != _hcd_gunner) then {_hcd_gunner call hcd_deleteInTurn};
};

// [classes, position, side, lock, group, ...]: returns [men, vehicles, group, crews].
// A garrison, a team and a patrol each begin with one call of this.
hcd_wasp_wrappedCreateTeam = {
	private "_hcd_made";
	if (!isNil "_hcd_unmade" && {_hcd_unmade}) exitWith hcd_wasp_createCopy;
	if (isNil "_hcd_kind" || {!(_hcd_kind in hcd_wasp_unproven)}) exitWith {call hcd_wasp_createTeam};
	_hcd_made = call hcd_wasp_createTeam;
	if (typeName _hcd_made == "ARRAY" && {count _hcd_made > 3} && {typeName (_hcd_made select 2) == "GROUP"}) then {_hcd_kind call hcd_wasp_prove};
	_hcd_made
};

// The same, for a piece of hcd's. The verdict comes before it returns, so the mission never announces a void copy.
hcd_wasp_createCopy = {
	private ["_hcd_marking", "_hcd_made", "_x", "_forEachIndex"];
	_hcd_unmade = false;
	if (!(call hcd_mayBegin)) exitWith {
		if (count units (_this select 4) == 0) then {deleteGroup (_this select 4)};
		call hcd_wasp_makeNothing
	};
	_hcd_marking = true;
	(_this select 4) call hcd_fnc_mark;
	_hcd_made = call hcd_wasp_createTeam;
	(_hcd_made select 2) call hcd_fnc_mark;
	// If the group was deleted while still empty, the mission has given each man one of his own.
	{(group _x) call hcd_fnc_mark} forEach ((_hcd_made select 0) + (_hcd_made select 3));
	if (call hcd_fnc_confirm) then {_hcd_made} else hcd_wasp_makeNothing
};

// A town's script must go on, to give up its turn. The others would report a failure, and be refunded.
hcd_wasp_makeNothing = {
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

hcd_on_create = {
	private ["_hcd_tag", "_hcd_unmade"];
	_hcd_tag = (_this select 0) select 0;
	_hcd_unmade = _hcd_tag != "delegate-ai-static-defence";
	(call hcd_wasp_arguments) call (missionNamespace getVariable (hcd_wasp_makers select (hcd_wasp_tags find _hcd_tag)));
};

hcd_wasp_hooks = [
	["WFBE_CO_FNC_CreateTeam", "hcd_wasp_createTeam", hcd_wasp_wrappedCreateTeam],
	["WFBE_CO_FNC_CreateVehicle", "hcd_wasp_createVehicle", hcd_wasp_wrappedCreateVehicle],
	["WFBE_CL_FNC_DelegateAIStaticDefence", "hcd_wasp_manGun", hcd_wasp_wrappedManGun]
];

hcd_on_hcStart = {
	// These only watch, so nothing depends on their staying attached.
	[
		["WFBE_CL_FNC_DelegateTownAI", "hcd_wasp_makeTown", {["town", _this, hcd_wasp_makeTown] call hcd_wasp_watchTeam}],
		["WFBE_CO_FNC_RunCommanderTeam", "hcd_wasp_makeTeam", {["team", _this, hcd_wasp_makeTeam] call hcd_wasp_watchTeam}],
		["WFBE_CO_FNC_RunSidePatrol", "hcd_wasp_makePatrol", {["patrol", _this, hcd_wasp_makePatrol] call hcd_wasp_watchTeam}]
	] call hcd_wasp_attachAll;
	hcd_wasp_hooks call hcd_wasp_attachAll
};
