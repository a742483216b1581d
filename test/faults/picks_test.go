//go:build linux

package faults

import (
	"context"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/protocol/literal"
	"hcd/internal/sim"
	"hcd/registry"
)

const probeEvery = 250 * time.Millisecond

// judgeServerPick checks a pick of the match itself. The game server notices
// that its node has restarted only with its next roster.
func (f *fleet) judgeServerPick(pick sim.Pick) {
	if !f.hosts[0].upThrough(pick.Sent.Add(-answerWithin - 2*time.Second)) {
		return
	}
	if pick.Err != nil {
		f.find(checkAnswered, "the game server: %v", pick.Err)
	}
	f.count(func(t *tally) { t.picks = append(t.picks, pick.Took) })
}

// probe asks one node for picks, for as long as ctx lasts.
func (f *fleet) probe(ctx context.Context, h *host) {
	for turn := 0; pause(ctx, probeEvery); turn++ {
		began := time.Now()
		before, err := h.status()
		if err != nil {
			if h.upThrough(began) {
				f.find(checkAnswered, "no status: %v", err)
			}
			continue
		}
		// A peek this large names every HC that the node would pick. A static
		// gunner that is never created counts against no HC.
		request := literal.Array("peek", before.Match, "town", "probe", slices.Repeat([]int{5000}, hcCount))
		if turn%8 == 0 {
			request = literal.Array("pick", before.Match, "static", "probe", []int{1})
		}
		sent := time.Now()
		reply, err := h.call(request)
		took := time.Since(sent)
		after, lost := h.status()
		switch {
		case !h.upThrough(began):
		case err != nil || lost != nil:
			f.find(checkAnswered, "%s: %s: %v, %v", h, request, err, lost)
		case before.Match != "" && before.Match == after.Match:
			f.judgeProbe(h, reply, before, after)
			f.count(func(t *tally) { t.picks = append(t.picks, took) })
		}
	}
}

// judgeProbe checks a reply against what the node knew both before and after it.
func (f *fleet) judgeProbe(h *host, reply string, before, after api.Status) {
	f.observe(h, after.Settings)
	values, _ := literal.Parse(reply)
	if len(values) < 2 || values[0] == "error" {
		f.find(checkAnswered, "%s answered %s", h, reply)
		return
	}
	owners, _ := values[1].([]any)
	for _, owner := range owners {
		if why := shunned(int(owner.(float64)), before, after); why != "" {
			f.find(checkPickable, "%s answered %s, though %v is %s", h, reply, owner, why)
		}
	}
	if slices.ContainsFunc(after.HCs, func(hc delegation.HC) bool { return shunned(hc.Owner, before, after) != "" }) {
		f.count(func(t *tally) { t.shunning++ })
	}
}

// shunned says why an owner could not be picked at any moment between two
// statuses. It goes by the facts in them, not by the state that the node gives.
func shunned(owner int, before, after api.Status) string {
	was, wasListed := listed(before, owner)
	is, isListed := listed(after, owner)
	silentAfter := defaults.Delegation.SilentAfter.Seconds()
	switch {
	case !wasListed && !isListed:
		return "gone"
	case was.ReportAge > silentAfter && is.ReportAge >= was.ReportAge && !excused(was) && !excused(is):
		return "silent"
	case before.Settings.Version == after.Settings.Version && after.Settings.Drained[is.Name]:
		return "draining"
	}
	return ""
}

// excused reports whether an HC's silence may be hcd's own: its node was down for part of it.
func excused(hc delegation.HC) bool { return hc.Stale && hc.State == registry.StateSuspect }

func listed(status api.Status, owner int) (delegation.HC, bool) {
	if i := slices.IndexFunc(status.HCs, func(hc delegation.HC) bool { return hc.Owner == owner }); i >= 0 {
		return status.HCs[i], true
	}
	return delegation.HC{}, false
}
