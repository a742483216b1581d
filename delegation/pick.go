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
	// IDs, if there are any, has the game's own name for each of the groups.
	IDs []string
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

// Pick decides, and reserves each group on its HC. It returns the reservations,
// which the other nodes get among the Inputs.
func (t *Tracker) Pick(now time.Time, request Request) (Decision, []Placement, error) {
	decision, err := t.Peek(now, request)
	if err != nil {
		return decision, nil, err
	}
	if decision.Fallback != "" {
		if len(request.IDs) > 0 {
			t.submit(Input{Cancel: &cancellation{Match: t.match.ID, IDs: request.IDs, Returned: true}})
		}
		return decision, nil, nil
	}
	placements := make([]Placement, 0, len(decision.Owners))
	for i, owner := range decision.Owners {
		if _, placed := t.placed(request.id(i)); !placed {
			placements = append(placements, Placement{Match: t.match.ID, Owner: owner, Lost: len(t.match.Work[request.id(i)].LostOn), Reservation: registry.Reservation{
				Node: t.node, Number: t.nextNumber(), From: t.find(owner).nextSequence(), ID: request.id(i),
				Kind: strings.ToLower(request.Kind), Label: request.Label, Size: decision.Sizes[i],
			}})
		}
	}
	if waiting := t.reservations(); waiting+len(placements) > t.config.MaxReservations {
		return Decision{}, nil, fmt.Errorf("%w: %d groups are waiting to be created, and delegation.max_reservations is %d",
			ErrLimit, waiting, t.config.MaxReservations)
	}
	if len(placements) > 0 {
		t.submit(Input{Number: t.lastNumber, Placements: placements})
	}
	return decision, placements, nil
}

func (r Request) id(group int) string {
	if group < len(r.IDs) {
		return r.IDs[group]
	}
	return ""
}

// Peek decides as Pick does, and reserves nothing.
func (t *Tracker) Peek(now time.Time, request Request) (Decision, error) {
	t.Advance(now)
	if err := t.checkMatch(request.Match); err != nil {
		return Decision{}, err
	}
	name := strings.ToLower(request.Kind)
	kind := t.config.kind(name)
	decision := Decision{Owners: []int{}, Sizes: make([]int, len(request.Sizes))}
	for i, size := range request.Sizes {
		decision.Sizes[i] = cmp.Or(size, kind.Size)
	}
	unplaced := func(id string) bool { _, placed := t.placed(id); return !placed }
	exhausted := func(id string) bool { return unplaced(id) && len(t.match.Work[id].LostOn) >= maxAttempts }

	candidates := t.candidates(name, nil)
	if len(candidates) == 0 && len(request.Sizes) == 1 {
		candidates = t.dueTrials(name)
	}
	switch {
	case len(request.IDs) > 0 && !slices.ContainsFunc(request.IDs, unplaced):
		decision.Owners = t.place(request, nil, decision.Sizes)
		decision.Reason = "this work has been placed before"
	case slices.ContainsFunc(request.IDs, exhausted):
		decision.Fallback = kind.Fallback
		decision.Reason = fmt.Sprintf("this work has been lost %d times", maxAttempts)
	case len(candidates) > 0:
		decision.Owners = t.place(request, candidates, decision.Sizes)
		decision.Reason = fmt.Sprintf("the least loaded of the %s HCs, spread %s", candidates[0].State, kind.Spread)
	case len(t.hcs) == 0:
		decision.Fallback = kind.Fallback
		decision.Reason = "the roster has no HC"
	case !slices.ContainsFunc(t.hcs, func(h *hc) bool { return !h.Silent || h.Report.Groups != nil }):
		// More likely a fault in the reporting than in every HC at once.
		decision.Fallback = FallbackMission
		decision.Reason = "no HC has ever reported, so hcd cannot tell which are alive"
	case slices.ContainsFunc(t.hcs, func(h *hc) bool { return t.ignores(h, name) }):
		decision.Fallback = kind.Fallback
		decision.Reason = "every HC is silent, draining or ignores this kind of work"
	default:
		decision.Fallback = kind.Fallback
		decision.Reason = "every HC is silent or draining"
	}
	if t.settings.Observe {
		decision.Fallback = FallbackMission
		decision.Reason = "observe mode; otherwise: " + decision.Reason
	}
	return decision, nil
}

// place returns an owner for each group. Work that has its HC keeps it, new work
// is spread, and lost work goes to an HC that has not lost it, if there is one.
func (t *Tracker) place(request Request, candidates []*hc, sizes []int) []int {
	kind := strings.ToLower(request.Kind)
	b := batch{sizes: sizes, owners: make([]int, len(sizes))}
	fresh := make([]int, 0, len(sizes))
	lost := []int{}
	for group := range sizes {
		if owner, placed := t.placed(request.id(group)); placed {
			b.owners[group] = owner
		} else if len(t.match.Work[request.id(group)].LostOn) > 0 {
			lost = append(lost, group)
		} else {
			fresh = append(fresh, group)
		}
	}
	t.spread(b, t.config.kind(kind).Spread, fresh, candidates, t.dueTrials(kind))
	for _, group := range lost {
		others := t.candidates(kind, t.match.Work[request.id(group)].LostOn)
		if len(others) == 0 {
			others = candidates
		}
		t.spread(b, spreadBalanced, []int{group}, others, nil)
	}
	return b.owners
}

// candidates returns the HCs of the best state that any is in, but for those that
// ignore the kind and those with the given owners.
func (t *Tracker) candidates(kind string, except []int) []*hc {
	candidates := make([]*hc, 0, len(t.hcs))
	for _, state := range preference {
		for _, h := range t.hcs {
			if h.State == state && !t.ignores(h, kind) && !slices.Contains(except, h.Owner) {
				candidates = append(candidates, h)
			}
		}
		if len(candidates) > 0 {
			break
		}
	}
	return candidates
}
