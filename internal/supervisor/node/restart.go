package node

import (
	"errors"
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
		return []string{name}, c.obstacle(overview, name, 0)
	}
	for _, hc := range overview.Supervised {
		if (hc.State == supervisor.Running || hc.State == supervisor.Starting) && !slices.Contains(names, hc.Name) {
			if err := c.obstacle(overview, hc.Name, 0); err != nil {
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

// Cancellable returns the HCs whose restarts a cancel of name, or with no name of all, calls off.
// An HC that has been ended must come back, so its restart goes on.
func (c *Coordinator) Cancellable(name string) (names []string, err error) {
	status := c.snapshot()
	err = errors.New("there is no such restart to call off")
	for _, restart := range status.Settings.Restarts {
		for _, queued := range restart.Names {
			isEnded := func(hc supervisor.Supervised) bool { return hc.Name == queued && !hc.RestartStep.IsCancellable() }
			switch {
			case name != "" && name != queued:
			case slices.ContainsFunc(status.Supervised, isEnded):
				err = fmt.Errorf("%s has already been ended, so its restart cannot be called off: it is being started again", queued)
			default:
				names = append(names, queued)
			}
		}
	}
	if len(names) == 0 {
		return nil, err
	}
	return names, nil
}

// ServerOrder returns the change that restarts the game server or calls that off, or says why there can be none.
// A restart waits for the supervisor's restart_within.
func (c *Coordinator) ServerOrder(cancel bool) (registry.Change, error) {
	status := c.snapshot()
	server := status.SupervisedServer
	last := status.Settings.ServerOrder
	isOnItsWay := !last.Cancel && c.now().Sub(last.Time) < supervisorStoppedAfter
	var err error
	switch {
	case server == nil:
		err = errors.New("no supervisor looks after the game server: run `hcd setup` on its host")
	case server.Stale:
		err = stopped(server.Node)
	case server.State.IsStep():
		err = fmt.Errorf("the game server is already being restarted (%s), and that goes on: `hcd status` shows how it goes", server.State)
	case cancel && !server.RestartDue && !isOnItsWay:
		err = errors.New("no restart of the game server is waiting; to skip one of restart_at, use `hcd maintenance`, or call it off once it is due")
	case cancel:
		return registry.Change{Action: registry.ActionServerRestartCancelled}, nil
	default:
		return registry.Change{Action: registry.ActionServerRestart, Within: time.Duration(server.RestartWithin * float64(time.Second))}, nil
	}
	return registry.Change{}, err
}

func stopped(node string) error {
	return fmt.Errorf("the supervisor of node %s has stopped: start `hcd supervise` there", node)
}

// obstacle says why nobody would restart that HC. Its supervisor may have been away for less than patience.
func (c *Coordinator) obstacle(overview supervisor.Overview, name string, patience time.Duration) error {
	i := slices.IndexFunc(overview.Supervised, func(hc supervisor.Supervised) bool { return hc.Name == name })
	if i < 0 {
		return fmt.Errorf("no supervisor looks after %s; %s", name, supervisedNames(overview))
	}
	for _, s := range overview.Supervisors {
		if s.Node == overview.Supervised[i].Node && !s.Running && c.silence(s) >= patience {
			return stopped(s.Node)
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
		if err := c.obstacle(status.Overview, end.Name, awayLimit); err != nil {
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
