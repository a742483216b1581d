package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/health"
)

// advice is the check that a fault belongs to, and its fix.
type advice struct{ check, fix string }

var incidentAdvice = map[health.Kind]advice{
	health.Gone:    {"hcs", "start it again; if it is meant to stay away, `hcd drain` its name"},
	health.Silent:  {"hcs", "restart it; if it never reports, look for script errors in its .rpt log"},
	health.Stalled: {"hcs", "look for script errors in its .rpt log, and restart it"},
	health.Slow:    {"hcs", "give it a core of its own, or less AI with `hcd weight`; if only its scripts are late, restart it"},
	health.NoHC:    {"hcs", "see to one of them, or `hcd undrain` one; until then new AI goes to a poor HC or to the game server"},
	health.TooFew:  {"hcs", "start it; if it is meant to stay away, `hcd drain` its name, or lower alerts.expected_hcs if that is set"},
	health.Missing: {"supervisor", "start it by hand to see why it fails; Steam may need a sign-in"},

	health.SupervisorStopped: {"supervisor", "log on to that host, and run `hcd supervise install`; if it was stopped on purpose, run `hcd supervise forget` there"},
	health.DuplicateProcess:  {"supervisor", "turn off the script, service or scheduled task that also starts it, and end one of the processes"},
	health.ServerDown:        {"server", "none while the supervisor restarts it; if it stays down, start it by hand to see why it fails"},
	health.CheckFailed:       {"scripts", "none is urgent, since the mission plays on as without hcd; look for hcd's lines in the server's .rpt log, and " + checkFix},
	health.ServerSlow:        {"server", "see in `hcd status` how much AI is left on it, and give it cores that nothing else uses"},
	health.SecondServer:      {"server", "stop the other game server, or give it a fleet of its own with `hcd init --instance NAME`"},
	health.GroupCap:          {"server", "have the mission delete its empty groups or make fewer; the next match starts afresh"},
}

// incidents gives each incident its fix.
func (e *exam) incidents(status api.Status) {
	for _, incident := range status.Incidents {
		help, known := incidentAdvice[incident.Kind]
		switch {
		case incident.Kind == health.NodeDown:
			help = advice{"peers", downFix(status, incident.Name)}
		case incident.Kind == health.ServerQuiet:
			help = advice{"server", "see that the game server and node " + status.Writer + " are running; " + missionFix("that node's bridge")}
		case incident.Kind == health.NoQuorum:
			help = advice{"peers", e.quorumFix(status)}
		case !known:
			help = adviceForNode(incident.Text)
		}
		if help.check != "hcs" && incident.Kind != health.NodeDown { // one HC's or node's trouble says nothing of the others
			e.Findings = slices.DeleteFunc(e.Findings, func(f Finding) bool { return f.Check == help.check && f.Level == OK })
		}
		e.problem(help.check, incident.FullText(), help.fix)
	}
}

// downFix does not offer to remove a node that is known to run.
func downFix(status api.Status, node string) string {
	runs := slices.ContainsFunc(status.Problems, func(problem string) bool {
		return strings.Contains(problem, "node "+node+" ") && strings.Contains(problem, "that it advertises")
	})
	if runs {
		return "mend the other problem of that node in this list"
	}
	return "start hcd there, and open its gossip port for TCP and UDP; if it is gone for good, `hcd remove " + node + "`"
}

// quorumFix offers `hcd recover`, which shuts the other voters out, only if nothing milder explains the loss.
func (e *exam) quorumFix(status api.Status) string {
	explained := e.peerAnswers || slices.ContainsFunc(status.Incidents, func(i health.Incident) bool {
		return i.Kind == health.NodeProblem && !strings.Contains(i.Text, "`hcd recover`") && adviceForNode(i.Text).check != "alerts"
	})
	if explained {
		return "start the nodes that are down, and mend the other problems in this list; quorum then returns by itself"
	}
	return "start the nodes that are down; if most are lost for good, stop this one and run `hcd recover`"
}

// nodeAdvice goes by words in a node's problem, which is all that a node gives. The first that fits wins.
var nodeAdvice = []struct {
	words string
	advice
}{
	{"an alert ", advice{"alerts", "correct the alerts settings, try them with `hcd doctor --test-alert`, and run `hcd config reload`"}},
	{"the heartbeat", advice{"alerts", "correct alerts.heartbeat_url, and run `hcd config reload`"}},
	{"fleet key", advice{"key", "copy the key file from the first host to this one, and restart the agent"}},
	{"that it advertises", advice{"peers", "on that node, set advertise to an address that the others can reach, open its ports, and restart it"}},
	{"UDP", advice{"peers", "open the gossip port for UDP in both hosts' firewalls"}},
	{"--raft port", advice{"peers", "open that port for TCP in its firewall"}},
	{"not caught up", advice{"peers", "run `hcd doctor` on that node, and check the link to it"}},
	{"not the gossip port", advice{"peers", joinFix}},
	{"cannot tell which", advice{"peers", "none: it mends itself once it reaches its fleet"}},
	{"no network address", advice{"peers", "none if the network is still starting; otherwise set advertise"}},
	{"cannot reach", advice{"peers", reachFix}},
	{"data is damaged", advice{"disk", "test the disk, and check the drains, weights and mode in `hcd status`; docs/runbook.md has the steps"}},
	{"put back from a copy", advice{"disk", "check the drains, weights and mode in `hcd status`: changes made after that copy are lost"}},
	{"the snapshots", advice{"disk", "check the permissions of that folder, and the free space"}},
	{"history", advice{"disk", "check the free space and the permissions of the data folder; only the charts and reports are affected"}},
	{"disk", advice{"disk", "free some space or mend the disk; the node tries it again by itself"}},
}

func adviceForNode(problem string) advice {
	for _, known := range nodeAdvice {
		if strings.Contains(problem, known.words) {
			return known.advice
		}
	}
	return advice{"agent", "do as it says; docs/runbook.md has the steps"}
}

func (e *exam) alerts(status api.Status) {
	switch sender := status.Sender(); {
	case status.Maintenance > 0:
		e.warn("alerts", fmt.Sprint("none is sent, since maintenance is on for another ", time.Duration(status.Maintenance)*time.Second),
			"`hcd maintenance off`, when the work is done")
	case sender != "":
		e.ok("alerts", "node "+sender+" sends them")
	default:
		e.warn("alerts", "nobody is told when a game fails", "run `hcd setup --webhook URL`; or set alerts.webhook or alerts.command, and run `hcd config reload`")
	}
}

// inForce says where the running agent differs from its file.
func (e *exam) inForce() {
	comparison, err := e.client.Compare(e.ctx)
	if err != nil {
		return // the settings check names a bad file
	}
	keys := map[string][]string{}
	for _, change := range comparison.Unapplied() {
		keys[change.Needs] = append(keys[change.Needs], change.Key)
	}
	for _, way := range []struct{ needs, fix string }{
		{config.NeedsReload, "`hcd config reload`"}, {config.NeedsRestart, "restart the agent: `hcd service restart`"},
	} {
		if len(keys[way.needs]) > 0 {
			e.warn("settings", fmt.Sprintf("the running agent differs from %s in %s", comparison.File, strings.Join(keys[way.needs], ", ")), way.fix)
		}
	}
}
