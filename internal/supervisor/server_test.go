package supervisor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/internal/game/steam"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// watched is a box that notes what is done to it.
type watched struct {
	*box
	// began is what times are counted from.
	began time.Time
	acted []string
}

func newWatched(t *testing.T, behaviour behaviour, change func(*supervisor.Server)) *watched {
	t.Parallel()
	w := &watched{box: newBox(t, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), change)}
	w.next = behaviour
	w.began = w.now
	w.onAction = func(verb supervisor.Verb, s *slot) {
		w.acted = append(w.acted, fmt.Sprintf("%s %s at %v", verb, s.Start[len(s.Start)-1], w.now.Sub(w.began)))
	}
	return w
}

// settled returns a box with people that has worked for 20 minutes.
func settled(t *testing.T, behaviour behaviour, change func(*supervisor.Server)) *watched {
	w := newWatched(t, behaviour, change)
	w.run(19 * time.Minute)
	w.people = 30
	w.run(time.Minute)
	w.expectAlerts("")
	w.expectWorking()
	w.acted = nil
	w.began = w.now
	return w
}

// expectFirst checks how the list of actions begins, and clears it. Without any given, it must be empty.
func (w *watched) expectFirst(want ...string) {
	w.t.Helper()
	got := strings.ReplaceAll(strings.Join(w.acted, ", "), "-name=", "")
	if !strings.HasPrefix(got, strings.Join(want, ", ")) || len(want) == 0 && got != "" {
		w.t.Fatalf("it did %q\nwant   %q\nwith the server %+v", got, strings.Join(want, ", "), w.status())
	}
	w.acted = nil
}

// expectDone checks when something was first done.
func (w *watched) expectDone(action string, least, most time.Duration) {
	w.t.Helper()
	for _, acted := range w.acted {
		if at, found := strings.CutPrefix(strings.Replace(acted, "-name=", "", 1), action+" at "); found {
			if d, _ := time.ParseDuration(at); d >= least && d <= most {
				return
			}
			break
		}
	}
	w.t.Fatalf("want %s from %v to %v; it did %q, with the server %+v", action, least, most, w.acted, w.status())
}

func (w *watched) expectAlerts(want string) {
	w.t.Helper()
	alerts := w.alerts
	if got := strings.Join(w.takeAlerts(), " "); got != want {
		w.t.Fatalf("the alerts are %q, want %q: %+v", got, want, alerts)
	}
}

func (w *watched) expectState(state supervisor.ServerState, reason string) {
	w.t.Helper()
	if got := w.status(); got.State != state || !strings.Contains(got.Reason, reason) {
		w.t.Fatalf("the server is %s: %s\nwant %s: %s", got.State, got.Reason, state, reason)
	}
}

func (w *watched) expectWorking() {
	w.t.Helper()
	w.expectState(supervisor.ServerRunning, "")
	if !w.everythingWorks() {
		w.t.Fatalf("not everything works after %q: %+v", w.acted, w.snapshot.Supervised)
	}
}

const down = "server-down"

const second, minute, hour = time.Second, time.Minute, time.Hour

func TestACrashGoesThroughTheSequence(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.crash()
	w.run(10 * minute)
	if text := w.alerts[0].Text; !strings.Contains(text, "C0000005 in HiveExt.dll") {
		t.Errorf("the alert is %q", text)
	}
	w.expectFirst("end A at 4s", "end B at 4s", "end C at 4s", "end D at 4s", "archive server at 10s", "before_start server at 12s", "start server at 16s",
		"start A at 3m32s", "start C at 3m34s", "start B at 3m52s", "start D at 3m54s")
	w.expectAlerts(down)
	w.expectWorking()
}

func TestAServerThatKeepsCrashingBacksOffAndIsGivenUp(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	var waits []time.Duration
	for range 5 {
		w.crash()
		crashed := w.now
		for w.running() == nil {
			w.step()
			if w.now.Sub(crashed) == 5*minute {
				w.expectState(supervisor.ServerGivenUp, "gave up after")
			}
		}
		waits = append(waits, w.now.Sub(crashed).Truncate(15*second))
		w.run(minute)
	}
	if want := []time.Duration{15 * second, 15 * second, 30 * second, 15 * minute, 15 * minute}; !slices.Equal(waits, want) {
		t.Errorf("it waited %v", waits)
	}
	w.crash()
	w.run(minute)
	w.order(hour, false)
	w.run(8 * minute)
	w.expectWorking()
	w.expectAlerts(down)
}

func TestOneSignNeverEndsAServer(t *testing.T) {
	for name, c := range map[string]struct {
		behaviour
		strike func(*watched)
	}{
		"its scripts die with people on it":    {strike: func(w *watched) { w.running().noScripts = true }},
		"the same, and it never had a query":   {behaviour{noQuery: true}, func(w *watched) { w.running().noScripts = true }},
		"it is frozen, and Steam shows people": {behaviour{answersFrozen: true}, func(w *watched) { w.running().frozen = true }},
		"only its query dies":                  {strike: func(w *watched) { w.running().noQuery = true }},
		"it is frozen, and never had scripts":  {behaviour{noScripts: true}, func(w *watched) { w.running().frozen = true }},
		"it is frozen after its match's end": {strike: func(w *watched) {
			w.tracker.End(w.now, w.running().match, "WEST")
			w.running().frozen = true
		}},
		"it is empty, and loads for ever": {strike: func(w *watched) {
			w.people = 0
			w.loadTime = func() time.Duration { return 24 * hour }
			w.reload()
		}},
		"the agent is down, and the query too": {strike: func(w *watched) {
			w.agentDown = true
			w.running().noQuery = true
		}},
		"it is frozen in maintenance": {strike: func(w *watched) {
			w.settings.MaintenanceUntil = w.now.Add(2 * hour)
			w.running().frozen = true
		}},
		"its scripts are dead, and the query fails now and then": {strike: func(w *watched) {
			w.running().noScripts = true
			for range 5 {
				w.running().noQuery = true
				w.run(4 * minute)
				w.running().noQuery = false
				w.run(tick)
			}
		}},
		"it is empty, in a mission without scripts": {strike: func(w *watched) {
			w.people = 0
			w.changeMission("plain", true)
		}},
		"its query dies in a mission without scripts": {strike: func(w *watched) {
			w.changeMission("plain", true)
			w.run(10 * minute)
			w.running().noQuery = true
		}},
		"people have come since its last roster, long ago": {behaviour{noQuery: true}, func(w *watched) {
			w.people = 0
			w.run(tick)
			w.running().noScripts = true
			w.settings.MaintenanceUntil = w.now.Add(20 * minute)
			w.people = 30
		}},
		"it is mute for a load of ten minutes": {strike: func(w *watched) {
			w.loadTime = func() time.Duration { return 10 * minute }
			w.reload()
			w.run(tick)
			w.running().noQuery = true
			w.run(10 * minute)
			w.running().noQuery = false
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := settled(t, c.behaviour, nil)
			c.strike(w)
			w.run(30 * minute)
			w.expectFirst()
		})
	}
}

func TestTwoSignsEndAServerAfterKillAfter(t *testing.T) {
	for name, c := range map[string]struct {
		behaviour
		people int
	}{
		"its query stops":            {people: 30},
		"its query shows nobody":     {behaviour: behaviour{answersFrozen: true}},
		"its last roster had nobody": {behaviour: behaviour{noQuery: true}},
	} {
		t.Run(name, func(t *testing.T) {
			w := settled(t, c.behaviour, nil)
			w.people = c.people
			w.run(tick)
			w.running().frozen = true
			w.run(15 * minute)
			w.expectDone("end server", 5*minute, 5*minute+20*second)
			w.expectWorking()
			w.expectAlerts("server-quiet")
		})
	}
}

func TestAServerThatWakesUpAtTheLastMomentIsSpared(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	server := w.running()
	server.frozen = true
	for w.status().State == supervisor.ServerRunning {
		w.step()
	}
	server.frozen = false
	w.run(10 * minute)
	w.expectWorking()
	if w.running() != server {
		t.Errorf("it did %q", w.acted)
	}
}

func TestAServerThatCannotBeEndedGetsItsHCsBack(t *testing.T) {
	w := settled(t, behaviour{unkillable: true}, nil)
	w.order(0, false)
	w.run(10 * minute)
	w.expectWorking()
	w.expectAlerts(down)
}

func TestAPlannedRestartWaits(t *testing.T) {
	at0100 := func(s *supervisor.Server) { s.RestartAt = supervisor.Schedule{{Hour: 1}} }
	for name, c := range map[string]struct {
		behaviour
		// happen comes ten minutes after the restart is due.
		happen func(*watched)
		want   time.Duration
	}{
		"for restart_within":             {happen: func(*watched) {}, want: 2 * hour},
		"for the people to leave":        {happen: func(w *watched) { w.people = 0 }, want: 10 * minute},
		"the same with no scripts":       {behaviour{noScripts: true}, func(w *watched) { w.people = 0 }, 10 * minute},
		"the same with no query":         {behaviour{noQuery: true}, func(w *watched) { w.people = 0 }, 10 * minute},
		"for the match's end":            {happen: func(w *watched) { w.endMatch() }, want: 10 * minute},
		"for the end with no scripts":    {behaviour{noScripts: true}, func(w *watched) { w.running().endedAt = w.now }, 10 * minute},
		"less if an operator asks":       {happen: func(w *watched) { w.order(20*minute, false) }, want: 30 * minute},
		"no longer if one asks":          {happen: func(w *watched) { w.order(5*hour, false) }, want: 2 * hour},
		"for warnings after maintenance": {happen: func(w *watched) { w.settings.MaintenanceUntil = w.now.Add(2 * hour) }, want: 2*hour + 25*minute},
		"for warnings after the supervisor was stopped": {happen: func(w *watched) {
			w.stopSupervisor(w.hosts[0])
			w.after(2*hour, func() { w.startSupervisor(w.hosts[0]) })
		}, want: 2*hour + 25*minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := settled(t, c.behaviour, at0100)
			w.run(40 * minute)
			w.began = w.now
			w.run(10 * minute)
			if status := w.status(); !status.RestartDue || !status.RestartBy.Equal(w.began.Add(2*hour)) {
				t.Errorf("the server is %+v", status)
			}
			c.happen(w)
			w.run(c.want)
			w.expectDone("end server", c.want, c.want+20*second)
			w.expectWorking()
			w.expectAlerts("")
		})
	}
}

func TestARestartThatIsCalledOffOrOvertakenDoesNotCome(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.order(20*minute, false)
	w.run(minute)
	w.order(0, true)
	w.run(30 * minute)
	w.expectFirst()

	w.order(20*minute, false)
	w.run(minute)
	w.crash()
	w.run(10 * minute)
	w.acted = nil
	w.run(30 * minute)
	w.expectFirst()
}

func TestAnOrderIsNotCarriedOutAgainAfterTheStateIsLost(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.loadTime = func() time.Duration { return 10 * second }
	w.order(0, false)
	w.run(40 * second)
	server := w.running()
	w.startSupervisor(w.hosts[0])
	w.run(10 * minute)
	if w.running() != server {
		t.Errorf("it did %q", w.acted)
	}
}

func TestARestartThatWasHeldUpSparesThePeopleWhoHaveCome(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	server := w.running()
	w.people = 0
	w.order(2*hour, false)
	for w.status().State == supervisor.ServerRunning {
		w.step()
	}
	w.stopSupervisor(w.hosts[0])
	w.run(30 * minute)
	w.people = 30
	w.startSupervisor(w.hosts[0])
	w.run(10 * minute)
	w.expectWorking()
	if w.running() != server || !w.status().RestartDue {
		t.Errorf("it did %q, and the server is %+v", w.acted, w.status())
	}
}

func TestRestartAfterMatch(t *testing.T) {
	w := settled(t, behaviour{}, func(s *supervisor.Server) { s.RestartAfterMatch = true })
	w.endMatch()
	w.run(10 * minute)
	w.expectDone("end server", 0, 20*second)
	w.acted = nil
	w.run(30 * minute)
	w.expectFirst()
	w.expectAlerts("")
}

func TestAnOldEndOfAMatchIsNoGoodMoment(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.endMatch()
	w.running().noScripts = true
	w.run(10 * minute)
	w.order(hour, false)
	w.run(30 * minute)
	w.expectFirst()
}

func TestWithoutScriptsAnHCComesBackAndNothingIsEndedForSilence(t *testing.T) {
	w := settled(t, behaviour{noScripts: true}, nil)
	w.hcs[0].processes[0].frozen = true
	w.kill(w.hcs[2], w.hcs[2].processes[0])
	w.run(hour)
	if !slices.Equal(w.acted, []string{"start -name=C at 2s"}) {
		t.Errorf("it did %q", w.acted)
	}
	w.expectAlerts("gone")
}

func TestAnHCComesBackAfterTheRostersHaveStopped(t *testing.T) {
	for name, c := range map[string]struct {
		behaviour
		strike func(*watched)
		alerts string
	}{
		"the scripts die":           {strike: func(w *watched) { w.running().noScripts = true }, alerts: "server-quiet"},
		"the same with no query":    {behaviour{noQuery: true}, func(w *watched) { w.running().noScripts = true }, "server-quiet"},
		"the next mission has none": {strike: func(w *watched) { w.changeMission("plain", true) }, alerts: "gone gone"},
	} {
		t.Run(name, func(t *testing.T) {
			w := settled(t, c.behaviour, nil)
			c.strike(w)
			w.run(6 * minute)
			for _, s := range []*slot{w.hcs[0], w.hcs[2]} {
				w.kill(s, s.processes[0])
			}
			w.run(30 * minute)
			w.running().noScripts = false
			w.run(10 * minute)
			if !slices.Equal(w.acted, []string{"start -name=A at 6m2s", "start -name=C at 6m2s"}) {
				t.Errorf("it did %q", w.acted)
			}
			w.expectWorking()
			w.expectAlerts(c.alerts)
		})
	}
}

func TestHCsWaitForARosterIfTheLastRunSentThem(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.next.noScripts = true
	w.crash()
	w.run(20 * minute)
	w.expectDone("start A", 15*minute, 16*minute)

	w.acted = nil
	w.began = w.now
	w.crash()
	w.run(20 * minute)
	w.expectDone("start A", 3*minute, 4*minute)
}

func TestAnIdleServersHCsAreStartedAfterTwoMinutes(t *testing.T) {
	w := settled(t, behaviour{idle: true}, nil)
	w.people = 0
	w.loadTime = func() time.Duration { return 10 * second }
	w.order(0, false)
	w.run(90 * second)
	if query := w.status().Query; query == nil || !query.Idle {
		t.Errorf("its query shows %+v", query)
	}
	w.run(30 * minute)
	w.expectDone("start A", 2*minute, 3*minute)
	w.expectWorking()
	w.expectAlerts("")
}

func TestAStartWithNoSignOfLifeIsEndedOnlyIfAnEarlierRunGaveOne(t *testing.T) {
	w := newWatched(t, behaviour{noScripts: true, noQuery: true}, nil)
	w.run(hour)
	w.expectState(supervisor.ServerGivenUp, "so hcd does not end it")
	w.expectAlerts(down)
	if !w.everythingWorks() || w.status().Restarts != 0 {
		t.Errorf("it did %q", w.acted)
	}

	w.running().noQuery = false
	w.run(minute)
	w.expectWorking()
	w.acted = nil
	w.began = w.now
	w.crash()
	w.run(20 * minute)
	w.expectDone("end server", 15*minute, 16*minute)
}

func TestAStartThatWorksUnheardIsNotEndedAgainAndAgain(t *testing.T) {
	for name, c := range map[string]struct {
		before behaviour
		after  behaviour
		starts int
	}{
		"only rosters were heard, and it is idle":           {behaviour{noQuery: true}, behaviour{noQuery: true, idle: true}, 1},
		"only rosters were heard, and the mission has none": {behaviour{noQuery: true}, behaviour{noQuery: true, noScripts: true}, 1},
		"only the query was heard, and it has broken":       {behaviour{noScripts: true}, behaviour{noQuery: true, noScripts: true}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := settled(t, c.before, nil)
			w.people = 0
			w.next = c.after
			w.crash()
			w.run(50 * minute)
			if !w.everythingWorks() || w.status().Restarts != c.starts {
				t.Errorf("it did %q", w.acted)
			}
			w.expectAlerts(down)
		})
	}
}

func TestARivalsServerThatHangsIsNotCalledBack(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.next.hangs = true
	w.kill(w.server, w.running())
	rivals := w.spawn(w.server)
	w.run(30 * minute)
	w.expectState(supervisor.ServerGivenUp, "so hcd does not end it")
	if w.running() != rivals || w.status().Outage == nil {
		t.Errorf("it did %q, and the server is %+v", w.acted, w.status())
	}
}

func TestOneLookAtAnEmptyServerIsNoGoodMoment(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.order(hour, false)
	w.run(minute)
	w.people = 0
	w.run(tick)
	w.people = 30
	w.run(minute)
	w.expectFirst()
}

func TestAWrongDateDoesNotStopPlannedRestartsForGood(t *testing.T) {
	w := settled(t, behaviour{}, func(s *supervisor.Server) { s.RestartAt = supervisor.Schedule{{Hour: 1}} })
	w.hosts[0].machine.Memory().Server.Served = w.now.AddDate(1, 0, 0)
	w.people = 0
	w.run(45 * minute)
	w.expectDone("end server", 40*minute, 41*minute)
}

func TestARunningBoxIsAdoptedUntouched(t *testing.T) {
	for name, behaviour := range map[string]behaviour{"scripts": {}, "no scripts": {noScripts: true}, "no sign": {noScripts: true, noQuery: true}} {
		t.Run(name, func(t *testing.T) {
			w := newWatched(t, behaviour, nil)
			for _, s := range append(w.hcs, w.server) {
				w.spawn(s)
			}
			w.run(hour)
			w.expectFirst()
			w.expectWorking()
			w.expectAlerts("")
		})
	}
}

func TestAServerThatIsNotRecognisedKeepsItsHCs(t *testing.T) {
	config := supervisor.DefaultConfig()
	config.Server = supervisor.NewServer(supervisor.Entry{Start: []string{"server"}})
	config.HCs = []supervisor.HC{{Name: "A", Entry: supervisor.Entry{Start: []string{"game"}}}}
	now := time.Now()
	machine := supervisor.New(config, supervisor.Memory{}, now)
	local := map[string]supervisor.Local{
		supervisor.ServerName: {Scanned: true, PortBusy: true, Answer: &steam.Answer{State: steam.Playing}},
		"A":                   {Scanned: true, Processes: []supervisor.Process{{PID: 7}}},
	}
	for i := range 600 {
		if actions, _ := machine.Step(now.Add(time.Duration(i)*second), supervisor.Facts{Hold: "no match has begun"}, local); len(actions) > 0 {
			t.Fatalf("it does %v", actions)
		}
	}
	if server := machine.Report().Server; server.State != supervisor.ServerHeld || !strings.Contains(server.Reason, "its port is in use") {
		t.Errorf("the server is %+v", server)
	}
}

func TestAServerIsStartedWithoutTheAgentButNotInMaintenance(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.settings.MaintenanceUntil = w.now.Add(10 * minute)
	w.run(tick)
	w.agentDown = true
	w.crash()
	w.run(20 * minute)
	w.expectDone("start server", 10*minute, 11*minute)
	w.startAgent()
	w.run(5 * minute)
	w.expectWorking()
}

func TestASupervisorThatMissedTheRestartEndsItsHCsAfterwards(t *testing.T) {
	w := settled(t, behaviour{noScripts: true}, nil)
	w.stopSupervisor(w.hosts[1])
	w.crash()
	w.run(10 * minute)
	w.startSupervisor(w.hosts[1])
	w.run(3 * minute)
	w.expectWorking()
}

func TestADrainedHCOutlastsARestartOfTheServer(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.settings.Drained = map[string]bool{"C": true}
	drained := w.hcs[2].processes[0]
	w.crash()
	w.run(6 * minute)
	w.expectDone("start server", 0, 20*second)
	w.expectState(supervisor.ServerRunning, "")
	if w.hcs[2].processes[0] != drained {
		t.Errorf("it did %q", w.acted)
	}
}

func TestAClockThatWasSetBackGivesNoNegativeTime(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.crash()
	w.run(minute)
	for _, h := range w.hosts {
		w.stopSupervisor(h)
	}
	// To the supervisors, a clock that is set back looks like stored times that lie ahead.
	for _, h := range w.hosts {
		h.stored = []byte(strings.ReplaceAll(string(h.stored), "T00:2", "T02:2"))
		w.startSupervisor(h)
	}
	w.run(8 * minute)
	w.expectWorking()
	outage := w.status().LastOutage
	i := slices.IndexFunc(w.events, func(e registry.Event) bool { return strings.HasPrefix(e.Text, "A is back after 3 min") })
	if outage.Until.Before(outage.Since) || i < 0 {
		t.Errorf("the outage is %+v, and the events %v", outage, w.events[len(w.events)-12:])
	}
}

func TestARestartNowThatMaintenanceHeldForLongWarnsFirst(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.settings.MaintenanceUntil = w.now.Add(20 * minute)
	w.order(0, false)
	w.run(40 * minute)
	w.expectDone("end server", 35*minute, 36*minute)
}

func TestAPortThatStaysBusyIsOneAlertAndNoStart(t *testing.T) {
	w := settled(t, behaviour{}, nil)
	w.portFree = w.now.Add(20 * minute)
	w.order(0, false)
	w.run(10 * minute)
	w.expectState(supervisor.ServerGivenUp, "its port is in use")
	w.run(20 * minute)
	w.expectDone("start server", 20*minute, 21*minute)
	w.expectAlerts(down)
	w.expectWorking()
}
