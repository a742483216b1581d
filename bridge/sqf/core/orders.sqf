// Gives units a recovery's orders, and sees that none is left half done.

// The units that an order has left unable to go on by themselves. Each has
// "hcd_hold": [destination before that order, deadline, what was done to its move].
hcd_held = [];

// The runs of orders that recoveries share.
hcd_resetAll = [
	["enableAI", "MOVE"], ["enableAI", "ANIM"], ["enableAI", "TARGET"], ["enableAI", "AUTOTARGET"],
	["setUnitPos", "AUTO"], ["doWatch", ""], ["disableAI", "FSM"]
];
hcd_resetMovement = [["enableAI", "MOVE"], ["enableAI", "ANIM"], ["setUnitPos", "AUTO"], ["doWatch", ""], ["disableAI", "FSM"]];
hcd_enableMovement = [["enableAI", "MOVE"], ["enableAI", "ANIM"], ["enableAI", "FSM"], ["setUnitPos", "AUTO"], ["doWatch", ""]];

// Takes [[command, argument], ...], and gives them to the caller's _unit.
hcd_giveOrders = {
	private "_x";
	{([_unit] + _x) call hcd_order} forEach _this;
};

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

// [unit, seconds, what was done to its move: "stopped", "following" or nothing] call hcd_hold
hcd_hold = {
	private ["_unit", "_hold"];
	_unit = _this select 0;
	if (!(_unit in hcd_held)) then {
		hcd_held = hcd_held + [_unit];
		_unit setVariable ["hcd_hold", [_unit call hcd_destinationOf, 0, ""]];
	};
	_hold = _unit getVariable "hcd_hold";
	_hold set [1, diag_tickTime + (_this select 1)];
	if (_this select 2 != "" || _hold select 2 == "following") then {_hold set [2, _this select 2]};
};

// [unit, command, argument] call hcd_order. Only these seven commands are ever run.
hcd_order = {
	private ["_unit", "_argument"];
	_unit = _this select 0;
	_argument = _this select 2;
	if (!alive _unit || isPlayer _unit) exitWith {};
	if (_this select 1 == "doMove") exitWith {
		if (_argument call hcd_isPosition) then {
			_unit doMove _argument;
			hcd_held = hcd_held - [_unit];
		};
	};
	if (typeName _argument != "STRING") exitWith {};
	switch (_this select 1) do {
		case "enableAI": {
			_unit enableAI _argument;
			if (_argument == "FSM" && _unit in hcd_held && {(_unit getVariable "hcd_hold") select 2 == ""}) then {hcd_held = hcd_held - [_unit]};
		};
		case "disableAI": {[_unit, 1.25, ""] call hcd_hold; _unit disableAI _argument};
		case "doStop": {[_unit, 1.25, "stopped"] call hcd_hold; doStop _unit};
		case "doFollow": {[_unit, 6.25, "following"] call hcd_hold; _unit doFollow player};
		case "setUnitPos": {_unit setUnitPos _argument};
		case "doWatch": {_unit doWatch objNull};
	};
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
