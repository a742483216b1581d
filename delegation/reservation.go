package delegation

import (
	"slices"
	"time"

	"hcd/registry"
)

// Placement is a reservation on its way from the node that made it to the others.
type Placement struct {
	Match string `json:"match"`
	Owner int    `json:"owner"`
	registry.Reservation
}

// Place counts another node's pick, unless a record brought it first.
func (t *Tracker) Place(now time.Time, placement Placement) {
	t.Advance(now)
	h := t.find(placement.Owner)
	if h == nil || placement.Match != t.match.ID || placement.Number <= t.covered[placement.Node] {
		return
	}
	same := func(r registry.Reservation) bool { return r.Node == placement.Node && r.Number == placement.Number }
	overtaken := placement.Number <= t.match.Counted[placement.Node] && slices.ContainsFunc(h.Reservations, same)
	if !overtaken && t.reservations() < t.config.MaxReservations {
		t.reserve(h, placement.Reservation)
	}
}

func (t *Tracker) reserve(h *hc, r registry.Reservation) {
	r.At = t.match.Clock
	h.Reservations = append(h.Reservations, r)
	h.pending += r.Size
	if t.stalled(h) && r.Kind != kindStatic {
		h.TrialAt = r.At
	}
	if t.match.Counted == nil {
		t.match.Counted = map[string]uint64{}
	}
	t.match.Counted[r.Node] = max(t.match.Counted[r.Node], r.Number)
	t.changed()
}

func (t *Tracker) reservations() (count int) {
	for _, h := range t.hcs {
		count += len(h.Reservations)
	}
	return count
}

// settle releases the reservations that a report shows to have been created.
// Sizes are not matched, since the game leaves units out by chance.
func (t *Tracker) settle(h *hc, report registry.Report) {
	var created, grown int
	for group, units := range report.Groups {
		if before, known := h.Report.Groups[group]; known {
			grown += max(0, units-before)
		} else {
			created++
		}
	}
	// Static gunners join groups that exist. They go first, so that a gunner's
	// reservation does not use up a new group of the same report.
	if grown > 0 {
		h.Reservations = slices.DeleteFunc(h.Reservations, func(r registry.Reservation) bool {
			if grown == 0 || r.Kind != kindStatic || report.Sequence < r.From {
				return false
			}
			grown--
			h.pending -= r.Size
			return true
		})
	}
	if created > 0 {
		h.GroupAt, h.Strikes = t.match.Clock, 0
	}
	for ; created > 0 && len(h.Reservations) > 0 && report.Sequence >= h.Reservations[0].From; created-- {
		h.releaseOldest()
	}
}

// nextSequence returns the lowest sequence with which a report would count.
func (h *hc) nextSequence() int64 {
	if h.Report.Groups == nil {
		return 0
	}
	return h.Report.Sequence + 1
}

func (h *hc) releaseOldest() registry.Reservation {
	oldest := h.Reservations[0]
	h.Reservations = h.Reservations[1:]
	h.pending -= oldest.Size
	return oldest
}

// lapse gives up the reservations that are too old, and counts them against the HC.
func (t *Tracker) lapse(h *hc) {
	var groups, units int
	for len(h.Reservations) > 0 && t.since(h.Reservations[0].At) >= t.config.LapseAfter {
		r := h.releaseOldest()
		t.changed()
		if r.Kind == kindStatic {
			continue
		}
		groups, units = groups+1, units+r.Size
		if !t.stalled(h) && r.At >= h.GroupAt && (h.Strikes == 0 || r.At-h.StrikeAt >= t.config.StallGap) {
			h.Strikes++
			h.StrikeAt, h.TrialAt = r.At, r.At+t.config.LapseAfter
		}
	}
	if groups > 0 {
		t.raise(h.event("lapsed", "did not create %d groups (%d units) within %v", groups, units, t.config.LapseAfter))
	}
}
