// The server: asks hcd where work should go.
//
// A place is [verdict, unit]:
//   ["hc", unit]        send the work to this HC
//   ["local", objNull]  create it on the server
//   ["drop", objNull], ["skip", objNull]  create nothing
//   ["mission", unit]   decide as without hcd; in observe mode the unit is hcd's choice, else objNull

hcd_on_hasHC = {true};

hcd_batchLimit = 256;

// Whether the node itself left the latest work to the mission.
hcd_declined = false;
// Whether the node itself named the HCs for it.
hcd_reserved = false;

// Sends a pick or a peek, with the roster first if the node lacks it.
hcd_ask = {
	private "_reply";
	call hcd_dropAbsentHCs;
	// Until an HC has reported, one that the mission knows may be alive but unable to.
	if (!(hcd_running && {hcd_everHeard || {!(call hcd_on_hasHC)}} && {hcd_rosterSent || hcd_sendRoster})) exitWith {["unasked", "mission"]};
	_reply = call hcd_call;
	if (_reply select 0 != "error") exitWith {_reply};
	// A node that has just started knows no match. Silence is not retried: it may have reserved.
	if (_reply select 1 == "match" && hcd_sendRoster) then {_reply = call hcd_call};
	if (_reply select 0 != "error") exitWith {_reply};
	hcd_rosterSent = false;
	_reply call hcd_notePlacer;
	["unanswered", "mission"]
};

// [verdict, owners] call hcd_placesAt. An owner that the game lacks is left to the mission.
hcd_placesAt = {
	private ["_places", "_index"];
	_places = [];
	{
		_index = hcd_hcOwners find _x;
		_places set [_forEachIndex, if (_index < 0) then {["mission", objNull]} else {[_this select 0, hcd_hcs select _index]}];
	} forEach (_this select 1);
	_places
};

// Turns a fallback into a place.
hcd_fallBack = {
	if (_this in ["local", "drop", "skip"]) exitWith {[_this, objNull]};
	if (!(_this in ["first-live"])) exitWith {["mission", objNull]};
	if (count hcd_hcs > 0) then {["hc", hcd_hcs select 0]} else {["local", objNull]}
};

// [list, from, up to] call hcd_slice
hcd_slice = {
	private "_part";
	_part = [];
	for "_i" from (_this select 1) to ((_this select 2) min count (_this select 0)) - 1 do {_part set [count _part, (_this select 0) select _i]};
	_part
};

// Takes a request that is too long for one call.
hcd_placeInParts = {
	private ["_places", "_part"];
	_places = [];
	while {count _places < count (_this select 4)} do {
		_part = +_this;
		for "_list" from 4 to count _this - 1 do {
			_part set [_list, [_this select _list, count _places, count _places + hcd_batchLimit] call hcd_slice];
		};
		_places = _places + (_part call hcd_place);
	};
	_places
};

// [how many, place] call hcd_repeat
hcd_repeat = {
	private "_places";
	_places = [];
	for "_i" from 0 to (_this select 0) - 1 do {_places set [_i, +(_this select 1)]};
	_places
};

// Takes [pick or peek, match, kind, label, sizes] and perhaps ids, and returns a place for each size.
// Not for the scheduler, since the roster must not change between the reply and its reading.
hcd_place = {
	private ["_count", "_reply", "_outcome", "_fallback"];
	_count = count (_this select 4);
	if (_count > hcd_batchLimit || _count == 0) exitWith hcd_placeInParts;
	_reply = (call hcd_ask) + [0, 0];
	_outcome = _reply select 0;
	hcd_reserved = _outcome == "ok" && {typeName (_reply select 1) == "ARRAY"} && {count (_reply select 1) == _count};
	hcd_declined = _outcome == "none" && {(_reply select 1) in ["mission"]};
	if (hcd_reserved) exitWith {["hc", _reply select 1] call hcd_placesAt};

	if (hcd_declined && !hcd_observing) then hcd_askMode;
	if (hcd_declined && {typeName (_reply select 2) == "ARRAY"} && {count (_reply select 2) == _count}) exitWith {
		["mission", _reply select 2] call hcd_placesAt
	};
	if (_outcome == "unanswered" && count _this > 5) then {(_this select 5) call hcd_cancel};
	_fallback = _reply select 1;
	if (_fallback in ["drop"] && _this select 0 == "pick") then {
		format ["warning: no HC for %1 %2; %3 dropped", _this select 2, _this select 3, _count] call hcd_fnc_log;
	};
	[_count, _fallback call hcd_fallBack] call hcd_repeat
};

// [call, kind, label, sizes] call hcd_toRequest
hcd_toRequest = {[_this select 0, hcd_match, (_this select 1) call hcd_clean, format ["%1", _this select 2] call hcd_clean, _this select 3]};

// Takes [kind, label, sizes], for a kind that is not open.
hcd_leaveAll = {
	hcd_declined = false;
	[count (_this select 2), ["mission", objNull]] call hcd_repeat
};

// [call, [kind, label, sizes]] call hcd_request
hcd_request = {
	private "_places";
	if (!(((_this select 1) select 0) call hcd_mayPlace)) exitWith {(_this select 1) call hcd_leaveAll};
	isNil {_places = (([_this select 0] + (_this select 1)) call hcd_toRequest) call hcd_place};
	_places
};

// [kind, label, sizes] call hcd_fnc_pick: reserves the sizes, and returns a place for each.
hcd_fnc_pick = {["pick", _this] call hcd_request};

// [kind, label, sizes] call hcd_fnc_peek: the same, but reserves nothing.
hcd_fnc_peek = {["peek", _this] call hcd_request};

// call hcd_fnc_hcs: the units of the HCs that the game calls alive.
hcd_fnc_hcs = {+hcd_hcs};

// The classes that are known to be men.
hcd_men = [];

// classes call hcd_fnc_size: one for a man and three for a vehicle. Anything but
// a list gives 0, which means the kind's usual size.
hcd_fnc_size = {
	private ["_x", "_forEachIndex"];
	if (typeName _this != "ARRAY") exitWith {0};
	{if (typeName _x == "STRING" && {_x isKindOf "Man"}) then {hcd_men = hcd_men + [_x]}} forEach (_this - hcd_men);
	count _this + 2 * count (_this - hcd_men)
};

// [name, the mission's choice, place, kind, size] call hcd_fnc_observe: if hcd left this
// work to the mission, logs both choices and tells the node. Kind and size are optional.
hcd_fnc_observe = {
	private ["_ours", "_theirs"];
	if ((_this select 2) select 0 != "mission" || !(hcd_declined && hcd_running)) exitWith {};
	_theirs = owner (_this select 1);
	_ours = owner ((_this select 2) select 1);
	format [
		"observe: %1: the mission chose owner %2, hcd would choose %3", _this select 0, _theirs, if (_ours == 0) then {"no HC"} else {"owner " + str _ours}
	] call hcd_fnc_log;
	if (count _this < 5) then {_this = _this + ["any", 0]};
	["observed", hcd_match, (_this select 3) call hcd_clean, [[_this select 4, _theirs, _ours]]] call hcd_post;
};
