// A player's machine: senses the player's AI.

hcd_idSerial = 0;

// The units of the latest look, and their ids.
hcd_units = [];
hcd_ids = [];

// Returns an id for a unit or a vehicle, since what str prints changes with the seat in the
// group. A unit's starts with its name, so that a player can find it in a diagnosis.
hcd_idOf = {
	private ["_id", "_name"];
	_id = _this getVariable ["hcd_id", ""];
	if (_id == "") then {
		hcd_idSerial = hcd_idSerial + 1;
		_name = if (_this in hcd_units && alive _this) then {toArray name _this - hcd_unsafe} else {[]};
		_name resize (count _name min 20);
		_id = format ["%1#%2", toString _name, hcd_idSerial];
		_this setVariable ["hcd_id", _id];
	};
	_id
};

hcd_vehicleOf = {if (isNull _this || vehicle _this == _this) then {""} else {vehicle _this call hcd_idOf}};

// Returns [the player, [unit, ...]], as the watch and diagnose calls take them.
hcd_sense = {
	private ["_seen", "_vehicle"];
	hcd_units = units group player - [player];
	hcd_ids = [];
	_seen = [];
	{
		_vehicle = vehicle _x;
		hcd_ids set [_forEachIndex, _x call hcd_idOf];
		_seen set [_forEachIndex, [
			hcd_ids select _forEachIndex, alive _x, isPlayer _x, _x call hcd_vehicleOf,
			_vehicle != _x && driver _vehicle == _x, local _x, local _vehicle, alive _vehicle && canMove _vehicle,
			currentCommand _x, getPosATL _x, _x call hcd_destinationOf, unitReady _x
		]];
	} forEach hcd_units;
	[[alive player, leader group player == player, player call hcd_vehicleOf], _seen]
};

// Returns the unit with this id in the latest look, or objNull.
hcd_unitWithId = {if (_this in hcd_ids) then {hcd_units select (hcd_ids find _this)} else {objNull}};
