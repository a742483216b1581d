// The server: asks hcd where work should go.
//
// A place is [verdict, unit]:
//   ["hc", unit]        send the work to this HC
//   ["local", objNull]  create it on the server
//   ["drop", objNull], ["skip", objNull]  create nothing
//   ["mission", unit]   decide as without hcd; in observe mode the unit is hcd's choice, else objNull

hcd_batchLimit = 256;

// Returns the HC with this owner, or objNull if the game has none.
hcd_unitOf = {
	private "_unit";
	_unit = objNull;
	{if (owner _x in [_this] && {alive _x}) exitWith {_unit = _x}} forEach hcd_hcs;
	_unit
};

// Sends a pick or a peek, with the roster first if the node lacks it.
hcd_ask = {
	private "_reply";
	call hcd_checkRoster;
	// Until an HC has reported, one that the mission knows may be alive but unable to.
	if (!(hcd_running && {hcd_everHeard || {!(call hcd_on_hasHC)}} && {hcd_rosterSent || hcd_sendRoster})) exitWith {["none", "mission"]};
	_reply = _this call hcd_call;
	// A node that has just started knows no match. Silence is not retried: it may have reserved.
	if (_reply select 0 == "error" && {_reply select 1 == "match"}) then {
		if (call hcd_sendRoster) then {_reply = _this call hcd_call};
	};
	if (_reply select 0 != "error") exitWith {_reply};
	hcd_rosterSent = false;
	_reply call hcd_notePlacer;
	["none", "mission"]
};

// Turns a fallback into a place.
hcd_fallBack = {
	if (_this in ["local", "drop", "skip"]) exitWith {[_this, objNull]};
	if (!(_this in ["first-live"])) exitWith {["mission", objNull]};
	if (count hcd_hcs > 0) then {["hc", hcd_hcs select 0]} else {["local", objNull]}
};

// [call, kind, label, sizes] call hcd_place
hcd_place = {
	private ["_sizes", "_label", "_reply", "_verdict", "_owners", "_places", "_unit", "_rest", "_x"];
	_sizes = _this select 3;
	if (count _sizes == 0) exitWith {[]};
	if (count _sizes > hcd_batchLimit) exitWith {
		_rest = [];
		for "_i" from hcd_batchLimit to count _sizes - 1 do {_rest set [count _rest, _sizes select _i]};
		_sizes = +_sizes;
		_sizes resize hcd_batchLimit;
		([_this select 0, _this select 1, _this select 2, _sizes] call hcd_place) + ([_this select 0, _this select 1, _this select 2, _rest] call hcd_place)
	};

	_label = format ["%1", _this select 2] call hcd_clean;
	_reply = [_this select 0, hcd_match, (_this select 1) call hcd_clean, _label, _sizes] call hcd_ask;
	_verdict = if (_reply select 0 == "ok") then {"hc"} else {_reply select 1};
	_owners = (_reply + [[]]) select (if (_reply select 0 == "ok") then {1} else {2});
	_places = [];

	if (_verdict in ["hc", "mission"] && typeName _owners == "ARRAY" && {count _owners == count _sizes}) exitWith {
		{
			_unit = _x call hcd_unitOf;
			_places set [count _places, if (isNull _unit) then {["mission", objNull]} else {[_verdict, _unit]}];
		} forEach _owners;
		_places
	};

	if (_verdict in ["drop"] && _this select 0 == "pick") then {
		format ["warning: no HC for %1 %2; %3 dropped", _this select 1, _label, count _sizes] call hcd_fnc_log;
	};
	{_places set [_forEachIndex, _verdict call hcd_fallBack]} forEach _sizes;
	_places
};

// [kind, label, sizes] call hcd_fnc_pick: reserves the sizes, and returns a place for each.
hcd_fnc_pick = {(["pick"] + _this) call hcd_place};

// [kind, label, sizes] call hcd_fnc_peek: the same, but reserves nothing.
hcd_fnc_peek = {(["peek"] + _this) call hcd_place};

// call hcd_fnc_hcs: the units of the HCs that the game calls alive.
hcd_fnc_hcs = {+hcd_hcs};

// classes call hcd_fnc_size: one for a man and three for a vehicle. Anything but
// a list gives 0, which means the kind's usual size.
hcd_fnc_size = {
	private "_x";
	if (typeName _this != "ARRAY") exitWith {0};
	3 * count _this - 2 * ({typeName _x == "STRING" && {_x isKindOf "Man"}} count _this)
};

// [work, the mission's choice, place] call hcd_fnc_observe: logs both choices if hcd left this one to the mission.
hcd_fnc_observe = {
	private "_ours";
	if ((_this select 2) select 0 != "mission" || !(hcd_running && hcd_rosterSent)) exitWith {};
	_ours = (_this select 2) select 1;
	_ours = if (isNull _ours) then {"no HC"} else {"owner " + str owner _ours};
	format ["observe: %1: the mission chose owner %2, hcd would choose %3", _this select 0, owner (_this select 1), _ours] call hcd_fnc_log;
};
