// What is particular to Arma 2 OA. Another game has a file of its own in place of this one.

hcd_game = "arma2oa";
hcd_isHC = !isServer && !isDedicated && !hasInterface;
hcd_isPlayer = !isDedicated && hasInterface;

// Runs these scripts, each named by its path in hcd's folder.
hcd_load = {
	private "_x";
	{call compile preprocessFileLineNumbers ("hcd\" + _x + ".sqf")} forEach _this;
};

// A trigger from createTrigger exists on every machine, and falls to the server when its maker leaves.
// Players come and go often, so theirs is local. The scheduler stands in if the game never tests such a one.
hcd_newTrigger = {
	if (isServer || hcd_isHC) then {createTrigger ["EmptyDetector", [0, 0, 0]]} else {"EmptyDetector" createVehicleLocal [0, 0, 0]}
};

// Takes the text of an array from the node.
hcd_readArray = {call compile _this};

// On the server: the units that people may have, and those that are known to be HCs.
hcd_seated = {playableUnits};
hcd_knownHCs = {hcd_hcs};

// Takes an HC's unit, and returns the id of its process as text, if the game tells it.
hcd_processOf = {""};

// On the server: whether the unit in _x is that of a connected machine.
hcd_isConnected = {alive _x && isPlayer _x && owner _x > 2};

// On an HC: sends the server a report or a message. One variable carries both.
hcd_toServer = {
	isNil {
		hcd_report = _this;
		publicVariableServer "hcd_report";
	};
};
