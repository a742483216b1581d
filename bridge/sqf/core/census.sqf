// Counts the AI that this machine runs.

// The server and each HC have a prefix of their own, so no name is used twice in a match.
hcd_groupPrefix = "";
hcd_groupSerial = 0;

// Sees each group when this machine first counts it.
hcd_onNewGroup = {};

// group call hcd_nameOf. An HC makes its names public, so a group keeps its name
// when it falls to the server, and the node never counts it twice.
hcd_nameOf = {
	if (isNil {_this getVariable "hcd_name"}) then {
		if (isNil {_this getVariable "hcd_id"}) then {
			hcd_groupSerial = hcd_groupSerial + 1;
			_this setVariable ["hcd_id", hcd_groupPrefix + str hcd_groupSerial, hcd_isHC];
		};
		_this setVariable ["hcd_name", _this getVariable "hcd_id"];
		call hcd_onNewGroup;
	};
	_this getVariable "hcd_name"
};

// The groups of the latest census. Each census makes a new list, so a script may go on walking an older one.
hcd_censusGroups = [];

// Returns [[group, living AI], ...], without the empty groups.
hcd_census = {
	private ["_groups", "_group", "_size"];
	_groups = [];
	hcd_censusGroups = [];
	// Unlike forEach with an if, count costs three commands for another machine's group.
	{
		local leader _x && {
			_group = _x;
			_size = {alive _x && !isPlayer _x} count units _group;
			if (_size > 0) then {
				_groups set [count _groups, [_group call hcd_nameOf, _size]];
				hcd_censusGroups set [count hcd_censusGroups, _group];
			};
			true
		}
	} count allGroups;
	_groups
};
