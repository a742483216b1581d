// Starts hcd in any mission, where it only watches. Every machine runs this once, in a script of its own.
if (!isNil "hcd_loaded") exitWith {};
hcd_loaded = true;

call compile preprocessFileLineNumbers "hcd\core\watch.sqf";
call hcd_fnc_start;
