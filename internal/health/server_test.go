package health_test

import (
	"testing"
	"time"

	"hcd/internal/health"
	"hcd/internal/supervisor"
	"hcd/registry"
)

var hiveCrash = &registry.Crash{Code: "C0000005", Module: "HiveExt.dll"}

// tellOfServer is a report of the game server's supervisor.
func (w *world) tellOfServer(change func(*supervisor.ServerStatus)) {
	server := supervisor.ServerStatus{Node: "bravo", PID: 100, State: supervisor.ServerRunning}
	if w.overview.SupervisedServer != nil {
		server = *w.overview.SupervisedServer
	}
	change(&server)
	w.overview.SupervisedServer = &server
	w.overview.Supervisors = []supervisor.Supervisor{{Node: server.Node, Running: true, Age: new(0.0)}}
}

func (w *world) queryShows(query *supervisor.ServerQuery) {
	w.tellOfServer(func(s *supervisor.ServerStatus) { s.Query = query })
}

func (w *world) beginOutage(state supervisor.ServerState, outage supervisor.Outage) {
	w.tellOfServer(func(s *supervisor.ServerStatus) {
		s.State = state
		s.Outage = &outage
		s.Query = nil
		s.PID = 0
	})
}

func (w *world) endOutage() {
	w.tellOfServer(func(s *supervisor.ServerStatus) {
		over := *s.Outage
		over.Until = w.now
		*s = supervisor.ServerStatus{Node: s.Node, PID: 101, State: supervisor.ServerRunning, LastOutage: &over, Unscripted: s.Unscripted}
	})
}

// bringBack plays the rest of a restart, which takes ten minutes and raises no alert.
func (w *world) bringBack() {
	w.t.Helper()
	w.quiet = true
	w.after(8 * time.Minute)
	w.begin(w.match + "+")
	w.after(time.Minute)
	w.join(4, "A")
	w.join(5, "B")
	w.after(time.Minute)
	w.endOutage()
}

func TestServerCrashIsOneAlertWithItsCodeAndModule(t *testing.T) {
	w := newWorld(t)
	crashed := w.now
	w.quiet = true
	w.after(2 * time.Second)
	w.beginOutage(supervisor.ServerEndingHCs, supervisor.Outage{Since: crashed, Cause: "its process ended"})
	w.after(3 * time.Second)
	w.beginOutage(supervisor.ServerStarting, supervisor.Outage{Since: crashed, Cause: "its process ended", Crash: hiveCrash})
	w.after(55*time.Second, "1s bravo: server-down")
	w.lastSaid("the game server is down: its process ended; its log shows the crash C0000005 in HiveExt.dll")
	w.needsAttention("server-down")
	w.bringBack()
	w.after(10*time.Minute, "1s bravo: resolved server-down")
	w.lastSaid("the game server is back after 11 min")
}

func TestFrozenServerThatIsEndedIsOneIncident(t *testing.T) {
	w := newWorld(t)
	froze := w.now
	w.quiet = true
	w.after(5*time.Minute, "54s bravo: server-quiet")
	w.beginOutage(supervisor.ServerEnding, supervisor.Outage{Since: froze, Cause: "it froze"})
	w.bringBack()
	w.after(time.Minute, "1s bravo: resolved server-quiet")
	if got := health.InEvents(w.events); len(got) != 1 || got[0].Kind != health.ServerDown || got[0].Length() != 15*time.Minute {
		t.Errorf("the events record %+v", got)
	}
}

func TestPlannedRestartRaisesNoAlertUnlessItFails(t *testing.T) {
	w := newWorld(t)
	w.beginOutage(supervisor.ServerEndingHCs, supervisor.Outage{Since: w.now, Planned: true, Cause: "it was planned for 04:00"})
	w.roster = nil
	w.after(20 * time.Second)
	w.summaryIs(health.Unknown, "The game server is being started: it was planned for 04:00.")
	w.bringBack()
	w.after(10 * time.Minute)
	w.summaryIs(health.Well, "Nothing needs attention.")

	began := w.now
	w.quiet = true
	w.beginOutage(supervisor.ServerStarting, supervisor.Outage{Since: began, Planned: true})
	w.after(2 * time.Minute)
	w.beginOutage(supervisor.ServerBackingOff, supervisor.Outage{Since: began, Cause: "its start failed"})
	w.after(time.Minute, "1s bravo: server-down")
	w.bringBack()
	w.after(time.Minute, "1s bravo: resolved server-down")
	w.lastSaid("the game server is back after 13 min")
}

func TestCrashWhileTheAgentWasDownIsToldAfterwards(t *testing.T) {
	w := newWorld(t)
	w.beginOutage(supervisor.ServerStarting, supervisor.Outage{Since: w.now, Cause: "its process ended"})
	w.outage(5 * time.Minute)
	w.endOutage()
	w.match = "m2"
	w.after(time.Minute, "1s bravo: server-down", "2s bravo: resolved server-down")
	w.lastSaid("the game server is back after 5 min")
	w.outage(time.Minute)
	w.after(time.Minute)
}

func TestAgentThatRestartsDuringAnOutageTellsOfItOnce(t *testing.T) {
	w := newWorld(t)
	w.beginOutage(supervisor.ServerStartingHCs, supervisor.Outage{Since: w.now, Cause: "its process ended"})
	w.begin("m2")
	w.after(time.Minute, "1s bravo: server-down")
	told := w.overview
	w.outage(time.Second)
	w.overview = supervisor.Overview{SupervisedServer: &supervisor.ServerStatus{Node: "bravo", Stale: true}, Supervisors: []supervisor.Supervisor{{Node: "bravo"}}}
	w.after(2 * time.Second)
	w.overview = told
	w.after(time.Minute)
}

func TestServerThatLoadsIsNotQuiet(t *testing.T) {
	w := newWorld(t)
	w.quiet = true
	w.play(5 * time.Second)
	w.queryShows(&supervisor.ServerQuery{})
	w.after(time.Minute)
	w.queryShows(nil) // it is too busy to answer
	w.after(time.Minute)
	w.summaryIs(health.Unknown, "The game server is loading a mission.")
	w.after(15*time.Minute, "13m5s bravo: server-quiet")

	w.quiet = false
	w.queryShows(&supervisor.ServerQuery{Playing: true})
	w.after(time.Minute, "11s bravo: resolved server-quiet")
	w.quiet = true
	w.after(time.Minute, "54s bravo: server-quiet")
}

func TestProcessThatRunsTwice(t *testing.T) {
	w := newWorld(t)
	w.tellOfServer(func(s *supervisor.ServerStatus) { s.Duplicates = []int{100, 200} })
	w.overview.Supervised = []supervisor.Supervised{{Name: "A", State: supervisor.Held, Duplicates: []int{70, 71}}}
	w.after(time.Minute, "11s bravo: duplicate-process", "11s bravo: duplicate-process A")
	w.lastSaid("A runs more than once, as the processes 70 71; something else starts it too")
	w.overview = supervisor.Overview{}
	w.after(time.Minute, "11s bravo: resolved duplicate-process", "11s bravo: resolved duplicate-process A")
}

func TestFailedCheckSaysWhatStaysOff(t *testing.T) {
	w := newWorld(t)
	w.facts.Checks = []registry.Check{{Name: "echo", State: registry.CheckWaiting}, {Name: "timer", State: registry.CheckFailed, Detail: "it never fired; placing stays off"}}
	w.after(time.Minute, "1s bravo: check-failed timer")
	w.lastSaid("the scripts' check timer has failed: it never fired; placing stays off")
	w.facts.Checks = []registry.Check{{Name: "timer", State: registry.CheckPassed}}
	w.after(time.Minute, "11s bravo: resolved check-failed timer")
}

func TestMissionWithoutScriptsIsJudgedByItsProcesses(t *testing.T) {
	w := newWorld(t)
	hcIs := func(state supervisor.HCState) {
		w.overview.Supervised = []supervisor.Supervised{{Name: "A", State: state}}
	}
	w.quiet = true
	w.tellOfServer(func(s *supervisor.ServerStatus) { s.Unscripted = true })
	w.queryShows(&supervisor.ServerQuery{Playing: true})
	hcIs(supervisor.Running)
	w.after(20 * time.Minute)
	w.summaryIs(health.Well, "Nothing needs attention.")

	w.say(registry.EventHCEnded, "A")
	hcIs(supervisor.BackingOff)
	w.after(time.Minute, "1s bravo: gone A")
	hcIs(supervisor.Running)
	w.after(time.Minute, "11s bravo: resolved gone A")

	w.queryShows(nil)
	w.after(20*time.Minute, "15m10s bravo: server-quiet")
}

func TestEmptyNeedsEvidence(t *testing.T) {
	const staying = "people were playing when the match ended, and may be waiting for the next: 30"
	for what, c := range map[string]struct {
		happen func(*world)
		want   string
	}{
		"the next map loads":   {func(*world) {}, staying},
		"hcd restarts":         {func(w *world) { w.outage(time.Minute) }, staying},
		"they are in the next": {func(w *world) { w.begin("m2") }, "people are playing: 30"},
		"the next has nobody":  {func(w *world) { w.begin("m2"); w.facts.Players = new(0) }, ""},
		"they are in its lobby": {func(w *world) {
			w.begin("m2")
			w.facts.Players = new(0)
			w.queryShows(&supervisor.ServerQuery{Playing: true, People: 2, Names: []string{"Ann", "Bo"}})
		}, "people are playing: 2"},
		"no next match comes":     {func(w *world) { w.play(15 * time.Minute) }, ""},
		"the query shows nobody":  {func(w *world) { w.queryShows(&supervisor.ServerQuery{}) }, ""},
		"the server is seen gone": {func(w *world) { w.beginOutage(supervisor.ServerBackingOff, supervisor.Outage{Since: w.now}) }, ""},
	} {
		w := newWorld(t)
		w.facts.Players = new(30)
		w.play(time.Second)
		w.end()
		w.quiet = true
		w.play(time.Minute)
		c.happen(w)
		w.play(time.Second)
		if got := (health.Goal{Empty: true}).Obstacle(w.assess()); got != c.want {
			t.Errorf("%s: the obstacle is %q, want %q", what, got, c.want)
		}
	}
}

func TestCheckThatFailsInEveryMatchIsToldOnce(t *testing.T) {
	w := newWorld(t).onOneBox()
	checkIs := func(state registry.CheckState) { w.facts.Checks = []registry.Check{{Name: "hc-4", State: state}} }
	nextMatch := func() {
		w.end()
		w.after(time.Minute)
		w.match += "+"
		w.facts.Checks = nil
		w.after(time.Minute)
	}
	checkIs(registry.CheckFailed)
	w.after(time.Minute, "1s bravo: check-failed hc-4")
	for _, outcome := range []registry.CheckState{registry.CheckFailed, registry.CheckFailed, registry.CheckPassed} {
		w.after(time.Minute)
		nextMatch()
		checkIs(registry.CheckWaiting)
		w.after(10 * time.Minute)
		w.needsAttention("check-failed hc-4")
		checkIs(outcome)
	}
	w.after(time.Minute, "11s bravo: resolved check-failed hc-4")

	checkIs(registry.CheckFailed)
	w.after(time.Minute, "1s bravo: check-failed hc-4")
	nextMatch()
	w.after(5*time.Minute, "4m11s bravo: resolved check-failed hc-4")
}

func TestHCsThatTheScriptsCannotSeeAreNotCalledAbsent(t *testing.T) {
	w := newWorld(t).onOneBox()
	w.begin("m2")
	w.facts.Checks = []registry.Check{{Name: "hcs", State: registry.CheckFailed}}
	w.after(10*time.Minute, "1s bravo: check-failed hcs")
}

func TestServerThatWaitsForAPlayerAllNightIsNotQuiet(t *testing.T) {
	for _, ends := range []bool{true, false} {
		w := newWorld(t).onOneBox()
		if ends {
			w.end()
		}
		w.quiet = true
		w.queryShows(&supervisor.ServerQuery{Idle: true})
		w.after(time.Hour)
		w.summaryIs(health.Unknown, "The game server runs, but no mission is playing.")
		w.queryShows(&supervisor.ServerQuery{People: 1})
		w.after(10 * time.Minute)
		// The mission that the player starts never begins.
		w.after(10*time.Minute, "5m10s bravo: server-quiet")
		w.queryShows(&supervisor.ServerQuery{Idle: true})
		w.after(time.Minute, "11s bravo: resolved server-quiet")
		w.lastSaid("the game server is back after 20 min 1 s")
	}
}

func TestChangeToAMissionWithoutScriptsIsNamed(t *testing.T) {
	w := newWorld(t).onOneBox()
	w.quiet = true
	w.queryShows(&supervisor.ServerQuery{})
	w.after(time.Minute)
	w.queryShows(&supervisor.ServerQuery{Playing: true})
	w.after(time.Minute)
	w.summaryIs(health.Unknown, "The game server has sent no roster for 2 min.")
	w.after(time.Hour, "13m10s bravo: server-quiet")
	w.lastSaid("the game server has sent no roster for 15 min 10 s; its Steam query shows that another mission has begun, which may lack hcd's scripts")
}

func TestBootWaitsForTheSupervisorsWord(t *testing.T) {
	boot := func() *world {
		w := newWorld(t).onOneBox()
		w.quiet = true
		w.outage(20 * 24 * time.Hour) // the missions since then had no scripts
		w.overview = supervisor.Overview{SupervisedServer: &supervisor.ServerStatus{Node: "bravo", Stale: true}, Supervisors: []supervisor.Supervisor{{Node: "bravo"}}}
		w.after(2 * time.Minute)
		return w
	}
	w := boot()
	w.tellOfServer(func(s *supervisor.ServerStatus) { s.Stale = false })
	w.beginOutage(supervisor.ServerStarting, supervisor.Outage{Since: w.now, Cause: "its process is gone"})
	w.after(time.Minute, "1s bravo: server-down")
	w.tellOfServer(func(s *supervisor.ServerStatus) { s.Unscripted = true })
	w.endOutage()
	w.after(time.Minute, "1s bravo: resolved server-down")
	w.lastSaid("the game server is back after 1 min")

	boot().after(10*time.Minute, "3m1s bravo: supervisor-stopped bravo", "3m11s bravo: server-quiet")
}
