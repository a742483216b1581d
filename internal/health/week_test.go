package health_test

import (
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/internal/supervisor"
	"hcd/registry"
)

var (
	days = flag.Float64("days", 0.3, "how long TestWeek plays")
	seed = flag.Uint64("seed", 1, "what TestWeek plants")
)

// week plays matches with three HCs, plants faults in them, and holds each alert against what it planted.
type week struct {
	*world
	random *rand.Rand
	owners map[string]int
	// undo holds what ends each fault, by the second in which it does.
	undo map[int64][]func()
	// restUntil keeps faults of one game two minutes apart, so that each is a spell of its own.
	restUntil map[string]time.Time
	lastOwner int
	// calm is set for the last match, in which nothing goes wrong.
	calm        bool
	restartedAt time.Time
	counts      map[string]int

	// watched holds those of the spells that may still be owed something.
	spells  []*spell
	watched []*spell
	open    map[trouble]*spell
	// webhookBack is when the webhook works again, and blockedAt the last time that nothing could be delivered.
	webhookBack time.Time
	blockedAt   time.Time
	status      health.Snapshot
	history     *history.Store
}

var hcNames = []string{"A", "B", "C"}

func newWeek(t *testing.T) *week {
	w := &week{
		world: newWorld(t), random: rand.New(rand.NewPCG(*seed, 0)), lastOwner: 10,
		owners: map[string]int{}, undo: map[int64][]func(){}, open: map[trouble]*spell{}, counts: map[string]int{}, restUntil: map[string]time.Time{},
		history: history.Open(t.TempDir(), history.DefaultConfig(), slog.New(slog.DiscardHandler)),
	}
	t.Cleanup(w.history.Close)
	w.subscriber = func(snapshot health.Snapshot, news []registry.Event) {
		w.status = snapshot
		w.history.Record(snapshot, news)
	}
	w.nodes = w.nodes[:2]
	w.connect("C")
	w.play(time.Minute)
	w.end()
	return w
}

func TestWeek(t *testing.T) {
	w := newWeek(t)
	end := w.now.Add(time.Duration(*days * 24 * float64(time.Hour)))
	restartAt := w.now.Add(6 * time.Hour)
	for w.now.Before(end) {
		w.startMatch()
		for until := w.now.Add(w.between(time.Hour, 3*time.Hour)); w.now.Before(until) && w.now.Before(restartAt); {
			w.plant()
			w.pass(w.between(10*time.Second, 15*time.Minute))
		}
		w.rosterGap = 0
		w.settle()
		switch dice := w.random.IntN(10); {
		case !w.now.Before(restartAt):
			restartAt = restartAt.Add(24 * time.Hour)
			w.counts["restarts by hand, in maintenance"]++
			w.maintain(20 * time.Minute)
			w.crashServer()
		case dice == 0:
			w.counts["server crashes with no supervisor"]++
			w.crashServer()
		case dice <= 2:
			w.counts["server crashes with a supervisor"]++
			w.superviseRestart(supervisor.Outage{Cause: "its process ended", Crash: hiveCrash})
		case dice == 3:
			w.counts["planned restarts"]++
			w.superviseRestart(supervisor.Outage{Planned: true})
		default:
			w.endMatch(dice == 4)
		}
	}
	w.calm = true
	w.startMatch()
	w.pass(70 * time.Minute)

	w.checkAgreement()
	for _, what := range slices.Sorted(maps.Keys(w.counts)) {
		t.Logf("%4d %s", w.counts[what], what)
	}
	for _, needed := range []string{"crash loops", "HCs that never rejoined a match", "restarts of hcd with alerts waiting", "alerts of the kind server-down"} {
		if w.counts[needed] == 0 {
			t.Errorf("there were no %s; play more days, or another seed", needed)
		}
	}
}

func (w *week) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(w.random.Int64N(int64(most-least)))).Truncate(time.Second)
}

func (w *week) later(d time.Duration, do func()) {
	at := w.now.Add(d).Unix()
	w.undo[at] = append(w.undo[at], do)
}

func (w *week) connect(name string) {
	w.lastOwner++
	w.owners[name] = w.lastOwner
	w.join(w.lastOwner, name)
}

// startMatch has the HCs register 1 to 3 minutes into a match. Now and then one takes far longer, or stays away.
func (w *week) startMatch() {
	w.counts["matches"]++
	w.begin(fmt.Sprint("match-", w.counts["matches"]))
	w.close(trouble{kind: health.ServerQuiet})
	clear(w.owners)
	absent := trouble{health.TooFew, "A"}
	joinA := func() {
		w.connect("A")
		w.close(absent)
	}
	for _, name := range hcNames[1:] {
		w.later(w.between(time.Minute, 3*time.Minute), func() { w.connect(name) })
	}
	dice := (w.counts["matches"] + 4) % 8
	if dice > 1 || w.calm {
		w.later(w.between(time.Minute, 3*time.Minute), joinA)
	}
	w.pass(3 * time.Minute)
	if server := w.overview.SupervisedServer; server != nil && server.Outage != nil {
		w.endOutage()
		w.close(trouble{kind: health.ServerDown})
	}
	w.pass(w.config.JoinGrace - 3*time.Minute)
	if w.owners["A"] != 0 {
		return
	}
	w.begins(absent, w.config.JoinGrace)
	w.pass(w.between(2*time.Minute, 20*time.Minute))
	if dice == 0 {
		w.counts["HCs that never rejoined a match"]++
		return
	}
	joinA()
	w.pass(2 * time.Minute)
}

// superviseRestart has a supervisor end the HCs and start the server again. The next match ends its outage.
func (w *week) superviseRestart(outage supervisor.Outage) {
	outage.Since = w.now
	w.beginOutage(supervisor.ServerStarting, outage)
	w.stopFaults()
	if outage.Planned {
		w.roster = nil
		w.pass(10 * time.Second)
	} else {
		w.begins(trouble{kind: health.ServerDown}, 0)
	}
	w.quiet = true
	w.pass(w.between(2*time.Minute, 10*time.Minute))
}

// crashLoop has an HC die soon after each first report, for twenty minutes.
func (w *week) crashLoop(name string) {
	w.counts["crash loops"]++
	gone := trouble{health.Gone, name}
	for range 20 {
		w.drop(w.owners[name])
		w.begins(gone, 0)
		w.pass(w.between(40*time.Second, time.Minute))
		w.connect(name)
		w.close(gone)
		w.pass(w.between(6*time.Second, 20*time.Second))
	}
	w.restUntil[name] = w.now.Add(2 * time.Minute)
}

// killAgents stops hcd on every node for a while.
func (w *week) killAgents() {
	w.counts["restarts of hcd"]++
	w.blur(func(*spell) bool { return true }) // an end that is not recorded yet is dated by the next run
	w.outage(w.between(2*time.Second, 90*time.Second))
	w.restartedAt = w.now
}

// breakWebhook takes the webhook down for an hour, and kills the agents halfway through.
func (w *week) breakWebhook() {
	w.counts["hours with the webhook down"]++
	w.webhookBack = w.now.Add(time.Hour)
	w.later(30*time.Minute, func() {
		if slices.ContainsFunc(w.watched, func(s *spell) bool { return s.owesAlert && s.alert == nil }) {
			w.counts["restarts of hcd with alerts waiting"]++
		}
		w.killAgents()
	})
}

func (w *week) endMatch(nextHangs bool) {
	w.end()
	w.stopFaults()
	ended := w.now
	w.pass(w.between(2*time.Second, 10*time.Second))
	w.drop(w.owners["A"])
	w.mute[w.owners["B"]] = true
	w.pass(w.between(2*time.Second, 30*time.Second))
	w.quiet = true
	if !nextHangs {
		w.pass(w.between(2*time.Minute, 10*time.Minute))
		return
	}
	w.pass(w.config.RestartGrace - w.now.Sub(ended))
	w.begins(trouble{kind: health.ServerQuiet}, w.config.RestartGrace)
	w.pass(w.between(2*time.Minute, 20*time.Minute))
}

func (w *week) crashServer() {
	w.stopFaults()
	w.quiet = true
	w.begins(trouble{kind: health.ServerQuiet}, 0)
	w.pass(w.between(2*time.Minute, 10*time.Minute))
}

// settle waits for a second server to go, and a frozen one to wake.
func (w *week) settle() {
	for w.now.Before(w.restUntil["server"]) {
		w.pass(time.Second)
	}
}

// stopFaults ends each fault with its match.
func (w *week) stopFaults() {
	clear(w.undo)
	clear(w.paces)
	clear(w.mute)
	w.facts = registry.Facts{}
	w.drain()
	for open := range w.open {
		if open.kind != health.TooFew { // an HC that stays away is not back because its match has ended
			w.close(open)
		}
	}
}

// plant starts one fault. A quarter of them are too brief to be worth an alert.
func (w *week) plant() {
	lasts := w.between(time.Minute, 15*time.Minute)
	if w.random.IntN(4) == 0 {
		lasts = w.between(time.Second, 8*time.Second)
	}
	name := hcNames[w.random.IntN(len(hcNames))]
	owner := w.owners[name]
	slowly := []pace{crawling, lagging}[w.random.IntN(2)]
	canFail := func(game string) bool {
		return !w.now.Before(w.restUntil[game]) && !w.quiet && w.rival == "" && w.open[trouble{health.TooFew, game}] == nil
	}
	fault := func(what, game string, t trouble, start, stop func()) {
		if !canFail(game) {
			return
		}
		w.restUntil[game] = w.now.Add(lasts + 2*time.Minute)
		w.counts[what]++
		start()
		w.begins(t, 0)
		w.later(lasts, func() { stop(); w.close(t) })
	}
	switch w.random.IntN(19) {
	case 0, 1, 2:
		fault("HC crashes", name, trouble{health.Gone, name}, func() { w.drop(owner) }, func() { w.connect(name) })
	case 3, 4:
		fault("HC freezes", name, trouble{health.Silent, name}, func() { w.mute[owner] = true }, func() { delete(w.mute, owner) })
	case 5, 6:
		fault("HC slow spells", name, trouble{health.Slow, name}, func() { w.paces[owner] = slowly }, func() { delete(w.paces, owner) })
	case 7:
		fault("server slow spells", "server", trouble{kind: health.ServerSlow}, func() { w.paces[game.ServerOwner] = slowly }, func() { delete(w.paces, game.ServerOwner) })
	case 8:
		fault("server freezes", "server", trouble{kind: health.ServerQuiet}, func() { w.quiet = true }, func() { w.quiet = false })
	case 9:
		if len(w.open) == 0 { // it hides which HCs went
			fault("second servers", "server", trouble{kind: health.SecondServer}, func() { w.rival = fmt.Sprint("test-", w.now.Unix()) }, func() { w.rival = "" })
		}
	case 10:
		fault("sides near 144 groups", "server", trouble{health.GroupCap, "WEST"},
			func() { w.facts.Groups = map[string]int{"WEST": 140} }, func() { w.facts.Groups = map[string]int{"WEST": 100} })
	case 11:
		if len(w.open) == 0 {
			fault("drains of every HC", "server", trouble{kind: health.NoHC}, func() {
				w.drain(hcNames...)
				for _, name := range hcNames {
					w.restUntil[name] = w.restUntil["server"]
				}
			}, func() { w.drain() })
		}
	case 12:
		w.counts["other maintenances"]++
		w.maintain(lasts)
	case 13, 14:
		w.killAgents()
	case 17:
		if canFail(name) {
			w.crashLoop(name)
		}
	case 18:
		if !w.webhookDown {
			w.breakWebhook()
		}
	case 16:
		w.counts["spells of late rosters"]++
		w.rosterGap = 7 + w.random.Int64N(3)
		w.later(lasts, func() { w.rosterGap = 0 })
	case 15:
		w.counts["changes of sender"]++
		w.nodes[1].Alerts = !w.nodes[1].Alerts
	}
}

// pass plays on, a second at a time.
func (w *week) pass(d time.Duration) {
	for range d / time.Second {
		for _, at := range slices.Sorted(maps.Keys(w.undo)) {
			if at <= w.now.Unix() { // an outage skips seconds
				for _, do := range w.undo[at] {
					do()
				}
				delete(w.undo, at)
			}
		}
		w.followNoHC()
		w.webhookDown = w.now.Before(w.webhookBack)
		w.sent = nil
		w.play(time.Second)
		for _, alert := range w.sent {
			w.check(alert)
		}
		w.watch()
		if w.now.Unix()%600 == 0 {
			w.history.Flush()
		}
	}
}

// followNoHC records the times in which faults of single HCs happen to leave none.
func (w *week) followNoHC() {
	works := func(m delegation.Member) bool {
		return w.open[trouble{health.Silent, m.Name}] == nil && w.open[trouble{health.Slow, m.Name}] == nil && !w.settings.Drained[m.Name]
	}
	if slices.ContainsFunc(w.roster, works) {
		w.close(trouble{kind: health.NoHC})
	} else if len(w.roster) > 0 {
		w.begins(trouble{kind: health.NoHC}, 0)
	}
}
