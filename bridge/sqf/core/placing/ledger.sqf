// The server: has each piece of work carried out once.
//
// A piece stays in the ledger until an HC's receipt comes. An HC that is slow to
// begin asks first, and only the latest attempt may. If two copies are made all
// the same, the first receipt wins and the other is void.

hcd_on_keep = {true};
hcd_on_dropped = {};

// [work, unit]: gives work to an HC that has not passed its check, if the mission has a way of its own.
hcd_passOn = {(_this select 0) spawn hcd_on_create};

// A piece is a list, and these are the places of its fields.
hcd_pieceId = 0;
hcd_pieceWork = 1;
hcd_pieceSize = 2;
hcd_pieceKind = 3;
hcd_pieceLabel = 4;
hcd_pieceOwners = 5; // of each attempt
hcd_pieceSentAt = 6; // the latest attempt
hcd_pieceHeldUntil = 7; // an HC is known to be at it until then

hcd_serial = 0;
hcd_ledger = [];
hcd_ledgerIds = [];
// The void copies, and the kind of each that lost to another.
// One may yet send its receipt, or fall to the server with its HC.
hcd_void = [];
hcd_voidKinds = [];

hcd_nameWork = {format ["work %1 (%2 %3)", _this select hcd_pieceId, _this select hcd_pieceKind, _this select hcd_pieceLabel]};

// id call hcd_pieceOf: returns [] if the ledger has none.
hcd_pieceOf = {if (_this in hcd_ledgerIds) then {hcd_ledger select (hcd_ledgerIds find _this)} else {[]}};

// Takes a piece.
hcd_strikeOff = {
	private "_index";
	_index = hcd_ledgerIds find (_this select hcd_pieceId);
	if (_index < 0) exitWith {};
	hcd_ledger set [_index, -1];
	hcd_ledger = hcd_ledger - [-1];
	hcd_ledgerIds = hcd_ledgerIds - [_this select hcd_pieceId];
};

// [owner, id, attempt, work] call hcd_sendWork
hcd_sendWork = {
	hcd_work = [hcd_tokens select (hcd_owners find (_this select 0)), _this select 1, _this select 2, diag_tickTime - hcd_started, _this select 3];
	(_this select 0) publicVariableClient "hcd_work";
};

// [owner, copy, "begin", "kept" or "void"] call hcd_sendVerdict
hcd_sendVerdict = {
	hcd_verdict = [hcd_tokens select (hcd_owners find (_this select 0)), _this select 1, _this select 2];
	(_this select 0) publicVariableClient "hcd_verdict";
};

// [piece, the attempt that stands, or 0] call hcd_voidOthers
hcd_voidOthers = {
	private ["_piece", "_copy", "_x", "_forEachIndex"];
	_piece = _this select 0;
	{
		if (_forEachIndex + 1 != _this select 1) then {
			_copy = format ["%1.%2", _piece select hcd_pieceId, _forEachIndex + 1];
			hcd_void set [count hcd_void, _copy];
			hcd_voidKinds set [count hcd_voidKinds, if (_this select 1 > 0) then {_piece select hcd_pieceKind} else {""}];
			[_x, _copy, "void"] call hcd_sendVerdict;
			_copy spawn hcd_removeCopy;
		};
	} forEach (_piece select hcd_pieceOwners);
};

// [piece, place] call hcd_dispatch
hcd_dispatch = {
	private ["_piece", "_owner", "_owners"];
	_piece = _this select 0;
	_owner = owner ((_this select 1) select 1);
	if (!(_owner in hcd_provenOwners)) exitWith hcd_dispose;
	_owners = _piece select hcd_pieceOwners;
	_owners set [count _owners, _owner];
	_piece set [hcd_pieceSentAt, diag_tickTime];
	[_owner, _piece select hcd_pieceId, count _owners, _piece select hcd_pieceWork] call hcd_sendWork;
	if (count _owners == 1) then {
		hcd_ledger set [count hcd_ledger, _piece];
		hcd_ledgerIds set [count hcd_ledgerIds, _piece select hcd_pieceId];
	};
};

// [piece, place], for a place from which no receipt will come.
hcd_dispose = {
	private ["_piece", "_work"];
	_piece = _this select 0;
	_work = _piece select hcd_pieceWork;
	_piece call hcd_strikeOff;
	[_piece, 0] call hcd_voidOthers;
	if ((_this select 1) select 0 == "hc") exitWith {
		[_piece select hcd_pieceId] call hcd_cancel;
		[_work, (_this select 1) select 1] call hcd_passOn;
	};
	_work spawn (if ((_this select 1) select 0 in ["drop", "skip"]) then {hcd_on_dropped} else {hcd_on_create});
};

// [kind, label, sizes, a piece of work for each] call hcd_fnc_delegate: returns the places.
// If the first is "mission", hcd has taken none of the work; otherwise it has taken all.
hcd_fnc_delegate = {
	private ["_request", "_sizes", "_ids", "_places", "_x", "_forEachIndex"];
	if (!((_this select 0) call hcd_mayPlace)) exitWith hcd_leaveAll;
	_sizes = _this select 2;
	_request = (["pick"] + _this) call hcd_toRequest;
	isNil {
		_ids = [];
		{_ids set [_forEachIndex, str (hcd_serial + _forEachIndex)]} forEach _sizes;
		hcd_serial = hcd_serial + count _ids;
		_places = (_request + [_ids]) call hcd_place;
		if (count _places == 0 || {(_places select 0) select 0 == "mission"}) exitWith {};
		hcd_reviewDue = hcd_reviewDue min (diag_tickTime + hcd_lateAfter);
		{
			[
				[_x, (_this select 3) select _forEachIndex, _sizes select _forEachIndex, _request select 2, _request select 3, [], 0, 0],
				_places select _forEachIndex
			] call hcd_dispatch;
		} forEach _ids;
	};
	_places
};

// Takes the ids that an HC is still busy with.
hcd_heard_busy = {
	private "_x";
	{if (_x in hcd_ledgerIds) then {(_x call hcd_pieceOf) set [hcd_pieceHeldUntil, diag_tickTime + 15]}} forEach _this;
};

// [id, attempt, copy]: an HC asks whether it may still begin.
hcd_heard_claim = {
	private ["_piece", "_replaced"];
	_piece = (_this select 0) call hcd_pieceOf;
	_replaced = (_this select 2) in hcd_void || {count _piece > 0 && {_this select 1 < count (_piece select hcd_pieceOwners)}};
	if (!_replaced) then {[_this select 0] call hcd_heard_busy};
	[_sender, _this select 2, if (_replaced) then {"void"} else {"begin"}] call hcd_sendVerdict;
};

// [id, attempt, copy, groups]
hcd_heard_receipt = {
	private ["_piece", "_x"];
	_piece = (_this select 0) call hcd_pieceOf;
	if (count _piece > 0) then {
		if (count (_piece select hcd_pieceOwners) > 1) then {
			// A piece that was sent again comes later than the mission expects anything to.
			if ((_piece select hcd_pieceWork) call hcd_on_keep) then {[_piece, _this select 1] call hcd_voidOthers} else {_piece call hcd_withdraw};
		};
		_piece call hcd_strikeOff;
		{_x setVariable ["hcd_piece", _piece]} forEach (_this select 3);
	};
	// A copy is removed only if it is known to be void.
	[_sender, _this select 2, if ((_this select 2) in hcd_void) then {"void"} else {"kept"}] call hcd_sendVerdict;
};
