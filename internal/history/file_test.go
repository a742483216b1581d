package history_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"hcd/delegation"
	"hcd/internal/history"
	"hcd/internal/report"
	"hcd/registry"
)

const step = history.Step * time.Second

// told gives a line for each match, with its report, and one for each sample and event.
func (n *node) told() (lines []string) {
	add := func(value any) {
		line, err := json.Marshal(value)
		if err != nil {
			n.t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	for _, match := range n.Matches() {
		recording := n.recording(match.ID)
		add(report.New(recording))
		add(recording.Events)
		for _, sample := range recording.Samples {
			add(sample)
		}
	}
	return lines
}

func TestAFileThatOpensLateEndsUpAsIfItHadBeenOpen(t *testing.T) {
	play := func(t *testing.T, clockJump time.Duration, locked bool) []string {
		n := newNode(t, history.Config{Detail: 2 * time.Hour, Keep: 2 * time.Hour, MaxSizeMB: 10})
		var replayed []registry.Event
		for match := range 6 { // the first of them expire
			n.view.Match, n.view.MatchAge = fmt.Sprint("old-", match), 0
			replayed = append(replayed, n.raise(registry.EventMatch))
			n.play(time.Hour, step)
			replayed = append(replayed, n.raise(registry.EventMatchEnded))
			n.Flush()
		}
		n.begin("cut in two")
		n.view.Work = []delegation.Tally{{Kind: "town", Sent: 100}}
		n.play(5*time.Minute, step)
		n.Close()

		n.wait(3 * time.Minute)
		n.now = n.now.Add(clockJump)
		holder, err := bbolt.Open(n.path(), 0o600, nil)
		if err != nil {
			t.Fatal(err)
		}
		if !locked {
			holder.Close()
		}
		n.open()
		n.record(replayed...)
		n.view.Server.FPS = 20
		n.play(5*time.Minute, step)
		n.wait(2 * time.Minute)
		n.view.Work = []delegation.Tally{{Kind: "town", Sent: 150, Lost: 3}}
		n.play(10*time.Minute, step)
		n.raise(registry.EventMatchEnded)
		n.begin("new")
		n.play(time.Minute, step)
		if locked != strings.Contains(n.Problem(), "another program has it open") {
			t.Errorf("the problem is %q", n.Problem())
		}
		holder.Close()
		n.Flush()
		n.play(time.Minute, step)
		n.restart()
		return n.told()
	}
	for _, clockJump := range []time.Duration{0, -time.Hour} {
		t.Run(fmt.Sprint("the clock jumps by ", clockJump), func(t *testing.T) {
			t.Parallel()
			got, want := play(t, clockJump, true), play(t, clockJump, false)
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Fatalf("got  %s\nwant %s", got[i], want[i])
				}
			}
			if len(got) != len(want) || !slices.ContainsFunc(want, func(line string) bool { return strings.Contains(line, `"lost":3`) }) {
				t.Errorf("got %d lines, want %d with the lost work", len(got), len(want))
			}
		})
	}
}

func TestDamageCostsNothingThatIsStillInMemory(t *testing.T) {
	sound := newNode(t, history.DefaultConfig())
	sound.play(10*time.Minute, step)
	sound.Close()
	content, _ := os.ReadFile(sound.path())
	for page := 2; page*4096 < len(bytes.TrimRight(content, "\x00")); page++ {
		for _, movable := range []bool{true, false} {
			damaged := bytes.Clone(content)
			clear(damaged[page*4096:][:4096])
			n := sound.successor(damaged)
			inTheWay := filepath.Join(n.dir, "set-aside")
			if !movable && os.WriteFile(inTheWay, nil, 0o600) != nil {
				t.Fatal("cannot prepare the folder")
			}
			n.open()
			n.begin("m2")
			for round := range 4 {
				if round == 2 && !movable {
					os.Remove(inTheWay)
				}
				n.play(time.Minute, step)
				_, _, _ = n.Samples(allTime, 0)
				_, _, _ = n.Samples(allTime, 5)
				_, _ = n.Events(allTime, nil)
				if round%2 == 1 {
					n.Flush()
				}
			}
			// What reached a file that was set aside later is lost with it.
			if r := n.recording("m2"); len(r.Samples) < 24 || movable && (len(r.Samples) != 48 || len(r.Events) != 1) {
				t.Errorf("page %d, movable %v: %d samples, %d events", page, movable, len(r.Samples), len(r.Events))
			}
			n.Close()
		}
	}
}

func TestADamagedFileCostsOnlyHistory(t *testing.T) {
	sound := newNode(t, history.DefaultConfig())
	sound.play(30*time.Minute, 5*time.Second)
	sound.Close()
	content, _ := os.ReadFile(sound.path())
	used := len(bytes.TrimRight(content, "\x00"))

	replaced := 0
	for seed := range uint64(60) {
		random, damaged := rand.New(rand.NewPCG(seed, 0)), bytes.Clone(content)
		switch at := random.IntN(used); seed % 3 {
		case 0:
			damaged = damaged[:at]
		case 1:
			clear(damaged[at/4096*4096:][:4096])
		default:
			for i := at; i < min(at+2000, used); i++ {
				damaged[i] = byte(random.Uint32())
			}
		}
		n := sound.successor(damaged)
		n.open()
		for range 2 { // the first round may be the one that finds the damage
			_, _, _ = n.Samples(allTime, 0)
			_, _, _ = n.Samples(allTime, 5)
			n.play(time.Minute, 5*time.Second)
			n.Flush()
		}
		samples, _ := n.samples(allTime, 0)
		for _, sample := range samples {
			if sample.Server.FPS != 41 || len(sample.HCs) != 4 {
				t.Fatalf("seed %d: a damaged sample came through: %+v", seed, sample)
			}
		}
		if len(samples) < 12 {
			t.Errorf("seed %d: recording did not go on: %d samples; %s", seed, len(samples), n.Problem())
		}
		if aside, _ := filepath.Glob(filepath.Join(n.dir, "set-aside", "*")); len(aside) > 0 {
			replaced++
			if !strings.Contains(n.Problem(), aside[0]) {
				t.Errorf("seed %d: the problem is %q", seed, n.Problem())
			}
		}
		n.Close()
	}
	if replaced == 0 {
		t.Error("no file was set aside")
	}
}

func TestWithoutItsFileTheLastHourIsKeptInMemory(t *testing.T) {
	n := newNode(t, history.DefaultConfig())
	n.Close()
	db, err := bbolt.Open(n.path(), 0o600, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := db.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte("format")).SetSequence(2) }); err != nil {
		t.Fatal(err)
	}
	db.Close()
	newer, _ := os.ReadFile(n.path())

	n.open()
	n.play(2*time.Hour, 5*time.Second)
	n.Flush()
	after, _ := os.ReadFile(n.path())
	if samples, _ := n.samples(allTime, 0); len(samples) != 720 || !bytes.Equal(newer, after) || !strings.Contains(n.Problem(), "use a newer hcd") {
		t.Errorf("%d samples; the file changed: %v; the problem is %q", len(samples), !bytes.Equal(newer, after), n.Problem())
	}

	if err := os.Remove(n.path()); err != nil {
		t.Fatal(err)
	}
	n.Flush()
	if n.Problem() != "" {
		t.Errorf("with the file out of the way, the problem is %q", n.Problem())
	}
}
