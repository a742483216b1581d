// The node's settings for watching and freeing AI. The server fetches them, and passes them on to HCs and players.

// [[name, value], ...], or [] until they have come. Each is also the global hcd_rule_NAME.
hcd_rules = [];

hcd_setRules = {
	private "_x";
	{missionNamespace setVariable ["hcd_rule_" + (_x select 0), _x select 1]} forEach _this;
	hcd_rules = _this;
};

// Takes a unit, and returns where it is going. That need not be a position.
hcd_destinationOf = {(expectedDestination _this + [[]]) select 0};

// Whether this is a place on a map. The engine gives [0, 0, 1e9] for no destination.
hcd_isPosition = {
	private "_x";
	typeName _this == "ARRAY" && {count _this in [2, 3]}
		&& {{typeName _x == "SCALAR" && {finite _x} && {abs _x <= 50000}} count _this == count _this}
		&& {_this select 0 >= 0 && _this select 1 >= 0 && (_this select 0) + (_this select 1) > 0}
};
