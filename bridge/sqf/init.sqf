// Starts hcd in WASP Warfare. Every machine calls this once; it returns at once.
private "_start";
if (!isNil "hcd_loaded") exitWith {};
hcd_loaded = true;

_start = {
	call compile preprocessFileLineNumbers "hcd\core\load.sqf";
	// An HC stops when the server says so, lest it fall silent before the node knows of the end.
	if (!hcd_isHC) then {hcd_on_over = {missionNamespace getVariable ["WFBE_GameOver", false]}};
	if (hcd_isPlayer) then {["wasp\player"] call hcd_load};
	if (isServer) then {["wasp\common", "wasp\groups", "wasp\server", "wasp\hooks", "wasp\local", "wasp\losses"] call hcd_load};
	if (hcd_isHC) then {["wasp\common", "wasp\groups", "wasp\hc"] call hcd_load};
	call hcd_fnc_start;
};

// In a script of its own, an error cannot end the mission's start-up. But a player's
// machine must claim the watchdog before the mission goes on.
if (hasInterface) then _start else {[] spawn _start};
