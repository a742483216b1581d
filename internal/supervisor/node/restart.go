package node

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/internal/health"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// A restart lapses, and its drain with it, once the HC's supervisor has been away
// for awayLimit, or once it is overdue for any other reason.
const awayLimit = 2 * time.Minute

// Restartable returns the HCs that a restart of name would take, or says why there
// can be none. With no name, those are all but the ones that are down or left alone.
func (c *Coordinator) Restartable(name string) (names []string, err error) {
	overview := c.snapshot().Overview
	if name != "" {
		return []string{name}, c.obstacle(overview, name)
	}
	for _, hc := range overview.Supervised {
		if slices.Contains([]string{supervisor.Running, supervisor.Starting}, hc.State) && !slices.Contains(names, hc.Name) {
			if err := c.obstacle(overview, hc.Name); err != nil {
				return nil, err
			}
			names = append(names, hc.Name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no supervised HC is running; %s", supervisedNames(overview))
	}
	return names, nil
}

// obstacle says why nobody would restart that HC.
func (c *Coordinator) obstacle(overview supervisor.Overview, name string) error {
	i := slices.IndexFunc(overview.Supervised, func(hc supervisor.Supervised) bool { return hc.Name == name })
	if i < 0 {
		return fmt.Errorf("no supervisor looks after %s; %s", name, supervisedNames(overview))
	}
	for _, s := range overview.Supervisors {
		if s.Node == overview.Supervised[i].Node && c.silence(s) >= awayLimit {
			return fmt.Errorf("the supervisor of node %s has stopped: start `hcd supervise` there", s.Node)
		}
	}
	return nil
}

// silence returns for how long this node knows that a supervisor has not reported.
func (c *Coordinator) silence(s supervisor.Supervisor) time.Duration {
	if s.Age == nil {
		return c.now().Sub(c.started)
	}
	return time.Duration(*s.Age * float64(time.Second))
}

func supervisedNames(overview supervisor.Overview) string {
	var names []string
	for _, hc := range overview.Supervised {
		names = append(names, hc.Name)
	}
	if names == nil {
		return "`hcd supervise` must run on the HCs' host"
	}
	return "supervised are " + strings.Join(names, ", ")
}

// lapsed returns the changes that end the restarts which nobody will finish. One node is enough to make them.
func (c *Coordinator) lapsed(status health.Snapshot) (changes []registry.Change) {
	if status.Leader != status.Node {
		return nil
	}
	for _, restart := range status.Settings.Restarts {
		end := registry.Change{Action: registry.ActionRestartEnded, Name: restart.Names[0], Request: restart.ID}
		if err := c.obstacle(status.Overview, end.Name); err != nil {
			end.Failure = err.Error()
		} else if status.Settings.Overdue(restart, c.now()) {
			end.Failure = fmt.Sprintf("it was not done %.0f minutes after it was due", registry.OverdueLimit.Minutes())
		}
		if end.Failure != "" {
			changes = append(changes, end)
		}
	}
	return changes
}
