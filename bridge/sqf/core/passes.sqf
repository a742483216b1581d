// A player's machine with no node: looks at the player's AI once in each tick, and hands the stuck ones to recovery.sqf.

// A timer says where and since when a unit has stood. It is not moved along with the unit, so that a crawl adds up.
#define TIMER_SINCE 0
#define TIMER_POSITION 1
#define TIMER_DESTINATION 2
#define TIMER_CAUSE 3

// Times are added up in 32 bits. This keeps the rounding from costing a whole tick.
#define ROUNDING 0.09

hcd_passDue = 1e10;

// Also starts afresh.
hcd_stopPasses = {
	hcd_passDue = 1e10;
	// The units that the latest pass watched and timed, and their timers.
	hcd_timedUnits = [];
	hcd_timers = [];
	// The units that it found standing with a far destination, watched or not.
	hcd_standingUnits = [];
	// [group units, watched, recovered] of the latest pass; and their sums since the last account, with the number of passes.
	hcd_lastPass = [0, 0, 0];
	hcd_passTotals = [0, 0, 0, 0];
};
call hcd_stopPasses;

hcd_startPasses = {hcd_passDue = diag_tickTime + hcd_rule_startDelay + hcd_rule_tick};

// The functions below read the locals of hcd_runPass.

// Returns how long the unit may stand, or -1 if it has nowhere to go.
hcd_patience = {
	private "_distance";
	if (count _destination == 0) exitWith {-1};
	_distance = getPosATL _unit distance _destination;
	if (_distance > hcd_rule_minDistance) exitWith {hcd_rule_stuckTime};
	// A close destination may be only a place in the formation, so the engine must agree that there is a move to finish.
	if (_distance > hcd_rule_minCloseDistance && currentCommand _unit == "MOVE" && !unitReady _unit) then {hcd_rule_closeStuckTime} else {-1}
};

// Takes the unit's timer, or [].
hcd_examine = {
	if (count _this == 0) exitWith {"new"};
	if (_destination distance (_this select TIMER_DESTINATION) > hcd_rule_destinationChange) exitWith {"new-order"};
	if (getPosATL _unit distance (_this select TIMER_POSITION) >= hcd_rule_minMovement) then {"moving"} else {"standing"}
};

// Takes a watched unit's timer, or [], and returns its next one.
hcd_watchUnit = {
	private ["_patience", "_state", "_due"];
	_patience = call hcd_patience;
	if (_patience < 0) exitWith {_this};
	_state = _this call hcd_examine;
	if (_state != "standing") exitWith {[_now, getPosATL _unit, _destination, _state]};
	_standing set [count _standing, _unit];
	_due = ((_this select TIMER_SINCE) + _patience) max (_unit getVariable ["hcd_cooldownEnds", 0]);
	if (_now < _due - ROUNDING || _unit in hcd_recoveringUnits) exitWith {_this};
	_recovered = _recovered + 1;
	_unit setVariable ["hcd_cooldownEnds", _now + hcd_rule_cooldown];
	[_unit, _destination, "automatic"] call hcd_beginRecovery;
	[_now, getPosATL _unit, _destination, _state]
};

// Returns whether a unit has come to stand with a far destination. The node is told, so that it can say why.
hcd_runPass = {
	private ["_began", "_now", "_watched", "_recovered", "_timed", "_timers", "_standing", "_unit", "_gate", "_destination", "_timer", "_isNews", "_x"];
	_began = diag_tickTime;
	// A pass that is only some frames late keeps the beat.
	_now = if (_began - hcd_passDue < 0.5) then {hcd_passDue} else {_began};
	hcd_passDue = _now + hcd_rule_tick;
	if (!alive player || leader group player != player) exitWith {
		hcd_timedUnits = [];
		hcd_timers = [];
		false
	};

	_watched = 0;
	_recovered = 0;
	_timed = [];
	_timers = [];
	_standing = [];
	{
		_unit = _x;
		_gate = _unit call hcd_orderGate;
		_destination = _unit call hcd_validDestinationOf;
		if (_gate == "" && {_unit call hcd_isWhollyLocal}) then {
			_watched = _watched + 1;
			_timer = (if (_unit in hcd_timedUnits) then {hcd_timers select (hcd_timedUnits find _unit)} else {[]}) call hcd_watchUnit;
			if (count _timer > 0) then {
				_timed set [count _timed, _unit];
				_timers set [count _timers, _timer];
			};
		};
		if (_gate in hcd_haltingGates && {call hcd_patience >= 0}) then {_standing set [count _standing, _unit]};
	} forEach (units group player - [player]);

	_isNews = count (_standing - hcd_standingUnits) > 0;
	hcd_timedUnits = _timed;
	hcd_timers = _timers;
	hcd_standingUnits = _standing;
	[count units group player, _watched, _recovered] call hcd_countPass;
	["pass", hcd_lastPass, diag_tickTime - _began] call hcd_notice;
	_isNews
};

hcd_countPass = {
	private "_counts";
	hcd_lastPass = _this;
	_counts = _this + [1];
	for "_i" from 0 to 3 do {hcd_passTotals set [_i, (hcd_passTotals select _i) + (_counts select _i)]};
};

// Returns the passes' part of an account: [seconds until the next, the latest's counters, their sums, timers].
hcd_accountOfPasses = {
	private ["_totals", "_timers", "_timer", "_x"];
	_totals = hcd_passTotals;
	hcd_passTotals = [0, 0, 0, 0];
	_timers = [];
	{
		_timer = hcd_timers select (hcd_timedUnits find _x);
		_timers set [count _timers, [
			_x call hcd_idOf, (_timer select TIMER_SINCE) call hcd_secondsSince, _timer select TIMER_POSITION, _timer select TIMER_DESTINATION,
			_timer select TIMER_CAUSE, ((_x getVariable ["hcd_cooldownEnds", 0]) - diag_tickTime) max 0
		]];
	} forEach (hcd_timedUnits - [objNull]);
	[(hcd_passDue - diag_tickTime) max 0, hcd_lastPass, _totals, _timers]
};

// To the nearest second, so that what a pass has just begun is no time ago.
hcd_secondsSince = {round (diag_tickTime - _this) max 0};
