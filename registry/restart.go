package registry

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// The kinds of event that a supervisor raises.
const (
	EventHCStarted EventKind = "hc-started"
	EventHCFailed  EventKind = "hc-failed"
	EventHCEnded   EventKind = "hc-ended"
	EventHCBack    EventKind = "hc-back"
	EventHCHeld    EventKind = "hc-held"
	// EventHCRenewed says that the HC with its Owner is about to be ended on purpose, for a new match.
	EventHCRenewed EventKind = "hc-renewed"

	EventServerStarted EventKind = "server-started"
	EventServerEnded   EventKind = "server-ended"
	EventServerBack    EventKind = "server-back"
	// EventScriptErrors says that the running server's log has errors at places where it had none.
	EventScriptErrors EventKind = "script-errors"
)

// SupervisorEvents lists them.
var SupervisorEvents = []EventKind{
	EventHCStarted, EventHCFailed, EventHCEnded, EventHCBack, EventHCHeld, EventHCRenewed,
	EventServerStarted, EventServerEnded, EventServerBack, EventScriptErrors,
}

// Restart is an operator's request to restart HCs, one after another. The first of
// Names is drained meanwhile. That is kept apart from Settings.Drained, so that
// the request's end neither leaves a drain behind nor undoes an operator's.
type Restart struct {
	ID    string   `json:"id"`
	Names []string `json:"names"`
	// Each HC has Within to get rid of its AI. For the first, that time is up at Due.
	Within time.Duration `json:"within"`
	Due    time.Time     `json:"due"`
	Forced bool          `json:"forced,omitempty"`
}

// ServerOrder is an operator's latest request to restart the game server, or to call that off.
// The server's supervisor takes each one once, and keeps the plan itself.
type ServerOrder struct {
	ID     string        `json:"id"`
	Time   time.Time     `json:"time"`
	Within time.Duration `json:"within"`
	Cancel bool          `json:"cancel,omitempty"`
}

func (s Settings) withServerOrder(c Change) (Settings, string) {
	s.ServerOrder = ServerOrder{ID: c.ID, Time: c.Time.UTC(), Within: c.Within, Cancel: c.Action == ActionServerRestartCancelled}
	if s.ServerOrder.Cancel {
		return s, "restart of the game server called off"
	}
	return s, "restart of the game server asked for"
}

// RestartOf returns the request in which it is that HC's turn.
func (s Settings) RestartOf(name string) (Restart, bool) {
	if i := slices.IndexFunc(s.Restarts, isTurnOf(name)); i >= 0 {
		return s.Restarts[i], true
	}
	return Restart{}, false
}

// OverdueLimit is how late a restart may be, not counting maintenance, before it is called off.
const OverdueLimit = 20 * time.Minute

// Overdue reports whether a restart is too late to be carried out.
func (s Settings) Overdue(restart Restart, now time.Time) bool {
	return min(now.Sub(restart.Due), now.Sub(s.MaintenanceUntil)) >= OverdueLimit
}

// isRepeatedBy reports whether a request names the HC whose turn it is, or all that are left.
func (r Restart) isRepeatedBy(names []string) bool {
	if len(names) == 1 {
		return isTurnOf(names[0])(r)
	}
	return len(r.Names) > 1 && !slices.ContainsFunc(r.Names, func(name string) bool { return !slices.Contains(names, name) })
}

func isTurnOf(name string) func(Restart) bool {
	return func(r Restart) bool { return slices.Index(r.Names, name) == 0 }
}

// Restarting reports whether a restart of that HC is queued or under way.
func (s Settings) Restarting(name string) bool {
	return slices.ContainsFunc(s.Restarts, func(r Restart) bool { return slices.Contains(r.Names, name) })
}

func (c Change) validateRestart() error {
	switch {
	case c.Action == ActionRestart && len(c.Names) == 0 || slices.Contains(c.Names, ""):
		return errors.New("the HC's name is empty")
	case c.Within < 0 || c.Within > 24*time.Hour:
		return fmt.Errorf("a restart may wait for up to 24h, not %v", c.Within)
	}
	return nil
}

func (s Settings) withRestart(c Change) (Settings, string, error) {
	restart := Restart{ID: c.ID, Names: c.Names, Within: c.Within, Due: c.Time.Add(c.Within).UTC(), Forced: c.Force}
	text := "restart of " + strings.Join(c.Names, ", then ") + " asked for"
	// Asking again, as with --now, can only hurry it.
	if i := slices.IndexFunc(s.Restarts, func(r Restart) bool { return r.isRepeatedBy(c.Names) }); i >= 0 {
		s.Restarts = slices.Clone(s.Restarts)
		if len(c.Names) > 1 {
			s.Restarts[i].Within = min(s.Restarts[i].Within, c.Within)
		}
		s.Restarts[i].Forced = s.Restarts[i].Forced || c.Force
		if restart.Due.Before(s.Restarts[i].Due) {
			s.Restarts[i].Due = restart.Due
		}
		return s, text + " again", nil
	}
	working := slices.DeleteFunc(slices.Clone(c.Keep), s.Draining)
	for _, name := range c.Names {
		if s.Restarting(name) {
			return s, "", fmt.Errorf("a restart of %s is already asked for: wait for it, or call it off with --cancel", name)
		}
		if len(working) > 0 && !slices.ContainsFunc(working, func(other string) bool { return other != name }) {
			return s, "", fmt.Errorf("%s is the last HC that can take work; to restart it anyway, use --force", name)
		}
	}
	s.Restarts = append(slices.Clip(s.Restarts), restart)
	return s, text, nil
}

// withRestartEnded passes the turn to the next HC. After a failure it drops the
// rest, since what kept one HC from coming back may well keep the others.
func (s Settings) withRestartEnded(c Change) (Settings, string, error) {
	restart, found := s.RestartOf(c.Name)
	if !found || restart.ID != c.Request {
		return s, "", fmt.Errorf("that restart of %s is already over", c.Name)
	}
	if c.Failure == "" {
		return s.withoutRestarts(c.Time, c.Name), c.Name + " is restarted", nil
	}
	return s.withoutRestarts(c.Time, restart.Names...), fmt.Sprintf("restart of %s called off: %s", strings.Join(restart.Names, ", "), c.Failure), nil
}

func (s Settings) withRestartCancelled(c Change) (Settings, string, error) {
	names := c.Names
	if c.Name != "" {
		names = []string{c.Name}
	} else if names == nil {
		for _, restart := range s.Restarts {
			names = append(names, restart.Names...)
		}
	}
	if !slices.ContainsFunc(names, s.Restarting) {
		return s, "", errors.New("there is no such restart to call off")
	}
	return s.withoutRestarts(c.Time, names...), "restart of " + strings.Join(names, ", ") + " called off", nil
}

func (s Settings) withoutRestarts(now time.Time, names ...string) Settings {
	var kept []Restart
	for _, restart := range s.Restarts {
		if slices.ContainsFunc(names, func(name string) bool { return isTurnOf(name)(restart) }) {
			restart.Due = now.Add(restart.Within).UTC()
		}
		restart.Names = slices.DeleteFunc(slices.Clone(restart.Names), func(name string) bool { return slices.Contains(names, name) })
		if len(restart.Names) > 0 {
			kept = append(kept, restart)
		}
	}
	s.Restarts = kept
	return s
}

func (s Settings) withSupervisor(c Change) (Settings, string, error) {
	supervisors := map[string][]string{}
	maps.Copy(supervisors, s.Supervisors)
	supervisors[c.Name] = append([]string{}, c.Names...)
	games := c.Names
	if c.Server {
		s.ServerNode = c.Name
		games = append([]string{"the game server"}, games...)
	} else if s.ServerNode == c.Name {
		s.ServerNode = ""
	}
	text := fmt.Sprintf("the supervisor of node %s looks after %s", c.Name, strings.Join(games, ", "))
	if len(games) == 0 {
		delete(supervisors, c.Name)
		text = fmt.Sprintf("node %s has no supervisor any more", c.Name)
	}
	s.Supervisors = supervisors
	return s, text, nil
}
