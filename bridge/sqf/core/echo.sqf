// The server: checks that numbers, quotes and long text reach the node and come back unchanged.

["echo", ["placing"], "waits for the node to answer"] call hcd_addCheck;

hcd_echoValues = [0, -1, 0.25, 999999, 1e9, true, "a'b, [c]", [[]]];
hcd_echoFailures = 0;

// The text is longer than any report. Its 16,384 bytes add up to 1,148,928.
hcd_echoes = {
	private ["_text", "_reply"];
	_text = "0123456789abcdef";
	for "_i" from 1 to 10 do {_text = _text + _text};
	_reply = ["echo", hcd_echoValues, _text] call hcd_call;
	_reply select 0 == "ok" && {count _reply > 2} && {(_reply select 2) in [1148928]} && {str (_reply select 1) == str hcd_echoValues}
		// If str itself is at fault, it spoils both sides of that comparison alike.
		&& {((_reply select 1) select 3) in [999999] && ((_reply select 1) select 2) in [0.25]}
};

// A busy box may miss an answer, so it takes three failures. After them it is tried once a minute.
hcd_checkEcho = {
	if (!hcd_rosterSent || "echo" call hcd_stateOf == "passed") exitWith {};
	if (call hcd_echoes) exitWith {"echo" call hcd_pass};
	hcd_echoFailures = hcd_echoFailures + 1;
	if (hcd_echoFailures < 3) then {hcd_recheckDue = 0};
	if (hcd_echoFailures == 3) then {
		["echo", ["placing", "group lists"], ""] call hcd_addCheck;
		["echo", "a test message did not come back whole from the node; HCs report no groups, and hcd places nothing"] call hcd_fail;
	};
};

hcd_rechecks = hcd_rechecks + [hcd_checkEcho];
