package delegation

import (
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/registry"
)

// Placement is a reservation on its way from the node that made it to the others.
type Placement struct {
	Match string `json:"match"`
	Owner int    `json:"owner"`
	registry.Reservation
	// Lost counts the attempts at this work that the picking node knew to be lost.
	Lost int `json:"lost,omitempty"`
}

func (t *Tracker) applyPlacement(p Placement, at time.Duration) {
	if p.Match != t.match.ID {
		return
	}
	// The picking node may have seen the last attempt lapse before this one has.
	if work := t.match.Work[p.ID]; work.State == registry.WorkSent && len(work.LostOn) < p.Lost {
		t.lose(work.Owner, p.Reservation)
		t.releaseSettled()
	}
	if _, placed := t.placed(p.ID); placed || t.reservations() >= t.config.MaxReservations {
		return
	}
	r := p.Reservation
	h := t.find(p.Owner)
	r.At = at
	t.count(r.Kind, func(tally *registry.Tally) { tally.Sent++ })
	if r.ID != "" {
		t.enter(p.Owner, r)
	}
	t.changed()
	if h == nil { // it went while the pick was on its way here
		t.lose(p.Owner, r)
		return
	}
	h.Reservations = append(h.Reservations, r)
	h.pending += r.Size
	t.startTrial(h, r)
}

func (t *Tracker) reservations() (count int) {
	for _, h := range t.hcs {
		count += len(h.Reservations)
	}
	return count
}

// settle releases the reservations that a report shows to have been created. Work
// with an id goes by its receipt alone. The rest goes by the number of new groups,
// and not by their sizes, since the game leaves units out by chance.
func (t *Tracker) settle(h *hc, report registry.Report) {
	var created, grown int
	for group, units := range report.Groups {
		if before, known := h.Report.Groups[group]; known {
			grown += max(0, units-before)
		} else {
			created++
		}
	}
	if created > 0 {
		h.GroupAt = t.match.Clock
		h.Strikes = 0
	}
	receipts := newReceipts(h.Report, report)
	for _, id := range receipts {
		if static := t.confirm(h, id) == kindStatic; static && grown > 0 {
			grown--
		} else {
			created--
			h.GroupAt = t.match.Clock
			h.Strikes = 0
		}
	}
	if len(receipts) > 0 {
		t.releaseSettled()
	}
	settles := func(r registry.Reservation) bool { return r.ID == "" && report.Sequence >= r.From }
	// Static gunners join groups that exist. They go first, so that a gunner's
	// reservation does not use up a new group of the same report.
	gunners := h.release(grown, func(r registry.Reservation) bool { return r.Kind == kindStatic && settles(r) })
	for _, r := range append(gunners, h.release(created, settles)...) {
		t.count(r.Kind, func(tally *registry.Tally) { tally.Confirmed++ })
	}
}

func newReceipts(before, report registry.Report) []string {
	if slices.Equal(before.Receipts, report.Receipts) {
		return nil
	}
	seen := make(map[string]bool, len(before.Receipts))
	for _, id := range before.Receipts {
		seen[id] = true
	}
	return slices.DeleteFunc(slices.Clone(report.Receipts), func(id string) bool { return seen[id] })
}

// release ends the oldest reservations that fit, up to a number of them, and returns those.
func (h *hc) release(most int, fits func(registry.Reservation) bool) (released []registry.Reservation) {
	if most <= 0 {
		return nil
	}
	h.Reservations = slices.DeleteFunc(h.Reservations, func(r registry.Reservation) bool {
		if len(released) == most || !fits(r) {
			return false
		}
		released = append(released, r)
		h.pending -= r.Size
		return true
	})
	return released
}

// nextSequence returns the lowest sequence with which a report would count.
func (h *hc) nextSequence() int64 {
	if h.Report.Groups == nil {
		return 0
	}
	return h.Report.Sequence + 1
}

// lapse gives up the reservations that are too old, and counts them against the HC.
func (t *Tracker) lapse(h *hc) {
	var groups, units int
	for len(h.Reservations) > 0 && t.listenedSince(h.Reservations[0].At) >= t.config.LapseAfter {
		r := h.Reservations[0]
		h.Reservations = h.Reservations[1:]
		h.pending = h.pending - r.Size
		t.changed()
		// Without an id, nothing tells whether a gunner came.
		if r.Kind == kindStatic && r.ID == "" {
			continue
		}
		groups = groups + 1
		units = units + r.Size
		t.lose(h.Owner, r)
		if r.Kind != kindStatic && !t.stalled(h) && r.At >= h.GroupAt && (h.Strikes == 0 || r.At-h.StrikeAt >= t.config.StallGap) {
			h.Strikes++
			h.StrikeAt = r.At
			h.TrialAt = r.At + t.config.LapseAfter
		}
		if r.ID != "" && !h.Silent {
			t.accuse(h, r)
		}
	}
	if groups > 0 {
		t.raise(h.event(registry.EventLapsed, "did not create %s (%s) within %s",
			english.Count(groups, "group"), english.Count(units, "unit"), english.Duration(t.config.LapseAfter)))
	}
}
