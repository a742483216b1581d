// What is particular to Arma 3. It takes the place of core\engine.sqf, which says what each name is for.

hcd_game = "arma3";
hcd_isHC = !isServer;
hcd_isPlayer = false;

hcd_load = {
	private "_x";
	{call compile (_x call hcd_textOf)} forEach _this;
};

hcd_newTrigger = {
	private "_trigger";
	_trigger = createTrigger ["EmptyDetector", [0, 0, 0], false];
	if (isDedicated && isServer) then {_trigger setTriggerInterval 2.5};
	_trigger
};

hcd_readArray = {parseSimpleArray _this};

// An HC has a seat among the players, and is no person whether or not it reports.
hcd_seated = {allPlayers};
hcd_knownHCs = {entities "HeadlessClient_F"};

// A mission may kill an HC's unit, which is only a logic, and the HC works on.
hcd_isConnected = {isPlayer _x && owner _x > 2 && typeOf _x == "HeadlessClient_F"};

// HCs may all have one name. Each one's UID is "HC" and the id of its process.
hcd_processOf = {if (getPlayerUID _this select [0, 2] == "HC") then {getPlayerUID _this select [2]} else {""}};

hcd_toServer = {
	isNil {
		hcd_report = _this;
		publicVariableServer "hcd_report";
	};
};
