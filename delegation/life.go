package delegation

import (
	"cmp"
	"fmt"
	"time"

	"hcd/registry"
)

// Phase says how far the match has come.
type Phase string

// The phases of a View. A match that has fallen quiet without an end is still running.
const (
	PhaseWaiting Phase = "waiting"
	PhaseRunning Phase = "running"
	PhaseEnded   Phase = "ended"
)

// Describe takes the facts that came with the roster just taken. hcs goes by owner.
func (t *Tracker) Describe(match string, facts registry.Facts, hcs map[int]registry.HCFacts) {
	if !t.writing || match != t.match.ID {
		return
	}
	// These hold for the whole match, so a roster need not repeat them.
	known := t.match.Facts
	facts.Game = cmp.Or(facts.Game, known.Game)
	facts.World = cmp.Or(facts.World, known.World)
	facts.Mission = cmp.Or(facts.Mission, known.Mission)
	facts.Scripts = cmp.Or(facts.Scripts, known.Scripts)
	// The other facts change all the time, and the next roster brings them again.
	if facts.World != known.World {
		t.changed()
	}
	t.match.Facts = facts
	for _, h := range t.hcs {
		h.HCFacts = hcs[h.Owner]
	}
}

// End says that a match is over. It comes from the game server, so like a roster it
// makes this node the writer. The end of another match, or a second one, changes nothing.
func (t *Tracker) End(now time.Time, match, result string) {
	t.Advance(now)
	if t.checkMatch(match) != nil || t.match.Ending != nil {
		return
	}
	t.openEpoch()
	t.match.Ending = &registry.Ending{Result: result, At: t.match.Clock}
	event := registry.Event{Kind: registry.EventMatchEnded, Text: "match " + match + " ended", Result: result}
	if result != "" {
		event.Text += ": " + result
	}
	t.raise(event)
}

// applyRefusal notes that a second game server calls this fleet.
func (t *Tracker) applyRefusal(match string, at time.Duration) {
	if t.match.Refused == "" || at-t.match.RefusedAt >= t.config.MatchGuard {
		t.raise(registry.Event{Kind: registry.EventSecondServer, Text: fmt.Sprintf(
			"two game servers call this fleet: match %s has replaced match %s, which is still running", t.match.ID, match)})
	}
	t.match.Refused = match
	t.match.RefusedAt = at
}
