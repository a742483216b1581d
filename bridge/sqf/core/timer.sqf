// Runs each role's job until the match is over.
//
// The engine tests a trigger's condition twice a second outside the script
// scheduler, so a starved scheduler delays nothing. Unlike onEachFrame, a trigger
// takes no slot from the mission and costs nothing in the frames between.

hcd_running = false;
hcd_timer = "trigger";
hcd_jobs = [];
hcd_roleJobs = [];
hcd_stops = [];
hcd_due = diag_tickTime;

// A dedicated server has work every 2 s. Falling due a little early catches the trigger's fourth test.
hcd_period = if (isDedicated) then {1.75} else {0};

hcd_wake = diag_tickTime;
hcd_overslept = 0;

// Runs this code, and the scheduler cannot pause it.
hcd_unpaused = {isNil {call _this; true}};

// Sleeps this many seconds, and notes how late the scheduler ended the sleep.
hcd_sleep = {
	hcd_wake = diag_tickTime + _this;
	uiSleep _this;
	hcd_overslept = diag_tickTime - hcd_wake;
};

// Returns the scheduler's lag in seconds. It counts a sleep that has not ended yet.
hcd_lag = {(diag_tickTime - hcd_wake) max hcd_overslept};

// It ends the trigger's condition, which must stay false.
hcd_tick = {
	hcd_due = diag_tickTime + hcd_period;
	if (call hcd_on_over) exitWith {call hcd_stop; false};
	{call _x} forEach hcd_jobs;
	false
};

// Starts the roles that the mission is ready for. It is a job until none is left.
hcd_boot = {
	private ["_role", "_index", "_details"];
	{
		_role = _x;
		_index = _forEachIndex;
		if (call (_role select 1)) then {
			hcd_roles set [_index, ""];
			_details = call (_role select 2);
			hcd_roleJobs = hcd_roleJobs + [_role select 3];
			hcd_stops = hcd_stops + [_role select 4];
			format ["%1 started; %2; timer: %3; %4", _role select 0, _details, hcd_timer, call hcd_versions] call hcd_fnc_log;
		};
	} forEach hcd_roles;
	hcd_roles = hcd_roles - [""];
	hcd_jobs = hcd_roleJobs + (if (count hcd_roles > 0) then {[hcd_boot]} else {[]});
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

hcd_useTimer = {
	hcd_timer = _this;
	("the timer is now the " + _this) call hcd_fnc_log;
};

// Ticks from the scheduler for as long as the trigger does not. Each sleep leaves the trigger time for one test.
hcd_standIn = {
	private "_due";
	_due = hcd_due;
	// After one long frame, the trigger is merely next in line.
	1 call hcd_sleep;
	if (hcd_due != _due) exitWith {};
	while {hcd_running && hcd_due == _due} do {
		// No trigger is tested while the mission loads, so that is no news.
		if (time > 3 && hcd_timer == "trigger") then {"scheduler" call hcd_useTimer};
		{call hcd_tick; _due = hcd_due} call hcd_unpaused;
		(hcd_period + 0.55) call hcd_sleep;
	};
	if (hcd_running && hcd_timer == "scheduler") then {"trigger" call hcd_useTimer};
};

// call hcd_fnc_start
hcd_fnc_start = {
	if (hcd_running) exitWith {};
	hcd_running = true;
	hcd_jobs = [hcd_boot];

	// The trigger exists on every machine, but its condition is set on this one alone.
	hcd_trigger = createTrigger ["EmptyDetector", [0, 0, 0]];
	hcd_trigger setTriggerStatements ["diag_tickTime >= hcd_due && hcd_tick", "", ""];

	[] spawn {
		while {5 call hcd_sleep; hcd_running} do {
			if (diag_tickTime > hcd_due + 2) then hcd_standIn;
		};
	};
};
