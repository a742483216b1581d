package doctor

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"hcd/internal/api"
	"hcd/internal/monitor/alert"
	"hcd/internal/version"
)

// patience is how long a port may take to answer, or an HC to beat.
const patience = 3 * time.Second

// answering calls the addresses all at once, and says which took a TCP connection.
func (e *exam) answering(addresses []string) map[string]bool {
	var calls sync.WaitGroup
	var mu sync.Mutex
	answered := map[string]bool{}
	for _, address := range addresses {
		calls.Go(func() {
			if conn, err := (&net.Dialer{Timeout: patience}).DialContext(e.ctx, "tcp", address); err == nil {
				conn.Close()
				mu.Lock()
				defer mu.Unlock()
				answered[address] = true
			}
		})
	}
	calls.Wait()
	return answered
}

func (e *exam) joins() {
	answered := e.answering(e.Settings.Join)
	for _, address := range e.Settings.Join {
		if answered[address] {
			e.ok("peers", address+" can be reached")
		} else {
			e.warn("peers", address+" cannot be reached", "start hcd there, check the address in join, and open that port for TCP and UDP in its firewall")
		}
	}
}

func (e *exam) peers(status api.Status) {
	var addresses []string
	for _, node := range status.Nodes {
		if node.Name != status.Node {
			addresses = append(addresses, node.Address, node.Raft)
		}
	}
	if len(addresses) == 0 && status.Quorum {
		e.ok("peers", "none: this node is the whole fleet")
	}
	// From another host, a port that answers or not says nothing of the way between the nodes.
	local := onThisHost(e.client.Address)
	if !local {
		addresses = nil
	}
	answered := e.answering(slices.DeleteFunc(addresses, func(address string) bool { return address == "" }))
	for _, node := range status.Nodes {
		who := strings.TrimSuffix("node "+node.Name+" at "+node.Address, " at ")
		switch {
		case node.Name == status.Node || node.State == "left" && !node.Voter:
		case node.State != "alive" && answered[node.Address]:
			e.problem("peers", who+" is down, yet its port answers", "give both nodes the same key, and open that port for UDP too, both ways")
		case node.State != "alive" && !status.Quorum: // and so it cannot be removed
			e.problem("peers", who+" is down", "start hcd there and open that port for TCP and UDP")
		case node.State != "alive":
			e.problem("peers", who+" is down", "start hcd there and open that port for TCP and UDP; if it is gone for good, `hcd remove "+node.Name+"`")
		case local && !answered[node.Address]:
			e.problem("peers", who+" is up, but takes no TCP connection", "open that port for TCP in its firewall")
		case local && !answered[node.Raft]:
			e.problem("peers", who+" is up, but its raft port "+node.Raft+" does not answer", "open that port for TCP in its firewall")
		default:
			e.ok("peers", who+" is up")
		}
	}
}

func (e *exam) versions(status api.Status) {
	before := len(e.Findings)
	if status.Version != version.String() {
		e.warn("versions", fmt.Sprintf("the agent is hcd %s, and this program is %s", status.Version, version.String()),
			"restart the agent after an upgrade, and delete older copies of hcd")
	}
	for _, node := range status.Nodes {
		if node.State == "alive" && node.Version != status.Version {
			e.warn("versions", fmt.Sprintf("node %s is hcd %s, and node %s is %s", node.Name, node.Version, status.Node, status.Version),
				"upgrade the older one, a node at a time")
		}
	}
	if len(e.Findings) == before {
		e.ok("versions", "all are hcd "+status.Version)
	}
}

func missionFix(bridge string) string {
	return "if a mission is running, run `hcd mission check DIR --game GAMEDIR`, and see that hcd.ini or HCD_BRIDGE, if set, names " + bridge
}

// games says whether the server and each HC reach their node.
func (e *exam) games(status api.Status) {
	if status.Match == "" {
		e.warn("server", "no game server has called yet", missionFix(status.Bridge))
		return
	}
	if serverQuiet(status) {
		return // nothing can be said of the HCs
	}
	e.ok("server", fmt.Sprintf("it reaches node %s: the last roster came %.0f s ago", status.Writer, status.RosterAge))
	if status.Mode == "observe" {
		e.warn("server", "hcd only observes, and the mission places the AI", "`hcd mode on`, when you are ready")
	}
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
		case hc.State == alert.Silent: // an incident
		case !hc.Reported:
			e.warn("hcs", who+" has not reported yet", "wait until it has loaded the mission")
		case hc.Node == "":
			e.warn("hcs", who+" does not reach a node: it reports only through the game server, so its crash is seen late",
				"run a node on its host, and put hcd.dll beside its .exe with `hcd mission install DIR --game GAMEDIR`")
		case hc.State == "suspect":
			e.warn("hcs", who+" is suspect: "+hc.Reason, "see that its game and node "+hc.Node+" are running")
		case hc.State == "slow":
			e.warn("hcs", fmt.Sprintf("%s reaches node %s, but runs at %.0f fps", who, hc.Node, hc.FPS), "give it a core of its own, or less AI with `hcd weight`")
		default:
			e.ok("hcs", who+" reaches node "+hc.Node)
		}
	}
}

func serverQuiet(status api.Status) bool {
	return slices.ContainsFunc(status.Incidents, func(i alert.Incident) bool { return i.Kind == alert.ServerQuiet })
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

func (e *exam) incidents(status api.Status) {
	for _, incident := range status.Incidents {
		switch text := incident.Text; incident.Kind {
		case alert.Gone:
			e.problem("hcs", text, "start it again; if it is meant to stay away, `hcd drain` its name")
		case alert.Silent:
			if !serverQuiet(status) {
				e.problem("hcs", text, "restart it; if it never reports, look for script errors in its .rpt log")
			}
		case alert.Stalled:
			e.problem("hcs", text, "look for script errors in its .rpt log, and restart it")
		case alert.TooFew:
			e.problem("hcs", text, "start the missing ones, or lower alerts.expected_hcs")
		case alert.ServerQuiet:
			e.problem("server", text, "see that the game server and node "+status.Writer+" are running; "+missionFix("that node's bridge"))
		case alert.NoQuorum:
			e.problem("peers", text, "start the nodes that are down; if most are lost for good, stop this one and run `hcd recover`")
		case alert.NodeProblem:
			check, fix := nodeFix(text)
			e.problem(check, text, fix)
		}
	}
}

// nodeFix goes by the words of a node's problem, which is all that a node gives.
func nodeFix(problem string) (check, fix string) {
	has := func(words string) bool { return strings.Contains(problem, words) }
	switch {
	case has("alert was lost"):
		return "alerts", "correct the alerts settings, try them with `hcd doctor --test-alert`, and restart the agent"
	case has("fleet key"):
		return "key", "copy the key file from the first host to this one, and restart the agent"
	case has("cannot reach"):
		return "peers", "start hcd there, check the address in join, and open that port for TCP and UDP in its firewall"
	case has("disk"):
		return "disk", "free some space or mend the disk; the node tries it again by itself"
	default:
		return "agent", "do as it says; docs/runbook.md has the steps"
	}
}

func (e *exam) alerts(status api.Status) {
	if sender := alert.Sender(status.Status); sender != "" {
		e.ok("alerts", "node "+sender+" sends them")
	} else {
		e.warn("alerts", "nobody is told when an HC fails", "set alerts.webhook or alerts.command, and restart the agent")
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
