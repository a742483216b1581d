// Arma 3 on the server and HCs: other mods move groups between machines at any time.

// The engine's own name for a group is the same on every machine.
hcd_nameOf = {netId _this};

hcd_entryOf = {
	private "_x";
	[netId _this, {alive _x && !isPlayer _x} count units _this]
};

// Here the engine can say whether a group is local, which is cheaper than asking its leader.
hcd_census = {
	private "_x";
	hcd_censusGroups = allGroups select {local _x};
	(hcd_censusGroups apply {_x call hcd_entryOf}) select {_x select 1 > 0}
};

if (!isServer) exitWith {};

// An HC counts its groups for each report, but the server only once a minute. So it is told of each that comes or goes.
hcd_onGroupMoved = {
	private ["_entry", "_x"];
	_entry = (_this select 0) call hcd_entryOf;
	hcd_ownGroups = hcd_ownGroups select {_x select 0 != _entry select 0};
	if (_this select 1 && _entry select 1 > 0) then {hcd_ownGroups pushBack _entry};
};

hcd_followGroup = {_this addEventHandler ["Local", {call hcd_onGroupMoved}]};

isNil {
	{_x call hcd_followGroup} forEach allGroups;
	addMissionEventHandler ["GroupCreated", {param [0] call hcd_followGroup}];
};
