// Package delegation follows a match and decides which HC takes new AI.
//
// It does no I/O: the time and the randomness are handed in. Every node runs a
// Tracker, so each can answer alone. The node that gets the rosters is the
// writer. Only it makes records of the match, and only it raises events. Any
// node's view is the last record, plus the inputs that the record does not cover.
package delegation

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"hcd/registry"
)

// Errors that a call can wrap. A call that fails changes nothing.
var (
	ErrMatch = errors.New("wrong match")
	ErrLimit = errors.New("over a limit")
)

// Tracker is one node's view of the match. It is not safe for concurrent use.
type Tracker struct {
	config Config
	node   string
	random *rand.Rand

	settings registry.Settings

	// record is the writer's last, whose Clock was current at recordAt.
	record   registry.Match
	recordAt time.Time
	// inputs are those that the record does not cover, oldest first.
	inputs []Input
	// lastNumber is that of this node's last input, and taken counts every node's.
	lastNumber, taken uint64

	// The view: match is without its HCs, and hcs are in the roster's order.
	match registry.Match
	hcs   []*hc
	// now is the time of the call in hand, and match.Clock the same moment in the match.
	started, now time.Time

	// resumed says that it writes in an epoch from before its restart.
	writing, resumed bool
	events           []registry.Event
}

// NewTracker returns the tracker of the named node, with no match.
func NewTracker(config Config, node string, random *rand.Rand, now time.Time) *Tracker {
	return &Tracker{
		config: config, node: node, random: random, started: now, now: now, recordAt: now, match: unshared(registry.Match{}),
		// Counting on from the time keeps numbers rising across restarts.
		lastNumber: uint64(now.UnixMicro()),
	}
}

// SetConfig replaces them. The config must be valid.
func (t *Tracker) SetConfig(config Config) { t.config = config }

// Advance lets time pass: reservations lapse and HCs change state. Every method
// that takes the time does so too.
func (t *Tracker) Advance(now time.Time) {
	t.setClock(now)
	for _, h := range t.hcs {
		t.lapse(h)
		t.review(h)
	}
	if t.ledgerIsFull() {
		t.pruneLedger()
	}
}

func (t *Tracker) setClock(now time.Time) {
	if now.After(t.now) {
		t.match.Clock += now.Sub(t.now)
		t.now = now
	}
}

// Settings returns the operators' settings in force.
func (t *Tracker) Settings() registry.Settings { return t.settings }

// AdoptSettings takes committed settings, and reports whether they were news.
func (t *Tracker) AdoptSettings(settings registry.Settings) bool {
	later := settings.After(t.settings)
	if later {
		t.settings = settings
	}
	return later
}

// TakeEvents returns the events raised since it was last called.
func (t *Tracker) TakeEvents() []registry.Event {
	events := t.events
	t.events = nil
	return events
}

// changed marks a change that must last.
func (t *Tracker) changed() { t.match.Revision++ }

func (t *Tracker) raise(event registry.Event) {
	if t.writing {
		event.Time = t.now
		event.Match = t.match.ID
		t.events = append(t.events, event)
	}
	t.changed()
}

func (t *Tracker) find(owner int) *hc {
	if i := slices.IndexFunc(t.hcs, func(h *hc) bool { return h.Owner == owner }); i >= 0 {
		return t.hcs[i]
	}
	return nil
}

// checkMatch fails unless a call is about the running match.
func (t *Tracker) checkMatch(match string) error {
	switch {
	case t.match.ID == "":
		return fmt.Errorf("%w: no match is running, as no roster has come from a game server", ErrMatch)
	case match != t.match.ID:
		return fmt.Errorf("%w: the running match is %q, not %q", ErrMatch, t.match.ID, match)
	}
	return nil
}

// clockAt turns a time on this node into a time of the match.
func (t *Tracker) clockAt(moment time.Time) time.Duration { return t.match.Clock - t.now.Sub(moment) }

// since returns how long ago a time of the match was.
func (t *Tracker) since(at time.Duration) time.Duration { return t.match.Clock - at }

// listenedSince is since, without the time in which hcd was down and could hear
// no HC. Time-outs go by it, and the ages that are shown do not.
func (t *Tracker) listenedSince(at time.Duration) time.Duration {
	return min(t.since(max(at, t.match.ResumedAt)), t.now.Sub(t.started))
}

// hc is an HC's record, with the sums that keep a pick's cost apart from the size of the match.
type hc struct {
	registry.HCRecord
	units, pending int
}

func (h *hc) event(kind registry.EventKind, format string, values ...any) registry.Event {
	text := fmt.Sprintf("%s (owner %d) ", h.Name, h.Owner) + fmt.Sprintf(format, values...)
	return registry.Event{Kind: kind, Owner: h.Owner, Name: h.Name, Text: text}
}
