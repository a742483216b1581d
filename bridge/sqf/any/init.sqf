// Starts hcd in any mission, where it only watches. Every machine runs this once, in a script of its own.
if (!isNil "hcd_loaded") exitWith {};
hcd_loaded = true;

// A player is only warned of restarts. BattlEye's script filters often kick for what the rest uses, such as callExtension.
if (!isServer && hasInterface) exitWith {
	hcd_isPlayer = true;
	call compile preprocessFileLineNumbers "hcd\core\warning.sqf";
};

call compile preprocessFileLineNumbers "hcd\core\watch.sqf";
call hcd_fnc_start;
