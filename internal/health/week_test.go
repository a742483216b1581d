package health_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/registry"
)

var (
	days = flag.Float64("days", 0.5, "how long TestWeek plays")
	seed = flag.Uint64("seed", 1, "what TestWeek plants")
)

// noticeWithin is how long trouble may last in plain sight before its alert is
// missed. An all-clear has as long.
const noticeWithin = time.Minute

// trouble names what is really wrong, in the words of the alert that it should bring.
type trouble struct {
	kind health.Kind
	name string
}

// spell is the week's own record of one trouble. The judge never sees it.
type spell struct {
	trouble
	from, to time.Time
	// inSight is how long it has lasted, or been over, with nothing to keep hcd from saying so.
	inSight          time.Duration
	alerted, cleared bool
	overdue          bool
}

// week plays matches with three HCs, plants faults in them, and holds each alert against what it planted.
type week struct {
	*world
	random *rand.Rand
	owners map[string]int
	// undo holds what ends each fault, by the second in which it does.
	undo   map[int64][]func()
	spells []*spell
	open   map[trouble]*spell
	counts map[string]int
	// restUntil keeps faults of one game two minutes apart, so that each is a spell of its own.
	restUntil map[string]time.Time
	lastOwner int
}

var hcNames = []string{"A", "B", "C"}

func TestWeek(t *testing.T) {
	w := &week{
		world: newWorld(t, expecting(len(hcNames))), random: rand.New(rand.NewPCG(*seed, 0)), lastOwner: 10,
		owners: map[string]int{}, undo: map[int64][]func(){}, open: map[trouble]*spell{}, counts: map[string]int{}, restUntil: map[string]time.Time{},
	}
	w.end()
	end, restartAt := w.now.Add(time.Duration(*days*24*float64(time.Hour))), w.now.Add(6*time.Hour)
	for w.now.Before(end) {
		w.startMatch()
		for until := w.now.Add(w.between(time.Hour, 3*time.Hour)); w.now.Before(until) && w.now.Before(restartAt); {
			w.plant()
			w.pass(w.between(10*time.Second, 20*time.Minute))
		}
		w.rosterGap = 0
		switch dice := w.random.IntN(8); {
		case !w.now.Before(restartAt):
			restartAt = restartAt.Add(24 * time.Hour)
			w.counts["daily restarts"]++
			w.maintain(20 * time.Minute)
			w.crashServer()
		case dice == 0:
			w.counts["server crashes"]++
			w.crashServer()
		default:
			w.endMatch(dice == 1)
		}
	}
	w.startMatch()
	w.pass(time.Hour)

	for _, s := range w.spells {
		if s.alerted && !s.cleared {
			t.Errorf("no all-clear for %+v", s)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(w.counts)) {
		t.Logf("%4d %s", w.counts[what], what)
	}
	if w.counts["alerts"] < 10 {
		t.Error("too little happened to prove anything")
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

// startMatch has the HCs register 1 to 3 minutes into a match. Now and then one takes far longer.
func (w *week) startMatch() {
	w.counts["matches"]++
	w.begin(fmt.Sprint("match-", w.counts["matches"]))
	w.close(trouble{kind: health.ServerQuiet})
	for _, name := range hcNames[1:] {
		w.later(w.between(time.Minute, 3*time.Minute), func() { w.connect(name) })
	}
	if w.random.IntN(10) > 0 {
		w.pass(w.between(time.Minute, 3*time.Minute))
	} else {
		w.pass(w.config.JoinGrace - w.config.Grace)
		w.begins(trouble{kind: health.TooFew})
		w.pass(w.between(2*time.Minute, 20*time.Minute))
		w.close(trouble{kind: health.TooFew})
	}
	w.connect(hcNames[0])
	w.pass(3 * time.Minute)
}

func (w *week) endMatch(nextHangs bool) {
	w.settle()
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
	w.begins(trouble{kind: health.ServerQuiet})
	w.pass(w.between(2*time.Minute, 20*time.Minute))
}

func (w *week) crashServer() {
	w.settle()
	w.stopFaults()
	w.quiet = true
	w.begins(trouble{kind: health.ServerQuiet})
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
		w.close(open)
	}
}

// plant starts one fault. A quarter of them are too brief to be worth an alert.
func (w *week) plant() {
	lasts := w.between(time.Minute, 15*time.Minute)
	if w.random.IntN(4) == 0 {
		lasts = w.between(time.Second, 8*time.Second)
	}
	name := hcNames[w.random.IntN(len(hcNames))]
	owner, slowly := w.owners[name], []pace{crawling, lagging}[w.random.IntN(2)]
	fault := func(what, game string, t trouble, start, stop func()) {
		if w.now.Before(w.restUntil[game]) || w.quiet || w.rival != "" {
			return
		}
		w.restUntil[game] = w.now.Add(lasts + 2*time.Minute)
		w.counts[what]++
		start()
		w.begins(t)
		w.later(lasts, func() { stop(); w.close(t) })
	}
	switch w.random.IntN(17) {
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
		w.counts["restarts of hcd"]++
		w.outage(w.between(2*time.Second, 90*time.Second))
	case 16:
		w.counts["spells of late rosters"]++
		w.rosterGap = 7 + w.random.Int64N(3)
		w.later(lasts, func() { w.rosterGap = 0 })
	case 15:
		w.counts["changes of sender"]++
		w.nodes[1].Alerts = !w.nodes[1].Alerts
	}
}

func (w *week) begins(t trouble) {
	if w.open[t] == nil {
		w.open[t] = &spell{trouble: t, from: w.now}
		w.spells = append(w.spells, w.open[t])
	}
}

func (w *week) close(t trouble) {
	if s := w.open[t]; s != nil {
		s.to, s.inSight = w.now, 0
		delete(w.open, t)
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
		w.sent = nil
		w.play(time.Second)
		for _, alert := range w.sent {
			w.check(alert)
		}
		w.checkOverdue()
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
		w.begins(trouble{kind: health.NoHC})
	}
}

func (w *week) check(alert notify.Alert) {
	if w.settings.InMaintenance(w.now) {
		w.t.Errorf("sent in maintenance: %+v", alert)
	}
	for _, s := range w.spells {
		over := !s.to.IsZero()
		switch {
		case alert.Kind == notify.Resolved && s.trouble == trouble{alert.Resolves, alert.Name} && s.alerted && !s.cleared && over:
			s.cleared = true
			w.counts["all-clears"]++
			return
		// Reports are 5 s apart, and a state takes 10 s to turn back.
		case s.trouble == trouble{alert.Kind, alert.Name} && !s.alerted && (!over || w.now.Sub(s.to) <= 15*time.Second) &&
			(w.now.Sub(s.from) >= w.config.Grace || alert.Kind == health.Gone):
			s.alerted = true
			w.counts["alerts"]++
			w.counts["alerts of the kind "+string(alert.Kind)]++
			return
		}
	}
	w.t.Errorf("false: %+v", alert)
}

// checkOverdue finds trouble that has had no alert, and alerts that have had no all-clear.
func (w *week) checkOverdue() {
	for _, s := range w.spells {
		if s.overdue || s.cleared || s.alerted == s.to.IsZero() {
			continue
		}
		hidden := w.settings.InMaintenance(w.now) || w.quiet && (s.kind != health.ServerQuiet || s.alerted) || w.rival != "" && s.kind != health.SecondServer
		if s.inSight += time.Second; hidden {
			s.inSight = 0
		}
		if s.overdue = s.inSight > noticeWithin; s.overdue {
			w.t.Errorf("at %v, missed: %+v", w.now, *s)
		}
	}
}
