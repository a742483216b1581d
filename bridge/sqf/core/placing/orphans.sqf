// The server: what falls to it when an HC goes.

hcd_on_orphan = {};

// Takes a group of an HC's making that has fallen to the server.
hcd_inherit = {
	private ["_copy", "_piece"];
	if (!hcd_running) exitWith {};
	_copy = _this getVariable "hcd_copy";
	if (_copy in hcd_void) exitWith {_copy call hcd_removeCopy};
	_piece = _this getVariable "hcd_piece";
	if (isNil "_piece") exitWith {};
	while {hcd_running && !isNull _this && {!(call hcd_mayTakeOver)}} do {sleep 30};
	if (!hcd_running || isNull _this) exitWith {};
	format ["took over %1 from an HC that has gone", _piece call hcd_nameWork] call hcd_fnc_log;
	[_piece select hcd_pieceWork, _this, [_copy, vehicles] call hcd_partsOf] call hcd_on_orphan;
};

// A void copy may be a vehicle with no men yet, which no census would find.
hcd_sweepVehicles = {
	private "_x";
	{
		if (local _x && {(_x getVariable ["hcd_copy", ""]) in hcd_void}) then {(_x getVariable "hcd_copy") call hcd_removeCopy};
	} forEach vehicles;
};

hcd_rechecks = hcd_rechecks + [{if (count hcd_void > 0 && {diag_tickTime <= hcd_rosterChanged + 16}) then {[] spawn hcd_sweepVehicles}}];

hcd_onNewGroup = {if (!isNil {_this getVariable "hcd_copy"}) then {_this spawn hcd_inherit}};
