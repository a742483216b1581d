// Gives units a recovery's orders, and sees that none is left half done.

// The units that an order has left unable to go on by themselves. Each has
// "hcd_hold": [destination before that order, deadline, what was done to its move].
hcd_held = [];

// Takes a valid destination, and returns one near it.
hcd_shifted = {
	private ["_shifted", "_low", "_high"];
	_shifted = +_this;
	for "_axis" from 0 to 1 do {
		_low = ((_this select _axis) - hcd_rule_shift) max 0;
		_high = ((_this select _axis) + hcd_rule_shift) min hcd_rule_maxCoordinate;
		_shifted set [_axis, _low + random (_high - _low)];
	};
	if (_shifted call hcd_isPosition) then {_shifted} else {_this}
};

// [unit, where its recovery began] call hcd_isFreed. It rounds to whole metres, as the mission does.
hcd_isFreed = {round (getPosATL (_this select 0) distance (_this select 1)) >= hcd_rule_recoveredDistance};

// The functions below, up to hcd_mayMove, act on their caller's _unit, which must be a living AI.

// [seconds, what was done to its move: "stopped", "following" or nothing] call hcd_hold
hcd_hold = {
	private "_hold";
	if (!(_unit in hcd_held)) then {
		hcd_held = hcd_held + [_unit];
		_unit setVariable ["hcd_hold", [_unit call hcd_destinationOf, 0, ""]];
	};
	_hold = _unit getVariable "hcd_hold";
	_hold set [1, diag_tickTime + (_this select 0)];
	if (_this select 1 != "" || _hold select 2 == "following") then {_hold set [2, _this select 1]};
};

hcd_disableFSM = {
	[1.25, ""] call hcd_hold;
	_unit disableAI "FSM";
};

hcd_enableFSM = {
	_unit enableAI "FSM";
	if (_unit in hcd_held && {(_unit getVariable "hcd_hold") select 2 == ""}) then {hcd_held = hcd_held - [_unit]};
};

hcd_doStop = {
	[1.25, "stopped"] call hcd_hold;
	doStop _unit;
};

hcd_doFollow = {
	[6.25, "following"] call hcd_hold;
	_unit doFollow player;
};

// Takes a position.
hcd_doMove = {
	_unit doMove _this;
	hcd_held = hcd_held - [_unit];
};

// Takes the parts of the unit's AI to enable. It also frees its stance and its gaze.
hcd_reset = {
	private "_x";
	{_unit enableAI _x} forEach _this;
	_unit setUnitPos "AUTO";
	_unit doWatch objNull;
};

// The steps that a player's recovery and a group's have in common.
hcd_beginPhase1 = {
	["MOVE", "ANIM", "TARGET", "AUTOTARGET"] call hcd_reset;
	call hcd_disableFSM;
};
hcd_resetStopped = {
	["MOVE", "ANIM"] call hcd_reset;
	call hcd_disableFSM;
};
// Takes a position.
hcd_resume = {
	call hcd_enableFSM;
	call hcd_doMove;
};

// Whether a recovery may still move this unit of the player's.
hcd_mayMove = {
	private "_vehicle";
	_vehicle = vehicle _this;
	group _this == group player && currentCommand _this != "STOP" && canMove _vehicle
		&& driver _vehicle == _this && _vehicle != vehicle player
};

// Finishes, without hcd, the recovery of each held unit whose deadline is before this time.
hcd_release = {
	private "_hold";
	{
		// A deleted unit has no variables, and gives no default either.
		_hold = if (isNull _x) then {[[], -1, ""]} else {_x getVariable "hcd_hold"};
		if (_hold select 1 < _this) then {
			hcd_held = hcd_held - [_x];
			// A follower has its FSM, and the STOP of a stopped unit is the recovery's own.
			if (alive _x && _hold select 2 != "following") then {_x enableAI "FSM"};
			if (alive _x && {_hold select 2 == "stopped" || {_x call hcd_mayMove}}) then {
				if ((_hold select 0) call hcd_isPosition) then {_x doMove (_hold select 0)} else {_x doFollow leader group _x};
			};
		};
	} forEach +hcd_held;
};
