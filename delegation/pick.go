package delegation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hcd/registry"
)

// Request asks for an HC for each of a batch of groups.
type Request struct {
	Match, Kind, Label string
	// Sizes counts each group's units; 0 is the kind's usual size.
	Sizes []int
}

// Decision answers a Request.
type Decision struct {
	// Owners has an HC for each size, in the request's order. With a Fallback
	// it is empty or, in observe mode, what would have been chosen.
	Owners []int `json:"owners"`
	// Sizes are the request's, with the usual size filled in.
	Sizes []int `json:"sizes"`
	// Fallback, if set, is what the game must do instead.
	Fallback string `json:"fallback,omitempty"`
	Reason   string `json:"reason"`
}

// Pick decides, and reserves each group on its HC. It returns the reservations
// for the other nodes to Place.
func (t *Tracker) Pick(now time.Time, request Request) (Decision, []Placement, error) {
	decision, err := t.Peek(now, request)
	if err != nil || decision.Fallback != "" {
		return decision, nil, err
	}
	if waiting := t.reservations(); waiting+len(decision.Owners) > t.config.MaxReservations {
		return Decision{}, nil, fmt.Errorf("%w: %d groups are waiting to be created, and delegation.max_reservations is %d",
			ErrLimit, waiting, t.config.MaxReservations)
	}
	placements := make([]Placement, len(decision.Owners))
	for i, owner := range decision.Owners {
		h := t.find(owner)
		t.reserved++
		placements[i] = Placement{t.match.ID, owner, registry.Reservation{
			Node: t.node, Number: t.reserved, From: h.nextSequence(),
			Kind: strings.ToLower(request.Kind), Label: request.Label, Size: decision.Sizes[i],
		}}
		t.reserve(h, placements[i].Reservation)
	}
	return decision, placements, nil
}

// Peek decides as Pick does, and reserves nothing.
func (t *Tracker) Peek(now time.Time, request Request) (Decision, error) {
	t.Advance(now)
	if t.match.ID == "" {
		return Decision{}, fmt.Errorf("%w: no match is running, as no roster has come from a game server", ErrMatch)
	}
	if request.Match != t.match.ID {
		return Decision{}, fmt.Errorf("%w: the running match is %q, not %q", ErrMatch, t.match.ID, request.Match)
	}
	name := strings.ToLower(request.Kind)
	kind := t.config.kind(name)
	decision := Decision{Owners: []int{}, Sizes: make([]int, len(request.Sizes))}
	for i, size := range request.Sizes {
		decision.Sizes[i] = cmp.Or(size, kind.Size)
	}

	switch candidates := t.candidates(); {
	case len(candidates) > 0:
		decision.Owners = t.spread(kind.Spread, candidates, decision.Sizes, t.dueTrials(name))
		decision.Reason = "the least loaded of the " + candidates[0].State + " HCs, spread " + kind.Spread
	case len(t.hcs) == 0:
		decision.Fallback, decision.Reason = kind.Fallback, "the roster has no HC"
	case !slices.ContainsFunc(t.hcs, func(h *hc) bool { return !h.Silent || h.Report.Groups != nil }):
		// More likely a fault in the reporting than in every HC at once.
		decision.Fallback, decision.Reason = fallbackMission, "no HC has ever reported, so hcd cannot tell which are alive"
	default:
		decision.Fallback, decision.Reason = kind.Fallback, "every HC is silent or draining"
	}
	if t.settings.Observe {
		decision.Fallback, decision.Reason = fallbackMission, "observe mode; otherwise: "+decision.Reason
	}
	return decision, nil
}

// candidates returns the HCs of the best state that any is in.
func (t *Tracker) candidates() []*hc {
	candidates := make([]*hc, 0, len(t.hcs))
	for _, state := range preference {
		for _, h := range t.hcs {
			if h.State == state {
				candidates = append(candidates, h)
			}
		}
		if len(candidates) > 0 {
			break
		}
	}
	return candidates
}

// dueTrials returns the stalled HCs whose turn it is to show that they work
// again. A static gunner could not show it, as it makes no new group.
func (t *Tracker) dueTrials(kind string) (due []*hc) {
	for _, h := range t.hcs {
		if kind != kindStatic && h.State == stateStalled && !t.suspect(h) && t.since(h.TrialAt) >= t.config.TrialEvery {
			due = append(due, h)
		}
	}
	return due
}
