// The server: what becomes of a piece whose receipt is late.
//
// The node only advises: it may be away, or have forgotten a pick, so the server also keeps time and counts attempts itself.

hcd_on_wanted = {true};
hcd_on_lost = {};

// Seconds without a receipt until a piece is late, and until it is lost unless the node still waits for it.
hcd_lateAfter = 10;
hcd_lostAfter = 60;
hcd_mostAttempts = 3;

hcd_reviewDue = 1e10;
// Ids that the node has yet to hear are no longer wanted.
hcd_unwanted = [];

// Takes ids.
hcd_cancel = {
	hcd_unwanted = hcd_unwanted - _this + _this;
	hcd_reviewDue = 0;
};

// Takes a piece that is no longer wanted.
hcd_withdraw = {
	((_this call hcd_nameWork) + " is no longer wanted") call hcd_fnc_log;
	[_this select hcd_pieceId] call hcd_cancel;
	[_this, ["skip", objNull]] call hcd_dispose;
};

// Takes a lost piece, and returns its next place. Where the node has no say, that is an HC not yet tried, or the server.
hcd_nextPlace = {
	private ["_id", "_owners", "_place", "_untried"];
	_id = _this select hcd_pieceId;
	_owners = _this select hcd_pieceOwners;
	_place = (["pick", hcd_match, _this select hcd_pieceKind, _this select hcd_pieceLabel, [_this select hcd_pieceSize], [_id]] call hcd_place) select 0;
	if (_place select 0 in ["drop", "skip"]) exitWith {_place};
	if (count _owners >= hcd_mostAttempts) exitWith {
		if (_place select 0 == "hc") then {[_id] call hcd_cancel};
		["local", objNull]
	};
	if (_place select 0 != "mission") exitWith {_place};
	_untried = hcd_hcOwners - _owners;
	if (count _untried == 0) then {["local", objNull]} else {(["hc", [_untried select 0]] call hcd_placesAt) select 0}
};

// [piece, the owner that lost it, whether the node or the roster says so] call hcd_sendAgain
hcd_sendAgain = {
	private ["_piece", "_owner", "_place"];
	_piece = _this select 0;
	_owner = _this select 1;
	_place = _piece call hcd_nextPlace;
	// A node that names the same HC still waits for it, and will say when the piece is lost.
	if (!(_this select 2) && hcd_reserved && owner (_place select 1) == _owner) exitWith {_piece set [hcd_pieceSentAt, diag_tickTime]};
	format ["%1 was not confirmed by owner %2; %3", _piece call hcd_nameWork, _owner, switch (_place select 0) do {
		case "hc": {"sent to owner " + str owner (_place select 1)};
		case "local": {"made on the server"};
		default {"dropped"};
	}] call hcd_fnc_log;
	if (count (_piece select hcd_pieceOwners) >= hcd_mostAttempts) then {[_piece select hcd_pieceKind, "confirmed by no HC"] call hcd_strike};
	[_piece, _place] call hcd_dispatch;
};

// [piece, the ids that the node calls lost] call hcd_review
hcd_review = {
	private ["_piece", "_work", "_owners", "_owner", "_age", "_told", "_lost"];
	_piece = _this select 0;
	_work = _piece select hcd_pieceWork;
	_owners = _piece select hcd_pieceOwners;
	_owner = _owners select (count _owners - 1);
	_age = diag_tickTime - (_piece select hcd_pieceSentAt);
	if (_owner in hcd_hcOwners && _age < hcd_lateAfter) exitWith {};
	// Nothing is sent again, but the piece stays open for a while, so that the first receipt still wins.
	if (!(call hcd_mayTakeOver)) exitWith {if (_age > 600) then {_piece call hcd_strikeOff}};
	_told = !(_owner in hcd_hcOwners) || (_piece select hcd_pieceId) in (_this select 1);
	_lost = (_told || _age > hcd_lostAfter) && diag_tickTime > _piece select hcd_pieceHeldUntil;
	if (_lost) then {_work call hcd_on_lost};
	if (!(_work call hcd_on_wanted)) exitWith {_piece call hcd_withdraw};
	if (_lost) then {[_piece, _owner, _told] call hcd_sendAgain};
};

// Returns the ids that the node calls lost, if it can say.
hcd_askLost = {
	private "_reply";
	if (!hcd_rosterSent) exitWith {[]};
	_reply = ["lost", hcd_match] call hcd_call;
	if (_reply select 0 == "ok" && {count _reply > 1} && {typeName (_reply select 1) == "ARRAY"}) then {_reply select 1} else {[]}
};

hcd_reviewLedger = {
	private ["_lost", "_x"];
	_lost = call hcd_askLost;
	// The node may call lost what the server has closed, as when an HC dies between its receipt and its next report.
	(_lost - hcd_ledgerIds) call hcd_cancel;
	{[_x, _lost] call hcd_review} forEach (hcd_ledger + []);
	// One that goes astray is listed as lost in time, and cancelled again.
	if (count hcd_unwanted > 0 && hcd_rosterSent) then {
		["cancel", hcd_match, [hcd_unwanted, 0, hcd_batchLimit] call hcd_slice] call hcd_post;
		hcd_unwanted = [];
	};
	hcd_reviewDue = if (count hcd_ledger + count hcd_unwanted > 0) then {0} else {1e10};
};

hcd_rechecks = hcd_rechecks + [{if (hcd_serial > 0) then {hcd_reviewDue = -1}}];
hcd_chores = hcd_chores + [{
	if (diag_tickTime < hcd_reviewDue) exitWith {};
	// Most receipts come before their piece is late, and then the node need not be asked.
	if (hcd_reviewDue > 0 && count hcd_ledger == 0) then {hcd_reviewDue = 1e10} else hcd_reviewLedger;
}];

// Takes the id of a piece whose script has ended with no receipt, and has left a new group. Another attempt could double it.
hcd_heard_unconfirmed = {
	private "_piece";
	_piece = call hcd_pieceOf;
	if (count _piece == 0 || {!((_piece select hcd_pieceWork) call hcd_on_wanted)}) exitWith {};
	format ["%1 was not confirmed by owner %2, but may stand; it is not sent again", _piece call hcd_nameWork, _sender] call hcd_fnc_log;
	_piece call hcd_strikeOff;
	[_this] call hcd_cancel;
	[_piece select hcd_pieceKind, "made with no receipt"] call hcd_strike;
};

// Takes the name of a void copy that an HC had made whole. One freeze may double several pieces, and counts once.
hcd_doubledAt = -1e6;
hcd_heard_doubled = {
	private "_kind";
	_kind = if (_this in hcd_void) then {hcd_voidKinds select (hcd_void find _this)} else {""};
	if (_kind == "" || diag_tickTime < hcd_doubledAt + 30) exitWith {};
	hcd_doubledAt = diag_tickTime;
	[_kind, "made twice"] call hcd_strike;
};
