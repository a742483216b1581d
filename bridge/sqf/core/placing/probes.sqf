// The server and HCs: the checks that placing needs of the engine. None creates a unit or gives an order.

["isNil", ["placing"], "waits for its turn in the scheduler"] call hcd_addCheck;
["marks", ["taking over"], "waits for an HC to mark a group"] call hcd_addCheck;

// The ledger's steps run inside isNil, which must not pause, must assign outer locals, and must allow exitWith.
// The loop outlasts the 3 ms that the scheduler has in a frame.
[] spawn {
	private ["_frames", "_left"];
	_frames = -1;
	_left = "no";
	isNil {
		private ["_first", "_until"];
		_first = diag_frameNo;
		_until = diag_tickTime + 0.006;
		for "_i" from 1 to 2000 do {if (diag_tickTime > _until) exitWith {}};
		_frames = diag_frameNo - _first;
		if (true) exitWith {_left = "yes"};
		_left = "no";
	};
	if (_frames != 0 || _left != "yes") exitWith {["isNil", "isNil does not run its code in one piece, so work could go out twice; hcd places nothing"] call hcd_fail};
	if (isServer) then {"isNil" call hcd_pass};
};

if (hcd_isHC) exitWith {
	// The server's probe is a piece of work that creates nothing.
	hcd_answerProbe = {
		call hcd_fnc_confirm;
		_hcd_task set [hcd_taskId, ""];
		["proven", 0] call hcd_tell;
		if (!("taking over" call hcd_isOpen)) then hcd_probeMarks;
	};

	// Returns an empty group with a mark, or grpNull if it came with the mark of a deleted one.
	hcd_markedGroup = {
		private "_group";
		_group = createGroup side group player;
		if (!isNil {_group getVariable "hcd_probe"}) exitWith {
			deleteGroup _group;
			["marks", "a new group has the variables of a deleted one; hcd sends no lost work again, and takes no group over"] call hcd_fail;
			grpNull
		};
		_group setVariable ["hcd_probe", true, true];
		_group
	};

	// The mission may sweep an empty group away, so there are several tries.
	hcd_probeMarks = {
		private "_group";
		deleteGroup call hcd_markedGroup;
		for "_try" from 1 to 10 do {
			uiSleep 0.5;
			_group = call hcd_markedGroup;
			if (isNull _group) exitWith {};
			for "_i" from 1 to 6 do {
				["marked", _group] call hcd_tell;
				uiSleep 1;
				if ("taking over" call hcd_isOpen) exitWith {};
			};
			deleteGroup _group;
			if (!hcd_running || "taking over" call hcd_isOpen) exitWith {};
			if (_try == 10) then {["marks", "an HC's mark on a group does not reach the server; hcd sends no lost work again, and takes no group over"] call hcd_fail};
		};
	};
};

hcd_heard_marked = {if (!isNil {_this getVariable "hcd_probe"}) then {"marks" call hcd_pass}};

// The HCs that have a check, and those that have passed it.
hcd_probedOwners = [];
hcd_provenOwners = [];
hcd_probeSerial = 0;

hcd_checkOfHC = {"hc-" + str _this};

// Takes an owner. Work, its receipt and the verdict must all arrive before the HC is sent any that counts.
hcd_probeHC = {
	private ["_check", "_sent"];
	_check = call hcd_checkOfHC;
	_sent = 0;
	while {hcd_running && _check call hcd_stateOf in ["waiting", "failed"]} do {
		isNil {
			if (_sent == 6 && _this in (hcd_hcOwners - hcd_provenOwners)) then {
				[_check, format ["%1 did not confirm a test piece of work, so hcd cannot see its work through", name (hcd_hcs select (hcd_hcOwners find _this))]] call hcd_fail;
			};
			hcd_probeSerial = hcd_probeSerial + 1;
			[_this, "probe" + str hcd_probeSerial, 1, "probe"] call hcd_sendWork;
		};
		_sent = _sent + 1;
		uiSleep 10;
	};
};

hcd_heard_proven = {
	if (!(_sender in hcd_probedOwners)) exitWith {};
	hcd_provenOwners = hcd_provenOwners - [_sender] + [_sender];
	(_sender call hcd_checkOfHC) call hcd_pass;
};

hcd_onRosterChange = {
	private ["_gone", "_new", "_x"];
	_gone = hcd_probedOwners - hcd_hcOwners;
	_new = hcd_hcOwners - hcd_probedOwners;
	hcd_probedOwners = +hcd_hcOwners;
	hcd_provenOwners = hcd_provenOwners - _gone;
	{(_x call hcd_checkOfHC) call hcd_dropCheck} forEach _gone;
	{
		[_x call hcd_checkOfHC, [], "waits for the HC to confirm a test piece of work"] call hcd_addCheck;
		_x spawn hcd_probeHC;
	} forEach _new;
};
