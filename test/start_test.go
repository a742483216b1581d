package test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/testkit"
)

// refusesToStart checks that a node ends by itself, and says why.
func refusesToStart(t *testing.T, n node, causes ...string) {
	t.Helper()
	n.Launch()
	if n.Wait() == 0 {
		t.Error("it exited with 0")
	}
	for _, cause := range causes {
		if !strings.Contains(n.Output(), cause) {
			t.Errorf("it did not say %q", cause)
		}
	}
}

func mentions(text string) func(node) string {
	return func(n node) string {
		if all := problems(n); !strings.Contains(all, text) {
			return all
		}
		return "yes"
	}
}

func TestBusyPortStopsTheStart(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"bridge", "http", "gossip", "raft"} {
		n := newNode(t, "", "alpha")
		address := map[string]string{"bridge": n.Bridge, "http": n.HTTP, "gossip": n.Gossip, "raft": n.Raft}[flag]
		taken, err := net.Listen("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		refusesToStart(t, n, "--"+flag, address, "in use")
		taken.Close()
		fleet{n.Start()}.settle(t)
		n.Kill()
	}
}

func TestLockedDataDirectoryStopsTheStart(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 1, "")
	second := newNode(t, "", "bravo")
	second.DataDir = f[0].DataDir
	refusesToStart(t, second, second.DataDir, "locked")
	f[0].Must("weight", "A", "2")
}

func TestStartRemovesWhatACrashLeftHalfWritten(t *testing.T) {
	t.Parallel()
	leftover := writeFile(t, "checkpoint.json2864614658", "{")
	n := newNode(t, "", "alpha")
	n.DataDir = filepath.Dir(leftover)
	t.Cleanup(n.Start().Kill)
	if _, err := os.Stat(leftover); err == nil {
		t.Error("it is still there")
	}
}

func TestLiveNodesNameIsRefused(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, "")
	refusesToStart(t, newNode(t, "", "charlie", f[0]), `"charlie" is already in use`, f[2].Gossip)
	f.settle(t)
	f[2].Must("weight", "A", "2")
}

func TestDeadNodesNameIsTakenOver(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 3, "")
	f[0].Must("weight", "A", "2")
	f[2].Kill()
	f[2] = newNode(t, "", "charlie", f[0]).Start()
	f.settle(t)
	f.expect(t, "on map[] map[A:2]", steering)
}

func TestFleetsNeverMerge(t *testing.T) {
	t.Parallel()
	ours, theirs := startFleet(t, 1, ""), fleet{newNode(t, "", "bravo").Start()}
	theirs[0].Must("weight", "A", "2")
	theirs.kill()
	theirs[0].Join = []string{ours[0].Gossip}
	theirs.start()

	theirs.expect(t, "yes", mentions("another fleet"))
	ours.settle(t)
	theirs.settle(t)
	ours.expect(t, "on map[] map[]", steering)
}

func withKey(t *testing.T, n node, key string) node {
	n.Flags = append(n.Flags, "--key-file", writeFile(t, "fleet.key", key))
	return n
}

func TestOnlyTheFleetsKeyLetsANodeIn(t *testing.T) {
	t.Parallel()
	const right, wrong = "QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVowMTIzNDU=", "YWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXowMTIzNDU="
	f := fleet{withKey(t, newNode(t, timeless, "alpha"), right).Start()}
	f = append(f, withKey(t, newNode(t, timeless, "bravo", f[0]), right).Start())
	f.settle(t)
	f[1].Must("weight", "A", "2")
	twoHCs(t, f[0])
	f.expect(t, bothLive, hcs)

	strangers := fleet{withKey(t, newNode(t, "", "charlie", f[0]), wrong).Start(), newNode(t, "", "delta", f[0]).Start()}
	strangers.expect(t, "yes", mentions("key"))
	strangers.expect(t, ": ", hcs)
	strangers.expect(t, "on map[] map[]", steering)
	f.settle(t)
	for _, n := range f {
		if strings.Contains(n.Output(), right) {
			t.Errorf("%s logged the key", n.Name)
		}
	}
}

func TestNodeWithoutAKeyStaysOnLoopback(t *testing.T) {
	t.Parallel()
	for _, move := range []func(node, string){
		func(n node, address string) { n.Gossip = address },
		func(n node, address string) { n.Raft = address },
	} {
		n := newNode(t, "", "alpha")
		move(n, strings.Replace(testkit.FreeAddress(t), "127.0.0.1", "0.0.0.0", 1))
		refusesToStart(t, n, "needs the fleet key")
	}
}

func TestNewerDataIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	const identity = `{"format": 999, "id": {"shape": "unknown"}}`
	path := writeFile(t, "node.json", identity)
	n := newNode(t, "", "alpha")
	n.DataDir = filepath.Dir(path)
	refusesToStart(t, n, "newer data format 999")
	files, _ := os.ReadDir(n.DataDir)
	if after, _ := os.ReadFile(path); len(files) != 1 || string(after) != identity {
		t.Errorf("the directory now holds %v, and node.json %s", files, after)
	}
}
