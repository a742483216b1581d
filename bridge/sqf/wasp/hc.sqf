// WASP Warfare on an HC.

// The mission seats an HC in a civilian group before giving it work. One that
// never gets there is still of use, once the mission has given up trying.
hcd_wasp_patience = diag_tickTime + 90;
hcd_on_hcReady = {
	missionNamespace getVariable ["commonInitComplete", false] && !isNil "WFBE_CL_FNC_HandlePVF"
		&& (side group player == civilian || diag_tickTime > hcd_wasp_patience)
};
