package test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hcd/internal/api"
)

var everyDamage = flag.Bool("every-damage", false, "try each kind of damage on each file, not a third of them")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func copyFolder(t testing.TB, folder string) string {
	t.Helper()
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(folder)))
	return copied
}

// weigh sets a weight without the cost of starting a command.
func weigh(t testing.TB, n node, name string, weight float64) error {
	return api.Client{Address: n.HTTP}.Post(t.Context(), "/v1/weight", api.Write{Name: name, Weight: weight, Force: true}, nil)
}

// weighed gives the names in the committed events of weights.
func weighed(t testing.TB) func(node) string {
	return func(n node) (names string) {
		for _, event := range committed(t, n) {
			if event.Kind == "weight" {
				names += event.Name
			}
		}
		return names
	}
}

func logs(text string) func(node) string {
	return func(n node) string { return fmt.Sprint(strings.Contains(n.Output(), text)) }
}

// The voter forgets three writes, and then uses their indexes and their term again.
func TestFollowerTakesTheLogOfARestoredVoter(t *testing.T) {
	t.Parallel()
	for _, follower := range []string{"stopped", "running"} {
		t.Run(follower, func(t *testing.T) {
			t.Parallel()
			f := startFleet(t, 2, timeless)
			must(t, weigh(t, f[0], "A", 2))
			f[0].Kill()
			older := copyFolder(t, f[0].DataDir)
			f[0].Start()
			for _, name := range []string{"X", "Y", "Z"} {
				must(t, weigh(t, f[0], name, 2))
			}
			f.expect(t, "AXYZ", weighed(t))
			if f[0].Kill(); follower == "stopped" {
				f[1].Kill()
			}

			f[0].DataDir = older
			f[0].Start()
			must(t, weigh(t, f[0], "B", 3))
			if follower == "stopped" {
				f[1].Start()
			}
			f.expect(t, "AB", weighed(t))
			f.expect(t, "on map[] map[A:2 B:3]", steering)
			f[1:].expect(t, "true", logs("put back from a copy"))
			f.settle(t)
			if follower == "running" { // it has a new id in the same run, which must not look like a broken link
				time.Sleep(10 * time.Second)
				f.expect(t, "", problems)
			}
		})
	}
}

// The copy knows of no other voter, so it elects itself.
func TestCopyFromBeforeTheFleetGrewOverrulesNobody(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 1, timeless)
	must(t, weigh(t, f[0], "A", 2))
	f.kill()
	older := copyFolder(t, f[0].DataDir)
	f = append(f, newNode(t, timeless, "bravo", f[0]), newNode(t, timeless, "charlie", f[0]))
	f.start()
	f.settle(t)
	must(t, weigh(t, f[0], "B", 3))
	f.expect(t, "AB", weighed(t))

	f.kill()
	f[0].DataDir = older
	for range 3 { // each start raises its term, until that is the highest
		f[0].Kill()
		must(t, weigh(t, f[0].Start(), "X", 2))
	}
	f[1].Start()
	f[:1].expect(t, "true", logs("put back from a copy"))
	f[2].Start()
	f.settle(t)
	f.expect(t, "AB", weighed(t))
	f.expect(t, "on map[] map[A:2 B:3]", steering)
}

func TestCopiedFolderStopsAndDisturbsNobody(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 2} {
		t.Run(fmt.Sprint(size, " nodes"), func(t *testing.T) {
			t.Parallel()
			f := startFleet(t, size, timeless)
			must(t, weigh(t, f[0], "A", 2))
			f.expect(t, "A", weighed(t))
			twin := newNode(t, timeless, "twin", f[0])
			f[0].Kill()
			twin.DataDir = copyFolder(t, f[0].DataDir)
			f[0].Start()
			must(t, weigh(t, f[0], "B", 3))
			f.expect(t, "AB", weighed(t))

			refusesToStart(t, twin, "is a copy", f[0].Gossip)
			must(t, weigh(t, f[size-1], "C", 4))
			f.settle(t)
			f.expect(t, "ABC", weighed(t))
			f.expect(t, "false", logs("twin"))
			f.expect(t, "false", logs("aside"))
		})
	}
}

// damages calls try for kinds of damage to each file of a data directory.
func damages(try func(file, name string, harm func(dir string) error)) {
	for i, file := range []string{"node.json", "checkpoint.json", "events.jsonl", "raft.db", "snapshots/*/state.bin", "snapshots/*/meta.json"} {
		for j, kind := range []string{"empty", "cut", "missing"} {
			if i%3 != j && !*everyDamage {
				continue
			}
			try(file, filepath.Base(file)+" "+kind, func(dir string) error {
				paths, _ := filepath.Glob(filepath.Join(dir, file))
				if len(paths) == 0 {
					return errors.New("there is no " + file)
				}
				path := paths[len(paths)-1]
				data, err := os.ReadFile(path)
				switch {
				case err != nil:
					return err
				case kind == "empty":
					return os.Truncate(path, 0)
				case kind == "cut":
					return os.Truncate(path, int64(min(len(data)/2, 10_000)))
				}
				return os.Remove(path)
			})
		}
	}
}

// startWithSnapshot starts a lone node that has the weight of A in a snapshot, and that of B in its log.
func startWithSnapshot(t *testing.T) node {
	n := startFleet(t, 1, timeless)[0]
	must(t, weigh(t, n, "A", 2))
	n.Kill()
	if output, err := recoverAlone(t, n); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	must(t, weigh(t, n.Start(), "B", 3))
	return n
}

func TestLoneNodeNamesDamageAndKeepsWhatIsSound(t *testing.T) {
	t.Parallel()
	sound := startWithSnapshot(t)
	sound.Kill()
	damages(func(file, name string, harm func(string) error) {
		t.Run(name, func(t *testing.T) {
			f := fleet{newNode(t, timeless, "alpha")}
			f[0].DataDir = copyFolder(t, sound.DataDir)
			must(t, harm(f[0].DataDir))
			f.start()
			if file != "checkpoint.json" && file != "events.jsonl" {
				f.expect(t, "yes", mentions("damaged"))
			}
			must(t, weigh(t, f[0], "C", 4))
			f.expect(t, "on map[] map[A:2 B:3 C:4]", steering)
			kept, least := weighed(t)(f[0]), "ABC"
			if file == "raft.db" {
				least = "A"
			} else if strings.HasPrefix(file, "snapshots") {
				least = "BC"
			}
			if !strings.Contains(kept, least) {
				t.Errorf("of the events, it kept %s and not %s", kept, least)
			}
			f.kill()
			f.start()
			f.expect(t, kept, weighed(t))
		})
	})
}

func TestDamagedVoterNeverVotesUnderItsOldID(t *testing.T) {
	t.Parallel()
	f := fleet{startWithSnapshot(t)}
	f = append(f, newNode(t, timeless, "bravo", f[0]).Start(), newNode(t, timeless, "charlie", f[0]).Start())
	victim := f[2]
	id := func() string {
		data, err := os.ReadFile(filepath.Join(victim.DataDir, "node.json"))
		must(t, err)
		return decode[struct{ ID string }](t, string(data)).ID
	}
	damages(func(file, name string, harm func(string) error) {
		f.settle(t)
		f.expect(t, "", problems)
		victim.Kill()
		before := id()
		must(t, harm(victim.DataDir))
		victim.Start()
		if applications := file == "checkpoint.json" || file == "events.jsonl"; applications != (id() == before) {
			t.Errorf("%s: its id was %s, and is %s", name, before, id())
		}
		f.expect(t, "AB", weighed(t))
		f.expect(t, "on map[] map[A:2 B:3]", steering)
	})
}

// The tests may run as root, whom permissions do not stop, so other things stand in the way.
func TestSnapshotsOutOfReachAreNamedAndNothingIsSetAside(t *testing.T) {
	t.Parallel()
	f := fleet{startWithSnapshot(t)}
	snapshots, away := filepath.Join(f[0].DataDir, "snapshots"), filepath.Join(f[0].DataDir, "away")
	must(t, os.Rename(snapshots, away))
	must(t, os.WriteFile(snapshots, nil, 0o600))
	for range 512 {
		must(t, weigh(t, f[0], "B", 3))
	}
	f.expect(t, "yes", mentions(snapshots))

	f.kill()
	must(t, os.Remove(snapshots))
	must(t, os.Rename(away, snapshots))
	states, _ := filepath.Glob(filepath.Join(snapshots, "*", "state.bin"))
	must(t, os.Rename(states[0], away))
	must(t, os.Mkdir(states[0], 0o700))
	f.start()
	f.expect(t, "yes", mentions(states[0]))
	f.expect(t, "false", logs("aside"))

	must(t, os.Remove(states[0]))
	must(t, os.Rename(away, states[0]))
	f.expect(t, "A"+strings.Repeat("B", 513), weighed(t))
}
