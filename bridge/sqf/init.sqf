// Starts hcd in WASP Warfare. Every machine calls this once; it returns at once.
private "_loader";
if (!isNil "hcd_loaded") exitWith {};
hcd_loaded = true;

// In a script of its own, an error cannot end the mission's start-up.
_loader = [] spawn {
	call compile preprocessFileLineNumbers "hcd\core\load.sqf";
	// An HC stops when the server says so, lest it fall silent before the node knows of the end.
	if (!hcd_isHC) then {hcd_on_over = {missionNamespace getVariable ["WFBE_GameOver", false]}};
	if (hcd_isPlayer) then {["wasp\player"] call hcd_load};
	if (isServer) then {["wasp\common", "wasp\groups", "wasp\server", "wasp\hooks", "wasp\local", "wasp\losses"] call hcd_load};
	if (hcd_isHC) then {["wasp\common", "wasp\groups", "wasp\hc"] call hcd_load};
	call hcd_fnc_start;
};

if (!hasInterface) exitWith {};

// The mission starts a player's watchdog unless this flag is up, and keeps no handle to
// it. Raising the flag before the mission goes on leaves the starting, and so the stopping, to hcd.
hcd_wasp_tooLate = missionNamespace getVariable ["Player_AI_Watchdog_Running", false];
Player_AI_Watchdog_Running = true;

// The script of the mission's watchdog, if hcd has started it.
hcd_wasp_watchdog = [];
hcd_wasp_startWatchdog = {
	if (hcd_wasp_tooLate || count hcd_wasp_watchdog > 0) exitWith {};
	hcd_wasp_watchdog = [[] spawn {
		private "_hcd_code";
		_hcd_code = compile preprocessFileLineNumbers "Client\Functions\Client_WatchdogPlayerAI.sqf";
		// Lets the mission's own attempt, if it is still queued, find the flag up.
		sleep 1;
		Player_AI_Watchdog_Running = false;
		call _hcd_code;
	}];
};

// If hcd's scripts meet an error as they load, the mission's watchdog runs after all.
_loader spawn {
	waitUntil {scriptDone _this};
	if (!isNil "hcd_trigger") exitWith {};
	waitUntil {missionNamespace getVariable ["clientInitComplete", false]};
	call hcd_wasp_startWatchdog;
};
