// Arma 3 on the server and HCs: other mods move groups between machines at any time.

// The engine's own name for a group is the same on every machine.
hcd_nameOf = {netId _this};

if (!isServer) exitWith {};

// An HC counts its groups for each report, but the server only once a minute. So it is told of each that comes or goes.
hcd_onGroupMoved = {
	private ["_group", "_x"];
	_group = _this select 0;
	hcd_ownGroups = hcd_ownGroups select {_x select 0 != netId _group};
	if (_this select 1 && {count units _group > 0}) then {hcd_ownGroups pushBack [netId _group, {alive _x && !isPlayer _x} count units _group]};
};

hcd_followGroup = {_this addEventHandler ["Local", {call hcd_onGroupMoved}]};

isNil {
	{_x call hcd_followGroup} forEach allGroups;
	addMissionEventHandler ["GroupCreated", {(_this select 0) call hcd_followGroup}];
};
