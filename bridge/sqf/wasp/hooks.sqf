// WASP Warfare on the server: wraps the mission's delegation functions, and hands their work to the ledger.
//
// The wrappers run inside the mission's own scripts, which an error would end. So they only
// note the request, and leave the rest to a script of hcd's own.
//
// The mission's functions assign locals that they never declared, which would overwrite
// a caller's. So a local that must outlive a call into the mission starts with _hcd_.

// A request is a list, and these are the places of its fields.
hcd_wasp_requestKind = 0;
hcd_wasp_requestLabel = 1;
hcd_wasp_requestArguments = 2;
hcd_wasp_requestFunction = 3; // the mission's own, for those arguments
hcd_wasp_requestTown = 4;
hcd_wasp_requestState = 5;
hcd_wasp_requestEpoch = 6;

// Takes a request, and returns [kind, label, sizes, pieces of work].
hcd_wasp_split = {
	private ["_kind", "_arguments", "_bodies", "_sizes", "_pieces", "_x", "_forEachIndex"];
	_kind = _this select hcd_wasp_requestKind;
	_arguments = _this select hcd_wasp_requestArguments;
	_bodies = [];
	_sizes = [];
	switch (_kind) do {
		// [town, side, groups, positions, teams]
		case "town": {
			{
				_sizes set [_forEachIndex, _x call hcd_fnc_size];
				_bodies set [_forEachIndex, [
					"delegate-townai", _arguments select 0, _arguments select 1, [_x],
					[(_arguments select 3) select _forEachIndex], [(_arguments select 4) select _forEachIndex], _this select hcd_wasp_requestEpoch
				]];
			} forEach (_arguments select 2);
		};
		// [side, classes, positions, team, gun, move in]
		case "static": {
			{
				_sizes set [_forEachIndex, 1];
				_bodies set [_forEachIndex, [
					"delegate-ai-static-defence", _arguments select 0, [_x],
					[(_arguments select 2) select _forEachIndex], _arguments select 3, _arguments select 4, _arguments select 5
				]];
			} forEach (_arguments select 1);
		};
		// [HC, function, body]
		default {
			_bodies = [_arguments select 2];
			_sizes = [((_arguments select 2) select 2) call hcd_fnc_size];
		};
	};
	_pieces = [];
	{_pieces set [_forEachIndex, [_x, _this select hcd_wasp_requestTown, _this select hcd_wasp_requestState, time]]} forEach _bodies;
	[_kind, _this select hcd_wasp_requestLabel, _sizes, _pieces]
};

// Takes a request, and hands it to the ledger.
hcd_wasp_offer = {
	private "_places";
	_places = (call hcd_wasp_split) call hcd_fnc_delegate;
	if (count _places > 0 && {(_places select 0) select 0 != "mission"}) then {"taken"} else {"left"}
};

// [request, the HCs that the mission chose]: logs hcd's choice beside each.
hcd_wasp_observe = {
	private ["_batch", "_places", "_name", "_x", "_forEachIndex"];
	_batch = (_this select 0) call hcd_wasp_split;
	_name = format ["%1 %2", _batch select 0, _batch select 1];
	isNil {
		_places = ((["peek"] + _batch) call hcd_toRequest) call hcd_place;
		{[_name, _x, _places select _forEachIndex, _batch select 0, (_batch select 2) select _forEachIndex] call hcd_fnc_observe} forEach (_this select 1);
	};
};

hcd_wasp_callMission = {(_this select hcd_wasp_requestArguments) call (_this select hcd_wasp_requestFunction)};

// Takes a request, and has the mission carry it out. Returns in a list how many gunners were sent, which the older mission leaves nil.
// No other function's result is taken: if one ended in an assignment, that would be an error.
// Called code sees its callers' locals, so the wrappers below know by _hcd_chosen that the mission is placing.
hcd_wasp_leave = {
	private ["_hcd_chosen", "_hcd_result"];
	_hcd_chosen = [];
	_hcd_result = [0];
	if (_this select hcd_wasp_requestKind == "static") then {_hcd_result = [call hcd_wasp_callMission]} else hcd_wasp_callMission;
	if (hcd_observing && count _hcd_chosen > 0) then {[_this, _hcd_chosen] spawn hcd_wasp_observe};
	_hcd_result
};

// The same, once the wrapper has returned. A caller who is told that no gunner was sent mans the gun itself.
hcd_wasp_leaveLate = {
	if (0 in (call hcd_wasp_leave) && {_this select hcd_wasp_requestKind == "static"}) then {
		(_this select hcd_wasp_requestArguments) call WFBE_CO_FNC_CreateUnitForStaticDefence;
	};
};

// [request, the result if hcd takes it]: returns what the mission's function should.
hcd_wasp_route = {
	if (!(hcd_rosterSent && ((_this select 0) select hcd_wasp_requestKind) in hcd_placing)) exitWith {((_this select 0) call hcd_wasp_leave) select 0};
	[+(_this select 0), hcd_wasp_offer, hcd_wasp_leaveLate] call hcd_try;
	_this select 1
};

// The picker knows neither kind nor size, and counts every unit. So while hcd places, its caller
// gets any HC, and the choice is made when the message comes.
hcd_wasp_isGuessing = {hcd_rosterSent && count hcd_placing > 0};
hcd_wasp_wrappedPicker = {
	private ["_guess", "_x", "_forEachIndex"];
	_guess = objNull;
	if (isNil "_hcd_chosen" && hcd_wasp_isGuessing) then {{if (call hcd_isListed) exitWith {_guess = _x}} forEach hcd_hcs};
	if (isNull _guess) then hcd_wasp_picker else {_guess}
};

// Takes [HC, function, body] for an HC that was only a guess, and sends it to the mission's own choice.
hcd_wasp_pickAndSend = {
	private "_hcd_choice";
	_hcd_choice = call hcd_wasp_picker;
	if (!isNull _hcd_choice) then {_this set [0, _hcd_choice]};
	call hcd_wasp_noteAndSend
};

hcd_wasp_noteAndSend = {
	if (!isNil "_hcd_chosen") then {_hcd_chosen set [count _hcd_chosen, _this select 0]};
	call hcd_wasp_send
};

// Every message to one client passes here, so the others leave at the first test that they fail.
hcd_wasp_wrappedSend = {
	private ["_hcd_body", "_hcd_kind"];
	if (isNil "_this" || {typeName _this != "ARRAY"} || {count _this < 3} || {!((_this select 1) in ["HandleSpecial"])}) exitWith {call hcd_wasp_send};
	_hcd_body = _this select 2;
	if (typeName _hcd_body != "ARRAY" || {count _hcd_body < 3} || {!((_hcd_body select 0) in hcd_wasp_tags)}) exitWith {call hcd_wasp_send};
	_hcd_kind = hcd_wasp_kinds select (hcd_wasp_tags find (_hcd_body select 0));
	// Garrisons and gunners come here only if hcd has left them to the mission, or if they are on their way to a player.
	if (_hcd_kind in ["town", "static"]) exitWith hcd_wasp_noteAndSend;
	// A wildcard's message looks like a team's or a patrol's, but its sender has one of these locals.
	if (!(isNil "_w6HcUnit" && isNil "_w19HcUnit" && isNil "_rHc") && {_hcd_kind call hcd_isOpen}) then {_hcd_kind = "wildcard"};
	[[_hcd_kind, _hcd_body select 1, _this, if (call hcd_wasp_isGuessing) then {hcd_wasp_pickAndSend} else {hcd_wasp_noteAndSend}, objNull, _hcd_kind], 0] call hcd_wasp_route
};

// [town, side, groups, positions, teams]
hcd_wasp_wrappedTown = {
	private "_hcd_town";
	if (isNil {_this select 0} || {isNull (_this select 0)}) exitWith {call hcd_wasp_town};
	_hcd_town = _this select 0;
	// A town that woke for aircraft gets a second batch when ground troops come, and still wants the first.
	if (!(_hcd_town getVariable ["wfbe_active_air", false] && {_hcd_town getVariable ["wfbe_active", false]})) then {
		_hcd_town setVariable ["hcd_wasp_wakings", (_hcd_town getVariable ["hcd_wasp_wakings", 0]) + 1];
	};
	// The mission accepts an HC's answer only for this side.
	_hcd_town setVariable ["wfbe_town_ai_delegated_side", _this select 1];
	[[
		"town", _hcd_town getVariable ["name", ""], _this, hcd_wasp_town,
		_hcd_town, _hcd_town call hcd_wasp_stateOf, _hcd_town getVariable ["wfbe_town_ai_epoch", 0]
	], 0] call hcd_wasp_route
};

// [side, classes, positions, team, gun, move in]: returns how many gunners are seen to.
hcd_wasp_wrappedStatic = {
	private "_hcd_home";
	if (count _this < 6 || {typeName (_this select 1) != "ARRAY"} || {typeName (_this select 2) != "ARRAY"}) exitWith {call hcd_wasp_static};
	// The script that mans a town's guns has the town in this local.
	_hcd_home = if (isNil "_town" || {typeName _town != "OBJECT"}) then {objNull} else {_town};
	[["static", _this select 0, _this, hcd_wasp_static, _hcd_home, _hcd_home call hcd_wasp_stateOf], count (_this select 1)] call hcd_wasp_route
};

hcd_passOn = {[_this select 1, "HandleSpecial", (_this select 0) select 0] spawn hcd_wasp_send};

hcd_wasp_hooks = [
	["WFBE_CO_FNC_SendToClient", "hcd_wasp_send", hcd_wasp_wrappedSend],
	["WFBE_CO_FNC_PickLeastLoadedHC", "hcd_wasp_picker", hcd_wasp_wrappedPicker],
	["WFBE_CO_FNC_DelegateAITownHeadless", "hcd_wasp_town", hcd_wasp_wrappedTown],
	["WFBE_CO_FNC_DelegateAIStaticDefenceHeadless", "hcd_wasp_static", hcd_wasp_wrappedStatic]
];
