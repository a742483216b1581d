// An HC: carries out the work that the server's ledger sends it.

// Seconds after its sending within which work may start. The server sends it elsewhere later than this.
hcd_startWithin = 30;

// Each task is [id, attempt, copy, script, state, when it last changed, groups].
// The states are "creating", "created" until the verdict, and then "kept", or "void" and "removed".
hcd_tasks = [];

// The server's clock less this one, by the quickest message so far. The estimate
// sinks slowly between messages, since the clocks of two hosts drift apart.
hcd_serverAhead = -1e9;
hcd_serverHeard = diag_tickTime;
hcd_noteServerClock = {
	hcd_serverAhead = (hcd_serverAhead - (diag_tickTime - hcd_serverHeard) / 2000) max (_this - diag_tickTime);
	hcd_serverHeard = diag_tickTime;
};

hcd_setState = {
	(_this select 0) set [4, _this select 1];
	(_this select 0) set [5, diag_tickTime];
};

// [message, length] call hcd_fromServer. Any machine can set a public variable, but only the server knows the token.
hcd_fromServer = {
	hcd_running && {typeName (_this select 0) == "ARRAY"} && {count (_this select 0) == _this select 1} && {((_this select 0) select 0) in [hcd_token]}
};

// [id, the server's clock at its sending]: says so if the work is past its time.
hcd_refuseIfLate = {
	diag_tickTime + hcd_serverAhead > (_this select 1) + hcd_startWithin
		&& {format ["refused work %1: it is past its time", _this select 0] call hcd_fnc_log; true}
};

// [token, id, attempt, the server's clock, work]
hcd_onWork = {
	private ["_id", "_task"];
	_this = _this select 1;
	if (!([_this, 5] call hcd_fromServer)) exitWith {};
	(_this select 3) call hcd_noteServerClock;
	_id = _this select 1;
	if ([_id, _this select 3] call hcd_refuseIfLate) exitWith {};
	if ({_x select 0 == _id} count hcd_tasks > 0) exitWith {format ["refused work %1: it was here before", _id] call hcd_fnc_log};
	_task = [_id, _this select 2, format ["%1.%2", _id, _this select 2], 0, "creating", diag_tickTime, []];
	hcd_tasks set [count hcd_tasks, _task];
	_task set [3, [_task, _this select 3, _this select 4] spawn hcd_carryOut];
};

// [task, the server's clock at its sending, work]. The mission's code runs inside this, and the functions below see _hcd_task.
hcd_carryOut = {
	private "_hcd_task";
	_hcd_task = _this select 0;
	// A starved scheduler may start this late. Nothing is made then, so a later attempt is welcome.
	if (_hcd_task select 4 == "void" || {[_hcd_task select 0, _this select 1] call hcd_refuseIfLate}) exitWith {_hcd_task set [0, ""]};
	(_this select 2) call hcd_on_create;
};

// A group or vehicle call hcd_fnc_mark: makes it part of this copy.
hcd_fnc_mark = {
	if (isNull _this) exitWith {};
	_this setVariable ["hcd_copy", _hcd_task select 2, true];
	if (typeName _this == "GROUP") then {_hcd_task set [6, (_hcd_task select 6) - [_this] + [_this]]};
};

// call hcd_fnc_confirm: sends the receipt, and returns whether this copy stands. If not, it has been removed.
// It waits as long as it takes: while the server is out of reach, the mission could tell it nothing either.
hcd_fnc_confirm = {
	isNil {
		if (_hcd_task select 4 == "void") exitWith {};
		[_hcd_task, "created"] call hcd_setState;
		hcd_report = [hcd_token, _hcd_task select 0, _hcd_task select 1, _hcd_task select 2, _hcd_task select 6];
		publicVariableServer "hcd_report";
	};
	waitUntil {_hcd_task select 4 != "created" || !hcd_running};
	if (_hcd_task select 4 != "void") exitWith {true};
	(_hcd_task select 2) call hcd_removeCopy;
	// The node learns from this that the work was made twice.
	[_hcd_task, "removed"] call hcd_setState;
	false
};

// Ends the script that carries out a piece of work.
hcd_quit = {terminate (_hcd_task select 3); sleep 1e6};

// [token, copy, whether it stands]
hcd_onVerdict = {
	private "_task";
	_this = _this select 1;
	if (!([_this, 3] call hcd_fromServer)) exitWith {};
	{
		_task = _x;
		if (_task select 2 == _this select 1 && _task select 4 in ["creating", "created"]) then {
			// A script that still runs removes its copy itself, once it has finished it.
			if (!(_this select 2) && scriptDone (_task select 3)) then {(_this select 1) spawn hcd_removeCopy};
			[_task, if (_this select 2) then {"kept"} else {"void"}] call hcd_setState;
		};
	} forEach hcd_tasks;
};

// Returns the ids carried out in the last two minutes. Each has had its verdict, so the node is never ahead of the server.
hcd_carriedOut = {
	private ["_ids", "_remembered"];
	_ids = [];
	_remembered = [];
	{
		if (_x select 4 in ["kept", "removed"] && diag_tickTime < (_x select 5) + 120) then {_ids set [count _ids, _x select 0]};
		if (diag_tickTime < (_x select 5) + 600 || {_x select 4 == "created"}) then {_remembered set [count _remembered, _x]};
	} forEach hcd_tasks;
	hcd_tasks = _remembered;
	_ids
};

// Tells the server which pieces have been under way for long, so that a slow HC's work
// is not given to a second one. A piece that takes five minutes is taken to hang.
hcd_progressDue = 0;
hcd_chores = hcd_chores + [{
	private "_age";
	if (diag_tickTime < hcd_progressDue) exitWith {};
	hcd_progressDue = diag_tickTime + 5;
	{
		_age = diag_tickTime - (_x select 5);
		if (_x select 4 == "creating" && _age > 15 && _age < 300 && count (_x select 6) > 0 && {!scriptDone (_x select 3)}) then {
			hcd_report = [hcd_token, _x select 0];
			publicVariableServer "hcd_report";
		};
	} forEach hcd_tasks;
}];
