// The server: which kinds of work hcd places now, and the ways back to the mission's own code.

// The kinds that the mission has.
hcd_kinds = [];

// Whether the node is in observe mode, as of its latest briefing.
hcd_observing = false;

// The kind of each piece that has gone wrong. This many of one kind give it back to the mission.
hcd_strikes = [];
hcd_mostStrikes = 3;

hcd_listPlacing = {
	private "_kinds";
	_kinds = if (hcd_observing || "placing" in hcd_closedJobs) then {[]} else {hcd_kinds - hcd_closedJobs};
	if (str _kinds != str hcd_placing) then {("hcd now places " + str _kinds) call hcd_fnc_log};
	hcd_placing = _kinds;
	hcd_recheckDue = 0;
};
hcd_checkListeners = hcd_checkListeners + [hcd_listPlacing];

// kind call hcd_mayPlace: whether all the checks that it needs have passed.
hcd_mayPlace = {
	if (!(_this in hcd_kinds)) then {
		// The roster lists the kinds, and a quote in one would spoil it.
		hcd_kinds = hcd_kinds - [_this call hcd_clean] + [_this call hcd_clean];
		call hcd_listPlacing;
	};
	!("placing" in hcd_closedJobs || _this in hcd_closedJobs)
};

hcd_ruleListeners = hcd_ruleListeners + [{
	if (count hcd_rules == 0) exitWith {};
	hcd_observing = !hcd_rule_mayAct;
	call hcd_listPlacing;
}];

// Brings hcd_observing up to date. One answer serves all who ask within a second, as when an HC's groups fall to the server together.
hcd_modeAskedAt = -1e6;
hcd_askMode = {
	if (!hcd_rosterSent || diag_tickTime < hcd_modeAskedAt + 1) exitWith {};
	hcd_modeAskedAt = diag_tickTime;
	hcd_fetchBriefing call hcd_unpaused;
};

// Whether hcd may now send work again, or drive the groups of an HC that has gone.
hcd_mayTakeOver = {
	call hcd_askMode;
	!hcd_observing && "taking over" call hcd_isOpen
};

// [kind, what went wrong] call hcd_strike
hcd_strike = {
	private ["_kind", "_check"];
	_kind = _this select 0;
	hcd_strikes set [count hcd_strikes, _kind];
	if (count hcd_strikes - count (hcd_strikes - [_kind]) < hcd_mostStrikes) exitWith {};
	_check = "kind-" + _kind;
	if (_check call hcd_stateOf == "") then {[_check, [_kind], ""] call hcd_addCheck};
	[_check, format ["%1 pieces went wrong, the last %2; the mission places each %3 itself", hcd_mostStrikes, _this select 1, _kind]] call hcd_fail;
};

// [arguments, hcd's code, the mission's code] call hcd_try: runs the mission's code unless hcd's returns "taken".
// An error ends the script that meets it, so hcd's code runs in one of its own, and never in the mission's.
hcd_try = {
	private "_outcome";
	_outcome = [];
	[_this, _outcome, [_this, _outcome] spawn hcd_tryOurs] spawn hcd_tryTheirs;
};

hcd_tryOurs = {(_this select 1) set [0, ((_this select 0) select 0) call ((_this select 0) select 1)]};

hcd_tryTheirs = {
	waitUntil {scriptDone (_this select 2)};
	if ("taken" in (_this select 1)) exitWith {};
	if (!("left" in (_this select 1))) then {[] spawn hcd_onScriptError};
	((_this select 0) select 0) call ((_this select 0) select 2);
};
