package metrics

import (
	"slices"
	"strconv"

	"hcd/delegation"
	"hcd/internal/health"
	"hcd/registry"
)

var (
	phases      = []delegation.Phase{delegation.PhaseWaiting, delegation.PhaseRunning, delegation.PhaseEnded}
	checkStates = []registry.CheckState{registry.CheckWaiting, registry.CheckPassed, registry.CheckFailed}
)

// match leaves out each figure that is old, so a chart shows a gap and not a flat line. Ages stay.
func (out scrape) match(view delegation.View) {
	for _, phase := range phases {
		out.gauge("match_phase", "1 for the phase that the match is in.", flag(view.Phase == phase), "phase", string(phase))
	}
	out.gauge("observing", "1 in observe mode.", flag(view.Mode == "observe"))
	out.hcs(view)
	if view.Match == "" {
		return
	}
	out.gauge("roster_age_seconds", "Time since the game server's last roster.", view.RosterAge)
	for _, tally := range view.Work {
		for outcome, groups := range map[string]int{"sent": tally.Sent, "confirmed": tally.Confirmed, "lost": tally.Lost, "resent": tally.Resent} {
			out.counter("work_groups_total", "Groups of each kind of work in this match.", uint64(groups), "kind", tally.Kind, "outcome", outcome)
		}
	}
	if view.Stale {
		return
	}
	out.gauge("match_info", "Always 1.", 1, "world", view.World, "mission", view.Mission, "scripts", view.Scripts)
	if view.Players != nil {
		out.gauge("players", "People who are playing.", float64(*view.Players))
	}
	for side, groups := range view.Groups {
		out.gauge("side_groups", "Groups on each side.", float64(groups), "side", side)
	}
	out.gauge("side_groups_limit", "Groups that the game allows each side.", float64(view.Game.GroupLimit()))
	for _, check := range view.Checks {
		for _, state := range checkStates {
			out.gauge("check_state", "1 for the state that one of the scripts' checks is in.", flag(check.State == state), "name", check.Name, "state", string(state))
		}
	}
	for _, kind := range view.Placing {
		out.gauge("placing", "1 for each kind of work that hcd places now.", 1, "kind", kind)
	}
}

func (out scrape) server(server delegation.Server, onHCs health.Sum) {
	if !server.Reported {
		return
	}
	out.gauge("server_report_age_seconds", "Time since the game server last reported its own load.", server.ReportAge)
	if server.Stale {
		return
	}
	out.gauge("server_units", "AI units on the game server.", float64(server.Units))
	out.gauge("server_fps", "The game server's frames a second.", server.FPS)
	out.gauge("server_lag_seconds", "How late the game server's scripts run.", server.Lag)
	if !onHCs.Partial {
		out.gauge("server_share_ratio", "The game server's part of all units.", server.Share)
	}
}

func (out scrape) hcs(view delegation.View) {
	inState := map[registry.HCState]float64{}
	for _, hc := range view.HCs {
		inState[hc.State]++
		out.hc(hc, view.Stale)
	}
	for _, state := range registry.HCStates {
		out.gauge("hcs", "HCs in each state.", inState[state], "state", string(state))
	}
	if slices.ContainsFunc(view.HCs, func(hc delegation.HC) bool { return hc.TakesWork() && !hc.Stale }) {
		out.gauge("imbalance_units", "The heaviest HC's units less the lightest's.", float64(view.Imbalance))
	}
}

func (out scrape) hc(hc delegation.HC, rosterIsStale bool) {
	id := []string{"name", hc.Name, "owner", strconv.Itoa(hc.Owner)}
	for _, state := range registry.HCStates {
		out.gauge("hc_state", "1 for the state that the HC is in.", flag(hc.State == state), append(id, "state", string(state))...)
	}
	out.gauge("hc_pending_units", "Units sent to the HC that do not exist yet.", float64(hc.Pending), id...)
	out.gauge("hc_report_age_seconds", "Time since the HC's last report.", hc.ReportAge, id...)
	if hc.Side != "" && !rosterIsStale {
		out.gauge("hc_side", "1 for the side that the HC is on.", 1, append(id, "side", hc.Side)...)
	}
	if hc.Registered != nil && !rosterIsStale {
		out.gauge("hc_registered", "1 if the mission has registered the HC.", flag(*hc.Registered), id...)
	}
	if hc.Stale {
		return
	}
	out.gauge("hc_units", "AI units that the HC reports.", float64(hc.Units), id...)
	out.gauge("hc_groups", "Groups that the HC reports.", float64(hc.Groups), id...)
	out.gauge("hc_load", "Units and pending units, over the HC's weight.", hc.Load, id...)
	if hc.Reported {
		out.gauge("hc_fps", "The HC's frames a second.", hc.FPS, id...)
		out.gauge("hc_lag_seconds", "How late the HC's scripts run.", hc.Lag, id...)
	}
}
