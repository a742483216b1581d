// The server: asks the node for its news every ten seconds. All else that the watching of AI sends can therefore be posted.

// The latest answer. Nearly always the next one is the same, and need not be read.
hcd_briefing = "";
hcd_briefingDue = 0;
// How many in a row have not come.
hcd_briefingsMissed = 0;

// Code to run when the rules change, when the node goes, and when it is back.
hcd_ruleListeners = [];

// One call may fail on a busy server, and a node restarts in seconds.
hcd_nodeIsAway = {hcd_briefingsMissed >= 3};

hcd_fetchBriefing = {
	private "_answer";
	hcd_briefingDue = diag_tickTime + 7.5;
	_answer = if (hcd_rosterSent) then {"[""briefing""]" call hcd_send} else {""};
	if (_answer != "" && _answer == hcd_briefing) exitWith {};
	hcd_briefing = _answer;
	(_answer call hcd_parse) call hcd_readBriefing;
};

// Takes ["ok", rules, seconds until a planned restart, [[owner, groups to recover], ...]], or an error.
hcd_readBriefing = {
	private ["_changed", "_x"];
	if (_this select 0 != "ok" || count _this < 4) exitWith {
		hcd_briefing = "";
		hcd_briefingsMissed = hcd_briefingsMissed + 1;
		if (hcd_briefingsMissed == 3) then {{call _x} forEach hcd_ruleListeners};
	};
	_changed = call hcd_nodeIsAway || str (_this select 1) != str hcd_rules;
	hcd_briefingsMissed = 0;
	if (_changed) then {
		(_this select 1) call hcd_setRules;
		{call _x} forEach hcd_ruleListeners;
	};
	(_this select 2) call hcd_warnOfRestart;
	if (count (_this select 3) == 0) exitWith {};
	// A group is named only once, so this is the answer to expect next.
	hcd_briefing = str [_this select 0, _this select 1, _this select 2, []];
	{_x call hcd_recoverGroupsOf} forEach (_this select 3);
};

hcd_chores = hcd_chores + [{if (diag_tickTime >= hcd_briefingDue) then hcd_fetchBriefing}];
