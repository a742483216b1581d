package bridge

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"

	"hcd/delegation"
	"hcd/internal/testkit"
	"hcd/registry"
)

// loneFleet is a tracker behind a lock, on a clock that stands still.
type loneFleet struct {
	mu      sync.Mutex
	clock   testkit.Clock
	tracker *delegation.Tracker
}

func (f *loneFleet) Roster(match string, members []delegation.Member, facts registry.Facts, hcs map[int]registry.HCFacts) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	err := f.tracker.Roster(f.clock.Now(), match, members)
	if err == nil {
		f.tracker.Describe(match, facts, hcs)
	}
	return err
}

func (f *loneFleet) Report(report delegation.ReceivedReport, beat bool) (bool, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if beat {
		report.BeatTo = "alpha"
	}
	return f.tracker.Report(f.clock.Now(), report)
}

func (f *loneFleet) Hangup(hangup delegation.Hangup) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tracker.Hangup(hangup)
}

func (f *loneFleet) Pick(request delegation.Request) (delegation.Decision, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	decision, _, err := f.tracker.Pick(f.clock.Now(), request)
	return decision, err
}

func (f *loneFleet) Peek(request delegation.Request) (delegation.Decision, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tracker.Peek(f.clock.Now(), request)
}

func (f *loneFleet) MayAct() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tracker.Outline().MayAct
}

func (f *loneFleet) End(match, result string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tracker.End(f.clock.Now(), match, result)
}

func (f *loneFleet) Lost(match string) ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tracker.Lost(f.clock.Now(), match)
}

func (f *loneFleet) Cancel(match string, ids []string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tracker.Cancel(f.clock.Now(), match, ids)
}

func (f *loneFleet) view() delegation.View {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tracker.View(f.clock.Now())
}

func (f *loneFleet) set(settings registry.Settings) {
	f.mu.Lock()
	defer f.mu.Unlock()
	settings.Version = f.tracker.Settings().Version + 1
	f.tracker.AdoptSettings(settings)
}

// summary gives each HC as "owner name state units+pending".
func (f *loneFleet) summary() string {
	var hcs []string
	for _, hc := range f.view().HCs {
		hcs = append(hcs, fmt.Sprintf("%d %s %s %d+%d", hc.Owner, hc.Name, hc.State, hc.Units, hc.Pending))
	}
	return strings.Join(hcs, ", ")
}

func newLoneFleet() *loneFleet {
	fleet := new(loneFleet)
	fleet.tracker = delegation.NewTracker(delegation.DefaultConfig(), "alpha", rand.New(rand.NewPCG(1, 2)), fleet.clock.Now())
	return fleet
}

func serveFleet(t testing.TB) (fleet *loneFleet, address string) {
	fleet = newLoneFleet()
	return fleet, serve(t, &Server{Fleet: fleet})
}

// dialogue plays lines of the form "request -> reply".
func dialogue(t *testing.T, game testkit.Game, script string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		request, want, _ := strings.Cut(strings.TrimSpace(line), " -> ")
		if got := game.Call(request); got != want {
			t.Fatalf("%s\n got %s\nwant %s", request, got, want)
		}
	}
}

func expectHCs(t *testing.T, fleet *loneFleet, want string) {
	t.Helper()
	if got := fleet.summary(); got != want {
		t.Errorf("the HCs are\n     %s\nwant %s", got, want)
	}
}

func TestPickReservesAndPeekDoesNot(t *testing.T) {
	fleet, address := serveFleet(t)
	dialogue(t, testkit.Dial(t, address), `
		["roster","m1",[]] -> ["ok"]
		["pick","m1","town","Elektro",[8]] -> ["none","local"]
		["roster","m1",[[4,"A",true],[5,"B",true]]] -> ["ok"]
		["relay","m1",4,1,46,[["g1",3]]] -> ["ok"]
		["peek","m1","team","",[20]] -> ["ok",[5]]
		["pick","m1","town","Elektro",[2,14,0]] -> ["ok",[4,5,4]]
		["pick","m1","town","Elektro",[]] -> ["ok",[]]
		["beat","m0",4,9,46,[]] -> ["ok"]
		["beat","m1",9,9,46,[]] -> ["ok"]
		["beat","m1",-1,9,46,[]] -> ["ok"]`)
	expectHCs(t, fleet, "4 A live 3+10, 5 B live 0+14")
}

func TestObserveModeNamesItsChoiceAndReservesNothing(t *testing.T) {
	fleet, address := serveFleet(t)
	fleet.set(registry.Settings{Observe: true})
	dialogue(t, testkit.Dial(t, address), `
		["roster","m1",[]] -> ["ok"]
		["pick","m1","town","",[8]] -> ["none","mission"]
		["roster","m1",[[4,"A",true]]] -> ["ok"]
		["pick","m1","town","",[8]] -> ["none","mission",[4]]`)
	expectHCs(t, fleet, "4 A live 0+0")
}

func TestBadValueCostsOnlyItsEntry(t *testing.T) {
	fleet, address := serveFleet(t)
	dialogue(t, testkit.Dial(t, address), `
		["roster","m1",[[4,"A",true],[scalar,"B",true],[6,<null>,true],<NULL-object>,[7,"C"],[-1.#IND,"D",true],[8,"E",any],[9,"F",true,"more"]]] -> ["ok"]
		["relay","m1",4,1e+006,46.5,[["g1",3],["g2",1.#INF],[<null>,5],any,["g3",-1],["g4",2.5],["g5",4,"more"]]] -> ["ok"]`)
	expectHCs(t, fleet, "4 A live 7+0, 9 F live 0+0")
}

func TestQuotedNameIsTheSameHC(t *testing.T) {
	fleet, address := serveFleet(t)
	fleet.set(registry.Settings{Drained: map[string]bool{"HC-1": true}})
	dialogue(t, testkit.Dial(t, address), `["roster","m1",[[4," ""HC-1"" ",true],[5,"HC-1",true],[6,"Caf`+"\xe9"+`",true]]] -> ["ok"]`)
	expectHCs(t, fleet, "4 HC-1 draining 0+0, 5 HC-1 draining 0+0, 6 Café live 0+0")
}

func TestBadCallNamesItsCauseAndChangesNothing(t *testing.T) {
	fleet, address := serveFleet(t)
	game := testkit.Dial(t, address)
	dialogue(t, game, `
		["roster","m0",[]] -> ["ok"]
		["roster","m1",[[4,"A",true]]] -> ["ok"]
		["relay","m1",4,1,46,[["g1",3]]] -> ["ok"]`)
	many := func(count int, format string) string {
		entries := make([]string, count)
		for i := range entries {
			entries[i] = fmt.Sprintf(format, i+3)
		}
		return "[" + strings.Join(entries, ",") + "]"
	}
	before := fleet.view()
	for _, bad := range []struct{ line, code, cause string }{
		{`["roster","m2",[[5,"B",true]]`, "syntax", "the line ends"},
		{`["roster","m2"]`, "arguments", "hcs is missing"},
		{`["roster","",[]]`, "arguments", "not empty"},
		{`["roster",7,[]]`, "arguments", "match must be a string"},
		{`["roster","m2",any]`, "arguments", "hcs must be an array"},
		{`["roster","m0",[]]`, "match", "was replaced by"},
		{`["roster","m2",` + many(65, `[%d,"A",true]`) + `]`, "limit", "max_hcs"},
		{`["beat","m1","4",2,46,[]]`, "arguments", "owner must be a whole number"},
		{`["beat","m1",4,scalar,46,[]]`, "arguments", "sequence must be"},
		{`["relay","m1",4,2,-1.#IND,[]]`, "arguments", "fps must be a finite number"},
		{`["relay","m1",4,2,46,` + many(1025, `["g%d",1]`) + `]`, "limit", "max_groups"},
		{`["pick","m0","town","",[8]]`, "match", "the running match is"},
		{`["pick","m1",<null>,"",[8]]`, "arguments", "kind must be a string"},
		{`["pick","m1","town","",8]`, "arguments", "sizes must be an array"},
		{`["pick","m1","town","",[8,-1]]`, "arguments", "not -1"},
		{`["pick","m1","town","",[8,1.#INF]]`, "arguments", "a size must be"},
		{`["pick","m1","town","",` + many(maxBatch+1, "%d") + `]`, "limit", "at most 256"},
		{`["pick","m1","town","",[8,8],["w1"]]`, "arguments", "not 1 ids for 2 sizes"},
		{`["pick","m1","town","",[8,8],["w1","w1"]]`, "arguments", "given twice"},
		{`["pick","m1","town","",[8],"w1"]`, "arguments", "ids must be an array"},
		{`["pick","m1","town","",[8],[7]]`, "arguments", "an id must be a string"},
		{`["pick","m1","town","",[8],[""]]`, "arguments", "an id must be a string"},
		{`["pick","m1","town","",[8],["` + strings.Repeat("w", 129) + `"]]`, "arguments", "1 to 128 bytes"},
		{`["relay","m1",4,2,46,[],0,["w1","w1"]]`, "arguments", "given twice"},
		{`["relay","m1",4,2,46,[],0,` + many(maxIDs+1, `"w%d"`) + `]`, "limit", "at most 1024 ids"},
		{`["cancel","m1"]`, "arguments", "ids is missing"},
		{`["cancel","m1",any]`, "arguments", "ids must be an array"},
		{`["cancel","m0",["w1"]]`, "match", "the running match is"},
		{`["lost","m0"]`, "match", "the running match is"},
		{`["end",7,"WEST"]`, "arguments", "match must be a string"},
	} {
		got := game.Call(bad.line)
		if !strings.HasPrefix(got, `["error","`+bad.code+`",`) || !strings.Contains(got, bad.cause) {
			t.Errorf("%.50s: got %s, want %s with %q", bad.line, got, bad.code, bad.cause)
		}
		after := fleet.view()
		if after.SecondServer = ""; !reflect.DeepEqual(after, before) {
			t.Fatalf("%.50s changed the match to %+v", bad.line, after)
		}
	}
}

func TestLargestBatchFitsAReply(t *testing.T) {
	_, address := serveFleet(t)
	game := testkit.Dial(t, address)
	game.Call(`["roster","m1",[[2147483647,"A",true]]]`)
	reply := game.Call(`["pick","m1","town","",[1` + strings.Repeat(",1", maxBatch-1) + `]]`)
	if owners := strings.Count(reply, "2147483647"); owners != maxBatch {
		t.Errorf("%d owners in %.80s", owners, reply)
	}
}

func TestClosedConnectionMakesOnlyItsBeatersSuspect(t *testing.T) {
	fleet, address := serveFleet(t)
	server, host := testkit.Dial(t, address), testkit.Dial(t, address)
	server.Call(`["roster","m1",[[4,"A",true],[5,"B",true],[6,"C",true]]]`)
	host.Call(`["beat","m1",4,1,46,[]]`)
	host.Call(`["beat","m1",5,1,46,[]]`)
	host.Call(`["relay","m1",6,1,46,[]]`)
	server.Call(`["relay","m1",5,2,46,[]]`)
	host.Close()
	testkit.Eventually(t, "A is suspect", func() bool { return fleet.view().HCs[0].State == "suspect" })
	expectHCs(t, fleet, "4 A suspect 0+0, 5 B live 0+0, 6 C live 0+0")
}

func TestClientNodeRefusesFleetCalls(t *testing.T) {
	game := testkit.Dial(t, serve(t, &Server{}))
	for _, line := range []string{
		`["roster","m1",[]]`, `["beat","m1",4,1,46,[]]`, `["relay","m1",4,1,46,[]]`,
		`["pick","m1","town","",[8]]`, `["peek","m1","town","",[8]]`,
		`["end","m1","WEST"]`, `["lost","m1"]`, `["cancel","m1",[]]`,
	} {
		if got := game.Call(line); !strings.HasPrefix(got, `["error","role",`) {
			t.Errorf("%s: got %s", line, got)
		}
	}
}
