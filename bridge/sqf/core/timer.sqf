// Runs each role's job until the match is over.
//
// The engine tests a trigger's condition twice a second outside the script
// scheduler, so a starved scheduler delays nothing. Unlike onEachFrame, a trigger
// takes no slot from the mission and costs nothing in the frames between.

hcd_running = false;
hcd_timer = "";
hcd_jobs = [];
hcd_stops = [];
hcd_due = 0;

// A dedicated server has work every 2 s. Falling due a little early catches the trigger's fourth test.
hcd_period = if (isDedicated) then {1.75} else {0};
hcd_nap = if (isDedicated) then {2} else {1};
hcd_wake = diag_tickTime;
hcd_overslept = 0;

// Returns how late the scheduler runs a script, in seconds. It counts a sleep that has not ended yet.
hcd_lag = {round (((diag_tickTime - hcd_wake) max hcd_overslept) * 100) / 100};

// timer call hcd_tick
hcd_tick = {
	hcd_due = diag_tickTime + hcd_period;
	if (_this != hcd_timer) then {
		if (hcd_timer != "") then {("the timer is now the " + _this) call hcd_fnc_log};
		hcd_timer = _this;
	};
	if (call hcd_on_over) exitWith {call hcd_stop};
	{call _x} forEach hcd_jobs;
};

// Starts the roles that the mission is ready for. It is a job until none is left.
hcd_boot = {
	private ["_role", "_details"];
	{
		_role = _x;
		if (call (_role select 1)) then {
			hcd_roles set [_forEachIndex, ""];
			_details = call (_role select 2);
			hcd_jobs = hcd_jobs + [_role select 3];
			hcd_stops = hcd_stops + [_role select 4];
			format ["%1 started; %2; timer: %3; %4", _role select 0, _details, hcd_timer, call hcd_versions] call hcd_fnc_log;
		};
	} forEach hcd_roles;
	hcd_roles = hcd_roles - [""];
	if (count hcd_roles == 0) then {hcd_jobs set [0, {}]};
};

hcd_stop = {
	if (!hcd_running) exitWith {};
	hcd_running = false;
	hcd_jobs = [];
	{call _x} forEach hcd_stops;
	"the match is over; stopped" call hcd_fnc_log;
	// Not from inside its own condition.
	[] spawn {deleteVehicle hcd_trigger};
};

// call hcd_fnc_start
hcd_fnc_start = {
	if (hcd_running) exitWith {};
	hcd_running = true;
	hcd_jobs = [hcd_boot];

	// The trigger exists on every machine, but its condition is set on this one alone.
	hcd_trigger = createTrigger ["EmptyDetector", [0, 0, 0]];
	hcd_trigger setTriggerStatements ["if (diag_tickTime >= hcd_due) then {""trigger"" call hcd_tick}; false", "", ""];

	// Measures the scheduler's lag, and stands in if the trigger does not run.
	[] spawn {
		private "_lastDue";
		_lastDue = -1;
		while {hcd_running} do {
			hcd_wake = diag_tickTime + hcd_nap;
			uiSleep hcd_nap;
			hcd_overslept = (diag_tickTime - hcd_wake) max 0;
			if (hcd_due == _lastDue || hcd_timer == "scheduler") then {
				// After one long frame, the trigger is merely next in line.
				uiSleep (if (hcd_timer == "trigger") then {1} else {0});
				if (hcd_running && (hcd_due == _lastDue || hcd_timer == "scheduler")) then {"scheduler" call hcd_tick};
			};
			_lastDue = hcd_due;
		};
	};
};
