// A player's machine with no node: frees units in up to three phases, with no call to anyone.
// The steps are those of hcd's Go package watchdog, and the same reference cases test both.

// The fields of a recovery.
#define UNIT 0
#define ID 1
#define MODE 2
#define BEGAN 3
#define START 4
#define DESTINATION 5
#define DROVE 6
#define NON_LOCAL 7
#define NEXT 8
#define DUE 9
// Recover was used while the unit was held stopped: start over once it is released.
#define AGAIN 10
#define OUTCOME 11
#define REASON 12

// The steps that have a name of their own. hcd_recoverySteps has them all.
#define MOVE 1
#define CHECK_PHASE_1 2
#define RESET_STOPPED 3
#define MOVE_SHIFTED 4
#define CHECK_PHASE_2 5
#define STOP_FOLLOWING 6
#define MOVE_BACK 7
#define CHECK_PHASE_3 8

// Also starts afresh. Whoever calls this releases the units that are held.
hcd_stopRecoveries = {
	// The recoveries that run, and their units; and those that have ended since the last account.
	hcd_recoveries = [];
	hcd_recoveringUnits = [];
	hcd_endedRecoveries = [];
	hcd_recoveryDue = 1e10;
	// When Recover works again; and how many units its last use checked, to be told at hcd_checkedDue.
	hcd_pressDue = 0;
	hcd_checked = 0;
	hcd_checkedDue = 1e10;
};
call hcd_stopRecoveries;

// [unit, destination, "automatic" or "manual"] call hcd_beginRecovery: returns the recovery.
hcd_beginRecovery = {
	private ["_unit", "_recovery"];
	_unit = _this select 0;
	_recovery = [
		_unit, _unit call hcd_idOf, _this select 2, diag_tickTime, getPosATL _unit, _this select 1,
		vehicle _unit != _unit, !(_unit call hcd_isWhollyLocal), 0, 0, false, "running", ""
	];
	hcd_recoveries = hcd_recoveries + [_recovery];
	hcd_recoveringUnits = hcd_recoveringUnits + [_unit];
	hcd_recoveryDue = 0;
	_recovery
};

// The functions below, up to hcd_recoverByHand, read _recovery and its _unit from their caller.

// Takes [outcome, reason].
hcd_endRecovery = {
	_recovery set [OUTCOME, _this select 0];
	_recovery set [REASON, _this select 1];
	hcd_recoveringUnits = hcd_recoveringUnits - [_unit];
	hcd_endedRecoveries set [count hcd_endedRecoveries, _recovery];
	[_this select 0, _unit] call hcd_notice;
};

hcd_isRunning = {_recovery select OUTCOME == "running"};

// True between the recovery's own doStop and the doMove that follows. The unit's STOP is then no order of the player's.
hcd_holdsStopped = {(_recovery select NEXT) in [RESET_STOPPED, MOVE_SHIFTED, MOVE_BACK]};

// Takes the reason. It ends the recovery early, with the unit's FSM running.
hcd_leaveUnit = {
	if (_unit in hcd_held && _recovery select NEXT <= MOVE) then hcd_enableFSM;
	["left", _this] call hcd_endRecovery;
};

hcd_hasNewOrder = {
	private "_now";
	_now = _unit call hcd_validDestinationOf;
	count _now > 0 && {_now distance (_recovery select DESTINATION) > hcd_rule_destinationChange}
};

// Each is followed by the pause at its index in hcd_rule_pauses.
hcd_recoverySteps = [
	hcd_beginPhase1,
	{(_recovery select DESTINATION) call hcd_resume},
	hcd_doStop,
	hcd_resetStopped,
	{((_recovery select DESTINATION) call hcd_shifted) call hcd_resume},
	{
		// doFollow upsets the formation, so it takes a player who asked, and a vehicle.
		if (_recovery select MODE == "manual" && _recovery select DROVE && vehicle _unit != _unit && _unit call hcd_isWhollyLocal && alive player) then {
			["MOVE", "ANIM", "FSM"] call hcd_reset;
			call hcd_doFollow;
		} else {
			["failed", ""] call hcd_endRecovery;
		};
	},
	hcd_doStop,
	{
		["MOVE", "ANIM", "FSM"] call hcd_reset;
		(_recovery select DESTINATION) call hcd_doMove;
	},
	{["failed", ""] call hcd_endRecovery}
];

hcd_takeStep = {
	private "_step";
	_step = _recovery select NEXT;
	call (hcd_recoverySteps select _step);
	if (!call hcd_isRunning) exitWith {};
	_recovery set [NEXT, _step + 1];
	_recovery set [DUE, diag_tickTime + (hcd_rule_pauses select _step)];
};

// Decides whether a recovery that is due goes on, and takes it one step on if so.
hcd_advanceRecovery = {
	private ["_gate", "_step", "_isCheck"];
	_gate = if (_unit in units group player) then {_unit call hcd_orderGate} else {"left-group"};
	_step = _recovery select NEXT;
	_isCheck = _step in [CHECK_PHASE_1, CHECK_PHASE_2, CHECK_PHASE_3];
	switch (true) do {
		case (_gate in ["dead", "human"]): {["left", _gate] call hcd_endRecovery};
		case (call hcd_holdsStopped): {call hcd_takeStep};
		// It moved by itself, whatever has halted it since.
		case (_isCheck && _gate in (hcd_haltingGates + [""]) && {[_unit, _recovery select START] call hcd_isFreed}): {["recovered", ""] call hcd_endRecovery};
		case (_gate != ""): {_gate call hcd_leaveUnit};
		case (_isCheck && _step != CHECK_PHASE_3 && {call hcd_hasNewOrder}): {"new-order" call hcd_leaveUnit};
		default {call hcd_takeStep};
	};

	if (!(_recovery select AGAIN) || call hcd_isRunning && call hcd_holdsStopped) exitWith {};
	if (call hcd_isRunning) then {["replaced", ""] call hcd_endRecovery};
	if (_gate in ["dead", "left-group"]) exitWith {};
	// The pause lets the game take up the doMove, so that a STOP after it is the player's.
	([_unit, _recovery select DESTINATION, "manual"] call hcd_beginRecovery) set [DUE, diag_tickTime + (hcd_rule_pauses select 0)];
};

// Takes a unit that the Recover action has checked.
hcd_recoverByHand = {
	private ["_unit", "_recovery", "_destination", "_x"];
	_unit = _this;
	_recovery = [];
	{if (_x select UNIT == _unit) then {_recovery = _x}} forEach hcd_recoveries;
	if (count _recovery > 0 && {call hcd_holdsStopped}) exitWith {_recovery set [AGAIN, true]};

	_destination = _unit call hcd_validDestinationOf;
	// With no new order, the game reports only the recovery's own doFollow.
	if (count _recovery > 0 && {_recovery select NEXT == STOP_FOLLOWING} && {currentCommand _unit != "MOVE"}) then {
		_destination = _recovery select DESTINATION;
	};
	if (_unit call hcd_orderGate != "" || count _destination == 0 || {getPosATL _unit distance _destination <= hcd_rule_manualMinDistance}) exitWith {};
	if (count _recovery > 0) then {["replaced", ""] call hcd_endRecovery};
	[_unit, _destination, "manual"] call hcd_beginRecovery;
};

// Answers the Recover action.
hcd_press = {
	private "_x";
	if (!alive player) exitWith {};
	if (leader group player != player) exitWith {["not-leader", ""] call hcd_notice};
	if (!(hcd_pressDue call hcd_isDue)) exitWith {["cooldown", ""] call hcd_notice};
	hcd_pressDue = diag_tickTime + hcd_rule_manualCooldown;
	hcd_checked = 0;
	{
		if (_x call hcd_squadGate == "") then {
			hcd_checked = hcd_checked + 1;
			_x call hcd_recoverByHand;
		};
	} forEach (units group player - [player]);
	if (hcd_checked == 0) exitWith {["no-units", ""] call hcd_notice};
	hcd_checkedDue = diag_tickTime + (hcd_rule_pauses select 0);
	hcd_recoveryDue = 0;
};

// Takes each recovery that is due one step on.
hcd_runRecoveries = {
	private ["_recovery", "_unit", "_running", "_x"];
	if (hcd_checkedDue call hcd_isDue) then {
		hcd_checkedDue = 1e10;
		["checked", hcd_checked] call hcd_notice;
	};
	{
		_recovery = _x;
		_unit = _recovery select UNIT;
		if (call hcd_isRunning && {(_recovery select DUE) call hcd_isDue}) then hcd_advanceRecovery;
	} forEach hcd_recoveries;

	_running = [];
	hcd_recoveryDue = hcd_checkedDue;
	{
		if (_x select OUTCOME == "running") then {
			_running set [count _running, _x];
			hcd_recoveryDue = hcd_recoveryDue min (_x select DUE);
		};
	} forEach hcd_recoveries;
	hcd_recoveries = _running;
};

// Returns the recoveries' part of an account.
hcd_accountOfRecoveries = {
	private ["_entries", "_phase", "_x"];
	_entries = [];
	{
		_phase = if (_x select NEXT > CHECK_PHASE_2) then {3} else {if (_x select NEXT > CHECK_PHASE_1) then {2} else {1}};
		_entries set [count _entries, [
			_x select ID, (_x select BEGAN) call hcd_secondsSince, _x select START, _x select MODE, _phase, _x select OUTCOME, _x select REASON, _x select NON_LOCAL
		]];
	} forEach (hcd_endedRecoveries + hcd_recoveries);
	hcd_endedRecoveries = [];
	_entries
};
