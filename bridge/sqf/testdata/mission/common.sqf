// Takes a list of classes, and returns their new group.
standin_create = {
	private "_made";
	_made = createGroup east;
	{_made createUnit [_x, [0, 0, 0], [], 0, "NONE"]} forEach _this;
	_made
};

// [town, side, lists of classes, positions, teams]
WFBE_CO_FNC_CreateTownUnits = {
	private "_garrison";
	if (count _this != 5) then {call standin_wrongArguments};
	_garrison = [];
	{_garrison set [_forEachIndex, _x call standin_create]} forEach (_this select 2);
	[_garrison, []]
};

// [side, classes, positions, team, gun, move in]
WFBE_CO_FNC_CreateUnitForStaticDefence = {[[(_this select 1) call standin_create]]};

// [side's number, classes or a key, place]
WFBE_CO_FNC_RunCommanderTeam = {(_this select 1) call standin_create};
WFBE_CO_FNC_RunSidePatrol = {
	(if (typeName (_this select 1) == "STRING") then {["Soldier", "Soldier"]} else {_this select 1}) call standin_create
};

// [unit, function, body]. It spoils its argument.
WFBE_CO_FNC_SendToClient = {
	isNil {
		standin_message = _this select 2;
		(owner (_this select 0)) publicVariableClient "standin_message";
	};
	_this set [0, "spoilt"];
	_this set [1, "spoilt"];
};

commonInitComplete = true;
