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
hcd_onServerClock = {};

// The messages that wait for the server's welcome.
hcd_unsent = [];

// [type, value] call hcd_tell: has the server run its hcd_heard_TYPE with the value.
hcd_tell = {
	isNil {if (hcd_match == "") then {hcd_unsent set [count hcd_unsent, _this]} else {[hcd_token, _this] call hcd_toServer}};
};

// After three missed beats there is taken to be no node, and one is looked for with each relay.
hcd_missed = 3;

// [echo, match, owner, token, the server's clock, the closed jobs]; a match of "" has ended.
hcd_onWelcome = {
	private "_welcome";
	_welcome = _this select 1;
	if (typeName _welcome != "ARRAY" || {count _welcome < 6} || {!((_welcome select 0) in [hcd_token])}) exitWith {};
	if (_welcome select 1 == "") exitWith {call hcd_stop};
	hcd_match = _welcome select 1;
	hcd_owner = _welcome select 2;
	hcd_token = _welcome select 3;
	hcd_clockOffset = (_welcome select 4) - diag_tickTime;
	hcd_groupPrefix = format ["%1.%2.", hcd_owner, floor (_welcome select 4) call hcd_digits];
	(_welcome select 4) call hcd_onServerClock;
	hcd_relayDue = 0;
	hcd_closedJobs = _welcome select 5;
	{_x call hcd_tell} forEach hcd_unsent;
	hcd_unsent = [];
};

// Takes a report. Only a node that has been answering is posted to, since a post hears no refusal.
hcd_beat = {
	private "_reply";
	_reply = format ["%1[""beat"",""%2"",%3,", if (hcd_missed == 0) then {"post "} else {""}, hcd_match, hcd_owner];
	_reply = ((_reply + _this) call hcd_send) call hcd_parse;
	if (_reply select 0 == "ok") exitWith {
		if (hcd_missed >= 3) then {"beating to the node on this host" call hcd_fnc_log};
		hcd_missed = 0;
	};
	hcd_missed = hcd_missed + 1;
	if (hcd_missed == 3) then {("reporting through the server alone: " + (_reply select 2)) call hcd_fnc_log};
};

// The server answers a report that lacks the right token with a welcome, so this is the greeting too.
// It knows a listed HC by its token alone, and so must be told of a new body.
hcd_body = objNull;
hcd_sendReport = {
	private "_report";
	hcd_relayDue = diag_tickTime + 4.75;
	_report = [player, hcd_token, _this];
	if (hcd_match == "" || player == hcd_body) exitWith {_report call hcd_toServer};
	hcd_body = player;
	["body", _report] call hcd_tell;
};

// Returns the ids of the work that this HC has lately carried out.
hcd_carriedOut = {[]};

// The latest survey, as one more argument for the next relay.
hcd_unsentSurvey = "";

hcd_reportIfDue = {
	private ["_relay", "_sequence", "_report", "_groups"];
	_relay = diag_tickTime >= hcd_relayDue;
	_sequence = floor (diag_tickTime + hcd_clockOffset);
	if (_sequence <= hcd_sequence || (hcd_missed >= 3 && !_relay)) exitWith {};
	hcd_sequence = _sequence;
	// A report is the text that ends a beat or a relay, so the server has only to pass it on.
	_report = _sequence call hcd_digits;
	// A report that is too long to arrive whole would make a healthy HC look silent.
	_groups = if ("group lists" call hcd_isOpen) then hcd_census else {[]};
	{_report = _report + "," + str _x} forEach [diag_fps, _groups, call hcd_lag, call hcd_carriedOut];
	(_report + "]") call hcd_beat;
	if (!_relay) exitWith {};
	(_report + hcd_unsentSurvey + "]") call hcd_sendReport;
	hcd_unsentSurvey = "";
};

// The report comes first, so that an error in a chore cannot silence the HC.
hcd_hcJob = {
	if (hcd_match == "") exitWith {if (diag_tickTime >= hcd_relayDue) then {"" call hcd_sendReport}};
	call hcd_reportIfDue;
	{call _x} forEach hcd_chores;
};

hcd_hcStart = {
	"hcd_welcome" addPublicVariableEventHandler hcd_onWelcome;
	["trigger", hcd_trigger] call hcd_tell;
	format ["hooks: %1", call hcd_on_hcStart]
};

hcd_roles = hcd_roles + [["HC", {!isNull player && {call hcd_on_hcReady}}, hcd_hcStart, hcd_hcJob, {}]];
