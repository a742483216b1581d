// The server: has each piece of work carried out once.
//
// A piece stays in the ledger until an HC's receipt comes. The first receipt
// wins, and every other copy is void. The node only advises: it may be away, or
// have forgotten a pick, so the server also keeps time and counts attempts itself.

hcd_on_wanted = {true};
hcd_on_keep = {true};
hcd_on_lost = {};
hcd_on_dropped = {};

// Seconds without a receipt until a piece is late, and until it is lost unless the node still waits for it.
hcd_lateAfter = 10;
hcd_lostAfter = 60;
hcd_mostAttempts = 3;

hcd_serial = 0;
// Each piece is [id, work, size, [kind, label], the owner of each attempt, when the last was sent, until when an HC is known to be at it].
hcd_ledger = [];
hcd_ledgerIds = [];
// No piece is late before this time.
hcd_lateAt = 1e9;
// The latest void copies. One may yet send its receipt, or fall to the server with its HC.
hcd_void = [];
// Ids that the node has yet to hear are no longer wanted.
hcd_unwanted = [];

hcd_cancel = {
	hcd_unwanted = hcd_unwanted - _this + _this;
	hcd_recheckDue = 0;
};

hcd_nameWork = {format ["work %1 (%2 %3)", _this select 0, (_this select 3) select 0, (_this select 3) select 1]};

// Takes a piece's index.
hcd_strikeOff = {
	hcd_ledger set [_this, ""];
	hcd_ledger = hcd_ledger - [""];
	hcd_ledgerIds = hcd_ledgerIds - [hcd_ledgerIds select _this];
	if (count hcd_ledger == 0) then {hcd_lateAt = 1e9};
};

// [piece, the attempt that stands, or 0] call hcd_voidOthers
hcd_voidOthers = {
	private ["_copy", "_x", "_forEachIndex"];
	{
		if (_forEachIndex + 1 != _this select 1) then {
			_copy = format ["%1.%2", (_this select 0) select 0, _forEachIndex + 1];
			hcd_void = [_copy] + hcd_void;
			hcd_void resize (count hcd_void min 1000);
			hcd_verdict = [hcd_tokens select (hcd_owners find _x), _copy, false];
			_x publicVariableClient "hcd_verdict";
			_copy spawn hcd_removeCopy;
		};
	} forEach ((_this select 0) select 4);
};

// [piece, place] call hcd_dispatch
hcd_dispatch = {
	private ["_piece", "_owners", "_index"];
	_piece = _this select 0;
	_index = hcd_hcs find ((_this select 1) select 1);
	if (_index < 0) exitWith {
		(hcd_ledgerIds find (_piece select 0)) call hcd_strikeOff;
		[_piece, 0] call hcd_voidOthers;
		(_piece select 1) spawn (if ((_this select 1) select 0 in ["drop", "skip"]) then {hcd_on_dropped} else {hcd_on_create});
	};
	_owners = _piece select 4;
	_owners set [count _owners, hcd_hcOwners select _index];
	_piece set [5, diag_tickTime];
	hcd_work = [hcd_hcTokens select _index, _piece select 0, count _owners, diag_tickTime - hcd_started, _piece select 1];
	(hcd_hcOwners select _index) publicVariableClient "hcd_work";
};

// Takes a piece that is no longer wanted.
hcd_withdraw = {
	((_this call hcd_nameWork) + " is no longer wanted") call hcd_fnc_log;
	[_this select 0] call hcd_cancel;
	[_this, ["skip", objNull]] call hcd_dispatch;
};

// [kind, label, sizes, a piece of work for each] call hcd_fnc_delegate: returns the places.
// If the first is "mission", hcd has taken none of the work; otherwise it has taken all.
hcd_fnc_delegate = {
	private ["_names", "_ids", "_places", "_piece", "_x", "_forEachIndex"];
	isNil {
		_names = [(_this select 0) call hcd_clean, format ["%1", _this select 1] call hcd_clean];
		_ids = [];
		{_ids set [_forEachIndex, str (hcd_serial + _forEachIndex)]} forEach (_this select 2);
		hcd_serial = hcd_serial + count _ids;
		_places = (["pick", hcd_match] + _names + [_this select 2, _ids]) call hcd_place;
		if (count _places == 0 || {(_places select 0) select 0 == "mission"}) exitWith {};

		hcd_ledgerIds = hcd_ledgerIds + _ids;
		hcd_lateAt = hcd_lateAt min (diag_tickTime + hcd_lateAfter);
		{
			_piece = [_x, (_this select 3) select _forEachIndex, (_this select 2) select _forEachIndex, _names, [], 0, 0];
			hcd_ledger set [count hcd_ledger, _piece];
			[_piece, _places select _forEachIndex] call hcd_dispatch;
		} forEach _ids;
	};
	_places
};

// [token, id], from an HC that is still creating that piece; or any other message that is neither report nor receipt.
hcd_onProgress = {
	private "_index";
	if (typeName _this != "ARRAY" || {count _this != 2} || {!((_this select 0) in hcd_tokens)}) exitWith {};
	_index = hcd_ledgerIds find (_this select 1);
	if (_index >= 0) then {(hcd_ledger select _index) set [6, diag_tickTime + 15]};
};

// [token, id, attempt, copy, groups], or any other message that is no report.
hcd_onReceipt = {
	private ["_index", "_piece"];
	if (typeName _this != "ARRAY" || {count _this != 5} || {!((_this select 0) in hcd_tokens)}) exitWith hcd_onProgress;
	_index = hcd_ledgerIds find (_this select 1);
	if (_index >= 0) then {
		_piece = hcd_ledger select _index;
		// A piece that was sent again comes later than the mission expects anything to.
		if (count (_piece select 4) > 1 && {!((_piece select 1) call hcd_on_keep)}) exitWith {_piece call hcd_withdraw};
		_index call hcd_strikeOff;
		{_x setVariable ["hcd_piece", _piece]} forEach (_this select 4);
		if (count (_piece select 4) > 1) then {[_piece, _this select 2] call hcd_voidOthers};
	};
	// A copy is removed only if it is known to be void.
	hcd_verdict = [_this select 0, _this select 3, !((_this select 3) in hcd_void)];
	(hcd_owners select (hcd_tokens find (_this select 0))) publicVariableClient "hcd_verdict";
};

// Takes a lost piece, and returns its next place. Where the node has no say, that is an HC not yet tried, or the server.
hcd_nextPlace = {
	private ["_place", "_untried"];
	_place = ((["pick", hcd_match] + (_this select 3) + [[_this select 2], [_this select 0]]) call hcd_place) select 0;
	if (_place select 0 in ["drop", "skip"]) exitWith {_place};
	if (count (_this select 4) >= hcd_mostAttempts) exitWith {
		if (_place select 0 == "hc") then {[_this select 0] call hcd_cancel};
		["local", objNull]
	};
	if (_place select 0 != "mission") exitWith {_place};
	_untried = hcd_hcOwners - (_this select 4);
	if (count _untried == 0) then {["local", objNull]} else {(["hc", [_untried select 0]] call hcd_placesAt) select 0}
};

// [piece, the ids that the node calls lost] call hcd_review
hcd_review = {
	private ["_piece", "_attempts", "_owner", "_told", "_lost", "_place"];
	_piece = _this select 0;
	_attempts = count (_piece select 4);
	_owner = (_piece select 4) select (_attempts - 1);
	if (_owner in hcd_hcOwners && diag_tickTime < (_piece select 5) + hcd_lateAfter) exitWith {};
	// Nothing is sent again, but the piece stays open for a while, so that the first receipt still wins.
	if (hcd_observing) exitWith {
		if (diag_tickTime > (_piece select 5) + 600) then {(hcd_ledgerIds find (_piece select 0)) call hcd_strikeOff};
	};
	_told = !(_owner in hcd_hcOwners) || (_piece select 0) in (_this select 1);
	_lost = (_told || diag_tickTime > (_piece select 5) + hcd_lostAfter) && diag_tickTime > _piece select 6;
	if (_lost) then {(_piece select 1) call hcd_on_lost};
	if (!((_piece select 1) call hcd_on_wanted)) exitWith {_piece call hcd_withdraw};
	if (!_lost) exitWith {};

	hcd_reserved = false;
	_place = _piece call hcd_nextPlace;
	// A node that names the same HC still waits for it, and will say when the piece is lost.
	if (!_told && hcd_reserved && hcd_nodeIsCurrent && owner (_place select 1) == _owner) exitWith {_piece set [5, diag_tickTime]};
	format ["%1 was not confirmed by owner %2; %3", _piece call hcd_nameWork, _owner, switch (_place select 0) do {
		case "hc": {"sent to owner " + str owner (_place select 1)};
		case "local": {"made on the server"};
		default {"dropped"};
	}] call hcd_fnc_log;
	[_piece, _place] call hcd_dispatch;
};

// Returns the ids that the node calls lost, if it can say.
hcd_askLost = {
	private "_reply";
	if (!(hcd_rosterSent && hcd_nodeIsCurrent)) exitWith {[]};
	_reply = ["lost", hcd_match] call hcd_call;
	if ("unknown-call" in _reply) then {hcd_nodeIsCurrent = false};
	if (_reply select 0 == "ok" && {count _reply > 1} && {typeName (_reply select 1) == "ARRAY"}) then {_reply select 1} else {[]}
};

hcd_reviewLedger = {
	private "_lost";
	_lost = call hcd_askLost;
	// The node may call lost what the server has closed, as when an HC dies between its receipt and its next report.
	if (count _lost > 0) then {(_lost - hcd_ledgerIds) call hcd_cancel};
	// The reply tells whether the mode has changed.
	if (count hcd_ledger > 0) then hcd_peekAny;
	{[_x, _lost] call hcd_review} forEach (hcd_ledger + []);
	// One that goes astray is listed as lost in time, and cancelled again.
	if (count hcd_unwanted > 0 && hcd_rosterSent) then {
		if (hcd_nodeIsCurrent) then {["cancel", hcd_match, [hcd_unwanted, 0, hcd_batchLimit] call hcd_slice] call hcd_post};
		hcd_unwanted = [];
	};
};
