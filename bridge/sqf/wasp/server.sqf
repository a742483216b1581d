// WASP Warfare on the server: wraps the mission's delegation functions.
//
// Some of them assign locals that they never declared, which would overwrite a
// caller's. So a local that must outlive a call into the mission starts with _hcd_.

hcd_wasp_local = compile preprocessFileLineNumbers "hcd\wasp\local.sqf";

// [[hc, "HandleSpecial", [tag, ...]], place] call hcd_wasp_carryOut: returns whether the work is dealt with.
hcd_wasp_carryOut = {
	private "_verdict";
	_verdict = (_this select 1) select 0;
	if (_verdict == "hc") exitWith {
		(_this select 0) set [0, (_this select 1) select 1];
		(_this select 0) call hcd_wasp_send;
		true
	};
	_verdict in ["drop", "skip"] || {_verdict == "local" && {((_this select 0) select 2) call hcd_wasp_local}}
};

// [message, place, work] call hcd_wasp_deliver: what is not dealt with goes where the mission addressed it.
hcd_wasp_deliver = {
	if (call hcd_wasp_carryOut) exitWith {};
	[_this select 2, (_this select 0) select 0, _this select 1] call hcd_fnc_observe;
	(_this select 0) call hcd_wasp_send;
};

// Every message to one client passes here, so the others leave at the first test that they fail.
hcd_wasp_wrappedSend = {
	private ["_body", "_kind", "_size"];
	if (isNil "_this" || {typeName _this != "ARRAY"} || {count _this < 3} || {!((_this select 1) in ["HandleSpecial"])}) exitWith {call hcd_wasp_send};
	_body = _this select 2;
	if (typeName _body != "ARRAY" || {count _body < 3}) exitWith {call hcd_wasp_send};
	_kind = ["delegate-aicom-team", "delegate-sidepatrol", "delegate-ai-static-defence", "delegate-townai"] find (_body select 0);
	if (_kind < 0) exitWith {call hcd_wasp_send};

	if (!isNil "_hcd_places" && {_hcd_sent < count _hcd_places}) exitWith {
		_hcd_sent = _hcd_sent + 1;
		[_this, _hcd_places select (_hcd_sent - 1), _hcd_work] call hcd_wasp_deliver;
	};
	// Outside a batch, town AI is on its way to a player.
	if (_kind == 3) exitWith {call hcd_wasp_send};

	_size = (_body select 2) call hcd_fnc_size;
	// A wildcard's message looks like a team's or a patrol's, but its sender has one of these locals.
	_kind = if (isNil "_w6HcUnit" && isNil "_w19HcUnit") then {["team", "patrol", "static"] select _kind} else {"wildcard"};
	[_this, ([_kind, _body select 1, [_size]] call hcd_fnc_pick) select 0, _kind] call hcd_wasp_deliver;
};

// The picker knows neither kind nor size, so it only peeks: the pick comes with the message.
hcd_wasp_wrappedPicker = {
	private "_place";
	_place = if (isNil "_hcd_places") then {(["any", "", [0]] call hcd_fnc_peek) select 0} else {_hcd_places select 0};
	if (_place select 0 == "hc") exitWith {_place select 1};
	if (_place select 0 == "mission") exitWith {call hcd_wasp_picker};
	// Given any HC, the caller sends its message, and the fallback of the work's own kind applies.
	((call hcd_fnc_hcs) + [objNull]) select 0
};

// [kind, label, sizes, the mission's function, its arguments, code for the body of message _this]
//
// Reserves a whole batch at once and then runs the mission's function. The two
// wrappers above see _hcd_places, as any called code sees its callers' locals.
hcd_wasp_batch = {
	private ["_hcd_batch", "_hcd_places", "_hcd_sent", "_hcd_work", "_hcd_result"];
	_hcd_batch = _this;
	if (count (_this select 2) == 0) exitWith {(_this select 4) call (_this select 3)};
	_hcd_places = [_this select 0, _this select 1, _this select 2] call hcd_fnc_pick;
	_hcd_sent = 0;
	_hcd_work = format ["%1 %2", _this select 0, _this select 1];
	_hcd_result = [(_this select 4) call (_this select 3)];

	// The mission sends nothing when its own list has no living HC. That work is not lost.
	while {_hcd_sent < count _hcd_places} do {
		if ([[objNull, "HandleSpecial", _hcd_sent call (_hcd_batch select 5)], _hcd_places select _hcd_sent] call hcd_wasp_carryOut) then {
			// The count of groups taken care of, without which the caller creates them again.
			_hcd_result = [_hcd_sent + 1];
		};
		_hcd_sent = _hcd_sent + 1;
	};
	_hcd_result select 0
};

// [town, side, groups, positions, teams]
hcd_wasp_wrappedTown = {
	private ["_hcd_town", "_sizes", "_x"];
	if (isNil {_this select 0} || {isNull (_this select 0)}) exitWith {call hcd_wasp_town};
	_hcd_town = _this;
	_sizes = [];
	{_sizes set [_forEachIndex, _x call hcd_fnc_size]} forEach (_this select 2);
	["town", (_this select 0) getVariable ["name", ""], _sizes, hcd_wasp_town, _this, {
		[
			"delegate-townai", _hcd_town select 0, _hcd_town select 1,
			[(_hcd_town select 2) select _this], [(_hcd_town select 3) select _this], [(_hcd_town select 4) select _this],
			(_hcd_town select 0) getVariable ["wfbe_town_ai_epoch", 0]
		]
	}] call hcd_wasp_batch
};

// [side, classes, positions, team, gun, move in]
hcd_wasp_wrappedStatic = {
	private ["_hcd_static", "_sizes"];
	if (count _this < 6 || {typeName (_this select 1) != "ARRAY"} || {typeName (_this select 2) != "ARRAY"}) exitWith {call hcd_wasp_static};
	_hcd_static = _this;
	_sizes = [];
	for "_i" from 1 to (count (_this select 1) min count (_this select 2)) do {_sizes set [_i - 1, 1]};
	["static", _this select 0, _sizes, hcd_wasp_static, _this, {
		[
			"delegate-ai-static-defence", _hcd_static select 0,
			[(_hcd_static select 1) select _this], [(_hcd_static select 2) select _this],
			_hcd_static select 3, _hcd_static select 4, _hcd_static select 5
		]
	}] call hcd_wasp_batch
};

// While the mission's list is empty, towns, statics and teams reach no hook. So an
// HC that stays out of it for 30 s is handed to the mission's registration, and
// again after twice as long each time: HCs that share a UID push each other out.
hcd_on_report = {
	private "_wait";
	if (group _this in (missionNamespace getVariable ["WFBE_HEADLESSCLIENTS_ID", []])) exitWith {};
	_wait = _this getVariable ["hcd_wasp_wait", [0, 30]];
	// Missing now, but not at the last reports: the wait starts here.
	if (diag_tickTime - (_this getVariable ["hcd_wasp_missed", -1e6]) > 20) then {_wait set [0, diag_tickTime]};
	_this setVariable ["hcd_wasp_missed", diag_tickTime];
	_this setVariable ["hcd_wasp_wait", _wait];
	if (diag_tickTime < (_wait select 0) + (_wait select 1) || isNil "HandleSpecial") exitWith {};
	// In observe mode, or with no daemon, nothing about the mission changes.
	if (((["any", "", [0]] call hcd_fnc_peek) select 0) select 0 == "mission") exitWith {};

	_this setVariable ["hcd_wasp_wait", [diag_tickTime, (2 * (_wait select 1)) min 600]];
	format ["the mission has not registered the HC with owner %1; handing it over", owner _this] call hcd_fnc_log;
	["connected-hc", _this] spawn HandleSpecial;
};

hcd_on_hasHC = {
	{alive leader _x && owner leader _x > 2} count (missionNamespace getVariable ["WFBE_HEADLESSCLIENTS_ID", []]) > 0
};

hcd_on_serverReady = {
	missionNamespace getVariable ["commonInitComplete", false] && missionNamespace getVariable ["serverInitComplete", false]
};

hcd_on_serverStart = {
	private "_found";
	_found = [];
	// Without this one no work can be re-addressed, and the others would reserve in vain.
	if (isNil "WFBE_CO_FNC_SendToClient") exitWith {_found};
	{
		if (!isNil (_x select 0)) then {
			missionNamespace setVariable [_x select 1, missionNamespace getVariable (_x select 0)];
			missionNamespace setVariable [_x select 0, _x select 2];
			_found set [count _found, _x select 0];
		};
	} forEach [
		["WFBE_CO_FNC_SendToClient", "hcd_wasp_send", hcd_wasp_wrappedSend],
		["WFBE_CO_FNC_PickLeastLoadedHC", "hcd_wasp_picker", hcd_wasp_wrappedPicker],
		["WFBE_CO_FNC_DelegateAITownHeadless", "hcd_wasp_town", hcd_wasp_wrappedTown],
		["WFBE_CO_FNC_DelegateAIStaticDefenceHeadless", "hcd_wasp_static", hcd_wasp_wrappedStatic]
	];
	_found
};
