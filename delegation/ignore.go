package delegation

import (
	"maps"
	"slices"

	"hcd/internal/english"
	"hcd/registry"
)

// ignores reports whether an HC has shown that it does not carry out one kind of
// work. One that carries out nothing at all is stalled instead.
func (t *Tracker) ignores(h *hc, kind string) bool {
	return len(h.Ignored) > 0 && h.Ignored[t.config.knownKind(kind)].Picks >= t.config.StallPicks && !t.stalled(h)
}

func (t *Tracker) ignoredKinds(h *hc) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.Ignored)), func(kind string) bool { return !t.ignores(h, kind) })
}

// accuse counts a lapsed reservation against its HC. Picks that were made together count once.
func (t *Tracker) accuse(h *hc, r registry.Reservation) {
	kind := t.config.knownKind(r.Kind)
	ignored := h.Ignored[kind]
	if ignored.Picks >= t.config.StallPicks || ignored.Picks > 0 && r.At-ignored.PickAt < min(t.config.StallGap, t.config.LapseAfter) {
		return
	}
	h.setIgnored(kind, registry.Ignored{Picks: ignored.Picks + 1, PickAt: r.At, TrialAt: r.At + t.config.LapseAfter})
	if t.ignores(h, kind) {
		t.raise(h.event(registry.EventIgnoring, "ignores %s work, and gets no more of it but a trial every %s", kind, english.Duration(t.config.TrialEvery)))
	}
}

// acquit notes that an HC has carried out work of a kind.
func (t *Tracker) acquit(h *hc, kind string) {
	kind = t.config.knownKind(kind)
	if h.Ignored[kind].Picks > 0 {
		h.Ignored = maps.Clone(h.Ignored)
		delete(h.Ignored, kind)
	}
}

// startTrial notes that an HC which does not work as it should has been given work all the same.
func (t *Tracker) startTrial(h *hc, r registry.Reservation) {
	if t.stalled(h) && r.Kind != kindStatic {
		h.TrialAt = r.At
	}
	if t.ignores(h, r.Kind) {
		kind := t.config.knownKind(r.Kind)
		ignored := h.Ignored[kind]
		ignored.TrialAt = r.At
		h.setIgnored(kind, ignored)
	}
}

// dueTrials returns the HCs whose turn it is to show that they work again. A
// static gunner could not end a stall, as it makes no new group.
func (t *Tracker) dueTrials(kind string) (due []*hc) {
	for _, h := range t.hcs {
		stalled := kind != kindStatic && h.State == registry.StateStalled && t.since(h.TrialAt) >= t.config.TrialEvery
		ignoring := h.State == registry.StateLive && t.ignores(h, kind) && t.since(h.Ignored[t.config.knownKind(kind)].TrialAt) >= t.config.TrialEvery
		if (stalled || ignoring) && !t.suspect(h) {
			due = append(due, h)
		}
	}
	return due
}

func (h *hc) setIgnored(kind string, ignored registry.Ignored) {
	h.Ignored = cloned(h.Ignored)
	h.Ignored[kind] = ignored
}
