// Arma 3 on the server. No other machine has the addon, so the server sends each what it is to run.

hcd_on_worldSize = {worldSize};

hcd_result = "";
hcd_on_result = {hcd_result};
// An event may pass a lone argument with no list around it. Unlike select, param takes both.
addMissionEventHandler ["Ended", {hcd_result = param [0]}];
addMissionEventHandler ["MPEnded", {call hcd_stop}];

hcd_warnEveryone = {
	[[_this call hcd_warningText, "PLAIN DOWN"]] remoteExec ["titleText", 0];
	[_this call hcd_warningText] remoteExec ["systemChat", 0];
};

hcd_hcPaths = ["arma3\engine", "arma3\groups", "core\watch"] + hcd_sharedScripts + hcd_hcScripts;
hcd_hcTexts = hcd_hcPaths apply {_x call hcd_textOf};

// [paths, texts]: runs on an HC.
hcd_startHC = {
	if (!isNil "hcd_texts") exitWith {};
	hcd_texts = _this;
	hcd_textOf = {(hcd_texts select 1) select ((hcd_texts select 0) find _this)};
	call compile ("arma3\engine" call hcd_textOf);
	["core\watch", "arma3\groups"] call hcd_load;
	call hcd_fnc_start;
};

// Since when some HC has been sent the scripts and has not reported.
hcd_invitedAt = 1e10;

// An HC that is still loading may miss the scripts, so it is sent them until it reports.
hcd_inviteHCs = {
	private ["_unheard", "_x"];
	_unheard = ((call hcd_knownHCs) - hcd_hcs) select hcd_isConnected;
	if (count _unheard == 0) exitWith {hcd_invitedAt = 1e10};
	{[[hcd_hcPaths, hcd_hcTexts], hcd_startHC] remoteExec ["spawn", owner _x]} forEach _unheard;
	hcd_invitedAt = hcd_invitedAt min diag_tickTime;
	if (!hcd_everHeard && diag_tickTime > hcd_invitedAt + 170) then {
		["hcs", "an HC is connected but does not report, so hcd sees no HC; BattlEye's filters may be blocking hcd_report"] call hcd_fail;
	};
};
hcd_rechecks = hcd_rechecks + [hcd_inviteHCs];
