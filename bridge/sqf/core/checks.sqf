// The self-checks, and the jobs that they open.
//
// A job is any name. It is open once every check that names it has passed. The server keeps the
// checks and shows them in its roster. An HC tells the server what it finds, and hears which jobs are open.

// The jobs that a waiting or failed check holds back.
hcd_closedJobs = [];

// job call hcd_isOpen
hcd_isOpen = {!(_this in hcd_closedJobs)};

if (!isServer) exitWith {
	hcd_addCheck = {};
	hcd_pass = if (hcd_isHC) then {{["passed", _this] call hcd_tell}} else {{}};
	hcd_fail = if (hcd_isHC) then {{["failed", _this] call hcd_tell}} else {{}};
};

// Three lists in step: the names, each one's [name, state, detail], and the jobs that it opens.
hcd_checkNames = [];
hcd_checks = [];
hcd_checkJobs = [];

// Code to run after each change.
hcd_checkListeners = [];

hcd_checksChanged = {
	private ["_closed", "_x", "_forEachIndex"];
	_closed = [];
	{if (_x select 1 != "passed") then {_closed = _closed + (hcd_checkJobs select _forEachIndex)}} forEach hcd_checks;
	hcd_closedJobs = _closed;
	{call _x} forEach hcd_checkListeners;
};

// [name, the jobs that it opens, what it waits for] call hcd_addCheck. It replaces a check of that name.
hcd_addCheck = {
	isNil {
		private "_index";
		_index = (hcd_checkNames + [_this select 0]) find (_this select 0);
		hcd_checkNames set [_index, _this select 0];
		hcd_checks set [_index, [_this select 0, "waiting", _this select 2]];
		hcd_checkJobs set [_index, _this select 1];
		call hcd_checksChanged;
	};
};

// name call hcd_dropCheck
hcd_dropCheck = {
	isNil {
		private "_index";
		_index = hcd_checkNames find _this;
		hcd_checkNames = [hcd_checkNames, _index] call hcd_without;
		hcd_checks = [hcd_checks, _index] call hcd_without;
		hcd_checkJobs = [hcd_checkJobs, _index] call hcd_without;
		call hcd_checksChanged;
	};
};

// [list, index] call hcd_without: returns the list less that element, and spoils the old list.
hcd_without = {
	(_this select 0) set [_this select 1, -1];
	(_this select 0) - [-1]
};

// name call hcd_stateOf: "waiting", "passed", "failed", or "" if there is no such check.
hcd_stateOf = {
	private "_index";
	_index = hcd_checkNames find _this;
	if (_index < 0) then {""} else {(hcd_checks select _index) select 1}
};

// Takes [name, state, detail]. A check keeps the first reason for its failure.
hcd_setCheck = {
	isNil {
		if (!((_this select 0) call hcd_stateOf in ["", _this select 1])) then {
			hcd_checks set [hcd_checkNames find (_this select 0), _this];
			if (_this select 1 == "failed") then {format ["the check %1 failed: %2", _this select 0, _this select 2] call hcd_fnc_log};
			call hcd_checksChanged;
		};
	};
};

// name call hcd_pass. On the server, this also ends a failure.
hcd_pass = {[_this, "passed", ""] call hcd_setCheck};

// [name, why, and what stays off] call hcd_fail. The node keeps 128 bytes of the text.
hcd_fail = {[_this select 0, "failed", (_this select 1) call hcd_clean] call hcd_setCheck};

// One HC's success does not undo another's failure.
hcd_heard_passed = {if (_this call hcd_stateOf == "waiting") then hcd_pass};
hcd_heard_failed = hcd_fail;
