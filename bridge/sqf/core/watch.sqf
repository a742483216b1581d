// Defines the part of the core that only watches: the roster, reports, surveys and self-checks.
// It creates, moves and deletes no unit. Only hcd_fnc_* and hcd_on_* are public.
//
// A loop may leave its _x and _forEachIndex in those of an outer loop, even a caller's. So neither
// is read after an inner loop, and a function that is called from a loop makes its own _x private.

if (isNil "hcd_game") then {call compile preprocessFileLineNumbers "hcd\core\engine.sqf"};

hcd_version = 3;

// Each role adds [name, ready, start, job, stop].
hcd_roles = [];

// What the server does every 5 s, and an HC twice a second.
hcd_chores = [];

hcd_on_over = {false};

// Arma 3's server sends these to each HC.
hcd_sharedScripts = ["core\bridge", "core\checks", "core\timer"];
hcd_hcScripts = ["core\census", "core\hc", "core\rules", "core\heading", "core\survey"];

hcd_sharedScripts call hcd_load;
if (isServer) then {
	["core\census", "core\server", "core\roster", "core\enrolment", "core\echo"] call hcd_load;
	["core\rules", "core\briefing", "core\heading", "core\survey", "core\map"] call hcd_load;
};
if (!hcd_isHC) then {["core\warning"] call hcd_load};
if (hcd_isHC) then {hcd_hcScripts call hcd_load};
