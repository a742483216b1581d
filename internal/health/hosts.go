package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hcd/cluster"
	"hcd/internal/english"
	"hcd/internal/supervisor"
)

// Sender names the one node that sends the fleet's alerts, or "" if none has a
// webhook or a command. Each node works this out alone, so it needs no quorum.
func (o Observation) Sender() string {
	return o.choose(func(node cluster.Member) bool { return node.Alerts })
}

// recorder names the one node that records the fleet's incidents. That is the
// sender if there is one, since without quorum no event reaches another node.
func (o Observation) recorder() string {
	return cmp.Or(o.Sender(), o.choose(func(node cluster.Member) bool { return node.State == cluster.StateAlive }))
}

// choose names the game server's node if that fits, and else the first by name that does.
func (o Observation) choose(fits func(cluster.Member) bool) (name string) {
	for _, node := range o.Nodes {
		switch {
		case !fits(node):
		case node.Name == o.Writer:
			return node.Name
		case name == "" || node.Name < name:
			name = node.Name
		}
	}
	return name
}

// records reports whether it is for this node to record an incident. Only a node itself knows its problems.
func (o Observation) records(incident Incident) bool {
	if incident.Kind == NodeProblem && o.isAlive(incident.Name) {
		return incident.Name == o.Node
	}
	return o.recorder() == o.Node
}

// forTheRecord keeps a node's problem out of reports, since it may quote a path or a program's output.
func forTheRecord(incident Incident) Incident {
	if incident.Kind == NodeProblem {
		incident.Output = incident.Text
		incident.Text = "node " + incident.Name + " has a problem"
	}
	return incident
}

func (j *Judge) fleetSymptoms(o Observation) (symptoms []symptom) {
	if !o.Quorum {
		var missing []string
		for _, node := range o.Nodes {
			switch {
			case isDown(node):
				missing = append(missing, node.Name)
			case node.Degraded:
				missing = append(missing, node.Name+" with a full or failing disk")
			}
		}
		text := "quorum is lost: picks go on, but settings cannot change" + when(len(missing) > 0, " (out of service: "+strings.Join(missing, ", ")+")")
		symptoms = append(symptoms, j.symptom(Incident{Kind: NoQuorum, Text: text}))
	}
	if o.SecondServer != "" {
		text := fmt.Sprintf("two game servers call this fleet: match %s is refused while match %s runs", o.SecondServer, o.Match)
		symptoms = append(symptoms, j.symptom(Incident{Kind: SecondServer, Text: text}))
	}
	return symptoms
}

func (j *Judge) nodeSymptoms(o Observation) (symptoms []symptom) {
	for _, node := range o.Nodes {
		switch {
		case isDown(node) && o.Quorum:
			symptoms = append(symptoms, j.symptom(Incident{Kind: NodeDown, Name: node.Name, Text: "node " + node.Name + " is down"}))
		case node.Degraded && node.Name != o.Node:
			symptoms = append(symptoms, j.symptom(Incident{Kind: NodeProblem, Name: node.Name, Text: "the disk of node " + node.Name + " is failing"}))
		}
	}
	for _, problem := range o.Problems {
		if !strings.HasPrefix(problem, "no quorum:") { // that is an incident of its own
			symptoms = append(symptoms, j.symptom(Incident{Kind: NodeProblem, Name: o.Node, Text: problem}))
		}
	}
	return symptoms
}

// isDown also counts a voter that was stopped cleanly, since quorum still needs it.
func isDown(node cluster.Member) bool {
	return node.State == cluster.StateFailed || node.State == cluster.StateLeft && node.Voter
}

func (o Observation) isAlive(name string) bool {
	return slices.ContainsFunc(o.Nodes, func(node cluster.Member) bool { return node.Name == name && node.State == cluster.StateAlive })
}

func (j *Judge) supervisorSymptoms(o Observation) (symptoms []symptom) {
	twice := func(name string, pids []int) {
		if len(pids) > 0 {
			text := fmt.Sprintf("%s runs more than once, as the processes %s; something else starts it too", processName(name), strings.Trim(fmt.Sprint(pids), "[]"))
			symptoms = append(symptoms, j.symptom(Incident{Kind: DuplicateProcess, Name: name, Text: text}))
		}
	}
	if server := o.watchedServer(); server != nil {
		twice("", server.Duplicates)
	}
	for _, hc := range o.Supervised {
		if !hc.Stale {
			twice(hc.Name, hc.Duplicates)
		}
	}
	for _, s := range o.Supervisors {
		if !s.Running {
			symptoms = append(symptoms, j.supervisorStopped(o, s))
		}
	}
	return symptoms
}

func processName(hc string) string { return cmp.Or(hc, "the game server") }

func (j *Judge) supervisorStopped(o Observation, s supervisor.Supervisor) symptom {
	stopped := j.symptom(Incident{Kind: SupervisorStopped, Name: s.Node})
	silence := "since node " + o.Node + " started"
	if s.Age == nil {
		stopped.grace = j.Config.JoinGrace // after a boot it waits for its user to log on
	} else {
		stopped.Since = o.ago(*s.Age)
		silence = "for " + english.Duration(duration(*s.Age))
	}
	games := o.Settings.Supervisors[s.Node]
	if len(games) == 0 || o.SupervisedServer != nil && o.SupervisedServer.Node == s.Node {
		games = append([]string{"the game server"}, games...)
	}
	stopped.Text = fmt.Sprintf("the supervisor of node %s has not reported %s, so nothing restarts %s", s.Node, silence, strings.Join(games, ", "))
	return stopped
}

func (o Observation) supervisorsReport() bool {
	return !slices.ContainsFunc(o.Supervisors, func(s supervisor.Supervisor) bool { return !s.Running })
}
