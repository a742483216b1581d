// Defines the whole core for this machine: what watches, and what acts. A mission
// then sets the hcd_on_* callbacks that it needs, and calls hcd_fnc_start.

call compile preprocessFileLineNumbers "hcd\core\watch.sqf";

// Placing the mission's work.
if (isServer || hcd_isHC) then {["core\placing\copies", "core\placing\probes"] call hcd_load};
if (isServer) then {["core\placing\kinds", "core\placing\pick", "core\placing\ledger", "core\placing\review", "core\placing\orphans"] call hcd_load};
if (hcd_isHC) then {["core\placing\work"] call hcd_load};

// Freeing stuck AI.
if (!isServer && !hcd_isHC) then {["core\rules"] call hcd_load};
["core\orders"] call hcd_load;
if (isServer || hcd_isHC) then {["core\unstick"] call hcd_load};
if (isServer) then {["core\relay"] call hcd_load};
if (hcd_isPlayer) then {["core\squad", "core\gates", "core\passes", "core\recovery", "core\ask", "core\player"] call hcd_load};
