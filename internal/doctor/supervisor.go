package doctor

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

// hcList checks this host's list of HCs, which needs no agent.
func (e *exam) hcList() {
	hcs := e.Settings.Supervisor.HCs
	if len(hcs) == 0 {
		return
	}
	if err := host.Session(); err != nil {
		e.warn("supervisor", err.Error(), "do not run `hcd supervise` from here: `hcd supervise install` starts it on the user's desktop")
	}
	for _, hc := range hcs {
		if _, err := host.Program(hc); err != nil {
			e.problem("supervisor", fmt.Sprintf("%s cannot be started: %v", hc.Name, err), "correct its entry under supervisor.hcs")
		}
		if slices.ContainsFunc(hc.CPUs, func(cpu int) bool { return cpu >= runtime.NumCPU() }) {
			e.warn("supervisor", fmt.Sprintf("%s has the cpus %v, but only %d cores can be used from here", hc.Name, hc.CPUs, runtime.NumCPU()), "correct its cpus; the first core is 0")
		}
	}
}

// supervisors compares the list with what the supervisors say.
func (e *exam) supervisors(status api.Status) {
	var listed, running []string
	for _, hc := range e.Settings.Supervisor.HCs {
		listed = append(listed, hc.Name)
	}
	nodeOf := map[string]string{}
	for _, hc := range status.Supervised {
		if other := nodeOf[hc.Name]; other != "" {
			e.problem("supervisor", fmt.Sprintf("%s is supervised on both %s and %s", hc.Name, other, hc.Node), "take it off one host's list")
		}
		if nodeOf[hc.Name] = hc.Node; hc.Node == status.Node {
			running = append(running, hc.Name)
		}
		if hc.State == supervisor.Held && !hc.Stale && !status.Settings.Drained[hc.Name] && status.Maintenance == 0 {
			e.warn("supervisor", hc.Name+" would not be restarted: "+hc.Reason, "do as it says; docs/supervisor.md has more")
		}
	}
	for _, s := range status.Supervisors {
		if names := status.Settings.Supervisors[s.Node]; s.Running && names != nil {
			e.ok("supervisor", fmt.Sprintf("that of node %s looks after %s", s.Node, strings.Join(names, ", ")))
		}
	}
	switch left := unsupervised(status.HCs, nodeOf); {
	case listed != nil && running == nil && onThisHost(e.client.Address):
		e.warn("supervisor", "HCs are listed, but no supervisor has reported to node "+status.Node, "`hcd supervise install`")
	case listed != nil && !slices.Equal(listed, running) && onThisHost(e.client.Address):
		e.warn("supervisor", "the supervisor has another list than the file: "+strings.Join(running, ", "), "restart it: `hcd supervise install`")
	case len(nodeOf) > 0 && left != nil:
		e.warn("supervisor", "nothing restarts "+strings.Join(left, ", "), "`hcd supervise init`, on the host where it runs")
	}
}

func unsupervised(hcs []delegation.HC, nodeOf map[string]string) (names []string) {
	for _, hc := range hcs {
		if nodeOf[hc.Name] == "" {
			names = append(names, hc.Name)
		}
	}
	return names
}
