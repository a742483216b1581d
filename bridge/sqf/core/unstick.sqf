// The server and each HC: runs phases 1 and 2 of recovery on a stuck group's leader or driver.
// hcd says when; the phases run here, so that no lost message can leave one half done.

// group call hcd_on_missionRecovers: whether the mission has a recovery of its own for that group.
hcd_on_missionRecovers = {false};

hcd_guardsHolds = false;

// Takes the names of groups. One that has moved on since the survey is left alone.
hcd_onGroupsToRecover = {
	private ["_names", "_x"];
	if (count _this == 0 || !hcd_rule_mayAct) exitWith {};
	_names = _this;
	// If the scheduler stalls in mid-recovery, the timer frees the unit.
	if (!hcd_guardsHolds) then {
		hcd_guardsHolds = true;
		hcd_chores = hcd_chores + [{diag_tickTime call hcd_release}];
		hcd_stops = hcd_stops + [{1e10 call hcd_release}];
	};
	{
		if (!isNull _x && {(_x call hcd_nameOf) in _names} && {isNil {_x getVariable "hcd_unsticking"}}) then {
			_x setVariable ["hcd_unsticking", true];
			[_x, _x call hcd_nameOf] spawn {
				format ["recovery of group %1: %2", _this select 1, (_this select 0) call hcd_unstick] call hcd_fnc_log;
				(_this select 0) setVariable ["hcd_unsticking", nil];
			};
		};
	} forEach hcd_standingGroups;
};

// The functions below read the locals of hcd_unstick.

// Returns why the unit must be left alone, or "".
hcd_unstickGate = {
	private "_x";
	switch (true) do {
		case (!hcd_running): {"the match is over"};
		case (!alive _unit || !(_unit in units _group) || driver vehicle _unit != _unit): {"no one of the group is at the wheel"};
		case (!local _unit || !local vehicle _unit): {"it is not local"};
		case ({isPlayer _x} count (units _group + crew vehicle _unit) > 0): {"a player is with it"};
		case ({_x call hcd_isFighting} count units _group > 0): {"it is fighting"};
		case (!canMove vehicle _unit): {"it cannot move"};
		case (currentCommand _unit == "STOP"): {"it is under a STOP order"};
		case (_group call hcd_on_missionRecovers): {"the mission recovers it"};
		default {""};
	}
};

// Ends the recovery, and returns true, if the unit must be left alone.
hcd_unstickLeft = {
	_outcome = call hcd_unstickGate;
	if (_outcome != "") then {_outcome = "left alone: " + _outcome};
	_outcome != ""
};

// Takes the phase. Ends the recovery, and returns true, if the unit has moved, has a new order, or must be left alone.
hcd_unstickCheck = {
	private "_now";
	if (alive _unit && {[_unit, _start] call hcd_isFreed}) exitWith {_outcome = format ["recovered in phase %1", _this]; true};
	if (call hcd_unstickLeft) exitWith {true};
	_now = leader _group call hcd_destinationOf;
	if (_now call hcd_isPosition && {_now distance _destination > hcd_rule_destinationChange}) then {_outcome = "left alone: it has a new order"};
	_outcome != ""
};

// Ends the recovery, and returns true, if the unit is gone, or a step came so late that the timer has freed it.
hcd_unstickLate = {
	if (!alive _unit || isPlayer _unit) exitWith hcd_unstickLeft;
	if (!(_unit in hcd_held)) then {_outcome = "left alone: the scheduler was too late"};
	_outcome != ""
};

// Each step but the last is followed by the pause at its index in hcd_rule_pauses.
hcd_unstickSteps = [{
	if (call hcd_unstickLeft) exitWith {};
	_start = getPosATL _unit;
	_destination = leader _group call hcd_destinationOf;
	if (!(_destination call hcd_isPosition)) exitWith {_outcome = "left alone: it has no destination"};
	call hcd_beginPhase1;
}, {
	if (call hcd_unstickLate) exitWith {};
	call hcd_enableFSM;
	if (!call hcd_unstickLeft) then {_destination call hcd_doMove};
}, {
	if (!(1 call hcd_unstickCheck)) then hcd_doStop;
}, {
	// Nothing comes between the recovery's own doStop and its doMove.
	if (!call hcd_unstickLate) then hcd_resetStopped;
}, {
	if (!call hcd_unstickLate) then {(_destination call hcd_shifted) call hcd_resume};
}, {
	if (!(2 call hcd_unstickCheck)) then {_outcome = "failed"};
}];

// group call hcd_unstick: returns the outcome in words.
hcd_unstick = {
	private ["_group", "_unit", "_start", "_destination", "_outcome", "_step"];
	_group = _this;
	_unit = driver vehicle leader _group;
	_start = [];
	_destination = [];
	_outcome = "";
	_step = 0;
	while {(hcd_unstickSteps select _step) call hcd_unpaused; _outcome == ""} do {
		sleep (hcd_rule_pauses select _step);
		_step = _step + 1;
	};
	// A doStop lasts through a doMove: without this the unit would stay at its destination, off its waypoints.
	// A STOP that shows now may be that same one, so it is no reason to hold back.
	if (_step > 2 && {alive _unit && !isPlayer _unit && !isPlayer leader group _unit}) then {_unit doFollow leader group _unit};
	_outcome
};
