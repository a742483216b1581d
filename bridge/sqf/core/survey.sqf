// The server and each HC: tells hcd where this machine's groups are, and where they are going.

hcd_surveyDue = 0;
hcd_surveyScript = [];
// A daemon that does not know the call is left alone until then.
hcd_surveyPause = 0;

hcd_isFighting = {behaviour _this == "COMBAT" || {currentCommand _this in ["ATTACK", "ATTACKFIRE", "FIRE"]}};

// Returns [[group, position, destination, fighting, vehicle], ...]. It takes ten groups a frame, so it must be spawned.
hcd_survey = {
	private ["_entries", "_leader", "_class"];
	_entries = [];
	{
		_leader = leader _x;
		if (alive _leader && local _leader && !isPlayer _leader) then {
			_class = if (vehicle _leader == _leader) then {""} else {typeOf vehicle _leader};
			// A static gun goes nowhere, whatever destination its gunner still has.
			_entries set [count _entries, [
				_x call hcd_nameOf, getPosATL _leader, if (_class isKindOf "StaticWeapon") then {[]} else {_leader call hcd_destinationOf},
				_leader call hcd_isFighting, _class
			]];
			if (count _entries mod 10 == 0) then {sleep 0.001};
		};
	} forEach hcd_censusGroups;
	_entries
};

// [owner, time, entries] call hcd_surveyToNode: returns the groups to recover and the settings
// for that, as hcd_unstickAll takes them; [] if there are none; false if the node did not take the survey.
hcd_surveyToNode = {
	private ["_reply", "_phases"];
	if (diag_tickTime < hcd_surveyPause) exitWith {false};
	_reply = (["survey", hcd_match] + _this) call hcd_call;
	if (_reply select 0 != "ok" || count _reply < 2) exitWith {
		if ("unknown-call" in _reply) then {hcd_surveyPause = diag_tickTime + 300};
		if ("limit" in _reply) then {("the survey is refused: " + (_reply select 2)) call hcd_fnc_log};
		false
	};
	if (count (_reply select 1) == 0) exitWith {[]};
	_phases = ["phases"] call hcd_call;
	if (_phases select 0 == "ok" && count _phases > 1) then {[_reply select 1, _phases select 1]} else {[]}
};

// Takes the survey's entries.
hcd_sendSurvey = if (isServer) then {{
	private "_orders";
	_orders = [2, time, _this] call hcd_surveyToNode;
	if (typeName _orders != "ARRAY") exitWith {};
	_orders call hcd_unstickAll;
	if (diag_tickTime >= hcd_mapDue) then hcd_sendMap;
}} else {{
	private "_orders";
	_orders = if (hcd_missed < 3) then {[hcd_owner, time, _this] call hcd_surveyToNode} else {false};
	if (typeName _orders == "ARRAY") exitWith {_orders call hcd_unstickAll};
	hcd_groups = [player, hcd_token, time, _this];
	publicVariableServer "hcd_groups";
}};

// On a busy machine the survey waits its turn with the mission's scripts.
hcd_startSurvey = {
	// A server with no groups has nothing new to tell before its next census, which is a minute away.
	hcd_surveyDue = if (isServer && {count hcd_censusGroups == 0}) then {hcd_censusDue} else {(hcd_surveyDue + 15) max (diag_tickTime + 10)};
	if (count hcd_surveyScript > 0 && {!scriptDone (hcd_surveyScript select 0)}) exitWith {};
	hcd_surveyScript = [[] spawn {
		private "_entries";
		_entries = call hcd_survey;
		if (hcd_running) then {_entries call hcd_sendSurvey};
	}];
};

// The server takes [unit, token, time, entries] from an HC with no node, and passes on one in five seconds at most.
hcd_onHCSurvey = {
	private ["_message", "_index", "_orders"];
	_message = _this select 1;
	if (typeName _message == "ARRAY" && {count _message == 4}) then {
		_index = hcd_hcTokens find (_message select 1);
		if (_index >= 0 && {hcd_hcs find (_message select 0) == _index} && {diag_tickTime >= (_message select 0) getVariable ["hcd_surveyDue", 0]}) then {
			(_message select 0) setVariable ["hcd_surveyDue", diag_tickTime + 5];
			_orders = [hcd_hcOwners select _index, _message select 2, _message select 3] call hcd_surveyToNode;
			if (typeName _orders == "ARRAY" && {count _orders > 0}) then {
				hcd_recover = [_message select 1, _orders];
				(hcd_hcOwners select _index) publicVariableClient "hcd_recover";
			};
		};
	};
};

// An HC takes [its token, what hcd_unstickAll takes].
hcd_onHCOrders = {
	private "_message";
	_message = _this select 1;
	if (hcd_running && {typeName _message == "ARRAY"} && {count _message == 2} && {(_message select 0) in [hcd_token]}) then {
		(_message select 1) call hcd_unstickAll;
	};
};

if (isServer) then {"hcd_groups" addPublicVariableEventHandler hcd_onHCSurvey} else {"hcd_recover" addPublicVariableEventHandler hcd_onHCOrders};
hcd_chores = hcd_chores + [{if (diag_tickTime >= hcd_surveyDue) then hcd_startSurvey}];
