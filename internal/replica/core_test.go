package replica

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/registry"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// playing returns a core that knows its settings, and writes match m1 with the HCs A and B.
func playing(t testing.TB, name string) *core {
	c := newCore(name, delegation.DefaultConfig(), rand.New(rand.NewPCG(1, 2)), epoch, files{})
	c.adoptSettings(registry.Settings{})
	if err := c.roster(epoch, "m1", []delegation.Member{{Owner: 4, Name: "A", Alive: true}, {Owner: 5, Name: "B", Alive: true}}); err != nil {
		t.Fatal(err)
	}
	return c
}

func quorate(name string) cluster.Status { return cluster.Status{Node: name, Quorum: true} }

// settle does a core's work against a log and a disk that never fail, until there is none.
func settle(c *core, log *machine, disk *files) {
	for due := c.ready(epoch); due.commit != nil || due.save != nil; due = c.ready(epoch) {
		if due.commit != nil {
			var result registry.Result
			entry, _ := due.commit.entry.Encode()
			err := json.Unmarshal(log.Apply(entry), &result)
			c.committed(epoch, *due.commit, result, err)
			c.applied(epoch, log.State())
		}
		if due.save != nil {
			if due.save.replaceEvents {
				disk.events = nil
			}
			disk.events, disk.checkpoint = append(disk.events, due.save.events...), cmp.Or(due.save.checkpoint, disk.checkpoint)
			c.saved(nil)
		}
	}
}

func TestRestartedWriterStampsNothingUntilItHearsRaft(t *testing.T) {
	var log machine
	var disk files
	first := playing(t, "alpha")
	settle(first, &log, &disk)
	older := disk
	_ = first.roster(epoch, "m1", []delegation.Member{{Owner: 4, Name: "A", Alive: true}})
	settle(first, &log, &disk)

	c := newCore("alpha", delegation.DefaultConfig(), rand.New(rand.NewPCG(3, 4)), epoch, older)
	read := c.ready(epoch).commit
	c.committed(epoch, *read, registry.Result{Stamp: log.State().Match.Stamp}, nil)
	if c.ready(epoch); c.tracker.Writing() {
		t.Fatal("it writes from a checkpoint that is behind the log")
	}
	c.applied(epoch, log.State())
	if c.ready(epoch); !c.tracker.Writing() || len(c.tracker.View(epoch).HCs) != 1 {
		t.Errorf("it goes on from %+v", c.tracker.View(epoch))
	}
}

func TestUncommittedEventsOutlastARestart(t *testing.T) {
	c := playing(t, "alpha")
	disk := *c.ready(epoch).save
	disk.checkpoint.Unsent = []registry.Event{{Kind: "from-format-1", Source: "old", Number: 1}}
	var log machine
	settle(newCore("alpha", delegation.DefaultConfig(), rand.New(rand.NewPCG(3, 4)), epoch, disk), &log, &disk)
	var kinds []string
	for _, event := range log.State().Events {
		kinds = append(kinds, string(event.Kind))
	}
	if got := strings.Join(kinds, " "); got != "match joined joined from-format-1 node-up" {
		t.Errorf("the log has %s", got)
	}
}

func TestNodeThatCanAskRaftTakesNoCacheFromAPeer(t *testing.T) {
	var log machine
	c := playing(t, "alpha")
	c.tick(epoch, quorate("alpha"), true)
	settle(c, &log, new(files))
	c.hear(epoch, message{From: "beta", Settings: &registry.Settings{Version: 9, Observe: true}})
	if settle(c, &log, new(files)); c.tracker.Settings().Observe || log.State().Settings.Observe {
		t.Error("a peer's cache overruled the log")
	}
}

func TestHangingDiskIsAProblemAndHoldsNoPick(t *testing.T) {
	c := playing(t, "alpha")
	c.ready(epoch)
	for range stuckAfter {
		c.tick(epoch, quorate("alpha"), true)
	}
	decision, err := c.decide(epoch, delegation.Request{Match: "m1", Sizes: []int{5}}, true)
	if problems := fmt.Sprint(c.problems()); !strings.Contains(problems, "the disk hangs") || len(decision.Owners) != 1 || err != nil {
		t.Errorf("the problems are %s, and a pick gets %+v, %v", problems, decision, err)
	}
}

func TestChangeASecondIsWrittenSeldom(t *testing.T) {
	c := playing(t, "alpha")
	var commits, saves int
	for tick := range 600 * ticksPerSecond {
		now := epoch.Add(time.Duration(tick) * tickEvery)
		if c.tick(now, quorate("alpha"), true); tick%ticksPerSecond == 0 {
			_ = c.roster(now, "m1", []delegation.Member{{Owner: 4, Name: "A", Alive: true}})
			_, _ = c.tracker.Report(now, delegation.ReceivedReport{Match: "m1", Owner: 4, Report: registry.Report{Sequence: int64(tick), FPS: 46, Groups: map[string]int{"g": tick}}})
		}
		due := c.ready(now)
		if due.commit != nil {
			commits++
			c.committed(now, *due.commit, registry.Result{}, nil)
		}
		if due.save != nil {
			saves++
			c.saved(nil)
		}
	}
	if commits < 30 || commits > 50 || saves < 250 || saves > 320 {
		t.Errorf("%d commits and %d saves in ten minutes", commits, saves)
	}
}

func TestSubscriptionGivesEachEventOnceAlsoWhenIDsBeginAnew(t *testing.T) {
	var log machine
	r := &Replica{core: playing(t, "alpha"), now: func() time.Time { return epoch }}
	subscription := r.Subscribe()
	next := func(want string) {
		t.Helper()
		var kinds []string
		for _, event := range subscription.Next() {
			kinds = append(kinds, string(event.Kind))
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	next("match joined joined")
	settle(r.core, &log, new(files))
	next("")
	r.core.applied(epoch, registry.State{Settings: registry.Settings{Generation: 1}, Events: []registry.Event{{ID: 1, Kind: "gone", Source: "beta", Number: 1}}})
	next("gone")
}

func TestEventIsCommittedWithTheRecordThatShowsIt(t *testing.T) {
	c := playing(t, "alpha")
	entry := c.propose(epoch, registry.Entry{Change: &registry.Change{}}, false).entry
	if len(entry.Events) != 3 || entry.Match == nil || len(entry.Match.HCs) != 2 {
		t.Errorf("got %+v", entry)
	}
}

func TestWritersMessageCorrectsTheAgeOfARecordFromTheLog(t *testing.T) {
	sent, ahead := playing(t, "alpha").ready(epoch).send, epoch.Add(time.Minute)
	c := newCore("beta", delegation.DefaultConfig(), rand.New(rand.NewPCG(3, 4)), ahead, files{})
	c.applied(ahead, registry.State{Match: *sent.Match})
	if c.hear(ahead, *sent); c.tracker.View(ahead).RosterAge != 0 {
		t.Errorf("got %+v", c.tracker.View(ahead))
	}
}

func TestChangeToARolledBackLogIsAcknowledgedOnlyOnceItIsInForce(t *testing.T) {
	var log machine
	c := playing(t, "alpha")
	settle(c, &log, new(files))
	c.adoptSettings(registry.Settings{Version: 9})
	settle(c, &log, new(files))

	p := c.propose(epoch, registry.Entry{Change: &registry.Change{ID: "c1", Action: registry.ActionDrain, Name: "B"}}, false)
	entry, _ := p.entry.Encode()
	var result registry.Result
	_ = json.Unmarshal(log.Apply(entry), &result)
	if c.takeResult(epoch, p, result); c.savedEverywhere(result.Settings, nil) {
		t.Error("the stale cache passes for the change")
	}
	if settle(c, &log, new(files)); !c.savedEverywhere(result.Settings, nil) || !c.tracker.Settings().Drained["B"] {
		t.Errorf("the settings are %+v", c.tracker.Settings())
	}
}

func TestRefusedCommitWaitsBeforeItIsTriedAgain(t *testing.T) {
	c := playing(t, "alpha")
	c.committed(epoch, *c.ready(epoch).commit, registry.Result{Refusal: "a newer hcd wrote it"}, nil)
	if c.ready(epoch).commit != nil || len(c.journal.toCommit()) != 3 {
		t.Error("the refusal counted as a commit")
	}
}

func TestFailedCheckpointDoesNotRewriteTheEvents(t *testing.T) {
	c := playing(t, "alpha")
	c.ready(epoch)
	c.saved(errors.New("access is denied"))
	for range ticksPerSecond {
		c.tick(epoch, quorate("alpha"), true)
	}
	if job := c.ready(epoch).save; job.checkpoint == nil || len(job.events) > 0 {
		t.Errorf("got %+v", job)
	}
}

func TestBeatsAreSavedAlsoWithoutAWriter(t *testing.T) {
	c := newCore("beta", delegation.DefaultConfig(), rand.New(rand.NewPCG(3, 4)), epoch, files{})
	c.hear(epoch, *playing(t, "alpha").ready(epoch).send)
	var savedAt time.Time
	for tick := range 60 * ticksPerSecond {
		now := epoch.Add(time.Duration(tick) * tickEvery)
		c.tick(now, quorate("beta"), true)
		_, _ = c.tracker.Report(now, delegation.ReceivedReport{Match: "m1", Owner: 4, Report: registry.Report{Sequence: int64(tick), FPS: 46, Groups: map[string]int{}}})
		if job := c.ready(now).save; job != nil {
			c.saved(nil)
			savedAt = now
		}
	}
	if savedAt.Sub(epoch) < 54*time.Second {
		t.Errorf("the last save was after %v", savedAt.Sub(epoch))
	}
}
