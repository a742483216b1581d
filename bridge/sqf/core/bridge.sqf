// Talks to the node on this host.

// text call hcd_fnc_log
hcd_fnc_log = {diag_log text ("hcd: " + _this)};

// The extension's own account of its settings, or "" if the game has not loaded it.
hcd_extension = "hcd" callExtension "status";

// Sends a request and returns the reply.
hcd_call = {
	private "_answer";
	_answer = "hcd" callExtension str _this;
	if (_answer == "") then hcd_onNoAnswer;
	_answer call hcd_parse
};
hcd_onNoAnswer = {};

// An extension that cannot post refuses a text with a line break, and so never passes this on.
hcd_canPost = hcd_extension != "" && {"hcd" callExtension ("post?" + toString [10]) == "yes"};
// What goes before a request whose reply is not needed, and the answer if all is well.
hcd_postPrefix = if (hcd_canPost) then {"post "} else {""};
hcd_postAnswer = if (hcd_canPost) then {"ok"} else {"[""ok""]"};

// Sends a request without waiting for the node, if the extension can.
hcd_post = {"hcd" callExtension (hcd_postPrefix + str _this)};

// Takes the extension's answer. Silence becomes an error reply, so a caller has one case to handle.
hcd_parse = {
	private "_reply";
	if (_this in ["ok", "[""ok""]"]) exitWith {["ok"]};
	if (_this == "") exitWith {["error", "silent", "no answer from the extension or the daemon"]};
	// Whatever else may have taken the port, its words are not run.
	if (toArray _this select 0 == 91) then {_reply = call compile _this};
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
		"absent; extension: " + (if (hcd_extension == "") then {"not loaded"} else {hcd_extension})
	}]
};
