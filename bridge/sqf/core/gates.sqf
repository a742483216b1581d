// A player's machine: the reasons to leave a unit alone. Each gate takes a unit, and returns a reason or "".
// They are those of hcd's Go package watchdog, which judges for a player who has a node.

// Admits the AI that the Recover action counts as checked.
hcd_squadGate = {
	switch (true) do {
		case (!alive _this): {"dead"};
		case (isPlayer _this): {"human"};
		case (vehicle _this != _this && vehicle _this == vehicle player): {"with-player"};
		default {""};
	}
};

// Admits a unit that a recovery may give orders to, local or not.
hcd_orderGate = {
	private ["_gate", "_vehicle"];
	_gate = _this call hcd_squadGate;
	_vehicle = vehicle _this;
	switch (true) do {
		case (_gate != ""): {_gate};
		case (_vehicle != _this && driver _vehicle != _this): {"passenger"};
		case (!alive _vehicle || !canMove _vehicle): {"cannot-move"};
		case (currentCommand _this == "STOP"): {"stopped"};
		case (currentCommand _this in hcd_rule_leaveAlone): {"busy"};
		default {""};
	}
};

// These gates only keep a unit where it is.
hcd_haltingGates = ["cannot-move", "stopped", "busy"];

hcd_isWhollyLocal = {local _this && local vehicle _this};

// Takes a unit. Returns its destination with a height, or [] if it has no valid one.
hcd_validDestinationOf = {
	private "_place";
	_place = _this call hcd_destinationOf;
	if (!(_place call hcd_isPosition)) exitWith {[]};
	_place = _place + [0];
	_place resize 3;
	if ((_place select 0) max (_place select 1) > hcd_rule_maxCoordinate) exitWith {[]};
	if (_place select 2 < hcd_rule_minHeight || _place select 2 > hcd_rule_maxHeight) then {[]} else {_place}
};
