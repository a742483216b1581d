// WASP Warfare: does on the server what a delegation message asks of an HC.
// Takes the message's [tag, ...], and returns false if the mission lacks the means.

private ["_arguments", "_job"];
_arguments = [];
for "_i" from 1 to count _this - 1 do {_arguments set [_i - 1, _this select _i]};

_job = switch (_this select 0) do {
	case "delegate-aicom-team": {["WFBE_CO_FNC_RunCommanderTeam", {_this call WFBE_CO_FNC_RunCommanderTeam}]};
	case "delegate-sidepatrol": {["WFBE_CO_FNC_RunSidePatrol", {_this call WFBE_CO_FNC_RunSidePatrol}]};
	case "delegate-ai-static-defence": {["WFBE_CO_FNC_CreateUnitForStaticDefence", {
		{
			{_x setVariable ["WFBE_IsTownDefenderAI", true, true]} forEach units _x;
		} forEach ((_this call WFBE_CO_FNC_CreateUnitForStaticDefence) select 0);
	}]};
	case "delegate-townai": {["WFBE_CO_FNC_CreateTownUnits", {
		private ["_hcd_made", "_town", "_side", "_men"];
		// The caller may be about to overwrite the town's list of groups.
		sleep 1;
		// A sixth argument means one thing to an HC and another to this function.
		_this resize 5;
		_hcd_made = _this call WFBE_CO_FNC_CreateTownUnits;
		// The town's clean-up goes by these lists, and its other groups are being added too.
		_town = _this select 0;
		_side = _this select 1;
		_men = 0;
		{_men = _men + count units _x} forEach (_hcd_made select 0);
		{
			{
				_town setVariable [_x, (_town getVariable [_x, []]) + (_hcd_made select _forEachIndex)];
			} forEach ["wfbe_town_teams", "wfbe_active_vehicles"];
			// The commanders' ledger reckons a garrison's losses against this count.
			if (_side in [west, east] && _town getVariable ["wfbe_ctl_ground_wave", false]) then {
				_town setVariable ["wfbe_ctl_lastspawn", (_town getVariable ["wfbe_ctl_lastspawn", 0]) + _men];
			};
		} call hcd_unpaused;
	}]};
};

if (isNil (_job select 0)) exitWith {false};
_arguments spawn (_job select 1);
true
