// A stand-in for WASP Warfare. It has the names that the adapter attaches to, with
// their habits, and nothing else of that mission. Paths are in lower case, as in a packed one.
// It plays the newer version, unless standin_old is set first.
if (isNil "standin_old") then {standin_old = false};
isHeadLessClient = !hasInterface && !isDedicated;
[] call compile preprocessFileLineNumbers "hcd\init.sqf";

WFBE_GameOver = false;
call compile preprocessFileLineNumbers "common.sqf";
if (isServer) then {call compile preprocessFileLineNumbers "server.sqf"};
if (isHeadLessClient) then {call compile preprocessFileLineNumbers "hc.sqf"};
if (hasInterface) then {call compile preprocessFileLineNumbers "client\player.sqf"};
