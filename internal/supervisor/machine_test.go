package supervisor

import (
	"slices"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// running returns a world at second 100 whose HCs were started by hand, and report.
func running(t *testing.T, change func(*Config), names ...string) (*world, *seat) {
	w := newWorld(t, change, names...)
	for _, s := range w.seats {
		w.spawn(s, joins, 0)
	}
	w.run(100 * time.Second)
	w.expect("", Running)
	return w, w.seats[0]
}

func withLauncher(c *Config) { c.HCs[0].Start[0], c.HCs[0].Program = "launcher", "game" }

func TestStartsWaitForTheMatchAndAreStaggered(t *testing.T) {
	w := newWorld(t, nil, "A", "B", "C")
	w.serverDown = true
	w.run(9 * time.Second)
	w.expect("", "waiting: no match has begun")
	w.serverDown = false
	w.run(50 * time.Second)
	w.expect("start A at 10, start B at 30, start C at 50", "starting: waiting for its first report")
	w.run(time.Minute)
	w.expect("", Running)
	if hc := w.machine.Report().HCs[0]; hc.Restarts != 0 || hc.PID == 0 {
		t.Errorf("after a first start: %+v", hc)
	}
}

func TestACrashedHCIsStartedAtOnceAndItsLastRelayIsNotTheNewOnes(t *testing.T) {
	w, a := running(t, nil, "A")
	w.relaysOnly, w.loadTime = true, func() time.Duration { return 4 * time.Minute }
	w.kill(a, a.games[0])
	w.run(3 * time.Second)
	w.report(a.ghost, nil)
	w.run(230 * time.Second)
	w.expect("start A at 101", Starting)
	w.run(20 * time.Second)
	w.expect("", Running)
	w.expectEvent(registry.EventHCBack, "A is back after 4 min 4 s")
	if restarts := w.machine.Report().HCs[0].Restarts; restarts != 1 {
		t.Errorf("%d restarts", restarts)
	}
}

func TestAFrozenHCIsEndedAfterKillAfter(t *testing.T) {
	w, a := running(t, nil, "A")
	a.games[0].frozen = true
	w.run(104 * time.Second) // silent from 115
	w.expect("", "running: it is silent")
	w.run(70 * time.Second)
	w.expect("end A at 206, start A at 207", Running)
	w.expectEvent(registry.EventHCEnded, "A was ended: it was silent for 1 min 30 s")
}

func TestAnHCThatRecoversInTimeStartsFromZero(t *testing.T) {
	w, a := running(t, nil, "A")
	for range 3 {
		a.games[0].frozen = true
		w.run(100 * time.Second)
		a.games[0].frozen = false
		w.run(time.Second)
	}
	w.expect("", Running)
}

func TestStalledAndUnlistedCountAsTrouble(t *testing.T) {
	for trouble, health := range map[string]Health{"stalled": {Owner: 4, State: registry.StateStalled, Reported: true}, "out of the roster": {}} {
		w, a := running(t, nil, "A")
		facts, local := Facts{Match: "m1", HCs: map[string]Health{"A": health}}, map[string]Local{"A": {Scanned: true, Age: time.Hour, Processes: []Process{a.games[0].Process}}}
		for second := 1; second <= 91; second++ {
			if actions, _ := w.machine.Step(w.now.Add(time.Duration(second)*time.Second), facts, local); (len(actions) > 0) != (second == 91) {
				t.Fatalf("%s, second %d: %v", trouble, second, actions)
			}
		}
	}
}

func TestFailedStartsBackOffAndAreGivenUpAcrossRestarts(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.Stagger = 0 }, "A")
	w.seats[0].fates = []fate{exits, exits, exits, exits}
	w.run(20 * time.Second)
	w.expect("start A at 2", "backing-off: game ended with exit status 3")
	w.restartSupervisor()
	w.run(5 * time.Minute)
	w.expect("start A at 27, start A at 67", "given-up: gave up after 3 starts: game ended with exit status 3")
	w.restartSupervisor()
	w.run(660 * time.Second)
	w.expect("start A at 977", GivenUp)
	if output := w.machine.Report().HCs[0].Output; output != "no Steam" {
		t.Errorf("the output is %q", output)
	}
	w.run(17 * time.Minute)
	w.expect("start A at 1887", Running)
}

func TestBackoffDoublesUpToItsLimit(t *testing.T) {
	config := DefaultConfig()
	config.GiveUpAfter = 1000
	for failures, want := range map[int]time.Duration{1: 15 * time.Second, 3: time.Minute, 6: maxBackoff, 999: maxBackoff, 1000: config.RetryEvery} {
		if got := config.wait(failures); got != want {
			t.Errorf("after %d failures: %v, want %v", failures, got, want)
		}
	}
}

func TestAnHCThatNeverJoinsIsEndedOnlyIfItsNameHasReported(t *testing.T) {
	w := newWorld(t, nil, "A")
	a := w.seats[0]
	a.fates = []fate{hangs}
	w.run(time.Hour)
	w.expect("start A at 2", "given-up: it did not report within 5 min. No HC of this name ever has")

	w, a = running(t, nil, "A")
	a.fates = []fate{hangs}
	w.kill(a, a.games[0])
	w.run(10 * time.Minute)
	w.expect("start A at 101, end A at 402, start A at 418", Running)
}

func TestAnHCThatHangsOnAfterTheServerRestartsGetsJoinWithin(t *testing.T) {
	w, a := running(t, nil, "A", "B")
	w.serverDown = true
	w.run(10 * time.Minute)
	w.loadTime = func() time.Duration { return 4 * time.Minute }
	w.newMatch("m2")
	a.games[0].fate = hangs
	w.run(10 * time.Minute)
	w.expect("end A at 1002, start A at 1003", Running)
}

func TestNothingIsDoneOrCountedWithoutARunningMatch(t *testing.T) {
	for name, hold := range map[string]func(w *world, on bool){
		"the server is frozen": func(w *world, on bool) { w.serverDown = on },
		"the agent is down":    func(w *world, on bool) { w.agentDown = on },
		"maintenance": func(w *world, on bool) {
			w.set(func(s *registry.Settings) {
				s.MaintenanceUntil = map[bool]time.Time{true: w.now.Add(24 * time.Hour)}[on]
			})
		},
		"the match has ended": func(w *world, on bool) {
			if w.tracker.End(w.now, w.match, "WEST"); !on {
				w.newMatch("m2")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, a := running(t, nil, "A", "B", "C")
			w.relaysOnly = true // so that C seems silent too while the server is
			hold(w, true)
			w.run(10 * time.Second)
			a.games[0].frozen = true
			w.kill(w.seats[1], w.seats[1].games[0])
			w.run(time.Hour)
			w.expect("", "")
			hold(w, false)
			w.run(85 * time.Second)
			if len(w.acted) != 1 || w.acted[0][:7] != "start B" {
				t.Errorf("then it did %v", w.acted)
			}
			w.run(5 * time.Minute)
			if len(w.acted) != 3 || w.acted[1][:5] != "end A" {
				t.Errorf("in the end it did %v", w.acted)
			}
		})
	}
}

func TestAStartThatFailsWithoutAServerIsNotCounted(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.GiveUpAfter = 1 }, "A")
	w.seats[0].fates = []fate{exits}
	w.run(2 * time.Second)
	w.serverDown = true
	w.run(time.Minute)
	w.expect("start A at 2", "waiting: the game server is quiet")
}

func TestADrainedHCIsLeftAlone(t *testing.T) {
	w, a := running(t, nil, "A")
	w.set(func(s *registry.Settings) { s.Drained = map[string]bool{"A": true} })
	a.games[0].frozen = true
	w.run(10 * time.Minute)
	w.expect("", "held: it is drained")
	w.kill(a, a.games[0])
	w.run(10 * time.Minute)
	w.expect("", "held: it is drained")
	w.set(func(s *registry.Settings) { s.Drained = nil })
	w.run(time.Second)
	w.expect("start A at 1301", Starting)
}

func TestTwoProcessesOfOneNameAreBothLeft(t *testing.T) {
	w, a := running(t, nil, "A")
	a.games[0].frozen = true
	second := w.spawn(a, hangs, 0)
	w.run(time.Hour)
	w.expect("", "held: processes 103 and 105 both have its name")
	if len(w.events) != 1 {
		t.Errorf("it said so %d times", len(w.events))
	}
	w.kill(a, second)
	w.run(3 * time.Minute)
	w.expect("end A at 3792, start A at 3793", Running)
}

func TestAnHCThatReportsFromAnUnseenProcessGetsNoSecondCopy(t *testing.T) {
	w := newWorld(t, nil, "A")
	unseen := w.spawn(w.seats[0], joins, time.Hour)
	unseen.ready = w.now
	w.run(30 * time.Minute)
	w.expect("", "held: it reports, but no process here is game with -name=A")
}

func TestALaunchersGameIsAwaitedEvenByTheNextSupervisor(t *testing.T) {
	w := newWorld(t, withLauncher, "A")
	w.launchTime = 40 * time.Second
	for range 150 {
		w.run(time.Second)
		w.restartSupervisor()
	}
	w.run(time.Second)
	w.expect("start A at 2", Running)

	w = newWorld(t, withLauncher, "A")
	w.launchTime = time.Hour
	w.run(310 * time.Second)
	w.expect("start A at 2", "backing-off: no process of game with -name=A came within 5 min")
}

func TestAStartThatWasStoredAndNeverMadeIsMadeAgain(t *testing.T) {
	w := newWorld(t, nil, "A")
	w.dropActions = true
	w.run(2 * time.Second)
	w.restartSupervisor()
	w.dropActions = false
	w.run(2 * time.Minute)
	w.expect("start A at 22", Running)
}

func TestAReusedIDIsAnotherProcess(t *testing.T) {
	w, a := running(t, nil, "A")
	old := a.games[0]
	old.frozen = true
	w.run(100 * time.Second)
	w.kill(a, old)
	w.spawn(a, joins, 0).PID = old.PID
	w.run(5 * time.Minute)
	w.expect("", Running)
}

func TestFreshEachMatchEndsNoHCLateInAMatch(t *testing.T) {
	w, _ := running(t, func(c *Config) { c.FreshEachMatch = true }, "A")
	w.newMatch("m2")
	w.run(10 * time.Minute)
	w.expect("end A at 103, start A at 104", Running)
	w.set(func(s *registry.Settings) { s.MaintenanceUntil = w.now.Add(time.Hour) })
	w.newMatch("m3")
	w.run(2 * time.Hour)
	w.expect("", Running)
}

func TestAProcessThatCannotBeEndedIsGivenUp(t *testing.T) {
	w, a := running(t, nil, "A")
	a.games[0].frozen, a.endError = true, "Access is denied."
	w.run(106 * time.Second)
	w.expect("end A at 206", "given-up: it was silent for 1 min 30 s, but process 103 cannot be ended: Access is denied.")
}

func TestARestartFromLongAgoEndsNoHC(t *testing.T) {
	w, _ := running(t, nil, "A", "B")
	w.set(func(s *registry.Settings) {
		s.Restarts = []registry.Restart{{ID: "r", Names: []string{"A"}, Due: w.now.Add(-24 * time.Hour)}}
	})
	pid := w.machine.Report().HCs[0].PID
	w.run(time.Minute)
	if hc := w.machine.Report().HCs[0]; hc.PID != pid || hc.State != Running {
		t.Errorf("process %d became %+v", pid, hc)
	}
}

func TestNothingIsStartedOrEndedOnAnOldScan(t *testing.T) {
	w, a := running(t, nil, "A", "B")
	w.set(func(s *registry.Settings) {
		s.Restarts = []registry.Restart{{ID: "r", Names: []string{"A"}, Due: w.now, Forced: true}}
	})
	facts := FactsOf(w.now, w.view, w.settings, Overview{}, w.machine.Report())
	actions, _ := w.machine.Step(w.now, facts, map[string]Local{"A": {Processes: []Process{a.games[0].Process}}})
	if len(actions) != 2 || slices.ContainsFunc(actions, func(a Action) bool { return a.Verb != Scan }) {
		t.Errorf("it does %v", actions)
	}
}

func TestCoresAreSetAtTheStartAndAgainOnceLoaded(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.HCs[0].CPUs = []int{1} }, "A")
	w.run(5 * time.Minute)
	w.expect("start A at 2, tune A at 3, tune A at 62", Running)
}

func TestADryRunOnlySays(t *testing.T) {
	w, a := running(t, func(c *Config) { c.HCs[0].Start = append(c.HCs[0].Start, "-password=sesame") }, "A")
	w.machine.DryRun, a.games[0].frozen = true, true
	w.run(5 * time.Minute)
	w.expect("", "running: would end process 103: it was silent for 1 min 30 s")
	w.kill(a, a.games[0])
	w.run(5 * time.Minute)
	w.expect("", "waiting: would start it: game -name=A -password=(hidden)")
}

func TestAClockThatWasSetBackHoldsNoStartUp(t *testing.T) {
	w := newWorld(t, nil, "A")
	late := epoch.Add(24 * time.Hour)
	w.machine = New(w.config, Memory{LastStart: late, HCs: map[string]*Record{"A": {Life: Life{RestartTracker: RestartTracker{Failures: 1, NotBefore: late}}}}}, w.now)
	w.run(time.Minute)
	w.expect("start A at 20", Starting)
}

func TestRestart(t *testing.T) {
	ask := func(w *world, within time.Duration) {
		w.set(func(s *registry.Settings) {
			s.Restarts = []registry.Restart{{ID: "r", Names: []string{"A"}, Due: w.now.Add(within)}}
		})
	}
	outcome := func(w *world, want ...Outcome) {
		w.t.Helper()
		if got := w.machine.Report().Outcomes; !slices.Equal(got, want) {
			w.t.Fatalf("the outcomes are %v, want %v", got, want)
		}
	}
	t.Run("waits for the AI, and is done once across restarts", func(t *testing.T) {
		w, a := running(t, nil, "A", "B")
		a.games[0].groups = map[string]int{"g": 5}
		ask(w, time.Hour)
		w.run(100 * time.Second)
		w.expect("", "running: its restart waits: it still holds AI")
		a.games[0].groups = nil
		for range 50 {
			w.run(time.Second)
			outcome(w)
			w.restartSupervisor()
		}
		w.run(10 * time.Minute)
		w.expect("end A at 201, start A at 202", Running)
		outcome(w, Outcome{"r", "A", ""})
	})
	t.Run("waits no longer than asked, and starts a drained HC", func(t *testing.T) {
		w, a := running(t, nil, "A", "B")
		a.games[0].groups = map[string]int{"g": 5}
		w.set(func(s *registry.Settings) { s.Drained = map[string]bool{"A": true} })
		ask(w, time.Minute)
		w.run(5 * time.Minute)
		w.expect("end A at 160, start A at 161", Running)
	})
	t.Run("is done once although the agent goes down in the middle", func(t *testing.T) {
		w, _ := running(t, nil, "A", "B")
		ask(w, 0)
		w.run(time.Second)
		w.agentDown = true
		w.run(9 * time.Second)
		w.agentDown = false
		w.run(5 * time.Minute)
		w.expect("end A at 101, start A at 112", Running)
		outcome(w, Outcome{"r", "A", ""})
	})
	t.Run("fails with the start", func(t *testing.T) {
		w, a := running(t, nil, "A", "B")
		a.fates = []fate{exits}
		ask(w, 0)
		w.run(15 * time.Second)
		outcome(w, Outcome{"r", "A", "game ended with exit status 3"})
	})
	t.Run("spares an HC that has become the last", func(t *testing.T) {
		w, _ := running(t, nil, "A", "B")
		ask(w, time.Minute)
		w.seats[0].games[0].groups, w.seats[1].games[0].frozen = map[string]int{"g": 5}, true
		w.run(70 * time.Second)
		w.expect("", Running)
		outcome(w, Outcome{"r", "A", "it has become the last HC that can take work"})
	})
	t.Run("cuts the wait of one that was given up", func(t *testing.T) {
		w := newWorld(t, func(c *Config) { c.GiveUpAfter = 1 }, "A")
		w.seats[0].fates = []fate{exits}
		w.run(time.Minute)
		ask(w, time.Hour)
		w.run(2 * time.Minute)
		w.expect("start A at 2, start A at 61", Running)
		outcome(w, Outcome{"r", "A", ""})
	})
}

func TestPasswordsAreHidden(t *testing.T) {
	hc := Entry{Start: []string{"game", `-password="open sesame"`, "-PASS", "tiger", "-login", "ray", "steam1", "sh -c 'x -password=inner'"}, Env: []string{"STEAM_PASSWORD=steam2"}}
	for text, want := range map[string]string{
		"wrong password open sesame, tiger, steam1, steam2":                     "wrong password (hidden), (hidden), (hidden), (hidden)",
		`C:\>game -Password="from a script" -port=2302`:                         `C:\>game -Password=(hidden) -port=2302`,
		"steam.exe -login other its-own -silent":                                "steam.exe -login other (hidden) -silent",
		Entry{Start: []string{"game", "+password", "one", "-pw=two"}}.Command(): "game +password (hidden) -pw=(hidden)",
		hc.Command(): `game -password=(hidden) -PASS (hidden) -login ray (hidden) sh -c 'x -password=(hidden)`,
	} {
		if got := hc.Hide(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// starts steps a machine for an hour with an HC that never has a process, and returns the seconds of its starts.
func starts(change func(*Config), launch Launch) (seconds []int, state HCState) {
	config := DefaultConfig()
	config.HCs = []HC{{Name: "A", Entry: Entry{Start: []string{"game", "-name=A"}}}}
	change(&config)
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	machine, local := New(config, Memory{}, now), Local{Scanned: true}
	for second := range 3600 {
		actions, _ := machine.Step(now.Add(time.Duration(second)*time.Second), Facts{Match: "m1"}, map[string]Local{"A": local})
		if len(actions) > 0 {
			seconds, local.Launch = append(seconds, second), launch
		}
	}
	return seconds, machine.Report().HCs[0].State
}

func TestNoSecondCopyWhileTheFirstCommandRunsUnderAnotherName(t *testing.T) {
	if seconds, state := starts(func(*Config) {}, Launch{Running: true}); len(seconds) != 1 || state != GivenUp {
		t.Errorf("it starts at %v, and is %s", seconds, state)
	}
}

func TestALauncherThatEndsBadlyMayHaveStartedTheGame(t *testing.T) {
	if seconds, _ := starts(withLauncher, Launch{Exited: true, Error: "exit status 1"}); seconds[1] < 300 {
		t.Errorf("it starts at %v", seconds)
	}
	if seconds, _ := starts(withLauncher, Launch{Exited: true, NeverRan: true, Error: "it does not exist"}); seconds[1] != 20 {
		t.Errorf("a missing launcher is tried at %v", seconds)
	}
}

func TestAnHCThatReportedBeforeTheSupervisorBeganIsEnded(t *testing.T) {
	w, a := running(t, nil, "A")
	a.games[0].frozen = true
	w.newMatch("m2")
	a.games[0].fate = hangs
	w.machine = New(w.machine.config, Memory{}, w.now)
	w.run(10 * time.Minute)
	if len(w.acted) != 2 || w.acted[0][:5] != "end A" {
		t.Errorf("it did %v", w.acted)
	}
}

func TestFreshEachMatchLeavesAnHCThatIsStillLoading(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.FreshEachMatch = true }, "A")
	w.run(10 * time.Second)
	w.newMatch("m2")
	w.run(4 * time.Minute)
	w.expect("start A at 2", Running)
}

func TestAnHCThatDiesAfterEachFirstReportBacksOff(t *testing.T) {
	w := newWorld(t, nil, "A")
	a := w.seats[0]
	for range 30 * 60 {
		w.run(time.Second)
		if w.machine.Report().HCs[0].State == Running {
			w.kill(a, a.games[0])
		}
	}
	w.expect("start A at 2, start A at 78, start A at 169, start A at 1131", "given-up: gave up after 4 starts: game ended with exit status 3, only 1 min 2 s after its start")

	// One that has lasted begins anew.
	w.run(20 * time.Minute)
	w.kill(a, a.games[0])
	w.run(2 * time.Minute)
	w.expect("start A at 2093, start A at 3001", Running)
}

func TestNoSecondLauncherWhileTheFirstWaits(t *testing.T) {
	if seconds, state := starts(withLauncher, Launch{Running: true}); len(seconds) != 1 || state != GivenUp {
		t.Errorf("it starts at %v, and is %s", seconds, state)
	}
}

func TestAFailedStartQuotesTheWindows(t *testing.T) {
	w, a := running(t, nil, "A")
	a.fates = []fate{hangs}
	a.windows = []string{"ArmA 2 OA", "Wrong CD key"}
	w.kill(a, a.games[0])
	w.run(310 * time.Second)
	w.expectEvent(registry.EventHCEnded, `A was ended: it did not report within 5 min; its windows are titled ["ArmA 2 OA" "Wrong CD key"]`)
}

func TestAnHCIsNotEndedWhileTheScriptsCannotSeeHCs(t *testing.T) {
	w, a := running(t, nil, "A")
	view := delegation.View{Match: "m2", Phase: delegation.PhaseRunning}
	view.Checks = []registry.Check{{Name: "hcs", State: registry.CheckFailed}}
	local := map[string]Local{"A": {Scanned: true, Age: time.Hour, Processes: []Process{a.games[0].Process}}}
	for second := range 3600 {
		now := w.now.Add(time.Duration(second) * time.Second)
		if actions, _ := w.machine.Step(now, FactsOf(now, view, w.settings, Overview{}, w.machine.Report()), local); len(actions) > 0 {
			t.Fatalf("second %d: %v", second, actions)
		}
	}
}

func TestARosterEntryIsFoundByProcessIDBeforeName(t *testing.T) {
	entry := func(owner int, name string, pid int) delegation.HC {
		return delegation.HC{Owner: owner, Name: name, HCFacts: registry.HCFacts{PID: pid}}
	}
	own := Supervised{Name: "A", PID: 10}
	for name, c := range map[string]struct {
		roster []delegation.HC
		want   []int
	}{
		"all have one name":             {[]delegation.HC{entry(3, "hc", 11), entry(4, "hc", 10)}, []int{4}},
		"another has its name":          {[]delegation.HC{entry(3, "A", 11), entry(4, "hc", 10)}, []int{4}},
		"only another has its name":     {[]delegation.HC{entry(3, "A", 11)}, nil},
		"foreign ids and a shared name": {[]delegation.HC{entry(3, "A", 32), entry(4, "A", 36)}, nil},
		"foreign ids and its own name":  {[]delegation.HC{entry(3, "B", 32), entry(4, "A", 36)}, []int{4}},
		"no ids, and a ghost":           {[]delegation.HC{entry(3, "A", 0), entry(4, "A", 0)}, []int{3, 4}},
	} {
		var owners []int
		for _, found := range entriesOf(c.roster, own, []Supervised{own, {Name: "B", PID: 11}}) {
			owners = append(owners, found.Owner)
		}
		if !slices.Equal(owners, c.want) {
			t.Errorf("%s: %v, want %v", name, owners, c.want)
		}
	}
}
