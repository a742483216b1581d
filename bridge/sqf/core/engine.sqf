// What is particular to Arma 2 OA. Another game has a file of its own in place of this one.

hcd_game = "arma2oa";
hcd_serverOwner = 2;
hcd_isHC = !isServer && !isDedicated && !hasInterface;
hcd_isPlayer = !isDedicated && hasInterface;

// Runs these scripts, each named by its path in hcd's folder.
hcd_load = {
	private "_x";
	{call compile preprocessFileLineNumbers ("hcd\" + _x + ".sqf")} forEach _this;
};

// On the server: whether this unit is that of a connected machine.
hcd_isConnected = {alive _this && isPlayer _this && owner _this > hcd_serverOwner};

// On an HC: sends the server a report or a message. One variable carries both.
hcd_toServer = {
	isNil {
		hcd_report = _this;
		publicVariableServer "hcd_report";
	};
};
