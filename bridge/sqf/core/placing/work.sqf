// An HC: carries out the work that the server's ledger sends it.

// Seconds after its sending within which work may start. The server sends it elsewhere later than this.
hcd_startWithin = 30;
// The server sends nothing again within 10 s. Work that is older than this asks before it begins.
hcd_askAfter = 8;
// A piece that takes this long is taken to hang.
hcd_hangsAfter = 300;

// A task is a list, and these are the places of its fields.
hcd_taskId = 0; // "" if nothing was made, so that a later attempt is welcome
hcd_taskAttempt = 1;
hcd_taskCopy = 2;
hcd_taskScript = 3;
hcd_taskState = 4;
hcd_taskSince = 5; // when the state last changed
hcd_taskGroups = 6;
hcd_taskSentAt = 7; // by the server's clock
hcd_taskGroupsBefore = 8;

// A task is "new" until its script starts, and then "creating", or "asking" whether it may begin. After its receipt
// it is "created", and after the verdict "kept", or "void" and then "removed". With no receipt it is "ended".
hcd_tasks = [];

// The server's clock less this one, by the quickest message so far. The estimate
// sinks slowly between messages, since the clocks of two hosts drift apart.
hcd_serverAhead = -1e9;
hcd_serverHeard = diag_tickTime;
hcd_onServerClock = {
	hcd_serverAhead = (hcd_serverAhead - (diag_tickTime - hcd_serverHeard) / 2000) max (_this - diag_tickTime);
	hcd_serverHeard = diag_tickTime;
};

// Takes a task, and returns the seconds since the server sent it.
hcd_ageOf = {diag_tickTime + hcd_serverAhead - (_this select hcd_taskSentAt)};

// [task, state] call hcd_setState
hcd_setState = {
	(_this select 0) set [hcd_taskState, _this select 1];
	(_this select 0) set [hcd_taskSince, diag_tickTime];
};

// [message, length] call hcd_fromServer. Any machine can set a public variable, but only the server knows the token.
hcd_fromServer = {
	hcd_running && {typeName (_this select 0) == "ARRAY"} && {count (_this select 0) == _this select 1} && {((_this select 0) select 0) in [hcd_token]}
};

// [token, id, attempt, the server's clock, work]
hcd_onWork = {
	private ["_id", "_task"];
	_this = _this select 1;
	if (!([_this, 5] call hcd_fromServer)) exitWith {};
	(_this select 3) call hcd_onServerClock;
	_id = _this select 1;
	if ({_x select hcd_taskId == _id} count hcd_tasks > 0) exitWith {format ["refused work %1: it was here before", _id] call hcd_fnc_log};
	_task = [_id, _this select 2, format ["%1.%2", _id, _this select 2], 0, "new", diag_tickTime, [], _this select 3, []];
	hcd_tasks set [count hcd_tasks, _task];
	_task set [hcd_taskScript, [_task, _this select 4] spawn hcd_carryOut];
};

// [task, work]. The mission's code runs inside this, and the functions below see _hcd_task.
hcd_carryOut = {
	private "_hcd_task";
	_hcd_task = _this select 0;
	if (_hcd_task call hcd_ageOf > hcd_startWithin) exitWith {
		format ["refused work %1: it is past its time", _hcd_task select hcd_taskId] call hcd_fnc_log;
		_hcd_task set [hcd_taskId, ""];
	};
	if (!(call hcd_mayBegin)) exitWith {};
	if ((_this select 1) in ["probe"]) exitWith hcd_answerProbe;
	_hcd_task set [hcd_taskGroupsBefore, allGroups];
	(_this select 1) call hcd_on_create;
	isNil {_hcd_task call hcd_endTask};
};

// Takes a type, and tells the server of the task in hand.
hcd_tellTask = {[_this, [_hcd_task select hcd_taskId, _hcd_task select hcd_taskAttempt, _hcd_task select hcd_taskCopy, _hcd_task select hcd_taskGroups]] call hcd_tell};

// [state until the answer, type of message] call hcd_awaitVerdict: returns false if the copy is void.
// It waits as long as it takes: while the server is out of reach, the mission could tell it nothing either.
hcd_awaitVerdict = {
	isNil {
		if (_hcd_task select hcd_taskState != "void") then {
			[_hcd_task, _this select 0] call hcd_setState;
			(_this select 1) call hcd_tellTask;
		};
	};
	waitUntil {_hcd_task select hcd_taskState != _this select 0 || !hcd_running};
	_hcd_task select hcd_taskState != "void"
};

// Whether this attempt is still the one that counts. An adapter whose work waits in a queue asks again just before it creates.
hcd_mayBegin = {
	isNil {if (_hcd_task select hcd_taskState == "new") then {[_hcd_task, "creating"] call hcd_setState}};
	if (_hcd_task select hcd_taskState != "void" && {_hcd_task call hcd_ageOf < hcd_askAfter || {["asking", "claim"] call hcd_awaitVerdict}}) exitWith {true};
	format ["refused work %1: the server no longer wants it here", _hcd_task select hcd_taskId] call hcd_fnc_log;
	_hcd_task set [hcd_taskId, ""];
	false
};

// A group or vehicle call hcd_fnc_mark: makes it part of this copy.
hcd_fnc_mark = {
	if (isNull _this) exitWith {};
	_this setVariable ["hcd_copy", _hcd_task select hcd_taskCopy, true];
	if (typeName _this == "GROUP") then {_hcd_task set [hcd_taskGroups, (_hcd_task select hcd_taskGroups) - [_this] + [_this]]};
};

// call hcd_fnc_confirm: sends the receipt, and returns whether this copy stands. If not, it has been removed.
hcd_fnc_confirm = {
	if (["created", "receipt"] call hcd_awaitVerdict) exitWith {true};
	(_hcd_task select hcd_taskCopy) call hcd_removeCopy;
	// The node learns from this that the work was made twice.
	[_hcd_task, "removed"] call hcd_setState;
	["doubled", _hcd_task select hcd_taskCopy] call hcd_tell;
	false
};

// Ends the script that carries out a piece of work.
hcd_quit = {
	terminate (_hcd_task select hcd_taskScript);
	sleep 1e6;
};

// Takes a task whose script has ended or hangs. With no receipt, it is safe to send again only if it has made nothing unmarked.
hcd_endTask = {
	private ["_unmarked", "_x"];
	if (_this select hcd_taskState != "creating") exitWith {};
	[_this, "ended"] call hcd_setState;
	if (count (_this select hcd_taskGroups) > 0) exitWith {};
	_unmarked = {local leader _x && {isNil {_x getVariable "hcd_copy"}}} count (allGroups - (_this select hcd_taskGroupsBefore));
	if (_unmarked > 0) then {["unconfirmed", _this select hcd_taskId] call hcd_tell};
};

// [token, copy, "begin", "kept" or "void"]
hcd_onVerdict = {
	private ["_task", "_verdict"];
	_this = _this select 1;
	if (!([_this, 3] call hcd_fromServer)) exitWith {};
	_verdict = _this select 2;
	{
		_task = _x;
		if (_task select hcd_taskCopy == _this select 1 && !(_task select hcd_taskState in ["kept", "void", "removed"])) then {
			// A script that still runs removes its copy itself, once it has finished it.
			if (_verdict == "void" && scriptDone (_task select hcd_taskScript)) then {(_this select 1) spawn hcd_removeCopy};
			[_task, if (_verdict == "begin") then {"creating"} else {_verdict}] call hcd_setState;
		};
	} forEach hcd_tasks;
};

// Each has had its verdict, so the node is never ahead of the server.
hcd_carriedOut = {
	private ["_ids", "_x"];
	_ids = [];
	{
		if (_x select hcd_taskState in ["kept", "removed"] && diag_tickTime < (_x select hcd_taskSince) + 120) then {_ids set [count _ids, _x select hcd_taskId]};
	} forEach hcd_tasks;
	_ids - [""]
};

// Tells the server which pieces are still under way, waiting in the mission's queue
// included, so that a slow HC's work is not given to a second one. Forgets old tasks.
hcd_reviewTasks = {
	private ["_task", "_underWay", "_busy", "_remembered", "_x"];
	_busy = [];
	_remembered = [];
	{
		_task = _x;
		_underWay = _task select hcd_taskState in ["creating", "asking", "created"];
		if (_underWay && {scriptDone (_task select hcd_taskScript) || _task call hcd_ageOf > hcd_hangsAfter}) then {_task call hcd_endTask} else {
			if (_underWay && {_task call hcd_ageOf > hcd_askAfter}) then {_busy set [count _busy, _task select hcd_taskId]};
		};
		if (_underWay || diag_tickTime < (_task select hcd_taskSince) + 600) then {_remembered set [count _remembered, _task]};
	} forEach hcd_tasks;
	hcd_tasks = _remembered;
	if (count _busy > 0) then {["busy", _busy] call hcd_tell};
};

hcd_tasksDue = 0;
hcd_chores = hcd_chores + [{
	if (diag_tickTime < hcd_tasksDue) exitWith {};
	hcd_tasksDue = diag_tickTime + 5;
	call hcd_reviewTasks;
}];

"hcd_work" addPublicVariableEventHandler hcd_onWork;
"hcd_verdict" addPublicVariableEventHandler hcd_onVerdict;
