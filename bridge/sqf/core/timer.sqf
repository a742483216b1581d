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

// A dedicated server has work every 2.5 s. Falling due a little early catches the trigger's fifth test.
hcd_period = if (isDedicated) then {2.25} else {0};

hcd_wake = diag_tickTime;
hcd_overslept = 0;

["timer", ["placing"], "waits for the trigger's first test"] call hcd_addCheck;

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

// An error ends the whole tick, so it is seen at the next one, which runs this.
hcd_afterTick = {};

// It ends the trigger's condition, which must stay false.
hcd_tick = {
	hcd_due = diag_tickTime + hcd_period;
	call hcd_afterTick;
	hcd_afterTick = hcd_onScriptError;
	if (call hcd_on_over) then hcd_stop;
	{call _x} forEach hcd_jobs;
	hcd_afterTick = {};
	false
};

["scripts", ["placing"], "waits for the server's scripts to start"] call hcd_addCheck;

// The server and HCs go on watching. A player's machine has nothing to watch, and stops.
hcd_onScriptError = {
	hcd_onScriptError = {};
	hcd_afterTick = {};
	["scripts", "one of hcd's scripts met an error, which the game's RPT log names; hcd places nothing"] call hcd_fail;
	if (isNil "hcd_watcher") exitWith {};
	if (hcd_watcher != "mission") then hcd_on_handBack;
	call hcd_stop;
};

// Takes [name, ready, start, job, stop].
hcd_startRole = {
	private "_details";
	_details = call (_this select 2);
	hcd_roleJobs = hcd_roleJobs + [_this select 3];
	hcd_stops = hcd_stops + [_this select 4];
	format ["%1 started; %2; timer: %3; %4", _this select 0, _details, hcd_timer, call hcd_versions] call hcd_fnc_log;
};

// Starts the roles that the mission is ready for. It is a job until none is left.
hcd_boot = {
	private "_role";
	for "_i" from 0 to count hcd_roles - 1 do {
		_role = hcd_roles select _i;
		if (count _role > 0 && {call (_role select 1)}) then {
			// Struck off first, so that a start which meets an error is not repeated.
			hcd_roles set [_i, []];
			_role call hcd_startRole;
			hcd_due = diag_tickTime;
		};
	};
	hcd_jobs = hcd_roleJobs + (if (count hcd_roleJobs < count hcd_roles) then {[hcd_boot]} else {[]});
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
	if (hcd_timer == _this) exitWith {};
	hcd_timer = _this;
	("the timer is now the " + _this) call hcd_fnc_log;
};

// Ticks from the scheduler for as long as the trigger does not. Each sleep leaves the trigger time for one test.
hcd_standIn = {
	private ["_due", "_missed", "_time"];
	_due = hcd_due;
	_time = time;
	_missed = 0;
	// After one long frame, the trigger is merely next in line.
	(hcd_period + 0.55) call hcd_sleep;
	while {hcd_running && hcd_due == _due} do {
		// No trigger is tested while the mission loads or its time stands still, so that is no news.
		if (time > (_time max 3)) then {_missed = _missed + 1};
		_time = time;
		if (_missed == 2) then {"scheduler" call hcd_useTimer};
		if (_missed == 30) then {["timer", "the game does not test hcd's trigger, so reports may be late and hcd places nothing"] call hcd_fail};
		{call hcd_tick; _due = hcd_due} call hcd_unpaused;
		(hcd_period + 0.55) call hcd_sleep;
	};
	if (!hcd_running) exitWith {};
	"trigger" call hcd_useTimer;
	if (isServer) then {"timer" call hcd_pass};
};

// call hcd_fnc_start
hcd_fnc_start = {
	if (hcd_running) exitWith {};
	hcd_running = true;
	hcd_jobs = [hcd_boot];
	hcd_trigger = call hcd_newTrigger;
	hcd_trigger setTriggerStatements ["diag_tickTime >= hcd_due && hcd_tick", "", ""];

	[] spawn {
		call hcd_standIn;
		while {5 call hcd_sleep; hcd_running} do {
			if (diag_tickTime > hcd_due + 2) then hcd_standIn;
		};
	};
};
