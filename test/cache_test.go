package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/api"
	"hcd/internal/testkit"
	"hcd/registry"
)

const (
	checkpointFile = "checkpoint.json"
	bDrained       = "on map[B:true] map[]"
)

func writeThrice(t *testing.T, n node) {
	for _, name := range []string{"X", "Y", "Z"} {
		must(t, weigh(t, n, name, 2))
	}
}

// awaitCheckpoint returns a node's checkpoint once that holds the text.
func awaitCheckpoint(t *testing.T, n node, text string) (checkpoint []byte) {
	t.Helper()
	testkit.Eventually(t, "the checkpoint has "+text, func() bool {
		checkpoint, _ = os.ReadFile(filepath.Join(n.DataDir, checkpointFile))
		return strings.Contains(string(checkpoint), text)
	})
	return checkpoint
}

// inLog gives the settings as Raft has them, read through the node.
func inLog(t *testing.T) func(node) string {
	return func(n node) string {
		var settings registry.Settings
		if err := (api.Client{Address: n.HTTP}).Get(t.Context(), "/v1/settings", &settings); err != nil {
			return err.Error()
		}
		return fmt.Sprint(settings.Mode(), " ", settings.Drained, " ", settings.Weights)
	}
}

// eventsAbout gives the kinds of the events with a name, committed or not.
func eventsAbout(t *testing.T, name string) func(node) string {
	return func(n node) string {
		var kinds []string
		for _, event := range decode[api.Events](t, n.Must("events", "--json", "--about", name)).Events {
			if !isJudgement(event) {
				kinds = append(kinds, string(event.Kind))
			}
		}
		return strings.Join(kinds, " ")
	}
}

func TestStaleCacheDoesNotOverruleARecoveredFleet(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, timeless)
	f[0].Kill()
	f[1:].leader(t)
	writeThrice(t, f[1])
	f[1:].expect(t, "on map[] map[X:2 Y:2 Z:2]", steering)
	awaitCheckpoint(t, f[1], `"Z"`)
	f.kill()
	if output, err := recoverAlone(t, f[0]); err != nil {
		t.Fatal(err, output)
	}
	f[0].Start().Must("drain", "B")

	must(t, os.Truncate(filepath.Join(f[1].DataDir, "raft.db"), 20_000))
	f[1].Start()
	f = f[:2]
	f.settle(t)
	f[1].Must("mode", "on")
	f.expect(t, bDrained, inLog(t))
	f.expect(t, bDrained, steering)
}

func TestStaleCacheDoesNotOverruleARestoredVoter(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 2, timeless)
	f[0].Kill()
	older := copyFolder(t, f[0].DataDir)
	f[0].Start()
	f.settle(t)
	writeThrice(t, f[0])
	f.expect(t, "XYZ", weighed(t))
	f.kill()

	f[0].DataDir = older
	f[0].Start().Must("drain", "B")
	f[1].Start()
	f.expect(t, "true", func(n node) string {
		return fmt.Sprint(strings.Contains(history(t)(n), string(registry.EventRolledBack)))
	})
	f.expect(t, bDrained, steering)
	f.expect(t, bDrained, inLog(t))
}

func TestAcknowledgedChangeIsOnEveryDisk(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, timeless)
	// So many changes that saving has slowed to its steady pace.
	sequence := 0
	testkit.Eventually(t, "the HC's changes are paced", func() bool {
		sequence++
		tell(t, f[0], `["roster","m1",[[4,"A",true],[5,"B",true]]]`, fmt.Sprintf(`["relay","m1",4,%d,46,[["a1",%d]]]`, sequence, 90+sequence))
		return sequence > 40
	})
	must(t, api.Client{Address: f[0].HTTP}.Post(t.Context(), "/v1/drain", api.Write{Name: "B"}, nil))
	f.kill()
	for _, n := range f {
		if got := peek(t, "m1")(n.Start()); got != `["ok",[4]]` {
			t.Errorf("%s picks %s", n.Name, got)
		}
		n.Kill()
	}
}

func TestNodeThatCannotTellTheSettingsLeavesPicksToTheMission(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, timeless)
	f[0].Must("mode", "observe")
	f.kill()
	must(t, os.Truncate(filepath.Join(f[0].DataDir, checkpointFile), 0))
	twoHCs(t, f[0].Start())
	game := testkit.Dial(t, f[0].Bridge)
	if got := game.Call(`["pick","m1","team","",[5]]`); got != `["none","mission"]` || !strings.Contains(problems(f[0]), "cannot tell") {
		t.Fatalf("it picks %s, and has the problems %q", got, problems(f[0]))
	}
	if got := game.Call(`["mode"]`); got != `["none","mission"]` {
		t.Errorf("it gives the mode as %s", got)
	}

	f[1].Start()
	f[:2].expect(t, "observe map[] map[]", steering)
	f[:1].expect(t, "false", func(n node) string { return fmt.Sprint(strings.Contains(problems(n), "cannot tell")) })
}

func TestCommittedMatchWinsOverAnOlderCheckpoint(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 3} {
		t.Run(fmt.Sprint(size, " nodes"), func(t *testing.T) {
			t.Parallel()
			f := startFleet(t, size, timeless)
			twoHCs(t, f[0])
			older := awaitCheckpoint(t, f[0], `"b1"`)
			tell(t, f[0], `["roster","m1",[[4,"A",true]]]`)
			f.expect(t, "match joined joined gone", history(t))
			f.kill()
			must(t, os.WriteFile(filepath.Join(f[0].DataDir, checkpointFile), older, 0o600))

			f.start()
			f.settle(t)
			f[0].Must("drain", "A", "--force")
			f.expect(t, "m1: A draining 10+0", hcs)
		})
	}
}

func TestEventsOutlastARestartWithoutQuorum(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, timeless)
	twoHCs(t, f[0])
	tell(t, f[0], `["roster","m1",[[4,"A",true]]]`)
	f.expect(t, "match joined joined gone", history(t))
	f[1:].kill()
	tell(t, f[0], `["roster","m1",[[4,"A",true],[6,"C",true]]]`)
	testkit.Eventually(t, "C's joining is on the disk", func() bool {
		stored, _ := os.ReadFile(filepath.Join(f[0].DataDir, "events.jsonl"))
		return strings.Contains(string(stored), "C (owner 6) joined") && strings.Contains(string(stored), `"kind":"gone"`)
	})
	f[0].Kill()

	f[0].Start()
	if b, c := eventsAbout(t, "B")(f[0]), eventsAbout(t, "C")(f[0]); b != "joined gone" || c != "joined" {
		t.Errorf("B's events are %q, and C's %q", b, c)
	}
	if incidents := fmt.Sprint(f[0].Status().Incidents); !strings.Contains(incidents, "B (owner 5) is gone") {
		t.Errorf("the incidents are %s", incidents)
	}
	f[1:].start()
	f.expect(t, "match joined joined gone joined", history(t))
}

func TestSavingEventsWithoutQuorumWritesOnlyTheNews(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, timeless)
	f[1:].kill()
	for owner := 4; owner < 1004; owner++ {
		tell(t, f[0], fmt.Sprintf(`["roster","m1",[[%d,"A",true]]]`, owner))
	}
	if checkpoint := awaitCheckpoint(t, f[0], `"owner":1003`); len(checkpoint) > 4096 {
		t.Errorf("each change rewrites %d bytes", len(checkpoint))
	}
}

func TestReservationsHaveALimitThatANodeCanHold(t *testing.T) {
	t.Parallel()
	alone := startFleet(t, 1, timeless)[0]
	twoHCs(t, alone)
	game, batch := testkit.Dial(t, alone.Bridge), `["pick","m1","town","",[1`+strings.Repeat(",1", 249)+`]]`
	for reserved := 0; !strings.Contains(game.Call(batch), "max_reservations"); reserved += 250 {
		if reserved >= 10_000 {
			t.Fatalf("it holds over %d reservations", reserved)
		}
	}
}
