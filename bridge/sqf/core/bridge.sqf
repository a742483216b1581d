// Talks to the node on this host.

// text call hcd_fnc_log
hcd_fnc_log = {diag_log text ("hcd: " + _this)};

// The extension's own account of its settings, or "" if the game has not loaded it.
hcd_extension = "";
hcd_hasExtension = false;
hcd_extensionDue = 0;

// text call hcd_send: returns the extension's answer, or "". Every call to the extension goes through here.
// While there is none, each call would have the game search its disk, so it is looked for every five minutes.
hcd_send = {
	if (diag_tickTime >= hcd_extensionDue) then hcd_findExtension;
	if (hcd_hasExtension) then hcd_send else {""}
};

hcd_findExtension = {
	hcd_extensionDue = diag_tickTime + 300;
	hcd_extension = "hcd" callExtension "status";
	hcd_hasExtension = hcd_extension != "";
	if (hcd_hasExtension) then {hcd_send = {"hcd" callExtension _this}};
};

call hcd_findExtension;

// Sends a request and returns the reply.
hcd_call = {
	private "_answer";
	_answer = str _this call hcd_send;
	if (_answer == "") then hcd_onNoAnswer;
	_answer call hcd_parse
};
hcd_onNoAnswer = {};

// Sends a request without waiting for the node.
hcd_post = {("post " + str _this) call hcd_send};

// Takes the extension's answer. Silence becomes an error reply, so a caller has one case to handle.
hcd_parse = {
	private "_reply";
	if (_this in ["ok", "[""ok""]"]) exitWith {["ok"]};
	if (_this == "") exitWith {["error", "silent", "no answer from the extension or the daemon"]};
	// Whatever else may have taken the port, its words are not run.
	if (toArray _this select 0 == 91) then {_reply = call hcd_readArray};
	if (!isNil "_reply" && {count _reply > 1} && {_reply select 0 in ["ok", "none"] || {_reply call hcd_isError}}) exitWith {_reply};
	["error", "garbled", "the answer is not hcd's"]
};
hcd_isError = {_this select 0 in ["error"] && count _this > 2 && {typeName (_this select 1) == "STRING" && typeName (_this select 2) == "STRING"}};

// The engine's str does not double quotes, so text loses them, and its control characters.
hcd_unsafe = [34, 127];
for "_code" from 1 to 31 do {hcd_unsafe set [count hcd_unsafe, _code]};
hcd_clean = {toString (toArray _this - hcd_unsafe)};

// Returns every digit of a whole number. The engine's str keeps six, which a clock outgrows in 12 days.
hcd_digits = {
	private "_last";
	if (_this < 1e6) exitWith {str _this};
	_last = _this mod 10;
	(((_this - _last) / 10) call hcd_digits) + str _last
};

// Returns a name that no other machine or mission start makes up. The clock is
// mixed in because two runs of the game may draw the same random numbers.
hcd_unique = {
	format ["%1-%2-%3", floor random 999999, floor random 999999, floor ((diag_tickTime * 1000) mod 999999)]
};

hcd_versions = {
	private "_reply";
	_reply = ["ping"] call hcd_call;
	format ["scripts %1, game %2, daemon %3", hcd_version, productVersion select 2, if (_reply select 0 == "ok" && count _reply > 2) then {
		format ["%1 (protocol %2)", _reply select 2, _reply select 1]
	} else {
		"absent; extension: " + (if (hcd_hasExtension) then {hcd_extension} else {"not loaded"})
	}]
};
