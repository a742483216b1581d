//go:build !race

package replica

import (
	"bytes"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/registry"
)

var (
	seeds     = flag.Int("seeds", 200, "how many seeds the simulation runs")
	firstSeed = flag.Uint64("seed", 1, "the first of them")
)

// oracle is what the simulation knows to be true, and its checks against that.
type oracle struct {
	failure string
	// acknowledged names the weights that must be in the log, and promised those that each node must have in force.
	acknowledged []string
	promised     map[string][]string
	// restores counts how often each node has been given old or empty files.
	restores map[string]int
	// rolledBack says that caches which pass for later than the log may be about. They hold until a node reads the log.
	rolledBack        bool
	highestGeneration uint64
	// stored holds the events that a node had on its disk when it was killed.
	stored []registry.Event

	records    map[registry.Stamp]registry.Match
	reportedAt map[int]time.Duration
	sawCrash   map[int]sighting
}

type sighting struct {
	by    *core
	epoch int64
}

func newOracle() oracle {
	return oracle{
		promised: map[string][]string{}, restores: map[string]int{},
		records: map[registry.Stamp]registry.Match{}, reportedAt: map[int]time.Duration{}, sawCrash: map[int]sighting{},
	}
}

func (w *world) fail(format string, values ...any) {
	if w.failure == "" {
		w.failure = fmt.Sprintf("at %v: ", w.elapsed) + fmt.Sprintf(format, values...)
	}
}

func (w *world) acknowledge(name string, everywhere bool, status cluster.Status, restores map[string]int) {
	w.acknowledged = append(w.acknowledged, name)
	for _, node := range status.Nodes {
		if everywhere && node.State == cluster.StateAlive && restores[node.Name] == w.restores[node.Name] {
			w.promised[node.Name] = append(w.promised[node.Name], name)
		}
	}
}

func (w *world) expectEventsOn(d files) { w.stored = append(w.stored, loadJournal(d.events).own...) }

func (w *world) forgetNode(n *simNode) {
	w.restores[n.name]++
	w.promised[n.name], w.stored = nil, nil
}

// forgetLog excuses what a repair by hand has thrown away. What is acknowledged after it must last.
func (w *world) forgetLog() {
	weights := w.head.State().Settings.Weights
	w.acknowledged = slices.DeleteFunc(w.acknowledged, func(name string) bool { return weights[name] == 0 })
	w.rolledBack, w.stored = w.head.State().Settings.Generation <= w.highestGeneration, nil
	clear(w.promised)
}

func (w *world) checkPromises(n *simNode) {
	for _, name := range w.promised[n.name] {
		if n.core.tracker.Settings().Weights[name] == 0 && !w.rolledBack {
			w.fail("%s has lost the acknowledged change %s", n.name, name)
		}
	}
}

// checkRecord checks that only the writer authors the match: one stamp is one content, wherever it is seen.
func (w *world) checkRecord(record *registry.Match) {
	if record == nil {
		return
	}
	content := *record
	content.Clock, content.Time = 0, time.Time{}
	first, seen := w.records[record.Stamp]
	if !seen {
		w.records[record.Stamp] = content
	} else if !reflect.DeepEqual(first, content) && !bytes.Equal(seal(first), seal(content)) {
		w.fail("the stamp %+v is on two records:\n%+v\n%+v", record.Stamp, first, content)
	}
}

func (w *world) checkView(n *simNode) {
	// An age leaves out the time that its messages were on their way.
	const slack = 5 * maxLatency
	for _, hc := range n.core.tracker.View(w.now(n)).HCs {
		limit := simSilent
		if hc.Node != "" {
			limit = simSuspect
		}
		if age := w.elapsed - w.reportedAt[hc.Owner]; hc.Reported && hc.State == registry.StateLive && age > limit+slack && !w.skewed() {
			w.fail("%s shows HC %d as live, %v after its last report", n.name, hc.Owner, age)
		}
	}
}

// skewed reports whether hosts disagree on the time of day, which is all that tells the age of a match that is found in the log.
func (w *world) skewed() bool { return w.nodes[0].skew != 0 }

func (w *world) checkPick(n *simNode, view delegation.View, owner int, id string) {
	i := slices.IndexFunc(view.HCs, func(hc delegation.HC) bool { return hc.Owner == owner })
	if i < 0 {
		w.fail("%s picks %d, which is not in its roster", n.name, owner)
		return
	}
	picked := view.HCs[i]
	anyLive := slices.ContainsFunc(view.HCs, func(hc delegation.HC) bool {
		return hc.State == registry.StateLive && !strings.Contains(hc.Reason, "it ignores")
	})
	// Another writer may never have heard of the crash, and then finds it by the time-out.
	crashed := w.sawCrash[owner] == sighting{n.core, n.core.tracker.LastRecord(w.now(n)).Stamp.Epoch} && picked.Reported && picked.State == registry.StateLive
	switch {
	case !n.core.settingsKnown:
		w.fail("%s picks without knowing the settings", n.name)
	case n.core.tracker.Settings().Drained[picked.Name], !picked.TakesWork():
		w.fail("%s picks %+v", n.name, picked)
	case anyLive && picked.State != registry.StateLive && id == "": // lost work prefers any other HC
		w.fail("%s picks %+v beside a live HC", n.name, picked)
	case crashed:
		w.fail("%s picks %+v, whose crash it saw", n.name, picked)
	}
}

// checkEnd checks that the nodes are alike, and agree with the log and the game.
func (w *world) checkEnd() {
	state := w.head.State()
	for _, name := range w.acknowledged {
		if state.Settings.Weights[name] == 0 {
			w.fail("the log has lost the acknowledged change %s", name)
		}
	}
	committed := watermarks{}
	for _, event := range state.Events {
		if committed.covers(event) {
			w.fail("the log has an event twice: %+v", event)
		}
		committed[event.Source] = event.Number
	}
	if i := slices.IndexFunc(w.stored, func(e registry.Event) bool { return !committed.covers(e) }); i >= 0 {
		w.fail("the log lacks an event that was on a disk: %+v", w.stored[i])
	}
	truth := w.match
	for _, h := range w.hcs {
		truth += fmt.Sprintf(" %d:%d+0", h.Owner, registry.Report{Groups: h.groups}.Units())
	}
	for _, n := range w.nodes {
		view := n.core.tracker.View(w.now(n))
		seen := view.Match
		for _, hc := range view.HCs {
			seen += fmt.Sprintf(" %d:%d+%d", hc.Owner, hc.Units, hc.Pending)
		}
		switch events := n.core.journal.all(); {
		case !sameSettings(n.core.tracker.Settings(), state.Settings):
			w.fail("%s has the settings %+v, and the log %+v", n.name, n.core.tracker.Settings(), state.Settings)
		case !slices.EqualFunc(events, state.Events, func(a, b registry.Event) bool { return a.ID == b.ID && a.Text == b.Text }):
			w.fail("%s has the events\n%s\nand the log\n%s", n.name, listed(events), listed(state.Events))
		case slices.ContainsFunc(view.HCs, func(hc delegation.HC) bool { return hc.Stale || hc.State == registry.StateSuspect }):
			w.fail("%s doubts an HC that beats: %+v", n.name, view.HCs)
		case seen != truth:
			w.fail("%s sees %s, and the game is %s", n.name, seen, truth)
		case !slices.Equal(view.Work, w.server.core.tracker.View(w.now(w.server)).Work):
			w.fail("%s counts the work %+v, unlike the writer", n.name, view.Work)
		case !slices.Contains([]registry.EventKind{"", registry.EventNodeUp}, n.core.journal.lastNodeEvent(n.name)):
			w.fail("the history does not say that %s is up", n.name)
		case len(n.core.problems()) > 0:
			w.fail("%s has the problems %q", n.name, n.core.problems())
		}
	}
	if state.Match.ID != w.match {
		w.fail("the log holds match %q, not %q", state.Match.ID, w.match)
	}
}

func listed(events []registry.Event) (list string) {
	for _, event := range events {
		list += fmt.Sprintf("%d %s; ", event.ID, event.Text)
	}
	return list
}

// sent returns the writer's count of picks.
func (w *world) sent() (sent int) {
	if c := w.server.core; c != nil {
		for _, tally := range c.tracker.View(w.now(w.server)).Work {
			sent += tally.Sent
		}
	}
	return sent
}

// simulate plays 20 s of faults, and then lets the fleet settle.
func simulate(seed uint64) *world {
	w := newWorld(seed)
	w.run(20 * time.Second)
	w.calm = true
	w.heal()
	w.run(8 * time.Second)
	// However the messages fare, each pick must count once.
	uncounted := w.picks - w.sent()
	w.lossy = true
	w.run(2 * time.Second)
	w.lossy = false
	w.run(11 * time.Second)
	if missed := w.picks - w.sent() - uncounted; missed != 0 {
		w.fail("the writer has missed %d picks", missed)
	}
	if w.failure == "" {
		w.checkEnd()
	}
	return w
}

func TestSimulation(t *testing.T) {
	var acknowledged, events int
	for seed := *firstSeed; seed < *firstSeed+uint64(*seeds); seed++ {
		w := simulate(seed)
		if w.failure != "" {
			t.Fatalf("%s\nto replay it: go test ./internal/replica -run 'Simulation$' -seed %d -seeds 1", w.failure, seed)
		}
		acknowledged, events = acknowledged+len(w.acknowledged), events+len(w.head.State().Events)
	}
	if t.Logf("%d seeds, %d acknowledged changes, %d events", *seeds, acknowledged, events); events == 0 {
		t.Error("nothing happened")
	}
}

func TestSeedReplaysExactly(t *testing.T) {
	for _, seed := range []uint64{16, 32} {
		if first, second := simulate(seed).trace.Sum64(), simulate(seed).trace.Sum64(); first != second {
			t.Errorf("seed %d: the nodes' messages differ between two runs", seed)
		}
	}
}
