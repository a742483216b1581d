package supervisor_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"hcd/internal/supervisor"
)

var (
	monthLength = flag.Duration("month", 13*time.Hour, "how long to play around each change of summer time; 360h makes a month in all")
	monthGap    = flag.Duration("month-gap", 25*time.Minute, "the mean time between two faults")
	monthSeed   = flag.Uint64("month-seed", 1, "the month's seed")
)

// trouble is something that happens to a box on which everything works.
type trouble struct {
	name   string
	strike func(*month)
	// alerts lists the kinds of the alerts that it must give.
	alerts string
}

var troubles = []trouble{
	{"a crash", func(m *month) { m.crash() }, down},
	{"a freeze", func(m *month) { m.running().frozen = true }, "server-quiet"},
	{"a freeze with a stale answer", func(m *month) {
		m.running().frozen = true
		m.running().answersFrozen = true
		m.emptyAfter(20 * time.Minute)
	}, "server-quiet"},
	{"scripts that die on a full server", func(m *month) {
		m.running().noScripts = true
		m.emptyAfter(20 * time.Minute)
	}, "server-quiet"},
	{"an admin's #restart or change of mission", func(m *month) { m.reload() }, ""},
	{"a change to a mission without scripts, and back", func(m *month) {
		server := m.running()
		m.changeMission("plain", true)
		m.after(20*time.Minute, func() {
			if m.running() == server {
				m.changeMission("", false)
			}
		})
	}, ""},
	{"the end of a match", func(m *month) { m.endMatch() }, ""},
	{"a port that outlives its process", func(m *month) {
		m.crash()
		m.portFree = m.now.Add(m.between(10*time.Second, 4*time.Minute))
	}, down},
	{"a hook that fails", func(m *month) {
		m.hookError = "exit status 1"
		m.ask(0)
	}, down},
	{"a hook that hangs", func(m *month) {
		m.hookError = "it still ran after 15 min"
		m.hookTime = 15 * time.Minute
		m.crash()
	}, down},
	{"a start that hangs", func(m *month) {
		m.next.hangs = true
		m.crash()
		m.after(10*time.Minute, func() { m.next.hangs = false })
	}, down},
	{"a rival's restart", func(m *month) {
		m.kill(m.server, m.running())
		m.spawn(m.server)
	}, down},
	{"a rival's second copy", func(m *month) {
		s := append([]*slot{m.server}, m.hcs...)[m.random.IntN(5)]
		second := m.spawn(s)
		m.after(3*time.Minute, func() { m.kill(s, second) })
	}, "duplicate-process"},
	{"an operator's restart", func(m *month) { m.ask(20 * time.Minute) }, ""},
	{"an HC's crash", func(m *month) {
		s := m.hcs[m.random.IntN(4)]
		m.kill(s, s.processes[0])
	}, "gone"},
	{"an HC's freeze", func(m *month) { m.hcs[m.random.IntN(4)].processes[0].frozen = true }, "silent"},
}

// month strikes a box with troubles, and fails the test when a supervisor breaks a rule.
type month struct {
	*box
	random *rand.Rand

	// A planned restart has been due since dueAt, and may cut a match short from cutAt. warnedAt is when that was first shown.
	dueAt    time.Time
	cutAt    time.Time
	warnedAt time.Time
	dueDay   int
	// condemned is the server that may be ended, with its HCs.
	condemned *process

	// victims counts the kills of the agent and the supervisors, which go through every step of a restart in turn.
	victims int
	struck  map[string]int
}

func (m *month) between(least, most time.Duration) time.Duration {
	return least + time.Duration(m.random.Int64N(int64(most-least)))
}

// emptyAfter has the server full for a while, and then empty until it is restarted.
func (m *month) emptyAfter(d time.Duration) {
	m.people = 30
	m.after(d, func() { m.people = 0 })
}

func (m *month) ask(within time.Duration) {
	m.order(within, false)
	m.due(within)
}

func (m *month) due(within time.Duration) {
	if m.dueAt.IsZero() || m.now.Add(within).Before(m.cutAt) {
		m.dueAt = m.now
		m.cutAt = m.now.Add(within)
	}
}

func (m *month) fail(format string, values ...any) {
	m.t.Helper()
	for _, event := range m.events[max(0, len(m.events)-30):] {
		m.t.Log(event.Time.In(m.now.Location()).Format(time.Stamp), event.Kind, event.Text)
	}
	m.t.Fatalf("at %v, with the server %+v: %s", m.now, m.status(), fmt.Sprintf(format, values...))
}

// mayEndServer is the contract's view, from what is really so.
func (m *month) mayEndServer() bool {
	server := m.running()
	switch {
	case server == m.condemned:
	case server.hangs || server.frozen && !server.answersFrozen:
	case (server.frozen || server.noScripts && server.mission == "") && m.people == 0:
	case m.dueAt.IsZero():
		return false
	case m.people > 0 && server.endedAt.IsZero() && m.now.Before(m.cutAt) && m.view.Phase != "ended":
		return false
	default:
		if m.people > 0 && m.isPlaying() && m.now.Sub(m.warnedAt) < min(15*time.Minute, m.cutAt.Sub(m.dueAt))-time.Minute {
			m.fail("the players were warned only from %v", m.warnedAt)
		}
		m.dueAt = time.Time{}
	}
	m.condemned = server
	return true
}

func (m *month) check(verb supervisor.Verb, s *slot) {
	switch verb {
	case supervisor.End:
		if (s.IsServer() || m.running() != nil && m.works(s)) && !m.mayEndServer() {
			m.fail("%v was ended although it was healthy", s.Target)
		}
	case supervisor.Start, supervisor.BeforeStart:
		if len(s.processes) > 0 || s.hook.Running || s.IsServer() && m.now.Before(m.portFree) {
			m.fail("%s of %v while its process, its hook or its port was still there", verb, s.Target)
		}
		if verb == supervisor.Start && s.IsServer() {
			m.hookError = ""
			m.hookTime = 4 * time.Second
		}
	}
}

// followSchedule notes the restart of each night, which is for 02:30: a time that summer time skips and repeats.
func (m *month) followSchedule() (isDue bool) {
	if status := m.status(); status.Outage == nil && (status.RestartBy.IsZero() || status.RestartBy.Sub(m.now) > 15*time.Minute) {
		m.warnedAt = m.now
	}
	if !m.dueAt.IsZero() && m.now.Sub(m.cutAt) > 2*time.Hour {
		if m.hosts[0].machine != nil && m.running() != nil && m.dueAt.Sub(m.running().born) > 20*time.Minute {
			m.fail("the restart that was due at %v never came", m.dueAt)
		}
		m.dueAt = time.Time{}
	}
	year, month, day := m.now.Date()
	if day == m.dueDay || m.now.Add(tick).Before(time.Date(year, month, day, 2, 30, 0, 0, m.now.Location())) {
		return false
	}
	m.dueDay = day
	m.due(2 * time.Hour)
	return true
}

var steps = supervisor.ServerStates[:5]

// killSomething stops the agent or a supervisor, if a restart is at the step whose turn it is.
func (m *month) killSomething() bool {
	if m.status().State != steps[m.victims%len(steps)] {
		return false
	}
	length := m.between(tick, 90*time.Second)
	if victim := m.victims / len(steps) % 3; victim == 2 {
		m.agentDown = true
		m.after(length, m.startAgent)
	} else {
		m.stopSupervisor(m.hosts[victim])
		m.after(length, func() { m.startSupervisor(m.hosts[victim]) })
	}
	m.victims++
	return true
}

func (m *month) isCalm() bool {
	return m.everythingWorks() && !m.running().noScripts && !m.agentDown && m.hosts[1].machine != nil &&
		m.status().State == supervisor.ServerRunning && len(m.snapshot.Incidents) == 0
}

// restartIsNear says that a planned restart might end a trouble before it has been told.
func (m *month) restartIsNear() bool {
	return m.status().NextRestart.Sub(m.now) < 10*time.Minute
}

// restartByScript is the daily restart of an operator without hcd. It never fails.
func (m *month) restartByScript() {
	m.next = behaviour{}
	for _, s := range append([]*slot{m.server}, m.hcs...) {
		s.processes = nil
		m.spawn(s)
	}
}

func newMonth(t *testing.T, start time.Time) *month {
	m := &month{random: rand.New(rand.NewPCG(*monthSeed, 1)), struck: map[string]int{}}
	if start.Hour() > 2 {
		m.dueDay = start.Day()
	}
	m.box = newBox(t, start, func(s *supervisor.Server) { s.RestartAt = supervisor.Schedule{{Hour: 2, Minute: 30}} })
	m.loadTime = func() time.Duration { return m.between(2*time.Minute, 10*time.Minute) }
	m.onAction = m.check
	return m
}

// troublesOf returns the same troubles with and without supervisors: each kind in turn, in a seeded order.
func troublesOf(start time.Time) (times []time.Time, list []trouble) {
	random := rand.New(rand.NewPCG(*monthSeed, uint64(start.Unix())))
	for at := start.Add(time.Hour); at.Sub(start) < *monthLength; {
		for _, i := range random.Perm(len(troubles)) {
			times = append(times, at)
			list = append(list, troubles[i])
			at = at.Add(time.Duration((0.5 + random.Float64()) * float64(*monthGap)))
		}
	}
	return times, list
}

// playSupervised lets each trouble wait until the last is over, so that its alerts can be counted.
func (m *month) playSupervised() (working time.Duration) {
	times, list := troublesOf(m.now)
	current := trouble{name: "the first start"}
	began := m.now
	var calm time.Duration
	var killed bool
	for end := m.now.Add(*monthLength); m.now.Before(end); {
		m.step()
		m.followSchedule()
		killed = killed || m.killSomething()
		if m.everythingWorks() {
			working += tick
		}
		calm += tick
		if !m.isCalm() {
			calm = 0
		}
		if calm >= time.Minute {
			began = m.now
		}
		if m.now.Sub(began) > 90*time.Minute {
			m.fail("it has not recovered from %s", current.name)
		}
		if calm < time.Minute || m.now.Before(times[0]) || m.restartIsNear() {
			continue
		}
		if got := strings.Join(m.takeAlerts(), " "); got != current.alerts {
			m.fail("%s gave the alerts %q, and should give %q", current.name, got, current.alerts)
		}
		current = list[0]
		times = times[1:]
		list = list[1:]
		calm = 0
		killed = false
		m.struck[current.name]++
		if !m.status().RestartDue {
			m.people = 30 * m.random.IntN(2)
		}
		current.strike(m)
		if len(times) == 0 {
			times = []time.Time{end.Add(time.Hour)}
		}
	}
	return working
}

func (m *month) playUnsupervised() (working time.Duration) {
	times, list := troublesOf(m.now)
	m.agentDown = true
	for _, h := range m.hosts {
		m.stopSupervisor(h)
	}
	m.restartByScript()
	for end := m.now.Add(*monthLength); m.now.Before(end); {
		m.step()
		if m.followSchedule() {
			m.restartByScript()
		}
		if len(times) > 0 && !m.now.Before(times[0]) {
			if m.everythingWorks() {
				list[0].strike(m)
			}
			times = times[1:]
			list = list[1:]
		}
		if m.everythingWorks() {
			working += tick
		}
	}
	return working
}

// Each half of the month lies around a change of summer time.
func TestAMonthUnattended(t *testing.T) {
	t.Parallel()
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for name, change := range map[string]time.Time{"spring": time.Date(2030, 3, 31, 4, 0, 0, 0, zone), "autumn": time.Date(2030, 10, 27, 4, 0, 0, 0, zone)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start := change.Add(-*monthLength / 2).Truncate(time.Hour)
			m := newMonth(t, start)
			with := m.playSupervised()
			without := newMonth(t, start).playUnsupervised()
			for _, name := range slices.Sorted(maps.Keys(m.struck)) {
				t.Logf("%3d times %s", m.struck[name], name)
			}
			share := func(working time.Duration) float64 { return 100 * working.Hours() / monthLength.Hours() }
			t.Logf("with %d kills of the agent or a supervisor, everything works for %.1f%% of %v; with only a daily restart, for %.1f%%",
				m.victims, share(with), *monthLength, share(without))
			if len(m.struck) < len(troubles) || m.victims < 3*len(steps) {
				t.Error("too little has happened")
			}
		})
	}
}
