package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"hcd/bridge/sqf"
	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/health"
)

func missionFix(bridge string) string {
	return "if a mission is running, run `hcd mission check DIR --game GAMEDIR`, and see that hcd.ini or HCD_BRIDGE, if set, names " + bridge
}

// games says whether the server and each HC reach their node.
func (e *exam) games(status api.Status) {
	if status.Match == "" {
		e.warn("server", "no game server has called yet", missionFix(status.Bridge))
		return
	}
	e.scripts(status)
	switch {
	case status.Incidents.Has(health.ServerQuiet):
		return // nothing can be said of the HCs
	case status.Phase == delegation.PhaseEnded:
		e.warn("server", fmt.Sprintf("the match ended %.0f s ago, and the next has not begun", status.EndedAge), "none while it loads; `hcd wait --match` returns when it runs")
		return
	case status.Stale:
		e.warn("server", fmt.Sprintf("the last roster came %.0f s ago", status.RosterAge), "see that the game server is running")
		return
	case status.Server.Stale:
		e.warn("server", fmt.Sprintf("it sends rosters, but has not reported its own load for %.0f s", status.Server.ReportAge),
			"look for script errors in its .rpt log")
	default:
		e.ok("server", fmt.Sprintf("it reaches node %s: the last roster came %.0f s ago", status.Writer, status.RosterAge))
	}
	if status.Mode == "observe" {
		e.warn("server", "hcd only observes, and the mission places the AI", "`hcd mode on`, when you are ready")
	}
	e.hcs(status)
}

func (e *exam) hcs(status api.Status) {
	if len(status.HCs) == 0 {
		e.warn("hcs", "no HC is connected to the game server", "start one, and see in the server's .rpt log that it is let in")
	}
	beatsTo := e.awaitBeats(status)
	for _, hc := range status.HCs {
		hc.Node = beatsTo[hc.Owner]
		who := fmt.Sprintf("%s (owner %d)", hc.Name, hc.Owner)
		switch {
		case hc.Drained:
			e.warn("hcs", who+" is drained", "`hcd undrain` with its name, when it should take AI again")
		case slices.ContainsFunc(status.Incidents, func(i health.Incident) bool { return i.Owner == hc.Owner }): // listed with its fix
		case !hc.Reported:
			e.warn("hcs", who+" has not reported yet", "wait until it has loaded the mission")
		case hc.Registered != nil && !*hc.Registered:
			e.warn("hcs", who+" reports, but the mission has not registered it", "that can take three minutes after it joins; after that, restart it")
		case hc.State == delegation.StateSuspect:
			e.warn("hcs", who+" is suspect: "+hc.Reason, "see that its game and its node are running")
		case hc.Node == "":
			e.warn("hcs", who+" does not reach a node: it reports only through the game server, so its crash is seen late",
				"run a node on its host, and put hcd.dll beside its .exe with `hcd mission install DIR --game GAMEDIR`")
		default:
			e.ok("hcs", who+" reaches node "+hc.Node)
		}
	}
}

// scripts compares the mission's scripts with those in this program.
func (e *exam) scripts(status api.Status) {
	deployed, err := strconv.Atoi(cmp.Or(status.Scripts, "1")) // the first scripts send no version
	switch {
	case status.Phase == "": // an older agent does not say
	case err != nil || deployed < sqf.Version:
		text := fmt.Sprintf("the mission's scripts (version %s) are older than this hcd's (version %d)", cmp.Or(status.Scripts, "1"), sqf.Version)
		if status.Scripts == "" {
			text += "; they do not report the end of a match, so a restart raises alerts"
		}
		e.warn("scripts", text, "run `hcd mission install DIR --game GAMEDIR`, pack the mission, and restart it")
	case deployed > sqf.Version:
		e.warn("scripts", fmt.Sprintf("the mission's scripts (version %d) are newer than this hcd's (version %d)", deployed, sqf.Version),
			"upgrade hcd on each host")
	default:
		e.ok("scripts", fmt.Sprintf("the mission has this hcd's scripts (version %d)", deployed))
	}
	for _, hook := range slices.Sorted(maps.Keys(status.Hooks)) {
		if !status.Hooks[hook] {
			e.warn("scripts", "the hook "+hook+" is not attached, so the mission does that work without hcd",
				"look for hcd's lines in the server's .rpt log, and run `hcd mission check DIR`")
		}
	}
}

// awaitBeats returns the node that each owner beats to. One look is not enough:
// for a moment after each relay, that may be an HC's latest report.
func (e *exam) awaitBeats(status api.Status) map[int]string {
	beatsTo := map[int]string{}
	for deadline := time.Now().Add(patience); ; {
		waiting := false
		for _, hc := range status.HCs {
			beatsTo[hc.Owner] = cmp.Or(hc.Node, beatsTo[hc.Owner])
			waiting = waiting || hc.Reported && hc.TakesWork() && beatsTo[hc.Owner] == ""
		}
		if !waiting || time.Now().After(deadline) {
			return beatsTo
		}
		time.Sleep(200 * time.Millisecond)
		status, _ = e.client.Status(e.ctx) // a failure lists no HC, and so ends the wait
	}
}

// player is the one check of a client node's game.
func (e *exam) player(status api.Status) {
	var dog api.Watchdog
	if err := e.client.Get(e.ctx, "/v1/watchdog", &dog); err != nil || len(dog.Sessions) == 0 {
		e.warn("game", "the player's game has not called yet",
			"join a mission that has hcd's scripts, with hcd.dll beside the game's .exe; BattlEye may refuse it. It calls "+status.Bridge)
		return
	}
	e.ok("game", "the player's game last called at "+dog.Sessions[0].LastCall.Local().Format(time.DateTime))
}
