package groups

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/registry"
	"hcd/watchdog"
)

var simulated = flag.Duration("simulate", 4*time.Hour, "how long a run of matches the test of memory plays")

// node is a monitor with a clock, a disk and a view of the match that a test sets.
type node struct {
	*Monitor
	t      testing.TB
	clock  time.Time
	match  delegation.Outline
	notes  map[string]registry.Note // the fleet's only author is whoever set one last
	saved  int
	stored []World
	fault  error
}

func newNode(t testing.TB) *node {
	n := &node{t: t, clock: time.Unix(1e9, 0), notes: map[string]registry.Note{}}
	n.match = delegation.Outline{Node: "alpha", Match: "m", World: "Isle", MayAct: true, HCs: map[int]string{4: "HC-1"}}
	n.Monitor = NewMonitor(watchdog.DefaultConfig(), n, n, func() time.Time { return n.clock }, slog.New(slog.DiscardHandler))
	return n
}

func (n *node) Outline() delegation.Outline { return n.match }

func (n *node) SetNote(topic string, value any) {
	data, _ := json.Marshal(value)
	n.notes[topic] = registry.Note{Node: n.match.Node, Value: data}
}

func (n *node) Notes(topic string) []registry.Note {
	if note, set := n.notes[topic]; set {
		return []registry.Note{note}
	}
	return nil
}

func (n *node) Values(bucket string) (values [][]byte, err error) {
	if n.fault != nil || bucket != worldBucket {
		return nil, n.fault
	}
	for _, w := range n.stored {
		data, _ := json.Marshal(w)
		values = append(values, data)
	}
	return values, nil
}

func (n *node) Write(bucket string, put map[string][]byte, _ []string) error {
	if n.fault == nil && bucket == episodeBucket {
		n.saved += len(put)
	}
	return n.fault
}

func (n *node) survey(owner int, second time.Duration, groups ...Group) []string {
	n.t.Helper()
	toRecover, err := n.Survey(Survey{Match: n.match.Match, Owner: owner, Time: second * time.Second, Groups: groups}, 4000)
	if err != nil {
		n.t.Fatal(err)
	}
	return toRecover
}

func (n *node) wedge(groups ...Group) []string {
	n.survey(4, 0, groups...)
	return n.survey(4, 90, groups...)
}

func (n *node) report() Status { return n.Status("") }

func TestNothingIsShownAsStuckWithoutAFreshSurvey(t *testing.T) {
	for name, change := range map[string]func(*node){
		"surveys stop":    func(n *node) { n.clock = n.clock.Add(staleAfter + time.Second) },
		"the HC goes":     func(n *node) { n.match.HCs = nil },
		"the match ends":  func(n *node) { n.match.Ended = true },
		"another follows": func(n *node) { n.match.Match = "next" },
	} {
		n := newNode(t)
		n.wedge(truck("a"))
		if r := n.report(); !r.Watching || len(r.Stuck) != 1 || r.Stuck[0].Seconds != 90 || r.Stuck[0].Machine != "HC-1" || fmt.Sprint(r.Unwatched) != "[server]" {
			t.Fatalf("at first: %+v", r)
		}
		change(n)
		if r := n.report(); r.Watching || len(r.Stuck) != 0 || r.Episodes != 1 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestRecoveryNeedsItsSettingAndStopsInObserveMode(t *testing.T) {
	for _, c := range []struct{ on, observe bool }{{}, {on: true, observe: true}, {on: true}} {
		n, config := newNode(t), watchdog.DefaultConfig()
		config.Groups.Recover, n.match.MayAct = c.on, !c.observe
		n.SetConfig(config)
		if got, want := len(n.wedge(truck("a"))) == 1, c.on && !c.observe; got != want || n.report().Recover != want {
			t.Errorf("%+v: recovered is %v", c, got)
		}
	}
}

func TestASurveyPastALimitIsRefusedAndChangesNothing(t *testing.T) {
	n := newNode(t)
	n.wedge(truck("a"))
	_, err := n.Survey(Survey{Match: "m", Owner: 4, Time: 0, Groups: make([]Group, 577)}, 4000)
	if !errors.Is(err, delegation.ErrLimit) || !strings.Contains(err.Error(), "watchdog.groups.max_groups is 576") {
		t.Errorf("too many groups: %v", err)
	}
	for owner := 100; owner < 100+maxMachines-1; owner++ {
		n.survey(owner, 0)
	}
	if _, err := n.Survey(Survey{Match: "m", Owner: 5, Time: 0, Groups: nil}, 4000); !errors.Is(err, delegation.ErrLimit) {
		t.Errorf("too many machines: %v", err)
	}
	if _, err := n.Survey(Survey{Match: "old", Owner: 4, Time: 0, Groups: nil}, 4000); !errors.Is(err, delegation.ErrMatch) {
		t.Errorf("another match: %v", err)
	}
	if r := n.report(); len(r.Stuck) != 1 || n.Counters().Refused != 2 {
		t.Errorf("%+v, with %+v", r.Stuck, n.Counters())
	}
}

func TestAnotherNodesGroupsCountOnceAndOnlyWhileItSpeaks(t *testing.T) {
	alpha, bravo := newNode(t), newNode(t)
	bravo.match.Node, bravo.notes = "bravo", alpha.notes
	bravo.survey(4, 10, truck("a")) // the HC came here before it found a node of its own
	alpha.Describe(World{Name: "Isle", Size: 5000})
	alpha.wedge(truck("a"), truck("b"))
	alpha.collect()
	alpha.share()
	for range 2 {
		if r := bravo.report(); r.Groups != 2 || len(r.Stuck) != 2 || r.Episodes != 2 || r.Size != 5000 {
			t.Errorf("%+v", r)
		}
	}
	note := bravo.notes[topicMachines]
	note.Age = time.Minute
	bravo.notes[topicMachines] = note
	if r := bravo.report(); len(r.Stuck) != 0 || r.Episodes != 2 {
		t.Errorf("with that node down: %+v", r)
	}
}

func TestEpisodesWaitInMemoryWhileTheDiskFails(t *testing.T) {
	n := newNode(t)
	n.fault = errors.New("the disk is full")
	n.wedge(truck("a"))
	if n.collect(); n.report().Episodes != 1 {
		t.Error("the episode is not shown")
	}
	n.save()
	n.fault = nil
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if n.Run(stopped); n.saved != 1 {
		t.Errorf("%d episodes are saved", n.saved)
	}
}

// Matches last two hours. Every group lives ten minutes, and a third of them are stuck all that time.
func TestMemoryIsFlat(t *testing.T) {
	n := newNode(t)
	groups, elapsed := make([]Group, 432), time.Duration(0)
	heapAfter := func(length time.Duration) int64 {
		for end := elapsed + length; elapsed < end; elapsed += 15 * time.Second {
			match, seconds := elapsed/(2*time.Hour), elapsed%(2*time.Hour)/time.Second
			for i := range groups {
				if seconds%600 == 0 {
					groups[i] = truck(fmt.Sprint(int(match), ".", int(seconds), ".", i))
					groups[i].Position[1] += float64(i * 30)
				}
				groups[i].Position[0] += float64(i % 3 * 20)
			}
			n.clock, n.match.Match = n.clock.Add(15*time.Second), fmt.Sprint(int(match))
			n.survey(4, seconds, groups...)
			if seconds%600 == 585 {
				n.collect()
				n.share()
				n.save()
			}
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for i := range MaxEpisodes { // as after some weeks
		n.atlas.add(episodeAt(i, 0, fmt.Sprint("class of its own ", i)))
	}
	first := heapAfter(2 * time.Hour)
	last := heapAfter(*simulated)
	t.Logf("the heap is %d kB after two hours, and %d kB after %v more, with %d episodes in all", first>>10, last>>10, *simulated, n.saved)
	if last-first > 600<<10 || n.saved < 144*6*int(simulated.Hours()) || len(n.atlas.episodes) != MaxEpisodes {
		t.Errorf("it grew by %d kB, and holds %d episodes", (last-first)>>10, len(n.atlas.episodes))
	}
}

func TestAStoreThatOpensLateDoesNotBringBackAnOlderWorld(t *testing.T) {
	n := newNode(t)
	n.stored, n.fault = []World{{Name: "Isle", Size: 5000}}, errors.New("another program has it open")
	n.Describe(World{Name: "Isle", Size: 8000})
	n.Status("Isle")
	n.fault = nil
	if size := n.Status("Isle").Size; size != 8000 {
		t.Errorf("the size is %v", size)
	}
}
