//go:build !race

package replica

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// game is the game server, its HCs and an operator, as they really are.
type game struct {
	match  string
	server *simNode
	hcs    []*simHC
	// made numbers matches, owners, groups, work and changes.
	made  int
	picks int
}

type simHC struct {
	delegation.Member
	host     *simNode
	sequence int64
	groups   map[string]int
	receipts []string
	dead     bool
}

func (g *game) next() int { g.made++; return g.made + 2 }

func (w *world) newMatch() {
	w.match, w.server, w.hcs = fmt.Sprint("m", w.next()), w.anyNode(), nil
	for range 3 {
		w.join()
	}
}

func (w *world) join() {
	w.hcs = append(w.hcs, &simHC{
		Member: delegation.Member{Owner: w.next(), Name: fmt.Sprint("HC-", w.random.IntN(4)), Alive: true},
		host:   w.anyNode(), groups: map[string]int{},
	})
}

// play is one step of the game.
func (w *world) play() {
	if w.elapsed%(2*time.Second) == 0 && w.server.core != nil {
		var members []delegation.Member
		for _, h := range w.hcs {
			members = append(members, h.Member)
		}
		_ = w.server.core.roster(w.now(w.server), w.match, members)
	}
	for _, h := range w.hcs {
		if !h.dead && h.host.core != nil && (w.elapsed+time.Duration(h.Owner)*simStep)%time.Second == 0 {
			h.sequence++
			_, _ = h.host.core.tracker.Report(w.now(h.host), delegation.ReceivedReport{Match: w.match, Owner: h.Owner, BeatTo: h.host.name, Report: registry.Report{
				Sequence: h.sequence, FPS: 46, Groups: maps.Clone(h.groups), Receipts: h.receipts,
			}})
			w.reportedAt[h.Owner] = w.elapsed
		}
	}
	if w.lossy && w.chance(30) {
		w.pick(w.anyNode(), "")
	}
	if w.calm {
		return
	}
	switch luck := w.random.IntN(1000); {
	case luck < 25:
		w.pick(w.anyNode(), "")
	case luck < 50:
		w.pick(w.anyNode(), fmt.Sprint("w", w.next()))
	case luck < 60:
		w.resend(w.anyNode())
	case luck < 100:
		w.change(w.anyNode())
	case luck < 108 && len(w.hcs) > 0:
		w.kill(w.hcs[w.random.IntN(len(w.hcs))])
	case luck < 114:
		w.join()
	case luck < 118:
		w.server = w.anyNode()
	case luck < 120:
		w.newMatch()
	case luck < 121 && w.server.core != nil:
		w.server.core.tracker.End(w.now(w.server), w.match, "WEST")
	}
}

// kill crashes or freezes an HC. It leaves the roster some time later.
func (w *world) kill(h *simHC) {
	if c := h.host.core; !h.dead && c != nil && h.sequence > 0 && w.chance(60) {
		c.tracker.Advance(w.now(h.host))
		c.tracker.Hangup(delegation.Hangup{Match: w.match, Owner: h.Owner, Sequence: h.sequence})
		w.sawCrash[h.Owner] = sighting{c, c.tracker.LastRecord(w.now(h.host)).Stamp.Epoch}
	}
	h.dead = true
	w.after(w.upTo(8*time.Second), func() { w.hcs = slices.DeleteFunc(w.hcs, func(other *simHC) bool { return other == h }) })
}

// resend picks lost work again, or cancels it.
func (w *world) resend(n *simNode) {
	if n.core == nil {
		return
	}
	lost, _ := n.core.tracker.Lost(w.now(n), w.match)
	for _, id := range lost {
		if w.chance(70) {
			w.pick(n, id)
		} else {
			_ = n.core.tracker.Cancel(w.now(n), w.match, []string{id})
		}
	}
}

func (w *world) pick(n *simNode, id string) {
	if n.core == nil {
		return
	}
	request := delegation.Request{Match: w.match, Kind: "team", Sizes: []int{1 + w.random.IntN(9)}}
	if id != "" {
		request.IDs = []string{id}
	}
	before := n.core.tracker.View(w.now(n))
	decision, err := n.core.decide(w.now(n), request, true)
	if err != nil || decision.Fallback != "" {
		return
	}
	w.checkPick(n, before, decision.Owners[0], id)
	w.picks++
	for _, h := range w.hcs {
		if h.Owner == decision.Owners[0] && w.chance(85) {
			w.after(w.upTo(time.Second), func() {
				if !slices.Contains(h.receipts, id) {
					h.groups[fmt.Sprint("g", w.next())], h.receipts = request.Sizes[0], slices.Concat(h.receipts, request.IDs)
				}
			})
		}
	}
}

// change makes an operator's write as Replica.Change does. A weight goes to a name
// of its own, so that no later change undoes it.
func (w *world) change(n *simNode) {
	if n.core == nil {
		return
	}
	change := registry.Change{ID: fmt.Sprint("c", w.next()), Action: registry.ActionWeight, Weight: 2}
	if change.Name = change.ID; w.chance(40) {
		change.Action, change.Name = []registry.Action{registry.ActionDrain, registry.ActionUndrain}[w.random.IntN(2)], fmt.Sprint("HC-", w.random.IntN(4))
	}
	p := n.core.propose(w.now(n), registry.Entry{Change: &change}, false)
	w.apply(n, p.entry, func(result registry.Result, err error) {
		if err != nil {
			return
		}
		if n.core.takeResult(w.now(n), p, result); change.Action != registry.ActionWeight {
			return
		}
		status, _ := w.status(n)
		deadline, restores := w.elapsed+maxWait, maps.Clone(w.restores)
		var await func()
		await = func() {
			if everywhere := n.core.savedEverywhere(result.Settings, status.Nodes); everywhere || w.elapsed >= deadline {
				w.acknowledge(change.Name, everywhere, status, restores)
			} else {
				w.later(0, n, await)
			}
		}
		await()
	})
}
