// Starts hcd in Arma 3, where it only watches. The game runs this before each mission's own scripts.
if (!isServer || !isMultiplayer) exitWith {};

// Until the core has loaded, a mission that asks is left to decide.
hcd_fnc_pick = {(_this select 2) apply {["mission", objNull]}};

// Takes a script's path in the addon, and returns its text.
hcd_textOf = {preprocessFileLineNumbers ("\hcd\" + _this + ".sqf")};

// In a script of its own, an error cannot stop the mission from loading.
[] spawn {
	call compile ("arma3\engine" call hcd_textOf);
	["core\watch", "core\placing\kinds", "core\placing\pick", "arma3\groups", "arma3\server"] call hcd_load;
	call hcd_fnc_start;
};
