package test

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var fixture = flag.String("write-fixture", "", "store a data directory of the present format in this new `folder`")

// Every fixture holds what writeFixture does.
const (
	storedHCs      = "m1: A live 10+7, B draining 30+0"
	storedSteering = "observe map[B:true] map[A:2]"
	storedHistory  = "match joined joined joined weight gone drain draining mode"
)

// ageless keeps the stored HCs as they were, however old a fixture grows.
const ageless = "delegation: {suspect_after: 999999h, silent_after: 999999h, lapse_after: 999999h}"

// writeFixture leaves data in a snapshot, in the log after it, and in the checkpoint.
func writeFixture(t *testing.T, folder string) {
	f := startFleet(t, 1, timeless)
	twoHCs(t, f[0])
	tell(t, f[0], `["pick","m1","team","Elektro",[7]]`, `["roster","m1",[[4,"A",true],[5,"B",true],[6,"C",true]]]`)
	f.expect(t, "match joined joined joined", history(t))
	f[0].Must("weight", "A", "2")
	f.kill()
	if output, err := recoverAlone(t, f[0]); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	f.start()
	twoHCs(t, f[0])
	f.expect(t, "match joined joined joined weight gone", history(t))
	f[0].Must("drain", "B")
	f.expect(t, "match joined joined joined weight gone drain draining", history(t))
	f[0].Must("mode", "observe")
	f.kill()
	if err := os.CopyFS(folder, os.DirFS(f[0].DataDir)); err != nil {
		t.Fatal(err)
	}
	must(t, errors.Join(os.RemoveAll(filepath.Join(folder, "set-aside")), os.Remove(filepath.Join(folder, "lock"))))
}

func TestDataOfEveryFormatOpensWhole(t *testing.T) {
	t.Parallel()
	if *fixture != "" {
		writeFixture(t, *fixture)
	}
	folders, _ := filepath.Glob("testdata/format-*")
	if len(folders) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, folder := range folders {
		for _, missing := range []string{"nothing", "checkpoint.json"} {
			t.Run(filepath.Base(folder)+" without "+missing, func(t *testing.T) {
				f := fleet{newNode(t, ageless, "alpha")}
				if err := os.CopyFS(f[0].DataDir, os.DirFS(folder)); err != nil {
					t.Fatal(err)
				}
				_ = os.Remove(filepath.Join(f[0].DataDir, missing))
				f.start()
				f.settle(t)
				f.expect(t, storedHCs, hcs)
				f.expect(t, storedSteering, steering)
				f.expect(t, storedHistory, history(t))
				f.expect(t, "", problems)
				f[0].Must("undrain", "B")
			})
		}
	}
}

func TestUpgradeFirstKeepsAWholeCopy(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"format-1", "format-2"} {
		f := fleet{newNode(t, ageless, "alpha")}
		fixture := os.DirFS(filepath.Join("testdata", format))
		must(t, os.CopyFS(f[0].DataDir, fixture))
		for range 2 {
			f.start()
			f.settle(t)
			f.kill()
		}
		copies, _ := filepath.Glob(filepath.Join(f[0].DataDir, "set-aside", "*"))
		if len(copies) != 1 || !strings.HasSuffix(copies[0], format) || !strings.Contains(f[0].Output(), "kept a copy") {
			t.Fatalf("want one copy of %s and a line in the log, got %q", format, copies)
		}
		if !maps.Equal(filesOf(t, fixture), filesOf(t, os.DirFS(copies[0]))) {
			t.Errorf("the copy of %s differs", format)
		}
	}
}

func filesOf(t *testing.T, folder fs.FS) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(folder, name)
		files[name] = string(content)
		return err
	}))
	return files
}
