// The server: sends the roster and its own reports, and tells the node when the match ends.

hcd_on_serverReady = {true};
hcd_on_serverStart = {[]};
hcd_on_result = {""};

hcd_match = call hcd_unique;
hcd_groupPrefix = "2.";
hcd_started = diag_tickTime;

hcd_tickDue = 0;
hcd_censusDue = 0;
hcd_ownSequence = 0;
hcd_ownGroups = [];

// What the server does once a minute, or at its next chores after hcd_recheckDue is set back.
hcd_rechecks = [];
hcd_recheckDue = 0;

// The server is never picked, and a census looks at every machine's groups. So it takes one only every minute,
// or every two in a large match. The engine may take some seconds to pass it the groups of an HC that has gone.
hcd_recheck = {
	call hcd_dropAbsentHCs;
	if (diag_tickTime >= hcd_censusDue) then {
		if (diag_tickTime > hcd_rosterChanged + 10) then {hcd_censusDue = diag_tickTime + (count allGroups max 59 min 119)};
		hcd_ownGroups = call hcd_census;
	};
	hcd_recheckDue = hcd_censusDue min (diag_tickTime + 59);
	call hcd_countGroups;
	call hcd_countPeople;
	call hcd_writeRoster;
	{call _x} forEach hcd_rechecks;
};

// The unit of an HC that leaves gets another owner, and a person who joins takes a seat.
hcd_chores = hcd_chores + [{
	if (diag_tickTime >= hcd_recheckDue || {owner _x in hcd_hcOwners} count hcd_hcs < count hcd_hcs || count call hcd_seated > hcd_seats) then hcd_recheck;
	hcd_ownSequence = hcd_ownSequence + 1;
	if (hcd_rosterSent) then {("post " + str ["relay", hcd_match, 2, hcd_ownSequence, diag_fps, hcd_ownGroups, call hcd_lag]) call hcd_send};
}];

// The chores run at every other tick.
hcd_skipChores = {hcd_nextStep = hcd_doChores};
hcd_doChores = {
	hcd_nextStep = hcd_skipChores;
	{call _x} forEach hcd_chores;
};
hcd_nextStep = hcd_doChores;

// A post hears no refusal, so the roster is posted only once the node has taken it.
// It goes first, so that an error in a chore cannot silence the server.
hcd_serverJob = {
	hcd_rosterSent = hcd_rosterSent && {hcd_rosterPost call hcd_send == "ok"} || hcd_sendRoster;
	call hcd_nextStep;
};

// With a player at the server, the timer ticks twice a second.
hcd_hostJob = {
	if (diag_tickTime < hcd_tickDue) exitWith {};
	hcd_tickDue = diag_tickTime + 2.25;
	call hcd_serverJob;
};

hcd_serverStart = {
	private "_hooks";
	"hcd_report" addPublicVariableEventHandler hcd_onReport;
	_hooks = call hcd_on_serverStart;
	call hcd_countGroups;
	call hcd_countPeople;
	hcd_checkListeners = hcd_checkListeners + [hcd_writeRoster, {hcd_match call hcd_welcomeAll}];
	call hcd_writeRoster;
	"scripts" call hcd_pass;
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
	if (hcd_hasExtension && {!(_result call hcd_sendEnd)}) then {
		_result spawn {
			for "_try" from 1 to 30 do {
				uiSleep 2;
				if (_this call hcd_sendEnd) exitWith {};
			};
		};
	};
	"" call hcd_welcomeAll;
	hcd_hcs = [];
	hcd_hcOwners = [];
	hcd_hcTokens = [];
};

hcd_roles = hcd_roles + [[
	"server", {call hcd_on_serverReady}, hcd_serverStart, if (isDedicated) then {hcd_serverJob} else {hcd_hostJob}, hcd_serverStop
]];
