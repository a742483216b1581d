// Package historytest makes up months of history, for tests and benchmarks.
package historytest

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/internal/health"
	"hcd/internal/history"
	"hcd/registry"
)

// Plan says what to make up. The matches are named m1, m2 and so on, and the HCs HC-1, HC-2 and so on.
//
// Each match begins with a start of the server. After every fourth the server crashes, and its
// run has a new script error. After the others it is restarted on purpose.
type Plan struct {
	// Until is when the last match's time is up.
	Until   time.Time
	Matches int
	HCs     int
	// Losses is how often in each match an HC leaves for LossLength. Each makes EventsOfLoss events.
	Losses int
}

// The figures of every Plan. A match's last Pause is the server's restart.
const (
	MatchLength  = 6 * time.Hour
	Pause        = 2 * time.Minute
	LossLength   = time.Minute
	EventsOfLoss = 4
)

// NinetyDays is a full history of 16 HCs that never rest.
func NinetyDays(until time.Time) Plan {
	return Plan{Until: until, Matches: 90 * 4, HCs: 16, Losses: 12}
}

// Fill writes a history into a data directory, on which an agent can then be started.
func Fill(t testing.TB, dir string, plan Plan) {
	t.Helper()
	config := history.DefaultConfig()
	w := writer{Plan: plan, store: history.Open(dir, config, slog.New(slog.DiscardHandler)), random: rand.New(rand.NewPCG(1, 1))}
	w.now = plan.Until.Add(-time.Duration(plan.Matches) * MatchLength).Truncate(time.Second)
	for number := 1; number <= plan.Matches; number++ {
		step := history.Step * time.Second
		if plan.Until.Sub(w.now) > config.Detail {
			step = time.Minute // no more than that would be kept
		}
		w.play(fmt.Sprint("m", number), step)
		w.restart(number)
	}
	w.store.Close()
	if problem := w.store.Problem(); problem != "" {
		t.Fatal(problem)
	}
}

type writer struct {
	Plan
	store  *history.Store
	random *rand.Rand
	now    time.Time
	view   delegation.View
	// events wait for the next snapshot. raised and snapshots count all so far.
	events    []registry.Event
	raised    uint64
	snapshots int
}

func (w *writer) raise(event registry.Event) {
	w.raised++
	event.Match = w.view.Match
	event.Source = "historytest"
	event.Number = w.raised
	w.events = append(w.events, event)
}

func (w *writer) record() {
	w.store.Record(health.Snapshot{Observation: health.Observation{Now: w.now, View: w.view}}, w.events)
	w.events = nil
	w.snapshots++
	if w.snapshots%500 == 0 {
		w.store.Flush()
	}
}

func hcName(index int) string { return fmt.Sprint("HC-", index+1) }

func (w *writer) play(id string, step time.Duration) {
	const length = MatchLength - Pause
	began := w.now
	w.view = delegation.View{Match: id, Phase: delegation.PhaseRunning}
	w.view.World = "Chernarus"
	w.raise(registry.Event{Time: w.now, Kind: registry.EventServerStarted, Text: "the game server was started"})
	w.raise(registry.Event{Time: w.now, Kind: registry.EventMatch, Text: "match " + id + " started"})
	for i := range w.HCs {
		w.raise(registry.Event{Time: w.now, Kind: registry.EventJoined, Name: hcName(i), Owner: 4 + i, Text: hcName(i) + " joined"})
	}
	between := (length - LossLength) / time.Duration(w.Losses+1)
	lost := 0
	for age := time.Duration(0); age <= length; age += step {
		w.now = began.Add(age)
		w.view.MatchAge = age.Seconds()
		for ; lost < w.Losses && time.Duration(lost+1)*between+LossLength <= age; lost++ {
			w.lose(lost)
		}
		w.vary()
		w.record()
	}
}

// lose tells of an HC that is back now.
func (w *writer) lose(number int) {
	name := hcName(number % w.HCs)
	owner := 4 + number
	loss := health.Incident{Kind: health.Gone, Name: name, Owner: owner, Text: name + " is gone", Since: w.now.Add(-LossLength)}
	w.raise(registry.Event{Time: loss.Since, Kind: registry.EventGone, Name: name, Owner: owner, Units: 90, Text: loss.Text})
	w.raise(loss.Event(loss.Since))
	w.raise(registry.Event{Time: w.now, Kind: registry.EventJoined, Name: name, Owner: owner + w.HCs, Text: name + " joined"})
	w.raise(loss.Ended(w.now, name+" is back").Event(w.now))
}

// vary makes the games fuller and slower as the match goes on.
func (w *writer) vary() {
	hours := int(w.view.MatchAge / 3600)
	w.view.Players = new(10 + 5*hours)
	w.view.Server = delegation.Server{Reported: true, Units: 20, Groups: 4, FPS: float64(44 - 4*hours + w.random.IntN(5))}
	w.view.HCs = make([]delegation.HC, w.HCs)
	for i := range w.view.HCs {
		units := 30 + 10*hours + w.random.IntN(10)
		w.view.HCs[i] = delegation.HC{
			Owner: 4 + i, Name: hcName(i), State: registry.StateLive, Reported: true,
			Units: units, Load: float64(units), Groups: units / 6, FPS: float64(40 + w.random.IntN(8)),
		}
	}
}

func (w *writer) restart(number int) {
	w.view = delegation.View{Match: w.view.Match, Stale: true, MatchAge: w.view.MatchAge + Pause.Seconds(), RosterAge: Pause.Seconds()}
	run := &registry.Run{File: "arma2oaserver.RPT"}
	if number%4 != 0 {
		w.raise(registry.Event{Time: w.now, Kind: registry.EventServerEnded, Planned: true, Run: run, Text: "the game server was ended for a planned restart"})
		w.now = w.now.Add(Pause)
		w.record()
		return
	}
	run.Crash = &registry.Crash{Code: "C0000005", Address: "1BD2262B", Module: "HiveExt.dll"}
	run.ScriptErrors = []registry.ScriptError{{File: `mpmissions\m.Chernarus\a.sqf`, Line: number, Text: "Missing )", Count: 4, New: true}}
	down := health.Incident{Kind: health.ServerDown, Text: "the game server is down: its process ended", Since: w.now}
	w.raise(registry.Event{Time: w.now, Kind: registry.EventServerEnded, Run: run, Text: "the game server's process ended"})
	w.raise(down.Event(w.now))
	w.now = w.now.Add(Pause)
	w.raise(down.Ended(w.now, "the game server is back").Event(w.now))
	w.record()
}
