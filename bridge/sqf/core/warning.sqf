// Warns the players 15, 5 and 1 minutes before a planned restart cuts their match short.

// Takes the minutes that are left, or -1 if the restart is cancelled.
hcd_warningText = {
	switch (true) do {
		case (_this < 0): {"The server's restart is cancelled."};
		case (_this < 1): {"The server restarts now."};
		case (_this < 2): {"The server restarts in 1 minute."};
		default {format ["The server restarts in %1 minutes.", round _this]};
	}
};

// Only a number is sent, so no other machine can put its own words on a player's screen.
hcd_showWarning = {
	if (hcd_isPlayer && {typeName _this == "SCALAR"}) then {
		titleText [_this call hcd_warningText, "PLAIN DOWN"];
		player groupChat (_this call hcd_warningText);
	};
};

if (!isServer) exitWith {"hcd_warning" addPublicVariableEventHandler {(_this select 1) call hcd_showWarning}};

// Takes the minutes. This and hcd_showWarning are all that is particular to the engine.
hcd_warnEveryone = {
	hcd_warning = _this;
	publicVariable "hcd_warning";
	_this call hcd_showWarning;
};

// How many of the three warnings were due at the latest briefing.
hcd_warningsDue = 0;

// Takes the seconds until the restart, or -1 if none is near. A restart that is moved is announced again.
hcd_warnOfRestart = {
	private ["_seconds", "_due", "_minutes", "_x"];
	_seconds = _this;
	// The next briefing is ten seconds away, and a warning had better be early.
	_due = if (_seconds < 0) then {0} else {{_seconds <= _x + 10} count [900, 300, 60]};
	if (_due == hcd_warningsDue) exitWith {};
	hcd_warningsDue = _due;
	_minutes = if (_seconds < 0) then {-1} else {round (_seconds / 60)};
	("told the players: " + (_minutes call hcd_warningText)) call hcd_fnc_log;
	_minutes call hcd_warnEveryone;
};
