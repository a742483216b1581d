// The server: finds the HCs, and takes their reports and messages.
//
// An HC enters the list only by a report with the token that the server sent to its owner.
// So neither a name nor a seat in an HC's group makes a player an HC.

hcd_on_report = {};

// Every owner that has greeted the server, and the token that it was given.
hcd_owners = [];
hcd_tokens = [];

// The living HCs: their units, owners and tokens, and how each one's relays begin.
hcd_hcs = [];
hcd_hcOwners = [];
hcd_hcTokens = [];
hcd_relayHeads = [];

hcd_everHeard = false;
hcd_rosterChanged = -1e6;
hcd_onRosterChange = {};

["hcs", [], "waits for an HC to report"] call hcd_addCheck;
hcd_firstRefusedAt = 1e10;

// [unit, the token that it gave, match] call hcd_welcomeHC. The answer goes to the
// unit's owner, whoever sent the greeting, so no other machine learns the new token.
hcd_welcomeHC = {
	private ["_owner", "_index"];
	_owner = owner (_this select 0);
	_index = hcd_owners find _owner;
	if (_index < 0) then {
		_index = count hcd_owners;
		hcd_owners set [_index, _owner];
		hcd_tokens set [_index, call hcd_unique];
	};
	hcd_welcome = [_this select 1, _this select 2, _owner, hcd_tokens select _index, diag_tickTime - hcd_started, hcd_closedJobs];
	_owner publicVariableClient "hcd_welcome";
};

// Takes the match, or "" at its end.
hcd_welcomeAll = {
	private ["_x", "_forEachIndex"];
	{if (call hcd_isListed) then {[_x, hcd_hcTokens select _forEachIndex, _this] call hcd_welcomeHC}} forEach hcd_hcs;
};

// Whether the unit in _x is still an enrolled HC's.
hcd_isListed = {owner _x in hcd_hcOwners && hcd_isConnected};

// Not for the scheduler: a report must not find the lists half rebuilt.
hcd_rebuildRoster = {
	private ["_units", "_owners", "_x"];
	_units = [];
	_owners = [];
	hcd_hcTokens = [];
	hcd_relayHeads = [];
	{
		// An HC that reconnects may get its old body back.
		if (call hcd_isListed && !(_x in _units)) then {
			_units set [count _units, _x];
			_owners set [count _owners, owner _x];
			hcd_hcTokens set [count hcd_hcTokens, hcd_tokens select (hcd_owners find owner _x)];
			hcd_relayHeads set [count hcd_relayHeads, format ["post [""relay"",""%1"",%2,", hcd_match, owner _x]];
		};
	} forEach hcd_hcs;
	hcd_hcs = _units;
	hcd_hcOwners = _owners;
	hcd_rosterChanged = diag_tickTime;
	hcd_censusDue = 0;
	hcd_recheckDue = 0;
	call hcd_countPeople;
	call hcd_writeRoster;
	call hcd_sendRoster;
	call hcd_onRosterChange;
};

hcd_dropAbsentHCs = {
	private "_x";
	if (hcd_isListed count hcd_hcs < count hcd_hcs) then hcd_rebuildRoster;
};

// The server may need a minute to learn who owns a new HC's unit.
hcd_refuseGreeting = {
	hcd_firstRefusedAt = hcd_firstRefusedAt min diag_tickTime;
	if (diag_tickTime > hcd_firstRefusedAt + 120 && !hcd_everHeard) then {
		["hcs", "an HC reports, but the server does not see its unit as a living player; hcd sees no HC and places nothing"] call hcd_fail;
	};
};

// Takes a report that is not a listed HC's. Its owner's token lists the unit, in
// place of any earlier body; any other is answered with a welcome.
hcd_onStranger = {
	private ["_unit", "_owner", "_index", "_x"];
	_unit = _this select 0;
	if (!hcd_running || {typeName _unit != "OBJECT"}) exitWith {};
	if (hcd_isConnected count [_unit] == 0) exitWith hcd_refuseGreeting;
	_owner = owner _unit;
	_index = hcd_owners find _owner;
	if (_index < 0 || hcd_tokens find (_this select 1) != _index) exitWith {[_unit, _this select 1, hcd_match] call hcd_welcomeHC};

	_index = (hcd_hcOwners + [_owner]) find _owner;
	hcd_hcs set [_index, _unit];
	hcd_hcOwners set [_index, _owner];
	hcd_everHeard = true;
	call hcd_rebuildRoster;
	"hcs" call hcd_pass;
	// A job may have opened or closed since its first welcome.
	[_unit, _this select 1, hcd_match] call hcd_welcomeHC;
	["hcd_report", _this] call hcd_onReport;
};

hcd_heard_body = hcd_onStranger;

// Takes [token, [type, value]] from hcd_tell, or any other list that is no listed HC's report.
// The function hcd_heard_TYPE gets the value, and sees the HC's owner in _sender.
hcd_onMessage = {
	private ["_index", "_sender"];
	if (count _this != 2) exitWith {if (count _this == 3) then hcd_onStranger};
	_index = hcd_tokens find (_this select 0);
	if (_index < 0) exitWith {};
	_sender = hcd_owners select _index;
	(_this select 1 select 1) call (missionNamespace getVariable ["hcd_heard_" + (_this select 1 select 0), {}]);
};

// Takes [unit, token, report], or a message, from any machine at all. It is the server's busiest code.
hcd_onReport = {
	private "_index";
	_this = _this select 1;
	if (typeName _this != "ARRAY") exitWith {};
	_index = hcd_hcTokens find ((_this + [0, 0]) select 1);
	if (_index < 0) exitWith hcd_onMessage;
	((hcd_relayHeads select _index) + (_this select 2)) call hcd_send;
	(_this select 0) call hcd_on_report;
};

// An HC's trigger falls to the server when the HC leaves.
hcd_hcTriggers = [];
hcd_heard_trigger = {hcd_hcTriggers = hcd_hcTriggers - [objNull] + [_this]};
hcd_rechecks = hcd_rechecks + [{
	private "_x";
	{if (local _x) then {deleteVehicle _x}} forEach hcd_hcTriggers;
}];
