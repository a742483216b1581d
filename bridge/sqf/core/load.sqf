// Defines the core for this machine. A mission then sets the hcd_on_* callbacks
// that it needs, and calls hcd_fnc_start. Only hcd_fnc_* and hcd_on_* are public.
//
// A loop may leave its _x and _forEachIndex in those of an outer loop, even a caller's. So neither
// is read after an inner loop, and a function that is called from a loop makes its own _x private.

hcd_version = 2;
hcd_isHC = !isServer && !isDedicated && !hasInterface;
hcd_isPlayer = !isDedicated && hasInterface;

// Each role adds [name, ready, start, job, stop].
hcd_roles = [];

hcd_on_over = {false};

call compile preprocessFileLineNumbers "hcd\core\bridge.sqf";
call compile preprocessFileLineNumbers "hcd\core\timer.sqf";
if (isServer || hcd_isHC) then {
	call compile preprocessFileLineNumbers "hcd\core\census.sqf";
	call compile preprocessFileLineNumbers "hcd\core\copies.sqf";
};
if (isServer) then {
	call compile preprocessFileLineNumbers "hcd\core\server.sqf";
	call compile preprocessFileLineNumbers "hcd\core\roster.sqf";
	call compile preprocessFileLineNumbers "hcd\core\pick.sqf";
	call compile preprocessFileLineNumbers "hcd\core\ledger.sqf";
	call compile preprocessFileLineNumbers "hcd\core\orphans.sqf";
};
if (hcd_isHC) then {
	call compile preprocessFileLineNumbers "hcd\core\hc.sqf";
	call compile preprocessFileLineNumbers "hcd\core\work.sqf";
};
call compile preprocessFileLineNumbers "hcd\core\orders.sqf";
if (isServer || hcd_isHC) then {
	call compile preprocessFileLineNumbers "hcd\core\survey.sqf";
	call compile preprocessFileLineNumbers "hcd\core\unstick.sqf";
};
if (isServer) then {
	call compile preprocessFileLineNumbers "hcd\core\map.sqf";
	call compile preprocessFileLineNumbers "hcd\core\relay.sqf";
};
if (hcd_isPlayer) then {
	call compile preprocessFileLineNumbers "hcd\core\squad.sqf";
	call compile preprocessFileLineNumbers "hcd\core\ask.sqf";
	call compile preprocessFileLineNumbers "hcd\core\player.sqf";
};
