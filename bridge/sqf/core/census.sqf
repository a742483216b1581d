// Counts the AI that this machine runs.

// The server and each HC have a prefix of their own, so no name is used twice in a match.
hcd_groupPrefix = "";
hcd_groupSerial = 0;

// Returns [[group, living AI], ...], without the empty groups.
hcd_census = {
	private ["_groups", "_group", "_size", "_name"];
	_groups = [];
	{
		if (local leader _x) then {
			_group = _x;
			_size = {alive _x && !isPlayer _x} count units _group;
			if (_size > 0) then {
				_name = _group getVariable "hcd_name";
				if (isNil "_name") then {
					hcd_groupSerial = hcd_groupSerial + 1;
					_name = hcd_groupPrefix + str hcd_groupSerial;
					_group setVariable ["hcd_name", _name];
				};
				_groups set [count _groups, [_name, _size]];
			};
		};
	} forEach allGroups;
	_groups
};
