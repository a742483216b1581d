package supervisor

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hcd/registry"
)

var (
	weekLength = flag.Duration("week", 4*time.Hour, "how much of the seeded week to play; 168h is all of it")
	weekSeed   = flag.Uint64("week-seed", 1, "the week's seed")
)

const week, weekFaults = 7 * 24 * time.Hour, 500

// weekPlan is what happens at each second of a week, whether or not anyone supervises.
type weekPlan struct {
	at                             map[time.Duration][]func(*world)
	crashes, freezes, failedStarts int
}

func (p *weekPlan) add(at time.Duration, happen func(*world)) {
	at = at.Truncate(time.Second)
	p.at[at] = append(p.at[at], happen)
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

func newPlan(seed uint64, length time.Duration) *weekPlan {
	p, random := &weekPlan{at: map[time.Duration][]func(*world){}}, rand.New(rand.NewPCG(seed, 2))
	for faults := int(weekFaults * length.Hours() / week.Hours()); faults > 0; {
		seat, freeze := random.IntN(4), random.IntN(3) == 0
		var fates []fate
		for len(fates)+1 < faults && random.IntN(3) == 0 {
			fates = append(fates, []fate{exits, exits, hangs}[random.IntN(3)])
		}
		if faults, p.failedStarts = faults-1-len(fates), p.failedStarts+len(fates); freeze {
			p.freezes++
		} else {
			p.crashes++
		}
		// A fault waits for an HC that works, so that each one takes place.
		var strike func(*world)
		strike = func(w *world) {
			s := w.seats[seat]
			if len(s.games) == 0 || s.games[0].owner == 0 || !s.games[0].healthy() || len(s.fates) > 0 {
				if w.machine != nil {
					p.add(w.now.Sub(epoch)+time.Minute, strike)
				}
			} else if s.fates, s.games[0].frozen = fates, freeze; !freeze {
				w.kill(s, s.games[0])
			}
		}
		p.add(between(random, 0, length), strike)
	}
	for at := between(random, time.Hour, 3*time.Hour); at < length; at += between(random, 2*time.Hour, 4*time.Hour) {
		hangsOn := random.IntN(12)
		p.add(at, func(w *world) { w.tracker.End(w.now, w.match, "WEST"); w.serverDown = true })
		p.add(at+between(random, 2*time.Minute, 10*time.Minute), func(w *world) {
			if w.newMatch(fmt.Sprint("m", at)); hangsOn < 4 && len(w.seats[hangsOn].games) > 0 {
				w.seats[hangsOn].games[0].fate = hangs
			}
		})
		// Within each match, something goes wrong that is not an HC's fault.
		from, lasts := at+between(random, 15*time.Minute, time.Hour), between(random, 10*time.Second, 10*time.Minute)
		switch random.IntN(3) {
		case 0:
			p.add(from, func(w *world) { w.serverDown = true })
			p.add(from+lasts, func(w *world) { w.serverDown = false })
		case 1:
			p.add(from, func(w *world) { w.agentDown = true })
			p.add(from+lasts, func(w *world) { w.agentDown = false })
		default:
			p.add(from, func(w *world) { w.set(func(s *registry.Settings) { s.MaintenanceUntil = w.now.Add(lasts) }) })
		}
	}
	return p
}

// referee fails the test when the supervisor breaks a rule.
type referee struct {
	*world
	starts, ends int
	lastStart    time.Time
	seats        map[*seat]*account
}

type account struct {
	// doomed is set while a start that will fail is under way.
	doomed   bool
	failures int
	failedAt time.Time
	// down is the time for which it could have been brought back, and was not.
	down time.Duration
}

func (r *referee) check(verb Verb, s *seat) {
	fail := func(fault string) { r.t.Fatalf("at %v, %s of %s: %s", r.now.Sub(epoch), verb, s.Name, fault) }
	a := r.seats[s]
	if r.agentDown || r.settings.InMaintenance(r.now) || r.view.Phase != "running" || r.view.RosterAge >= 6 {
		fail("it was not allowed to act")
	}
	if verb == End {
		if r.ends++; s.games[0].healthy() {
			fail("the HC was healthy")
		}
		return
	}
	waits := []time.Duration{0, 15 * time.Second, 30 * time.Second, 15 * time.Minute}
	switch {
	case len(s.games) > 0:
		fail("that is a second copy")
	case r.now.Sub(r.lastStart) < 20*time.Second:
		fail("that is within the stagger")
	case r.now.Sub(a.failedAt) < waits[min(a.failures, 3)]:
		fail("that is within the back-off")
	}
	r.starts, r.lastStart, a.doomed = r.starts+1, r.now, len(s.fates) > 0
}

// review is called between the games' second and the supervisor's.
func (r *referee) review(held bool) {
	const longest = 15*time.Minute + 5*time.Minute + 3*time.Minute // a retry, an HC that hangs on, and a load
	for s, a := range r.seats {
		if a.doomed && len(s.games) == 0 {
			if a.doomed = false; !held {
				a.failures, a.failedAt = a.failures+1, r.now
			}
		}
		if len(s.games) > 0 && s.games[0].owner != 0 && s.games[0].healthy() && !r.agentDown {
			*a = account{}
		} else if !held && !a.doomed && len(s.fates) == 0 {
			if a.down += time.Second; a.down > longest {
				r.t.Fatalf("at %v, %s could have been back long ago", r.now.Sub(epoch), s.Name)
			}
		}
	}
}

// playWeek returns the share of the matches' time in which all four HCs work.
func playWeek(t *testing.T, supervised bool) float64 {
	p, random := newPlan(*weekSeed, *weekLength), rand.New(rand.NewPCG(*weekSeed, 3))
	w := newWorld(t, withLauncher, "A", "B", "C", "D")
	w.loadTime = func() time.Duration { return between(random, time.Minute, 3*time.Minute) }
	r := &referee{world: w, seats: map[*seat]*account{}}
	for _, s := range w.seats {
		r.seats[s] = &account{}
	}
	if w.onAction = r.check; !supervised {
		w.machine = nil
	}
	var playing, allLive, restarts float64
	for at := time.Duration(0); at < *weekLength; at += time.Second {
		w.now = epoch.Add(at)
		// With no supervisor, the operator's daily restart starts every HC, and never fails.
		for _, s := range w.seats {
			if at == 0 || !supervised && at%(24*time.Hour) == 0 {
				s.games, s.fates = nil, nil
				w.spawn(s, joins, 0)
			}
		}
		for _, happen := range p.at[at] {
			happen(w)
		}
		if w.play(); supervised {
			if random.IntN(600) == 0 {
				restarts++
				w.restartSupervisor()
			}
			r.review(w.agentDown || FactsOf(w.now, w.view, w.settings, Overview{}, w.machine.Report()).Hold != "")
			w.supervise()
		}
		if !w.serverDown {
			playing++
			if !slices.ContainsFunc(w.seats, func(s *seat) bool { return len(s.games) == 0 || s.games[0].owner == 0 || !s.games[0].healthy() }) {
				allLive++
			}
		}
	}
	if supervised {
		t.Logf("%v with %d crashes, %d freezes, %d failed starts and %.0f kills of the supervisor: %d starts, %d ends",
			*weekLength, p.crashes, p.freezes, p.failedStarts, restarts, r.starts, r.ends)
		if r.starts < p.crashes || r.ends == 0 {
			t.Error("too little has happened")
		}
	}
	return allLive / playing
}

func TestAWeekUnattended(t *testing.T) {
	with, without := playWeek(t, true), playWeek(t, false)
	t.Logf("all HCs work for %.1f%% of the time with the supervisor, and %.1f%% without", 100*with, 100*without)
	if with < 0.6 || with < 1.5*without {
		t.Error("the supervisor does too little good")
	}
}
