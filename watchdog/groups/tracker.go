// Package groups finds the stuck groups on HCs and the server, and the spots where
// groups keep sticking. Only Monitor has a clock, a disk and other nodes; the rest is pure.
package groups

import (
	"math"
	"slices"
	"strings"
	"time"

	"hcd/watchdog"
)

// Position is a point on the map. Distances here leave out its height, or a
// helicopter that hovers over its destination would be far from it.
type Position = watchdog.Position

func distance(p, q Position) float64 {
	dx, dy := p[0]-q[0], p[1]-q[1]
	return math.Sqrt(dx*dx + dy*dy)
}

// Survey is the whole truth about one machine's groups.
type Survey struct {
	Match  string
	Owner  int
	Time   time.Duration // mission time
	Groups []Group
}

// Group is one entry of a survey.
type Group struct {
	ID                    string
	Position, Destination Position // the leader's; the destination may be invalid
	Fighting              bool
	Vehicle               string // a class, or "" on foot
	Unreadable            bool   // only its ID is known, so it stays as it was
}

// tracker follows the groups of one machine through its surveys.
type tracker struct {
	now    time.Duration
	round  int // counts surveys
	groups map[string]*tracked
}

type tracked struct {
	round int // of the last survey that listed it
	// stays holds the places that the group has kept near ever since it was there,
	// oldest first. With only the first, a group that slid into a ditch would start over.
	stays        []stay
	stuck        *stay // set during an episode
	position     Position
	vehicle      string
	nextRecovery time.Duration
}

type stay struct {
	place Position
	since time.Duration
}

// staysKept bounds a group's stays, however often surveys come.
const staysKept = 8

// survey returns the groups whose episode begins, and those to recover now. The
// ids of the latter take at most room bytes in a reply; the others wait for the next survey.
func (t *tracker) survey(c *watchdog.Config, s Survey, room int) (began []Group, toRecover []string) {
	switch {
	case t.groups == nil:
		t.groups = make(map[string]*tracked, len(s.Groups))
	case t.now-s.Time > c.Groups.StuckTime:
		t.rewind(s.Time)
	case s.Time < t.now:
		return nil, nil // a later survey has overtaken it
	}
	t.now = s.Time
	t.round++
	for _, seen := range s.Groups {
		g := t.groups[seen.ID]
		switch {
		case g == nil && seen.Unreadable:
			continue
		case g == nil:
			g = &tracked{}
			t.groups[seen.ID] = g
		case seen.Unreadable, g.round == t.round: // or listed twice
			g.round = t.round
			continue
		}
		g.round, g.position, g.vehicle = t.round, seen.Position, seen.Vehicle

		travelling := !seen.Fighting && c.IsDestination(seen.Destination) &&
			distance(seen.Position, seen.Destination) > c.Groups.MinDestinationDistance
		if g.advance(&c.Groups, t.now, travelling) {
			began = append(began, seen)
		}
		size := len(seen.ID) + strings.Count(seen.ID, `"`) + len(`"",`)
		if c.Groups.Recover && g.stuck != nil && travelling && t.now >= g.nextRecovery && size <= room {
			toRecover, room = append(toRecover, seen.ID), room-size
			g.nextRecovery = t.now + c.Cooldown
		}
	}
	for id, g := range t.groups {
		if g.round != t.round {
			delete(t.groups, id)
		}
	}
	return began, toRecover
}

// rewind starts every timer afresh. An episode goes on, or it would count twice.
func (t *tracker) rewind(to time.Duration) {
	for _, g := range t.groups {
		if g.stays, g.nextRecovery = nil, 0; g.stuck != nil {
			g.stuck.since = to
		}
	}
}

// advance reports whether an episode begins.
func (g *tracked) advance(c *watchdog.GroupConfig, now time.Duration, travelling bool) bool {
	if g.stuck != nil && distance(g.position, g.stuck.place) < c.FreedDistance {
		return false
	}
	g.stuck = nil
	g.stays = slices.DeleteFunc(g.stays, func(s stay) bool { return !travelling || distance(g.position, s.place) > c.StuckRadius })
	if n := len(g.stays); travelling && (n == 0 || now-g.stays[n-1].since >= c.StuckTime/staysKept) {
		g.stays = append(g.stays, stay{g.position, now})
	}
	if len(g.stays) == 0 || now-g.stays[0].since < c.StuckTime {
		return false
	}
	g.stuck, g.stays = new(g.stays[0]), nil
	return true
}
