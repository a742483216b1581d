// Starts hcd in any mission, where it only watches. Every machine calls this once; it returns at once.
if (!isNil "hcd_loaded") exitWith {};
hcd_loaded = true;

// In a script of its own, so that an error here cannot end the mission's init.sqf.
[] spawn {
	call compile preprocessFileLineNumbers "hcd\core\watch.sqf";
	call hcd_fnc_start;
};
