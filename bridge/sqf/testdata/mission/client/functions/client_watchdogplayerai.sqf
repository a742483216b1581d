// One pass a second, so that a test can count the loops that run.
if (!isNil "Player_AI_Watchdog_Running" && {Player_AI_Watchdog_Running}) exitWith {};
Player_AI_Watchdog_Running = true;
while {sleep 1; !WFBE_GameOver} do {standin_passes = standin_passes + 1};
