package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/cluster/internal/datadir"
	"hcd/cluster/internal/logstore"
)

func (b *notebook) Refound(string) { _ = b.Restore([]byte(b.read() + ", refounded")) }

func TestFoundFromStartsFromItsSnapshot(t *testing.T) {
	t.Parallel()
	config := testConfig(t, "alpha")
	if err := FoundFrom(config.DataDir, "alpha", []byte("one")); err != nil {
		t.Fatal(err)
	}
	if err := FoundFrom(config.DataDir, "alpha", []byte("two")); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Errorf("a second founding got %v", err)
	}
	run(t, config).holds(t, "one")
	run(t, testConfig(t, "beta", config)).holds(t, "one")
}

func TestNewLogBeginsFromAllThatIsSound(t *testing.T) {
	t.Parallel()
	for name, harm := range map[string]func(dir string) error{
		"recovered": func(dir string) error { return Recover(dir, "alpha", new(notebook)) },
		"no header": func(dir string) error {
			data, _ := os.ReadFile(filepath.Join(dir, logstore.File))
			return os.WriteFile(filepath.Join(dir, logstore.File), data[2*os.Getpagesize():], 0o600)
		},
		"no identity": func(dir string) error { return os.Remove(filepath.Join(dir, datadir.IdentityFile)) },
		"crashed while moving": func(dir string) error {
			d, _ := datadir.Open(dir)
			defer d.Close()
			d.Update(func(me *datadir.Identity) {
				*me = datadir.Identity{Format: datadir.Format, ID: datadir.NewID(), Fleet: me.Fleet, Aside: "x", Moving: logstore.Files, Founding: true}
			})
			return d.Save()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			alpha := run(t, testConfig(t, "alpha"))
			alpha.write(t, "one")
			_ = alpha.close()
			if err := harm(alpha.config.DataDir); err != nil {
				t.Fatal(err)
			}
			alpha = run(t, alpha.config)
			alpha.holds(t, "one, refounded")
			alpha.write(t, "two")
		})
	}
}
