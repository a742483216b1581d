package delegation

import (
	"fmt"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/internal/game"
	"hcd/registry"
)

// maxReplaced is how many earlier matches are recognised as such.
const maxReplaced = 8

// Member is one entry of the game server's roster.
type Member struct {
	Owner int
	Name  string
	Alive bool
}

// Roster takes the game server's whole list of HCs and makes this node the writer.
func (t *Tracker) Roster(now time.Time, match string, members []Member) error {
	t.Advance(now)
	members = present(members)
	if len(members) > t.config.MaxHCs {
		return fmt.Errorf("%w: the roster has %d HCs, and delegation.max_hcs is %d", ErrLimit, len(members), t.config.MaxHCs)
	}
	if slices.Contains(t.match.Replaced, match) && t.since(t.match.RosterAt) < t.config.MatchGuard {
		t.submit(Input{Refused: match})
		return fmt.Errorf("%w: %q was replaced by %q; if two game servers are running, each needs a fleet of its own",
			ErrMatch, match, t.match.ID)
	}
	t.openEpoch()
	if match != t.match.ID {
		t.startMatch(match)
	}
	t.match.RosterAt = t.match.Clock

	listed := make([]*hc, len(members))
	for i, member := range members {
		listed[i] = t.enlist(member)
	}
	for _, h := range t.hcs {
		if !slices.Contains(listed, h) {
			t.recordGone(h)
		}
	}
	t.hcs = listed
	t.pruneLedger()
	t.Advance(now)
	return nil
}

// present returns the members that are HCs now, one for each owner.
func present(members []Member) []Member {
	seen := map[int]bool{}
	return slices.DeleteFunc(slices.Clone(members), func(m Member) bool {
		if !m.Alive || m.Owner <= game.ServerOwner || seen[m.Owner] {
			return true
		}
		seen[m.Owner] = true
		return false
	})
}

func (t *Tracker) startMatch(id string) {
	replaced := slices.DeleteFunc(append([]string{t.match.ID}, t.match.Replaced...),
		func(earlier string) bool { return earlier == "" || earlier == id })
	t.match = unshared(registry.Match{
		ID: id, Stamp: t.match.Stamp, Revision: t.match.Revision, Counted: t.match.Counted, Reporters: t.match.Reporters,
		Replaced: replaced[:min(len(replaced), maxReplaced)],
	})
	t.hcs = nil
	t.raise(registry.Event{Kind: registry.EventMatch, Text: "match " + id + " started"})
}

func (t *Tracker) enlist(member Member) *hc {
	h := t.find(member.Owner)
	if h == nil {
		h = &hc{HCRecord: registry.HCRecord{
			Owner: member.Owner, Name: member.Name, State: registry.StateLive, HeardAt: t.match.Clock,
		}}
		t.raise(h.event(registry.EventJoined, "joined"))
	}
	if h.Name != member.Name {
		h.Name = member.Name
		t.changed()
	}
	return h
}

// recordGone notes what an HC leaves behind: the engine hands its units to the
// server, and the work that was on its way is lost.
func (t *Tracker) recordGone(h *hc) {
	event := h.event(registry.EventGone, "is gone: it leaves %s in %s to the server",
		english.Count(h.units, "unit"), english.Count(len(h.Report.Groups), "group"))
	if len(h.Reservations) > 0 {
		event.Text += fmt.Sprintf(", and had not yet created %s of %s", english.Count(len(h.Reservations), "group"), english.Count(h.pending, "unit"))
	}
	event.Groups = len(h.Report.Groups)
	event.Units = h.units
	event.Reservations = len(h.Reservations)
	event.Pending = h.pending
	t.raise(event)
	for _, r := range h.Reservations {
		t.lose(h.Owner, r)
	}
}
