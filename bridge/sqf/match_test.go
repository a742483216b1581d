package sqf_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"hcd/bridge/sqf"
	"hcd/bridge/sqf/internal/sqftest"
)

// match is a game with a dedicated server. HC-1 has owner 4, HC-2 owner 5, and so on.
type match struct {
	*game
	server *sqftest.Machine
	hcs    []*sqftest.Machine
}

// newMatch is freshMatch, as if hcd had already watched the stand-in place a first piece of each kind.
func newMatch(t testing.TB, d *daemon, files fs.FS, seed uint64, hcs int) *match {
	m := freshMatch(t, d, files, seed, hcs)
	m.server.Spawn(`
		sleep 0.15;
		if (!isNil "standin_old" && !isNil "hcd_wasp_kinds") then {{("kind-" + _x) call hcd_pass} forEach hcd_wasp_kinds}`)
	return m
}

// freshMatch returns a match whose machines have joined, but not yet run a frame.
func freshMatch(t testing.TB, d *daemon, files fs.FS, seed uint64, hcs int) *match {
	m := &match{game: newGame(t, d, files, seed)}
	m.server = m.join(sqftest.Server, 2, nil)
	m.server.Call(`standin_place = _this select 0; standin_place setVariable ["name", "Gorka"]`, &sqftest.Object{Name: "town"})
	for i := range hcs {
		m.hcs = append(m.hcs, m.joinHC(fmt.Sprint("HC-", i+1), 4+i))
	}
	return m
}

// startMatch returns a match that is ready for work.
func startMatch(t testing.TB, d *daemon, hcs int) *match {
	m := newMatch(t, d, mission(t), 1, hcs)
	m.Run(10)
	return m
}

func (m *match) joinHC(name string, owner int) *sqftest.Machine {
	return m.join(sqftest.HC, owner, m.human("CIV", name, owner))
}

// disconnect ends a machine as the engine does: the server gets its body and its units.
func (m *match) disconnect(machine *sqftest.Machine) {
	machine.Disconnect()
}

// delegate has the mission start one piece of work: a town, a static, a team or a patrol.
func (m *match) delegate(kind string, sizes ...any) {
	m.server.Spawn("_this call standin_"+kind, sizes...)
}

// delegateEachKind asks for 27 units in 5 groups, and waits until they exist.
func (m *match) delegateEachKind() {
	m.delegate("town", 8, 4)
	m.delegate("static")
	m.delegate("team", 10)
	m.delegate("patrol", 4)
	m.Run(4)
}

// load counts the AI of each owner.
func (m *match) load() map[int]int {
	return countAI(m, func(unit *sqftest.Object) int { return unit.Owner })
}

func countAI[K comparable](m *match, by func(*sqftest.Object) K) map[K]int {
	counts := map[K]int{}
	for _, unit := range m.Units() {
		if !unit.Human {
			counts[by(unit)]++
		}
	}
	return counts
}

func (m *match) wantLoad(want map[int]int) {
	m.t.Helper()
	if got := m.load(); !maps.Equal(got, want) {
		m.t.Errorf("the units of each owner are %v, want %v", got, want)
	}
}

// wantFleet compares the daemon's HCs, as in "HC-1 live", and checks that it counts what a live one holds.
func (m *match) wantFleet(want ...string) {
	m.t.Helper()
	var got []string
	for _, hc := range m.daemon.Fleet.Status().HCs {
		got = append(got, hc.Name+" "+string(hc.State))
		if held := m.load()[hc.Owner]; hc.State == "live" && (hc.Units != held || hc.Pending != 0) {
			m.t.Errorf("%s holds %d units, but the daemon has %d and %d pending", hc.Name, held, hc.Units, hc.Pending)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		m.t.Errorf("the fleet is %q, want %q", got, want)
	}
}

func TestAMatchWithACrashAReconnectAndADaemonRestart(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	m := newMatch(t, d, mission(t), 1, 3)
	m.hcs[2].Extension = nil // on a host with no node
	m.Run(10)
	asked := 0
	play := func(rounds int) {
		for range rounds {
			m.delegateEachKind()
			asked += 27
		}
		m.Run(6)
		total := 0
		for _, units := range m.load() {
			total += units
		}
		if total != asked {
			t.Fatalf("%d units exist, of %d asked for: %v", total, asked, m.load())
		}
	}

	play(6)
	m.wantFleet("HC-1 live", "HC-2 live", "HC-3 live")
	if load := slices.Collect(maps.Values(m.load())); len(load) != 3 || slices.Max(load)-slices.Min(load) > 10 {
		t.Errorf("the load is uneven: %v", m.load())
	}

	// At first the engine does not know of the crash: the body and its owner stay.
	crashed, held := m.hcs[0], m.load()[4]
	crashed.Crash()
	m.Run(3)
	play(2)
	m.wantFleet("HC-1 silent", "HC-2 live", "HC-3 live")
	m.disconnect(crashed)
	play(1)
	m.wantFleet("HC-2 live", "HC-3 live")
	if got := d.Fleet.Status().Server.Units; got != held {
		t.Errorf("the server reports %d units, want the %d that fell to it", got, held)
	}

	returned := m.joinHC("HC-1", 7)
	m.Run(3)
	play(2)
	m.wantFleet("HC-1 live", "HC-2 live", "HC-3 live")
	if got := m.load()[7]; got != 2*27 {
		t.Errorf("the empty HC got %d units, want all the new ones", got)
	}
	wantValue(t, m.server, "standin_scans", "0")

	d.stop()
	play(2)
	wantValue(t, m.server, "standin_scans", "8")
	d.start()
	m.Run(6)
	play(3)
	wantValue(t, m.server, "standin_scans", "8")
	m.wantFleet("HC-1 live", "HC-2 live", "HC-3 live")

	wantLogged(t, m.server, 1, "server started; match "+d.Fleet.Status().Match+`; hooks: ["WFBE_CO_FNC_SendToClient","WFBE_CO_FNC_PickLeastLoadedHC",`)
	wantLogged(t, m.server, 1, fmt.Sprintf("timer: trigger; scripts %d, game 164, daemon ", sqf.Version))
	wantLogged(t, m.server, 2, "hcd answers for delegation")
	wantLogged(t, m.server, 1, "the mission places its own work: no answer")
	wantLogged(t, m.server, 5+len(logged(m.server, "took over")), "hcd: ")
	wantLogged(t, returned, 1, "HC started")
	wantLogged(t, returned, 2, "beating to the node on this host")
	wantLogged(t, returned, 1, "reporting through the server alone")
	wantLogged(t, m.hcs[2], 1, "daemon absent")
}

func TestWithoutHcdsHelpTheMissionPlaysAsBefore(t *testing.T) {
	t.Parallel()
	play := func(t *testing.T, files fs.FS, extension func(string) string) (received []any) {
		m := newMatch(t, nil, files, 1, 3)
		m.server.Extension = extension
		m.Run(10)
		for range 4 {
			// In one script, so that the order is fixed.
			m.server.Spawn(`[8, 4] call standin_town; call standin_static; [10] call standin_team; [4] call standin_patrol`)
			m.Run(4)
		}
		for _, hc := range m.hcs {
			received = append(received, hc.Call("str standin_received"))
		}
		return received
	}
	want := play(t, withoutHcd(mission(t)), nil)
	if strings.Count(fmt.Sprint(want), "delegate-") != 20 {
		t.Fatalf("the mission alone sent %v", want)
	}
	always := func(reply string) func(string) string { return func(string) string { return reply } }
	for name, extension := range map[string]func(string) string{
		"no extension":     nil,
		"no daemon":        always(""),
		"errors":           always(`["error","limit","too many"]`),
		"another program":  always("HTTP/1.1 400 Bad Request"),
		"an empty reply":   always("[]"),
		"a player's agent": always(`["error","role","this is a client node"]`),
	} {
		t.Run(name, func(t *testing.T) {
			if got := play(t, mission(t), extension); !slices.Equal(got, want) {
				t.Errorf("the HCs received\n%v, want\n%v", got, want)
			}
		})
	}
}

func TestTheLoopsStopWithTheMatchAndStartInTheNext(t *testing.T) {
	t.Parallel()
	d := startDaemon(t)
	first := startMatch(t, d, 2)
	first.delegateEachKind()
	ended := d.Fleet.Status().Match
	// Only the server hears that the match is over.
	first.server.Call(`WFBE_GameOver = true`)
	first.Run(10)
	for _, machine := range append(first.hcs, first.server) {
		calls := record(machine, "")
		first.Run(10)
		if machine.Loops() != 0 || len(*calls) != 0 {
			t.Errorf("owner %d still has %d loops, and calls %q", machine.Owner, machine.Loops(), *calls)
		}
		wantLogged(t, machine, 1, "the match is over")
	}

	next := newMatch(t, d, mission(t), 2, 2)
	next.Run(10)
	next.delegateEachKind()
	next.wantFleet("HC-1 live", "HC-2 live")
	if d.Fleet.Status().Match == ended {
		t.Error("the match has the same name as the last")
	}
}

func TestAHostedServerDelegatesAndWatches(t *testing.T) {
	t.Parallel()
	m := &match{game: newGame(t, startDaemon(t), mission(t), 1)}
	m.server = m.join(sqftest.Host, 2, m.human("WEST", "Ann", 2))
	m.joinHC("HC-1", 4)
	m.Run(10)
	rosters := record(m.server, `["roster"`)
	m.delegate("team", 10)
	m.Run(20)
	m.wantLoad(map[int]int{4: 10})
	m.wantFleet("HC-1 live")
	wantLogged(t, m.server, 1, "hcd's watchdog runs")
	if len(*rosters) != 8 {
		t.Errorf("%d rosters in 20 s", len(*rosters))
	}
}

func TestLoadingTwiceStartsNothingTwice(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.Run(10)
	loops := m.server.Loops()
	m.server.Call(`call compile preprocessFileLineNumbers "hcd\init.sqf"`)
	m.Run(5)
	if got := m.server.Loops(); got != loops {
		t.Errorf("%d loops, want %d", got, loops)
	}
	wantLogged(t, m.server, 1, "server started")
}
