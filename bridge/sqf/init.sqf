// Starts hcd in WASP Warfare. Every machine calls this once; it returns at once.
if (!isNil "hcd_fnc_start") exitWith {};

call compile preprocessFileLineNumbers "hcd\core\load.sqf";

// An HC stops when the server says so, lest it fall silent before the node knows of the end.
if (!hcd_isHC) then {hcd_on_over = {missionNamespace getVariable ["WFBE_GameOver", false]}};
if (isServer || hcd_isHC) then {call compile preprocessFileLineNumbers "hcd\wasp\common.sqf"};
if (isServer) then {call compile preprocessFileLineNumbers "hcd\wasp\server.sqf"};
if (hcd_isHC) then {call compile preprocessFileLineNumbers "hcd\wasp\hc.sqf"};
if (isServer || hcd_isHC) then {call compile preprocessFileLineNumbers "hcd\wasp\groups.sqf"};
if (hcd_isPlayer) then {call compile preprocessFileLineNumbers "hcd\wasp\player.sqf"};

call hcd_fnc_start;
