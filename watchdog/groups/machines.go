package groups

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/watchdog"
)

const (
	// staleAfter allows for the server, which surveys once a minute. After it, nothing is known of a machine's groups.
	staleAfter  = 75 * time.Second
	maxMachines = 256
)

// Machine is an HC or the server, as of its latest survey.
type Machine struct {
	Owner  int       `json:"owner"`
	Name   string    `json:"name"`
	Groups int       `json:"groups"`
	Stuck  []Current `json:"stuck"` // the longest first
	// Apart are those that stand as long as a stuck one, but hold their place or cannot move.
	Apart []Current `json:"apart,omitempty"`
	Time  float64   `json:"time"` // the survey's mission time
}

// Current is a group that is stuck now, or is counted apart.
type Current struct {
	Group   string `json:"group"`
	Owner   int    `json:"owner"`
	Machine string `json:"machine,omitempty"`
	Place
	Seconds float64 `json:"seconds"` // since it came to stand, as of the latest survey
	Vehicle string  `json:"vehicle"`
	Intent  Intent  `json:"intent"`
}

func longestFirst(a, b Current) int {
	return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), a.Owner-b.Owner, cmp.Compare(a.Group, b.Group))
}

// machines follows the machines that send their surveys to one node.
type machines struct {
	match   string
	byOwner map[int]*machine
	// toRecover holds what posted surveys led to, oldest first, until the game server fetches it.
	toRecover []order
}

type order struct {
	owner int
	group string
}

type machine struct {
	tracker
	heard  time.Time
	listed bool // the roster has had it, so it is gone once the roster has not
}

func nameOf(match delegation.Outline, owner int) (name string, listed bool) {
	if owner == game.ServerOwner {
		return "server", true
	}
	name, listed = match.HCs[owner]
	return name, listed
}

// admit returns the tracker for a survey. If it refuses the survey, nothing changes.
func (ms *machines) admit(c *watchdog.Config, match delegation.Outline, now time.Time, s Survey) (*tracker, error) {
	if s.Match != match.Match || s.Match == "" {
		return nil, fmt.Errorf("%w: this node has no roster for %q", delegation.ErrMatch, s.Match)
	}
	if len(s.Groups) > c.Groups.MaxGroups {
		return nil, fmt.Errorf("%w: the survey has %d groups, and watchdog.groups.max_groups is %d", delegation.ErrLimit, len(s.Groups), c.Groups.MaxGroups)
	}
	if ms.match != s.Match {
		*ms = machines{match: s.Match, byOwner: map[int]*machine{}}
	}
	m := ms.byOwner[s.Owner]
	if m == nil {
		maps.DeleteFunc(ms.byOwner, func(owner int, m *machine) bool { return m.gone(match, owner) || m.stale(now) && !m.listed })
		if len(ms.byOwner) >= maxMachines {
			return nil, fmt.Errorf("%w: %d machines send surveys, and a node takes no more", delegation.ErrLimit, maxMachines)
		}
		m = &machine{}
		ms.byOwner[s.Owner] = m
	}
	_, m.listed = nameOf(match, s.Owner)
	m.heard = now
	return &m.tracker, nil
}

func (m *machine) stale(now time.Time) bool { return now.Sub(m.heard) > staleAfter }

func (m *machine) gone(match delegation.Outline, owner int) bool {
	_, listed := nameOf(match, owner)
	return m.listed && !listed
}

// current lists the machines whose latest survey still holds.
func (ms *machines) current(match delegation.Outline, now time.Time) (list []Machine) {
	if ms.match != match.Match || match.Ended {
		return nil
	}
	for _, owner := range slices.Sorted(maps.Keys(ms.byOwner)) {
		m := ms.byOwner[owner]
		if m.stale(now) || m.gone(match, owner) {
			continue
		}
		shown := Machine{Owner: owner, Groups: m.total, Time: m.now.Seconds()}
		shown.Name, _ = nameOf(match, owner)
		for id, g := range m.groups {
			if g.stuck == nil {
				continue
			}
			group := Current{
				Group: id, Owner: owner, Machine: shown.Name, Place: Place{Position: g.position},
				Seconds: (m.now - g.stuck.since).Seconds(), Vehicle: g.vehicle, Intent: g.intent,
			}
			if g.intent == Trying {
				shown.Stuck = append(shown.Stuck, group)
			} else {
				shown.Apart = append(shown.Apart, group)
			}
		}
		slices.SortFunc(shown.Stuck, longestFirst)
		slices.SortFunc(shown.Apart, longestFirst)
		list = append(list, shown)
	}
	return list
}
