package delegation

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/registry"
)

const (
	// maxAttempts is how often a piece of work may be lost before the game gets it back.
	maxAttempts = 3
	// rememberFor outlasts the two minutes for which an HC repeats a receipt.
	rememberFor = 5 * time.Minute
)

// cancellation ends hcd's part in some work.
type cancellation struct {
	Match string   `json:"match"`
	IDs   []string `json:"ids"`
	// Returned says that the game still wants the work, and got a fallback for it.
	Returned bool `json:"returned,omitempty"`
}

// Lost lists the work that will not be created, and that has been neither
// picked again nor cancelled. What was lost first comes first.
func (t *Tracker) Lost(now time.Time, match string) ([]string, error) {
	t.Advance(now)
	if err := t.checkMatch(match); err != nil {
		return nil, err
	}
	return t.oldestWork(func(w registry.Work) bool { return w.State == registry.WorkLost }), nil
}

func (t *Tracker) oldestWork(fits func(registry.Work) bool) (ids []string) {
	byTime := map[time.Duration][]string{}
	for id, work := range t.match.Work {
		if fits(work) {
			byTime[work.At] = append(byTime[work.At], id)
		}
	}
	for _, at := range slices.Sorted(maps.Keys(byTime)) {
		slices.Sort(byTime[at])
		ids = append(ids, byTime[at]...)
	}
	return ids
}

// Cancel ends the reservations of work that the game no longer wants.
func (t *Tracker) Cancel(now time.Time, match string, ids []string) error {
	t.Advance(now)
	err := t.checkMatch(match)
	if err == nil {
		t.submit(Input{Cancel: &cancellation{Match: match, IDs: ids}})
	}
	return err
}

func (t *Tracker) applyCancel(c cancellation) {
	for _, id := range c.IDs {
		switch work, known := t.match.Work[id]; {
		case !known || c.Match != t.match.ID || work.State == registry.WorkDone:
		case !c.Returned:
			delete(t.match.Work, id)
			t.changed()
		case work.State == registry.WorkLost:
			t.setWork(id, work, registry.WorkReturned)
			t.raise(registry.Event{Kind: registry.EventLost, Text: fmt.Sprintf(
				"%s work %s was lost %s, and is left to the game's fallback", work.Kind, id, english.Count(len(work.LostOn), "time"))})
		default:
			// A fallback is for a whole batch. If the HC creates this too, that must be told.
			t.setWork(id, work, registry.WorkReturned)
		}
	}
	t.releaseSettled()
}

// placed reports whether an id has its HC, so that a pick of it must only name that HC again.
func (t *Tracker) placed(id string) (owner int, ok bool) {
	work := t.match.Work[id]
	return work.Owner, work.State == registry.WorkSent || work.State == registry.WorkDone
}

// enter notes in the ledger that work was sent to an HC.
func (t *Tracker) enter(owner int, r registry.Reservation) {
	work := t.match.Work[r.ID]
	if len(work.LostOn) > 0 {
		t.count(r.Kind, func(tally *registry.Tally) { tally.Resent++ })
	}
	work.Kind = r.Kind
	work.Owner = owner
	t.setWork(r.ID, work, registry.WorkSent)
}

// lose notes that a reservation will not be created.
func (t *Tracker) lose(owner int, r registry.Reservation) {
	t.count(r.Kind, func(tally *registry.Tally) { tally.Lost++ })
	if work, known := t.match.Work[r.ID]; known {
		work.LostOn = append(slices.Clip(work.LostOn), owner)
		t.setWork(r.ID, work, registry.WorkLost)
	}
}

// confirm takes an HC's receipt for an id, and returns the work's kind if that is known.
func (t *Tracker) confirm(h *hc, id string) (kind string) {
	work, known := t.match.Work[id]
	// Another HC has the work too, or the game has created it by itself.
	twice := known && (work.Owner != h.Owner && work.State != registry.WorkLost || work.State == registry.WorkReturned)
	if twice && !work.Duplicate {
		work.Duplicate = true
		t.setWork(id, work, work.State)
		t.raise(h.event(registry.EventDuplicate, "carried out %s work %s, which had been sent again: it may stand twice", work.Kind, id))
	}
	if work.State != registry.WorkDone {
		work.Owner = h.Owner
		t.setWork(id, work, registry.WorkDone)
		if work.Kind != "" {
			t.count(work.Kind, func(tally *registry.Tally) { tally.Confirmed++ })
		}
	}
	t.acquit(h, work.Kind)
	return work.Kind
}

func (t *Tracker) setWork(id string, work registry.Work, state registry.WorkState) {
	work.State = state
	work.At = t.match.Clock
	t.match.Work[id] = work
	t.changed()
}

// releaseSettled ends the reservations of the work that no longer waits for its HC.
func (t *Tracker) releaseSettled() {
	for _, h := range t.hcs {
		h.release(len(h.Reservations), func(r registry.Reservation) bool {
			return r.ID != "" && t.match.Work[r.ID].State != registry.WorkSent
		})
	}
}

// pruneLedger forgets settled work after a while. Beside the reservations, it
// keeps no more entries than there may be of those, and drops the oldest first.
func (t *Tracker) pruneLedger() {
	maps.DeleteFunc(t.match.Work, func(_ string, w registry.Work) bool {
		return (w.State == registry.WorkDone || w.State == registry.WorkReturned) && t.since(w.At) > rememberFor
	})
	if t.ledgerIsFull() {
		ids := t.oldestWork(func(w registry.Work) bool { return w.State != registry.WorkSent })
		for _, id := range ids[:len(ids)/2] {
			delete(t.match.Work, id)
		}
	}
}

func (t *Tracker) ledgerIsFull() bool {
	return len(t.match.Work) > t.config.MaxReservations+t.reservations()
}

// count changes a kind's tally. A game may name any kind, so only those in the
// settings get one of their own.
func (t *Tracker) count(kind string, change func(*registry.Tally)) {
	kind = t.config.knownKind(kind)
	tally := t.match.Tallies[kind]
	change(&tally)
	t.match.Tallies[kind] = tally
}
