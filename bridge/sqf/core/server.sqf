// The server: enrols HCs, relays their reports and makes its own.

hcd_on_serverReady = {true};
hcd_on_serverStart = {[]};
hcd_on_report = {};
hcd_on_result = {""};

hcd_match = call hcd_unique;
hcd_groupPrefix = "2.";
hcd_started = diag_tickTime;

// Every owner that has greeted the server, and the token that it was given.
hcd_owners = [];
hcd_tokens = [];

hcd_tickDue = 0;
hcd_choresDue = 0;
hcd_censusDue = 0;
// With the next census, or sooner while work is late or an HC is unregistered.
hcd_recheckDue = 0;
hcd_ownSequence = 0;
hcd_ownGroups = [];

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

// Takes a report that is not a listed HC's. Its owner's token lists the unit, in
// place of any earlier body; any other is answered with a welcome.
hcd_onStranger = {
	private ["_unit", "_owner", "_index"];
	_unit = _this select 0;
	if (!hcd_running || {typeName _unit != "OBJECT"} || {!(alive _unit && isPlayer _unit && owner _unit > 2)}) exitWith {};
	_owner = owner _unit;
	_index = hcd_owners find _owner;
	if (_index < 0 || hcd_tokens find (_this select 1) != _index) exitWith {[_unit, _this select 1, hcd_match] call hcd_welcomeHC};

	_index = (hcd_hcOwners + [_owner]) find _owner;
	hcd_hcs set [_index, _unit];
	hcd_hcOwners set [_index, _owner];
	hcd_everHeard = true;
	call hcd_rebuildRoster;
	call hcd_sendRoster;
	["hcd_report", _this] call hcd_onReport;
};

// [unit, token, report], or a receipt, from any machine at all. One variable
// carries both, so that a BattlEye filter needs one exception.
hcd_onReport = {
	private "_index";
	_this = _this select 1;
	if (typeName _this != "ARRAY" || {count _this != 3}) exitWith {
		if (typeName _this == "ARRAY" && {count _this == 2} && {(_this select 0) in hcd_tokens} && {typeName (_this select 1) == "ARRAY"}) exitWith {
			((_this select 1) select 1) call (missionNamespace getVariable ["hcd_heard_" + ((_this select 1) select 0), {}]);
		};
		call hcd_onReceipt;
	};
	_index = hcd_hcTokens find (_this select 1);
	if (_index < 0 || hcd_hcs find (_this select 0) != _index) exitWith hcd_onStranger;
	"hcd" callExtension ((hcd_relayHeads select _index) + (_this select 2));
	(_this select 0) call hcd_on_report;
};

// The server is never picked, so its own groups are counted only once a minute. The
// engine may take some seconds to pass it the groups of an HC that has gone.
hcd_recheck = {
	if (diag_tickTime >= hcd_censusDue) then {
		if (diag_tickTime > hcd_rosterChanged + 10) then {hcd_censusDue = diag_tickTime + 59} else {
			if (count hcd_void > 0) then {[] spawn hcd_sweepVehicles};
		};
		hcd_ownGroups = call hcd_census;
		call hcd_countGroups;
	};
	hcd_recheckDue = hcd_censusDue;
	call hcd_countPeople;
	call hcd_writeRoster;
	call hcd_reviewLedger;
};

// What the server does every 5 s.
hcd_chores = hcd_chores + [{
	hcd_choresDue = (hcd_choresDue + 5) max (diag_tickTime + 3);
	if (hcd_present count hcd_hcs < count hcd_hcs) then {call hcd_rebuildRoster; call hcd_sendRoster};
	if (diag_tickTime >= hcd_recheckDue min hcd_lateAt || count playableUnits > hcd_seats) then hcd_recheck;
	if (hcd_rosterSent) then {
		hcd_ownSequence = hcd_ownSequence + 1;
		"hcd" callExtension (hcd_postPrefix + str ["relay", hcd_match, 2, hcd_ownSequence, diag_fps, hcd_ownGroups, call hcd_lag]);
	};
}];

// A post hears no refusal, so the roster is posted only once the node has taken it.
hcd_serverJob = {
	if (diag_tickTime >= hcd_choresDue) then {{call _x} forEach hcd_chores};
	hcd_rosterSent = hcd_rosterSent && {"hcd" callExtension hcd_rosterPost == hcd_postAnswer} || hcd_sendRoster;
};

// With a player at the server, the timer ticks twice a second.
hcd_hostJob = {
	if (diag_tickTime < hcd_tickDue) exitWith {};
	hcd_tickDue = diag_tickTime + 1.75;
	call hcd_serverJob;
};

hcd_serverStart = {
	private "_hooks";
	"hcd_report" addPublicVariableEventHandler hcd_onReport;
	_hooks = call hcd_on_serverStart;
	hcd_checkListeners = hcd_checkListeners + [{
		private ["_x", "_forEachIndex"];
		call hcd_writeRoster;
		{[_x, hcd_hcTokens select _forEachIndex, hcd_match] call hcd_welcomeHC} forEach hcd_hcs;
	}];
	call hcd_countGroups;
	call hcd_countPeople;
	call hcd_writeRoster;
	format ["match %1; hooks: %2", hcd_match, _hooks]
};

// Takes the result, and returns false if the node did not answer.
hcd_sendEnd = {
	if (!hcd_rosterSent) then hcd_sendRoster;
	hcd_rosterSent = !("silent" in (["end", hcd_match, _this] call hcd_call));
	hcd_rosterSent
};

hcd_serverStop = {
	private "_result";
	_result = format ["%1", call hcd_on_result] call hcd_clean;
	// Unless it hears of the end, a node that is just restarting takes the quiet for a crash.
	if (hcd_extension != "" && {!(_result call hcd_sendEnd)}) then {
		_result spawn {for "_try" from 1 to 30 do {uiSleep 2; if (_this call hcd_sendEnd) exitWith {}}};
	};
	{[_x, hcd_hcTokens select _forEachIndex, ""] call hcd_welcomeHC} forEach hcd_hcs;
	hcd_hcs = [];
	hcd_hcOwners = [];
	hcd_hcTokens = [];
};

hcd_roles = hcd_roles + [[
	"server", {call hcd_on_serverReady}, hcd_serverStart, if (isDedicated) then {hcd_serverJob} else {hcd_hostJob}, hcd_serverStop
]];
