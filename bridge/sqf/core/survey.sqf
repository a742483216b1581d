// The server and each HC: tells hcd which of this machine's groups stand, though they have somewhere to go.

// The server has less time to spare.
hcd_surveyPeriod = if (isServer) then {60} else {30};
hcd_surveyDue = 0;
hcd_surveyScript = [];

// The groups of the latest survey, and where their leaders were.
hcd_surveyedGroups = [];
hcd_surveyedPlaces = [];
// The ones that stood: those that it listed, and those that had nowhere to go.
hcd_standingGroups = [];
hcd_idleGroups = [];

// Takes the names of groups. It does nothing unless unstick.sqf is loaded.
hcd_onGroupsToRecover = {};

// Takes a group.
hcd_isSurveyed = {alive leader _this && local leader _this && !isPlayer leader _this};

hcd_isFighting = {behaviour _this == "COMBAT" || {currentCommand _this in ["ATTACK", "ATTACKFIRE", "FIRE"]}};

// The next two use the locals of hcd_survey.

// Whether a group that stands is listed. One that was listed stays so whatever it is told, or one episode could count as two.
hcd_wantsToMove = {
	if (!(_x call hcd_isSurveyed)) exitWith {false};
	_plan = expectedDestination leader _x + [[], ""];
	_x in hcd_standingGroups || {
		count (_plan select 0) > 1 && {((_plan select 0) select 0) + ((_plan select 0) select 1) > 0}
			&& {_position distance (_plan select 0) > hcd_rule_groupMinDistance}
			// A static gun goes nowhere, whatever destination its gunner still has.
			&& {!(typeOf vehicle leader _x isKindOf "StaticWeapon")}
	}
};

hcd_surveyEntry = {
	private "_vehicle";
	_vehicle = vehicle leader _x;
	[
		_x call hcd_nameOf, _position, _plan select 0, leader _x call hcd_isFighting, if (_vehicle == leader _x) then {""} else {typeOf _vehicle},
		currentCommand driver _vehicle, _plan select 1, canMove _vehicle && alive driver _vehicle && simulationEnabled _vehicle,
		if (_x in hcd_idleGroups) then {[]} else {hcd_surveyedPlaces select _index}
	]
};

// Returns the text that ends a "standing" call. It may pause, so it must be spawned.
hcd_survey = {
	private ["_groups", "_places", "_standing", "_idle", "_entries", "_position", "_index", "_plan"];
	_groups = hcd_censusGroups;
	_places = [];
	_standing = [];
	_idle = [];
	_entries = [];
	{
		_position = getPosATL leader _x;
		_places set [_forEachIndex, _position];
		_index = hcd_surveyedGroups find _x;
		if (_index >= 0 && {_position distance (hcd_surveyedPlaces select _index) <= hcd_rule_groupReach}) then {
			if (!call hcd_wantsToMove) exitWith {_idle set [count _idle, _x]};
			_standing set [count _standing, _x];
			_entries set [count _entries, call hcd_surveyEntry];
			if (count _entries mod 10 == 0) then {sleep 0.001};
		};
	} forEach _groups;
	hcd_surveyedGroups = _groups;
	hcd_surveyedPlaces = _places;
	hcd_standingGroups = _standing;
	hcd_idleGroups = _idle;
	// Unlike str, format cuts a long text short.
	str time + "," + str _entries + "," + str (count _groups - count _entries) + "]"
};

// On a busy machine the survey waits its turn with the mission's scripts.
hcd_startSurvey = {
	hcd_surveyDue = (hcd_surveyDue + hcd_surveyPeriod) max (diag_tickTime + hcd_surveyPeriod - 5);
	if (count hcd_surveyScript > 0 && {!scriptDone (hcd_surveyScript select 0)}) exitWith {};
	if (count hcd_rules == 0) exitWith hcd_askForRules;
	hcd_surveyScript = [[] spawn {
		private "_survey";
		if (!("stuck map" call hcd_isOpen)) exitWith hcd_checkHeadings;
		_survey = call hcd_survey;
		if (hcd_running) then {_survey call hcd_sendSurvey};
	}];
};

hcd_chores = hcd_chores + [{if (diag_tickTime >= hcd_surveyDue) then hcd_startSurvey}];

// An HC's survey rides with its next relay, which costs the server nothing more.
if (!isServer) exitWith {
	hcd_sendSurvey = {hcd_unsentSurvey = ",[" + _this};
	hcd_askForRules = {["rulesWanted", true] call hcd_tell};

	// [its token, the rules, the groups to recover]
	"hcd_recover" addPublicVariableEventHandler {
		private "_message";
		_message = _this select 1;
		if (hcd_running && {typeName _message == "ARRAY"} && {count _message == 3} && {(_message select 0) in [hcd_token]}) then {
			(_message select 1) call hcd_setRules;
			(_message select 2) call hcd_onGroupsToRecover;
		};
	};
};

// The server gets them with its next briefing.
hcd_askForRules = {};

hcd_sendSurvey = {
	(format ["post [""standing"",""%1"",2,", hcd_match] + _this) call hcd_send;
	if (diag_tickTime >= hcd_mapDue) then hcd_sendMap;
};

hcd_heard_rulesWanted = {
	if (count hcd_rules > 0) then {[_sender, []] call hcd_recoverGroupsOf};
};

// [owner, names of groups] call hcd_recoverGroupsOf. An HC gets the rules with them.
hcd_recoverGroupsOf = {
	private "_index";
	if (_this select 0 == 2) exitWith {(_this select 1) call hcd_onGroupsToRecover};
	_index = hcd_hcOwners find (_this select 0);
	if (_index < 0) exitWith {};
	hcd_recover = [hcd_hcTokens select _index, hcd_rules, _this select 1];
	(_this select 0) publicVariableClient "hcd_recover";
};

hcd_ruleListeners set [count hcd_ruleListeners, {
	private "_x";
	if (count hcd_rules > 0) then {{[_x, []] call hcd_recoverGroupsOf} forEach hcd_hcOwners};
}];
