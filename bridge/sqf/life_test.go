package sqf_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hcd/bridge/sqf"
	"hcd/delegation"
	"hcd/registry"
)

// events returns the texts of the daemon's events of one kind.
func (d *daemon) events(kind registry.EventKind) (texts []string) {
	d.Fleet.Status() // brings them up to the clock
	for _, event := range d.Fleet.Events() {
		if event.Kind == kind {
			texts = append(texts, event.Text)
		}
	}
	return texts
}

// runCalmly plays for some seconds, in none of which the daemon may see an incident.
func (m *match) runCalmly(seconds int) {
	m.t.Helper()
	for range seconds {
		m.Run(1)
		if found := m.daemon.Monitor.Snapshot(); len(found.Incidents) > 0 {
			m.t.Fatalf("at %.0f s: %+v", m.Time(), found.Incidents)
		}
	}
}

func TestOneMatchEndsAndTheNextStartsWithNoIncident(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	d.change(registry.Change{Action: "mode", Mode: "on"})
	first := newMatch(t, d, mission(t), 1, 2)
	first.runCalmly(10)
	first.delegateEachKind()
	first.runCalmly(10)
	for _, machine := range append(first.hcs, first.server) {
		machine.Call(`WFBE_GameOver = true`)
	}
	first.server.Call(`WF_Logic setVariable ["WF_Winner", west]`)
	first.runCalmly(50)
	if status := d.Fleet.Status(); status.Phase != delegation.PhaseEnded || status.Result != "WEST" {
		t.Errorf("the phase is %q, and the result %q", status.Phase, status.Result)
	}

	next := newMatch(t, d, mission(t), 2, 0)
	next.Loading = true
	next.runCalmly(60)
	next.Loading = false
	next.joinHC("HC-1", 4)
	next.joinHC("HC-2", 5)
	next.runCalmly(60)
	next.delegateEachKind()
	next.wantFleet("HC-1 live", "HC-2 live")
	if ends := d.events(registry.EventMatchEnded); len(ends) != 1 || d.Fleet.Status().Phase != delegation.PhaseRunning {
		t.Errorf("the phase is %q, after the ends %q", d.Fleet.Status().Phase, ends)
	}
}

func TestADaemonThatWasAwayHearsOfTheEnd(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.daemon.stop()
	m.server.Call(`WFBE_GameOver = true`)
	m.Run(10)
	m.daemon.settings.DataDir = t.TempDir()
	m.daemon.start()
	m.Run(6)
	if phase := m.daemon.Fleet.Status().Phase; phase != delegation.PhaseEnded || m.server.Loops() != 0 {
		t.Errorf("the phase is %q, and the server has %d loops", phase, m.server.Loops())
	}
}

func TestTheRosterCarriesTheFacts(t *testing.T) {
	t.Parallel()
	m := newMatch(t, startDaemon(t), mission(t), 1, 2)
	m.hcs[1].Call(`standin_unannounced = true`)
	m.Run(20)
	status := m.daemon.Fleet.Status()
	if status.World != "Chernarus" || status.Mission != "Stand-in" || status.Scripts != strconv.Itoa(sqf.Version) {
		t.Errorf("the facts are %+v", status.Facts)
	}
	if len(status.Hooks) != 4 || slices.Contains(slices.Collect(maps.Values(status.Hooks)), false) {
		t.Errorf("the hooks are %v", status.Hooks)
	}
	for _, hc := range status.HCs {
		if hc.Side != "CIV" || hc.Registered == nil || *hc.Registered != (hc.Name == "HC-1") {
			t.Errorf("%s has the facts %+v", hc.Name, hc.HCFacts)
		}
	}

	want := func(players int, groups map[string]int) {
		t.Helper()
		if facts := m.daemon.Fleet.Status().Facts; *facts.Players != players || groups != nil && !maps.Equal(facts.Groups, groups) {
			t.Errorf("%d players and the groups %v, want %d and %v", *facts.Players, facts.Groups, players, groups)
		}
	}
	want(0, map[string]int{"WEST": 0, "EAST": 0, "GUER": 1, "CIV": 2})
	ann := m.human("WEST", "Ann", 9)
	m.Run(6)
	want(1, nil)
	// Waiting to respawn, she is still there.
	ann.Dead = true
	m.delegate("town", 2, 2, 2)
	m.Run(66)
	want(1, map[string]int{"WEST": 1, "EAST": 3, "GUER": 1, "CIV": 2})
	ann.Human = false
	m.DeleteGroup(m.Groups("EAST")[0])
	m.Run(66)
	want(0, map[string]int{"WEST": 1, "EAST": 2, "GUER": 1, "CIV": 2})
}

func TestCallsThatGetNoAnswerAreCounted(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	intercept(m.server, func(request string, ask func() string) string {
		if reply := ask(); !strings.HasPrefix(request, `["pick"`) {
			return reply
		}
		return ""
	})
	for range 2 {
		m.delegate("team", 5)
		m.Run(35)
	}
	m.wantLoad(map[int]int{4: 10})
	if got := m.daemon.Fleet.Status().Timeouts; !maps.Equal(got, map[string]int{"pick": 2}) {
		t.Errorf("the timeouts are %v", got)
	}
	// The node had reserved both, and must not blame the HC.
	if lapsed := m.daemon.events(registry.EventLapsed); len(lapsed) > 0 {
		t.Errorf("lapsed: %q", lapsed)
	}
}

func TestReportsCountInAMatchOfFourteenDays(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 2)
	m.hcs[1].Extension = nil
	m.Skip(14 * 24 * 3600)
	// One host's clock has gained a minute in that time.
	m.hcs[0].Call(`hcd_serverAhead = hcd_serverAhead + 60`)
	beats := record(m.hcs[0], `["beat"`)
	m.Run(10)
	m.delegateEachKind()
	for range 20 {
		m.Run(1)
		for _, hc := range m.daemon.Fleet.Status().HCs {
			if hc.ReportAge > 6 {
				t.Fatalf("%s's report is %v s old", hc.Name, hc.ReportAge)
			}
		}
	}
	m.wantFleet("HC-1 live", "HC-2 live")
	if load := m.load(); load[4]+load[5] != 27 || !strings.Contains((*beats)[len(*beats)-1], ",4,120964") {
		t.Errorf("the load is %v, and the last beat %s", load, (*beats)[len(*beats)-1])
	}
	wantValue(t, m.server, "[999999 call hcd_digits, 1000000 call hcd_digits, 16000009 call hcd_digits]", `["999999","1000000","16000009"]`)
}

func TestOnlyCallsThatNeedTheirReplyWait(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.Run(15)
	server, hc := m.server.Waits, m.hcs[0].Waits
	var asked int
	for _, machine := range append(m.hcs, m.server) {
		intercept(machine, func(request string, ask func() string) string {
			if call := strings.Split(request, `"`)[1]; !slices.Contains([]string{"roster", "beat", "relay"}, call) {
				asked++
			}
			return ask()
		})
	}
	m.delegateEachKind()
	m.Run(60)
	if waits := m.server.Waits - server + m.hcs[0].Waits - hc; waits > asked {
		t.Errorf("%d calls waited, and only %d needed a reply", waits, asked)
	}
	m.wantFleet("HC-1 live")
}
