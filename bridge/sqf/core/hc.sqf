// An HC: reports what it holds to the node on its host, if it has one, and through the server.

hcd_on_hcReady = {true};
hcd_on_hcStart = {[]};

// Made up at first, then the server's. An answer must echo it, since any machine can set a public variable.
hcd_token = call hcd_unique;
hcd_match = "";
hcd_owner = 0;

// The sequence is the server's clock in whole seconds, so it keeps rising even
// if this HC comes back under the same owner.
hcd_clockOffset = 0;
hcd_sequence = 0;
hcd_relayDue = 0;

// What else an HC does at each tick, once the server has welcomed it.
hcd_chores = [];

// After three missed beats there is taken to be no node, and one is looked for with each relay.
hcd_missed = 3;

// [echo, match, owner, token, the server's clock]; a match of "" has ended.
hcd_onWelcome = {
	private "_welcome";
	_welcome = _this select 1;
	if (typeName _welcome != "ARRAY" || {count _welcome < 5} || {!((_welcome select 0) in [hcd_token])}) exitWith {};
	if (_welcome select 1 == "") exitWith {call hcd_stop};
	hcd_match = _welcome select 1;
	hcd_owner = _welcome select 2;
	hcd_token = _welcome select 3;
	hcd_clockOffset = (_welcome select 4) - diag_tickTime;
	hcd_groupPrefix = format ["%1.%2.", hcd_owner, floor (_welcome select 4) call hcd_digits];
	(_welcome select 4) call hcd_noteServerClock;
	hcd_relayDue = 0;
};

// Takes a report. Only a node that has been answering is posted to, since a post hears no refusal.
hcd_beat = {
	private "_reply";
	_reply = format ["%1[""beat"",""%2"",%3,", if (hcd_missed == 0) then {hcd_postPrefix} else {""}, hcd_match, hcd_owner];
	_reply = ("hcd" callExtension (_reply + _this)) call hcd_parse;
	if (_reply select 0 == "ok") exitWith {
		if (hcd_missed >= 3) then {"beating to the node on this host" call hcd_fnc_log};
		hcd_missed = 0;
	};
	hcd_missed = hcd_missed + 1;
	if (hcd_missed == 3) then {("reporting through the server alone: " + (_reply select 2)) call hcd_fnc_log};
};

// The server answers a report that lacks the right token with a welcome, so this is the greeting too.
hcd_toServer = {
	hcd_relayDue = diag_tickTime + 4.75;
	hcd_report = [player, hcd_token, _this];
	publicVariableServer "hcd_report";
};

hcd_hcJob = {
	private ["_relay", "_sequence", "_report"];
	_relay = diag_tickTime >= hcd_relayDue;
	if (hcd_match == "") exitWith {if (_relay) then {"" call hcd_toServer}};
	{call _x} forEach hcd_chores;

	_sequence = floor (diag_tickTime + hcd_clockOffset);
	if (_sequence <= hcd_sequence || (hcd_missed >= 3 && !_relay)) exitWith {};
	hcd_sequence = _sequence;
	// A report is the text that ends a beat or a relay, so the server has only to pass it on.
	_report = _sequence call hcd_digits;
	{_report = _report + "," + str _x} forEach [diag_fps, call hcd_census, call hcd_lag, call hcd_carriedOut];
	_report = _report + "]";
	_report call hcd_beat;
	if (_relay) then {_report call hcd_toServer};
};

hcd_hcStart = {
	"hcd_welcome" addPublicVariableEventHandler hcd_onWelcome;
	"hcd_work" addPublicVariableEventHandler hcd_onWork;
	"hcd_verdict" addPublicVariableEventHandler hcd_onVerdict;
	format ["hooks: %1", call hcd_on_hcStart]
};

hcd_roles = hcd_roles + [["HC", {!isNull player && {call hcd_on_hcReady}}, hcd_hcStart, hcd_hcJob, {}]];
