package sqf_test

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"hcd/bridge/sqf/internal/sqftest"
)

var matches = flag.Int("matches", 10, "how many seeded matches of faults to play")

// A piece is something that the mission asks for. Its men and its truck have classes of their own.
type piece struct {
	kind  string
	men   int
	man   string
	truck string  // "" if it has none
	asked float64 // when
	// unheard says that the scripts then had no answer from the daemon.
	unheard bool
}

// A trial is one seeded match of faults. The same seed plans the same match with hcd and without.
type trial struct {
	*match
	random *rand.Rand
	pieces []*piece
	agenda map[int][]func() // by quarter second
	stalls map[int]float64  // until when each owner's link holds its messages
	away   [2]float64       // from when until when the daemon is away, and the mission places new work
	counts map[string]int
}

var faults = []string{"crash", "crash", "freeze", "drop", "stall"}

func newTrial(t *testing.T, d *daemon, files fs.FS, seed int) *trial {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	r := &trial{
		match: newMatch(t, d, files, uint64(seed), 2+random.IntN(2)), random: random,
		agenda: map[int][]func(){}, stalls: map[int]float64{}, counts: map[string]int{},
	}
	old := random.IntN(3) == 0
	for _, machine := range append(r.hcs, r.server) {
		machine.Call(`standin_old = _this select 0`, old)
		if machine != r.server && random.IntN(3) == 0 {
			machine.Extension = nil
		}
	}
	r.OnSend = r.onSend
	r.Run(4)
	for _, hc := range r.hcs {
		hc.Call(`standin_pace = 0.4`)
	}
	for i := range 8 {
		r.planPiece(i)
	}
	for _, victim := range random.Perm(len(r.hcs))[:1+random.IntN(2)] {
		// The first few seeds have each fault between them, and a quarter of all mix two.
		fault := faults[seed%len(faults)]
		if seed%4 == 3 {
			fault = faults[random.IntN(len(faults))]
		}
		r.planFault(fault, r.hcs[victim])
	}
	if seed%3 == 0 && d != nil {
		r.planRestart()
	}
	return r
}

func (r *trial) between(least, most float64) float64 { return least + r.random.Float64()*(most-least) }

func (r *trial) at(seconds float64, act func()) {
	r.agenda[int(seconds*4)] = append(r.agenda[int(seconds*4)], act)
}

func (r *trial) onSend(from *sqftest.Machine, to int, _ string, _ any) (delay float64, lost bool) {
	return max(0, max(r.stalls[from.Owner], r.stalls[to])-r.Time()), false
}

func (r *trial) planPiece(number int) {
	kinds := []string{"town", "town", "town", "static", "base", "team", "wildcard", "patrol"}
	p := &piece{kind: kinds[r.random.IntN(len(kinds))], men: 2 + r.random.IntN(7), man: fmt.Sprint("Soldier", number)}
	source := fmt.Sprintf(`_class = "%s"; _town = _this select 0; `, p.man)
	switch {
	case p.kind == "static":
		p.men, source = 1, source+"call standin_static"
	case p.kind == "base":
		p.men, source = 1, source+"_base = true; call standin_static"
	case r.random.IntN(3) == 0:
		p.truck = fmt.Sprint("Truck", number)
		source += fmt.Sprintf(`_cargo = ["%s"]; `, p.truck)
		fallthrough
	default:
		source += fmt.Sprintf("[%d] call standin_%s", p.men, p.kind)
	}
	r.pieces = append(r.pieces, p)
	r.at(r.between(1, 13), func() {
		p.asked = r.Time()
		p.unheard = r.daemon != nil && r.server.Call("hcd_rosterSent") == false
		r.server.Spawn(source, &sqftest.Object{Name: "town"})
	})
}

func (r *trial) planFault(fault string, hc *sqftest.Machine) {
	start, length := r.between(0, 16), r.between(2, 80)
	r.counts[fault]++
	switch fault {
	case "crash":
		// What it sent in its last moments is lost, and the engine may be slow to notice.
		r.at(max(0, start-r.between(0, 1)), func() { r.stalls[hc.Owner] = 1e9 })
		r.at(start, func() { r.countCrash(hc); hc.Crash() })
		r.at(start+length*float64(r.random.IntN(2)), func() { r.disconnect(hc) })
	case "freeze":
		r.at(start, func() { hc.Frozen = true })
		r.at(start+length, func() { hc.Frozen = false })
	case "stall":
		r.at(start, func() { r.stalls[hc.Owner] = r.Time() + length })
		r.at(start+length, func() {})
	case "drop":
		makers := []string{"WFBE_CL_FNC_DelegateTownAI", "WFBE_CL_FNC_DelegateAIStaticDefence", "WFBE_CO_FNC_RunCommanderTeam", "WFBE_CO_FNC_RunSidePatrol"}
		hc.Call(makers[r.random.IntN(len(makers))] + " = {}")
	}
}

// countCrash notes how far the HC was with the pieces that it had.
func (r *trial) countCrash(hc *sqftest.Machine) {
	if r.daemon == nil {
		return
	}
	for phase, test := range map[string]string{
		"crash before creating": `_x select 4 == "creating" && count (_x select 6) == 0`,
		"crash while creating":  `_x select 4 in ["creating", "created"] && count (_x select 6) > 0`,
		"crash after creating":  `_x select 4 == "kept"`,
	} {
		r.counts[phase] += int(hc.Call("{" + test + "} count hcd_tasks").(float64))
	}
}

func (r *trial) planRestart() {
	start, forgets := r.between(2, 50), r.random.IntN(2) == 0
	r.counts["restart"]++
	r.at(start, func() {
		r.away[0] = r.Time()
		r.daemon.stop()
	})
	r.at(start+r.between(0.25, 30), func() {
		if forgets {
			r.daemon.settings.DataDir = r.t.TempDir()
		}
		r.daemon.start()
		r.away[1] = r.Time()
	})
}

// play runs until every fault is over and the ledger is empty, and then gives the last work time to stand.
func (r *trial) play() {
	for step := 0; len(r.agenda) > 0; step++ {
		for _, act := range r.agenda[step] {
			act()
		}
		delete(r.agenda, step)
		r.Run(0.25)
	}
	for r.Run(1); r.daemon != nil && r.server.Call("count hcd_ledger") != 0.0; r.Run(5) {
		if r.Time() > 400 {
			r.t.Fatal("the ledger never empties")
		}
	}
	// The mission mans a base's gun after 45 s.
	r.Run(max(12, 64-r.Time()))
}

// standing returns the piece's men, their groups, and how many trucks it has.
func (r *trial) standing(p *piece) (men []*sqftest.Object, groups []*sqftest.Group, trucks int) {
	for _, g := range r.Groups("EAST") {
		own := slices.DeleteFunc(slices.Clone(g.Units), func(unit *sqftest.Object) bool { return unit.Name != p.man })
		if len(own) > 0 {
			men, groups = append(men, own...), append(groups, g)
		}
	}
	return men, groups, len(r.vehicles(p.truck))
}

// idle says whether a garrison or patrol has fallen to the server, and has no script there.
func (r *trial) idle(p *piece, g *sqftest.Group) bool {
	return (p.kind == "town" || p.kind == "patrol") && g.Units[0].Owner == 2 && r.server.Call("(_this select 0) in standin_driven", g) == false
}

// isTheMissions is true from the daemon's stop until the first roster after its return.
func (r *trial) isTheMissions(p *piece) bool {
	const nextRoster = 3
	return p.asked >= r.away[0] && (p.asked < r.away[1] || p.unheard && p.asked < r.away[1]+nextRoster)
}

// check fails unless each piece that hcd took stands whole and once, with a script, and in the mission's books.
func (r *trial) check() {
	known := map[string]string{
		"team":     `{_x == _this select 0} count (WF_Logic getVariable ["wfbe_teams", []])`,
		"wildcard": `{_x == _this select 0} count (WF_Logic getVariable ["wfbe_teams", []])`,
		"patrol":   `{group (_x select 0) == _this select 0} count WFBE_ACTIVE_PATROLS`,
	}
	for _, p := range r.pieces {
		men, groups, trucks := r.standing(p)
		r.counts["pieces"]++
		switch {
		case r.isTheMissions(p):
			r.counts["pieces that the mission placed"]++
			if len(men) < p.men {
				r.counts["pieces that the mission placed and lost"]++
			}
		case len(men) != p.men || len(groups) != 1 || trucks != min(1, len(p.truck)):
			r.t.Errorf("%+v has %d men in %d groups, and %d trucks", *p, len(men), len(groups), trucks)
		case r.idle(p, groups[0]):
			r.t.Errorf("%+v has no script", *p)
		case known[p.kind] != "" && r.server.Call(known[p.kind], groups[0]) != 1.0:
			r.t.Errorf("%+v is not in the mission's books once", *p)
		}
	}
	wantValue(r.t, r.server, `WF_Logic getVariable ["standin_refunds", 0]`, "0")
	r.counts["sent again"] += len(logged(r.server, "was not confirmed"))
	for _, machine := range append(r.hcs, r.server) {
		r.counts["copies removed"] += len(logged(machine, "removed copy"))
		if r.t.Failed() {
			r.t.Logf("owner %d:\n%s", machine.Owner, strings.Join(machine.Log, "\n"))
		}
	}
}

// losses adds up the men that were asked for and do not stand, and those that stand without a script.
func (r *trial) losses(who string) map[string]int {
	counts := map[string]int{}
	for _, p := range r.pieces {
		men, groups, _ := r.standing(p)
		counts[who+": units missing"] += max(0, p.men-len(men))
		if len(groups) > 0 && r.idle(p, groups[0]) {
			counts[who+": units idle"] += len(men)
		}
	}
	return counts
}

func TestEachPieceStandsOnceWhateverHappens(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	all, crashes := map[string]int{}, map[string]int{}
	add := func(sums, counts map[string]int) {
		mu.Lock()
		defer mu.Unlock()
		for name, count := range counts {
			sums[name] += count
		}
	}
	t.Cleanup(func() {
		t.Logf("%d matches: %v", *matches, all)
		t.Logf("those with no fault but crashes, played with hcd and without: %v", crashes)
	})
	with, without := mission(t), withoutHcd(mission(t))
	for seed := range *matches {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := newTrial(t, startDaemon(t), with, seed)
			r.play()
			r.check()
			add(all, r.counts)
			if r.counts["freeze"]+r.counts["drop"]+r.counts["stall"]+r.counts["restart"] == 0 {
				alone := newTrial(t, nil, without, seed)
				alone.play()
				add(crashes, alone.counts)
				add(crashes, alone.losses("mission"))
				add(crashes, r.losses("hcd"))
			}
		})
	}
}
