package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"hcd/bridge/sqf"
	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/registry"
)

const (
	installFix = "run `hcd mission install MISSION --game GAMEDIR`, or for Arma 3 `hcd addon install GAMEDIR`, and restart the game server"
	checkFix   = "run `hcd mission check MISSION --game GAMEDIR`, or for Arma 3 `hcd addon check GAMEDIR`"
)

func missionFix(bridge string) string {
	return "if a mission is running, " + checkFix + ", and see that hcd.ini or HCD_BRIDGE, if set, names " + bridge
}

// games says whether the server and each HC reach their node. How they are doing is for the node to judge.
func (e *exam) games(status api.Status) {
	switch {
	case status.Unscripted():
		e.warn("scripts", "the mission's scripts have not called, so hcd cannot see a game that is frozen", installFix)
	case status.Match == "":
		e.warn("server", "no game server has called yet", missionFix(status.Bridge))
		return
	default:
		e.scripts(status)
	}
	if status.Summary.Level == health.Unknown {
		e.warn("server", status.Summary.Text, "none while the games load; if it lasts, look for script errors in their .rpt logs")
	}
	if status.Unscripted() || status.Stale || status.Phase != delegation.PhaseRunning {
		return
	}
	e.ok("server", fmt.Sprintf("it reaches node %s: the last roster came %.0f s ago", status.Writer, status.RosterAge))
	if status.Mode == "observe" {
		e.warn("server", "hcd only observes, and the mission places the AI", "`hcd mode on`, if that is not meant")
	}
	e.hcs(status)
}

func (e *exam) hcs(status api.Status) {
	beatsTo := e.awaitBeats(status)
	for _, hc := range status.HCs {
		who := fmt.Sprintf("%s (owner %d)", hc.Name, hc.Owner)
		switch {
		case hc.Drained:
			e.warn("hcs", who+" is drained", "`hcd undrain` with its name, when it should take AI again")
		case !hc.Reported || hc.State != registry.StateLive: // an incident, or the summary, tells of it
		case beatsTo[hc.Owner] != "":
			e.ok("hcs", who+" reaches node "+beatsTo[hc.Owner])
		case status.Game == game.Arma3: // its HCs install nothing
			e.ok("hcs", who+" reports through the game server")
		default:
			e.warn("hcs", who+" does not reach a node: it reports only through the game server, so its crash is seen late",
				"run a node on its host, and put hcd.dll beside its .exe with `hcd mission install MISSION --game GAMEDIR`")
		}
	}
}

// scripts compares the mission's scripts with those in this program, and says what they have taken on.
func (e *exam) scripts(status api.Status) {
	switch deployed, _ := strconv.Atoi(status.Scripts); {
	case deployed < sqf.Version:
		e.warn("scripts", "the mission's scripts are older than this hcd's", installFix)
	case deployed > sqf.Version:
		e.warn("scripts", "the mission's scripts are newer than this hcd's", "upgrade hcd on each host")
	default:
		e.ok("scripts", fmt.Sprintf("the mission has this hcd's scripts (version %d)", deployed))
	}
	for _, hook := range slices.Sorted(maps.Keys(status.Hooks)) {
		if !status.Hooks[hook] {
			e.warn("scripts", "the hook "+hook+" is not attached, so the mission does that work without hcd",
				"look for hcd's lines in the server's .rpt log, and "+checkFix)
		}
	}
	e.selfChecks(status)
}

// selfChecks leaves out those that have failed, since each is an incident.
func (e *exam) selfChecks(status api.Status) {
	names := map[registry.CheckState][]string{}
	for _, check := range status.Checks {
		names[check.State] = append(names[check.State], check.Name)
	}
	if passed := names[registry.CheckPassed]; passed != nil {
		e.ok("checks", "these have passed: "+strings.Join(passed, ", "))
	}
	if waiting := names[registry.CheckWaiting]; waiting != nil {
		e.ok("checks", "these still wait, and until then the mission does their jobs: "+strings.Join(waiting, ", "))
	}
	if len(status.Placing) > 0 {
		e.ok("checks", "hcd places: "+strings.Join(status.Placing, ", "))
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
			waiting = waiting || status.Game != game.Arma3 && hc.Reported && hc.TakesWork() && beatsTo[hc.Owner] == ""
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
