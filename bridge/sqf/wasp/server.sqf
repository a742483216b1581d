// WASP Warfare on the server: wraps the mission's delegation functions, and hands their work to the ledger.
//
// Some of them assign locals that they never declared, which would overwrite a
// caller's. So a local that must outlive a call into the mission starts with _hcd_.

call compile preprocessFileLineNumbers "hcd\wasp\local.sqf";
call compile preprocessFileLineNumbers "hcd\wasp\losses.sqf";

hcd_wasp_tags = ["delegate-aicom-team", "delegate-sidepatrol", "delegate-ai-static-defence", "delegate-townai"];

// Every message to one client passes here, so the others leave at the first test that they fail.
hcd_wasp_wrappedSend = {
	private ["_body", "_kind", "_size", "_place"];
	if (isNil "_this" || {typeName _this != "ARRAY"} || {count _this < 3} || {!((_this select 1) in ["HandleSpecial"])}) exitWith {call hcd_wasp_send};
	_body = _this select 2;
	if (typeName _body != "ARRAY" || {count _body < 3}) exitWith {call hcd_wasp_send};
	_kind = hcd_wasp_tags find (_body select 0);
	if (_kind < 0) exitWith {call hcd_wasp_send};
	// Garrisons and gunners come here only if hcd has left them to the mission, or if they are on their way to a player.
	if (_kind > 1) exitWith {
		if (!isNil "_hcd_batch") then hcd_wasp_observeNext;
		call hcd_wasp_send
	};

	_size = (_body select 2) call hcd_fnc_size;
	// A wildcard's message looks like a team's or a patrol's, but its sender has one of these locals.
	_kind = if (isNil "_w6HcUnit" && isNil "_w19HcUnit" && isNil "_rHc") then {["team", "patrol"] select _kind} else {"wildcard"};
	_place = ([_kind, _body select 1, [_size], [[_body, objNull, _kind, time]]] call hcd_fnc_delegate) select 0;
	// The sender goes on to log the HC in this local of its own, which so far was only peeked at.
	if (_place select 0 != "mission") exitWith {if (!isNil "_hcUnit") then {_hcUnit = _place select 1}};
	[_kind, _this select 0, _place, _kind, _size] call hcd_fnc_observe;
	call hcd_wasp_send
};

// The picker knows neither kind nor size, so it only peeks: the pick comes with the message.
hcd_wasp_wrappedPicker = {
	private "_place";
	if (!isNil "_hcd_batch") exitWith {call hcd_wasp_picker};
	_place = call hcd_peekAny;
	if (_place select 0 == "hc") exitWith {_place select 1};
	if (_place select 0 == "mission") exitWith {call hcd_wasp_picker};
	// Given any HC, the caller sends its message, and the fallback of the work's own kind applies.
	(hcd_hcs + [objNull]) select 0
};

// While the mission places a batch itself, the wrappers above see _hcd_batch, as any called code
// sees its callers' locals. It is [kind, label, sizes, places, how many were sent].
hcd_wasp_observeNext = {
	private "_next";
	_next = _hcd_batch select 4;
	if (_next >= count (_hcd_batch select 3)) exitWith {};
	_hcd_batch set [4, _next + 1];
	[
		format ["%1 %2", _hcd_batch select 0, _hcd_batch select 1], _this select 0,
		(_hcd_batch select 3) select _next, _hcd_batch select 0, (_hcd_batch select 2) select _next
	] call hcd_fnc_observe;
};

// [kind, label, sizes, pieces of work]: returns [] if hcd has taken them, or else the batch.
hcd_wasp_offer = {
	private "_places";
	_places = call hcd_fnc_delegate;
	if (count _places > 0 && {(_places select 0) select 0 != "mission"}) exitWith {[]};
	[_this select 0, _this select 1, _this select 2, _places, 0]
};

// [town, side, groups, positions, teams]
hcd_wasp_wrappedTown = {
	private ["_hcd_batch", "_town", "_state", "_epoch", "_sizes", "_work", "_x", "_forEachIndex"];
	if (isNil {_this select 0} || {isNull (_this select 0)}) exitWith {call hcd_wasp_town};
	_town = _this select 0;
	// A town that woke for aircraft gets a second batch when ground troops come, and still wants the first.
	if (!(_town getVariable ["wfbe_active_air", false] && {_town getVariable ["wfbe_active", false]})) then {
		_town setVariable ["hcd_wasp_wakings", (_town getVariable ["hcd_wasp_wakings", 0]) + 1];
	};
	// The mission accepts an HC's answer only for this side.
	_town setVariable ["wfbe_town_ai_delegated_side", _this select 1];
	_state = _town call hcd_wasp_stateOf;
	_epoch = _town getVariable ["wfbe_town_ai_epoch", 0];
	_sizes = [];
	_work = [];
	{
		_work set [_forEachIndex, [
			["delegate-townai", _town, _this select 1, [_x], [(_this select 3) select _forEachIndex], [(_this select 4) select _forEachIndex], _epoch],
			_town, _state, time
		]];
		_sizes set [_forEachIndex, _x call hcd_fnc_size];
	} forEach (_this select 2);
	_hcd_batch = ["town", _town getVariable ["name", ""], _sizes, _work] call hcd_wasp_offer;
	if (count _hcd_batch > 0) then {call hcd_wasp_town};
};

// [side, classes, positions, team, gun, move in]: returns how many gunners are seen to.
hcd_wasp_wrappedStatic = {
	private ["_hcd_batch", "_home", "_sizes", "_work"];
	if (count _this < 6 || {typeName (_this select 1) != "ARRAY"} || {typeName (_this select 2) != "ARRAY"}) exitWith {call hcd_wasp_static};
	// The script that mans a town's guns has the town in this local.
	_home = if (isNil "_town" || {typeName _town != "OBJECT"}) then {objNull} else {_town};
	_sizes = [];
	_work = [];
	for "_i" from 0 to (count (_this select 1) min count (_this select 2)) - 1 do {
		_sizes set [_i, 1];
		_work set [_i, [
			["delegate-ai-static-defence", _this select 0, [(_this select 1) select _i], [(_this select 2) select _i], _this select 3, _this select 4, _this select 5],
			_home, _home call hcd_wasp_stateOf, time
		]];
	};
	_hcd_batch = ["static", _this select 0, _sizes, _work] call hcd_wasp_offer;
	if (count _hcd_batch > 0) then {call hcd_wasp_static} else {count _sizes}
};

hcd_wasp_registry = {missionNamespace getVariable ["WFBE_HEADLESSCLIENTS_ID", []]};

// The mission reaches an HC through the leader of a listed group, so being a member is not enough.
hcd_on_registered = {
	private "_x";
	{owner leader _x == owner _this} count (call hcd_wasp_registry) > 0
};

// While the mission's list is empty, towns, statics and teams reach no hook. So an
// HC that stays out of it for 30 s is handed to the mission's registration, and
// again after twice as long each time: HCs that share a UID push each other out.
hcd_on_unregistered = {
	private "_wait";
	if (isNull _this) exitWith {};
	_wait = _this getVariable ["hcd_wasp_wait", [0, 30]];
	// Missing now, but not at the last checks: the wait starts here.
	if (diag_tickTime - (_this getVariable ["hcd_wasp_missed", -1e6]) > 20) then {_wait set [0, diag_tickTime]};
	_this setVariable ["hcd_wasp_missed", diag_tickTime];
	_this setVariable ["hcd_wasp_wait", _wait];
	if (diag_tickTime < (_wait select 0) + (_wait select 1) || isNil "HandleSpecial") exitWith {};
	// Any other must be reseated first, which is the mission's own healer's job.
	if (side group _this != civilian || leader group _this != _this) exitWith {};
	// In observe mode, or with no daemon, nothing about the mission changes.
	if ((call hcd_peekAny) select 0 == "mission") exitWith {};

	_this setVariable ["hcd_wasp_wait", [diag_tickTime, (2 * (_wait select 1)) min 600]];
	format ["the mission has not registered the HC with owner %1; handing it over", owner _this] call hcd_fnc_log;
	["connected-hc", _this] call HandleSpecial;
};

hcd_on_hasHC = {{alive leader _x && owner leader _x > 2} count (call hcd_wasp_registry) > 0};

hcd_on_result = {if (isNil "WF_Logic") then {""} else {WF_Logic getVariable ["WF_Winner", ""]}};

hcd_on_serverReady = {
	missionNamespace getVariable ["commonInitComplete", false] && missionNamespace getVariable ["serverInitComplete", false]
};

hcd_wasp_hooks = [];
hcd_on_hooks = {hcd_wasp_hooks};

hcd_on_serverStart = {
	private ["_wrappers", "_lacking", "_found"];
	if (!isNil "WFBE_GameOver") then {hcd_on_over = {WFBE_GameOver}};
	_wrappers = [
		["WFBE_CO_FNC_SendToClient", "hcd_wasp_send", hcd_wasp_wrappedSend],
		["WFBE_CO_FNC_PickLeastLoadedHC", "hcd_wasp_picker", hcd_wasp_wrappedPicker],
		["WFBE_CO_FNC_DelegateAITownHeadless", "hcd_wasp_town", hcd_wasp_wrappedTown],
		["WFBE_CO_FNC_DelegateAIStaticDefenceHeadless", "hcd_wasp_static", hcd_wasp_wrappedStatic]
	];
	// Without any one of these, work could be taken and then not be seen through.
	_lacking = [];
	{if (isNil _x) then {_lacking set [count _lacking, _x]}} forEach [
		"WFBE_CO_FNC_SendToClient", "WFBE_CO_FNC_CreateTeam", "WFBE_CO_FNC_CreateTownUnits", "WFBE_CO_FNC_CreateUnitForStaticDefence",
		"WFBE_CO_FNC_RunCommanderTeam", "WFBE_CO_FNC_RunSidePatrol", "WFBE_CO_FNC_GetSideLogic", "HandleSpecial"
	];
	_found = if (count _lacking == 0) then {_wrappers call hcd_wasp_attach} else {
		format ["warning: the mission lacks %1, so it places its own work", _lacking] call hcd_fnc_log;
		[]
	};
	{hcd_wasp_hooks set [_forEachIndex, [_x select 0, (_x select 0) in _found]]} forEach _wrappers;
	_found
};
