// Package delegation follows a match and decides which HC takes new AI.
//
// It does no I/O: the time and the randomness are handed in. Every node runs a
// Tracker and feeds it every report and pick, so each can answer alone. The node
// that gets the rosters is the writer: its record corrects the others' copies,
// and only it raises events.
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

// serverOwner is the game server's network id. Lower ones mean unknown or dropped.
const serverOwner = 2

// Tracker is one node's view of the match. It is not safe for concurrent use.
type Tracker struct {
	config Config
	node   string
	random *rand.Rand

	settings registry.Settings
	match    registry.Match // without its HCs
	hcs      []*hc          // in the roster's order
	// now is the time of the call in hand, and match.Clock the same moment in the match.
	now time.Time

	// resumed says that it writes in an epoch from before its restart.
	writing, resumed bool
	events           []registry.Event
	// reserved is the number of this node's last reservation.
	reserved uint64
	// covered is Counted as the last adopted record had it.
	covered map[string]uint64
}

// NewTracker returns the tracker of the named node, with no match.
func NewTracker(config Config, node string, random *rand.Rand, now time.Time) *Tracker {
	// Counting on from the time keeps numbers rising across restarts.
	return &Tracker{config: config, node: node, random: random, now: now, reserved: uint64(now.UnixMicro())}
}

// Advance lets time pass: reservations lapse and HCs change state. Every method
// that takes the time does so too.
func (t *Tracker) Advance(now time.Time) {
	if now.After(t.now) {
		t.match.Clock += now.Sub(t.now)
		t.now = now
	}
	for _, h := range t.hcs {
		t.lapse(h)
		t.review(h)
	}
}

// Settings returns the operators' settings in force.
func (t *Tracker) Settings() registry.Settings { return t.settings }

// AdoptSettings takes committed settings, and reports whether they were news.
func (t *Tracker) AdoptSettings(settings registry.Settings) bool {
	later := settings.Version > t.settings.Version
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
		event.Time, event.Match = t.now, t.match.ID
		t.events = append(t.events, event)
	}
	t.changed()
}

func (t *Tracker) find(owner int) *hc { return findHC(t.hcs, owner) }

func findHC(hcs []*hc, owner int) *hc {
	if i := slices.IndexFunc(hcs, func(h *hc) bool { return h.Owner == owner }); i >= 0 {
		return hcs[i]
	}
	return nil
}

// since returns how long ago a time of the match was.
func (t *Tracker) since(at time.Duration) time.Duration { return t.match.Clock - at }

// hc is an HC's record, with the sums that keep a pick's cost apart from the size of the match.
type hc struct {
	registry.HC
	units, pending int
}

func (h *hc) event(kind, format string, values ...any) registry.Event {
	text := fmt.Sprintf("%s (owner %d) ", h.Name, h.Owner) + fmt.Sprintf(format, values...)
	return registry.Event{Kind: kind, Owner: h.Owner, Name: h.Name, Text: text}
}
