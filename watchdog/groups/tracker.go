// Package groups finds the stuck groups on HCs and the server, and the spots where
// groups keep sticking. Only Monitor has a clock, a disk and other nodes; the rest is pure.
package groups

import (
	"slices"
	"strings"
	"time"

	"hcd/watchdog"
)

// tracker follows the groups of one machine through its surveys.
type tracker struct {
	now    time.Duration
	round  int // counts surveys
	total  int // the machine's groups, listed or not
	groups map[string]*tracked
}

type tracked struct {
	round int // of the last survey that listed it
	// stays holds the places that the group has kept near ever since it was there,
	// oldest first. With only the first, a group that slid into a ditch would start over.
	stays []stay
	// stuck is set once it has stood for long enough. That is an episode only if its intent is Trying.
	stuck        *stay
	intent       Intent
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
	previous := t.now
	switch {
	case t.groups == nil:
		t.groups = make(map[string]*tracked, len(s.Groups))
		previous = s.Time
	case t.now-s.Time > c.Groups.StuckTime:
		t.rewind(s.Time)
		previous = s.Time
	case s.Time < t.now:
		return nil, nil // a later survey has overtaken it
	}
	t.now = s.Time
	t.round++
	t.total = s.Unlisted
	for _, seen := range s.Groups {
		g := t.list(seen, previous)
		if g == nil {
			continue
		}
		travelling := !seen.Fighting && c.IsDestination(seen.Destination) &&
			distance(seen.Position, seen.Destination) > c.Groups.MinDestinationDistance
		intent := seen.intent(g.intent)
		isNewEpisode := g.advance(&c.Groups, t.now, travelling, intent)
		if isNewEpisode {
			began = append(began, seen)
		}
		isDue := g.stuck != nil && travelling && intent == Trying && t.now >= g.nextRecovery
		if c.Groups.Recover && isDue && replySize(seen.ID) <= room {
			toRecover = append(toRecover, seen.ID)
			room -= replySize(seen.ID)
			g.nextRecovery = t.now + c.Cooldown
		}
	}
	t.forgetUnlisted()
	return began, toRecover
}

// replySize is how many bytes an id takes in a list.
func replySize(id string) int { return len(id) + strings.Count(id, `"`) + len(`"",`) }

// list counts a group into this round. It returns nil for an entry that tells nothing new.
func (t *tracker) list(seen Group, previous time.Duration) *tracked {
	g := t.groups[seen.ID]
	if g == nil && seen.Unreadable || g != nil && g.round == t.round {
		return nil
	}
	if g == nil {
		g = &tracked{intent: seen.intent("")}
		t.groups[seen.ID] = g
		if seen.Before != nil && t.now-previous <= staleAfter {
			g.stays = []stay{{place: *seen.Before, since: previous}}
		}
	}
	g.round = t.round
	t.total++
	if seen.Unreadable {
		return nil
	}
	g.position = seen.Position
	g.vehicle = seen.Vehicle
	return g
}

// forgetUnlisted keeps only the cooldown of a group that has moved on, or is gone.
func (t *tracker) forgetUnlisted() {
	for id, g := range t.groups {
		switch {
		case g.round == t.round:
		case g.nextRecovery > t.now:
			*g = tracked{nextRecovery: g.nextRecovery}
		default:
			delete(t.groups, id)
		}
	}
}

// rewind starts every timer afresh. An episode goes on, or it would count twice.
func (t *tracker) rewind(to time.Duration) {
	for _, g := range t.groups {
		g.stays = nil
		g.nextRecovery = 0
		if g.stuck != nil {
			g.stuck.since = to
		}
	}
}

// advance reports whether an episode begins. Only movement ends one, whatever the group is told meanwhile.
func (g *tracked) advance(c *watchdog.GroupConfig, now time.Duration, travelling bool, intent Intent) bool {
	stillThere := g.stuck != nil && distance(g.position, g.stuck.place) < c.FreedDistance
	if stillThere && (g.intent == Trying || travelling && intent == g.intent) {
		return false
	}
	g.stuck = nil
	if !travelling || intent != g.intent {
		g.stays = nil
	}
	g.intent = intent
	g.stays = slices.DeleteFunc(g.stays, func(s stay) bool { return distance(g.position, s.place) > c.StuckRadius })
	if n := len(g.stays); travelling && (n == 0 || now-g.stays[n-1].since >= c.StuckTime/staysKept) {
		g.stays = append(g.stays, stay{place: g.position, since: now})
	}
	if len(g.stays) == 0 || now-g.stays[0].since < c.StuckTime {
		return false
	}
	g.stuck = new(g.stays[0])
	g.stays = nil
	return intent == Trying
}
