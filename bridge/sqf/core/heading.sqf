// The server and each HC: the check that a leader's destination means something. It opens the stuck map.

["destination", ["stuck map"], "waits for AI leaders to move towards their destinations"] call hcd_addCheck;

// It rises for each leader who moved towards his destination, and falls for each who moved, but not that way.
hcd_headingScore = 0;
hcd_headingKnown = false;

// The groups of the latest look, and for each [its leader's position, his destination, whether he had moved].
hcd_headingGroups = [];
hcd_headings = [];

// [what the latest look saw of a leader, his position now] call hcd_wentTowards
hcd_wentTowards = {
	private ["_from", "_destination", "_along"];
	_from = (_this select 0) select 0;
	_destination = (_this select 0) select 1;
	if (!(_destination call hcd_isPosition)) exitWith {false};
	// By direction, since he may have passed it.
	_along = 0;
	for "_axis" from 0 to 1 do {
		_along = _along + (((_this select 1) select _axis) - (_from select _axis)) * ((_destination select _axis) - (_from select _axis));
	};
	_along > 0
};

// Looks at the group in _x, and adds it to its caller's _groups and _headings.
// A leader counts only if he was under way at the latest look, and has gone on since. In a fight he may run anywhere.
hcd_lookAtHeading = {
	private ["_position", "_index", "_last", "_moved"];
	if (!(_x call hcd_isSurveyed) || {leader _x call hcd_isFighting}) exitWith {};
	_position = getPosATL leader _x;
	_index = hcd_headingGroups find _x;
	_last = if (_index < 0) then {[_position, [], false]} else {hcd_headings select _index};
	_moved = _position distance (_last select 0) > 20;
	if (_moved && _last select 2) then {
		hcd_headingScore = hcd_headingScore + (if ([_last, _position] call hcd_wentTowards) then {2} else {-3});
	};
	_groups set [count _groups, _x];
	_headings set [count _headings, [_position, leader _x call hcd_destinationOf, _moved]];
};

hcd_lookAtHeadings = {
	private ["_groups", "_headings"];
	_groups = [];
	_headings = [];
	{
		// During a pause the mission could delete the leader.
		hcd_lookAtHeading call hcd_unpaused;
		if (_forEachIndex mod 10 == 9) then {sleep 0.001};
	} forEach hcd_censusGroups;
	hcd_headingGroups = _groups;
	hcd_headings = _headings;
};

// It must be spawned.
hcd_checkHeadings = {
	if (hcd_headingKnown) exitWith {};
	call hcd_lookAtHeadings;
	hcd_headingKnown = hcd_headingScore >= 12 || hcd_headingScore <= -60;
	if (!hcd_headingKnown) exitWith {};
	if (hcd_headingScore > 0) exitWith {"destination" call hcd_pass};
	["destination", "AI leaders do not move towards their expectedDestination; the stuck map and the recovery of groups stay off"] call hcd_fail;
};
