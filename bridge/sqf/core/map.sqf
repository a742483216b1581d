// The server: describes the world to hcd, for its map of where groups stick.

// The side of the world's square in metres, or 0 to let hcd go by its towns.
hcd_on_worldSize = {0};

hcd_map = "";
hcd_mapDue = 0;

// Takes an axis, 0 or 1. Returns the first two places on it where the game's grid
// reference changes, as [metres, reference]. From these hcd can number every square.
hcd_gridEdges = {
	private ["_edges", "_at", "_last", "_reference"];
	_edges = [];
	_at = [0.5, 0.5, 0];
	_last = mapGridPosition _at;
	while {count _edges < 2 && _at select _this < 2500} do {
		_at set [_this, (_at select _this) + 1];
		_reference = mapGridPosition _at;
		if (_reference != _last) then {_edges set [count _edges, [floor (_at select _this), _reference]]};
		_last = _reference;
	};
	_edges
};

// Returns [[name, position], ...], the larger towns first.
hcd_towns = {
	private ["_towns", "_x"];
	_towns = [];
	{
		{
			_towns set [count _towns, [text _x call hcd_clean, locationPosition _x]];
		} forEach nearestLocations [[0, 0, 0], [_x], 100000];
	} forEach ["NameCityCapital", "NameCity", "NameVillage"];
	_towns resize (count _towns min 256);
	_towns
};

// Sent every five minutes, for a node that has lost its data. The grid and the towns only name places: the node
// does without what the game does not give. This runs as a script of its own, so that no fault here stops a survey.
hcd_sendMap = {
	hcd_mapDue = diag_tickTime + 300;
	[] spawn {
		if (hcd_map == "") then {hcd_map = str ["map", worldName, call hcd_on_worldSize, 0 call hcd_gridEdges, 1 call hcd_gridEdges, call hcd_towns]};
		if (("post " + hcd_map) call hcd_send == "") then {hcd_mapDue = 0};
	};
};
