//go:build linux

package faults

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var allBugs = flag.Bool("all-bugs", false, "plant each bug, not only the first")

// bugs are planted in a build of their own. Each must break one named check.
var bugs = []struct {
	name, file, sound, planted string
	// The fleet's size and the fault that bring it out.
	size   int
	fault  string
	breaks check
}{
	{
		"drains are ignored", "delegation/state.go",
		"case t.settings.Draining(h.Name):", "case false:",
		2, "partition", checkPickable,
	},
	{
		"silent HCs count as live", "delegation/state.go",
		"return registry.StateSilent", "return registry.StateLive",
		2, "partition", checkPickable,
	},
	{
		"reads skip the log", "internal/replica/operator.go",
		"return r.commit(ctx, nil)", "return r.Status().Settings, nil",
		3, "partition", checkLinearizable,
	},
	{
		"writes without quorum are acknowledged", "internal/replica/operator.go",
		"return result.Settings, err\n", "if change != nil { return r.Status().Settings, nil }; return result.Settings, err\n",
		1, "full disk", checkKept,
	},
	{
		"picks wait for the log", "internal/replica/game.go",
		"(decision delegation.Decision, err error) {", "(decision delegation.Decision, err error) { _, _ = r.Settings(r.ctx)",
		3, "partition", checkAnswered,
	},
	{
		"missing peers are not called again", "cluster/rejoin.go",
		"if !n.pause(n.config.Timing.RejoinEvery) {", "if n.dataDir.Identity().Member || !n.pause(n.config.Timing.RejoinEvery) {",
		3, "partition", checkAgreed,
	},
	{
		"copies go unnoticed", "cluster/rejoin.go",
		"p.Name != n.config.Name && p.ID != me.ID", "p.Name != n.config.Name",
		1, "copied folder", checkRunning,
	},
}

func TestPlantedBugsAreCaught(t *testing.T) {
	shipped(t)
	tests := map[string]func(*testing.T){}
	for i, bug := range bugs {
		if i > 0 && !*allBugs {
			break
		}
		program := plant(t, bug.file, bug.sound, bug.planted)
		tests[bug.name] = func(t *testing.T) {
			f := newFleet(t, program, bug.size, *seed)
			f.longest *= 3
			f.seek(bug.breaks)
			f.suffer(6, []fault{faults[slices.IndexFunc(faults, func(kind fault) bool { return kind.name == bug.fault })]})
			findings := f.finish()
			if len(findings) == 0 {
				t.Fatalf("it passed the check that %s", bug.breaks)
			}
			t.Logf("caught by the check that %s: %s", findings[0].check, findings[0].text)
		}
	}
	together(t, tests)
}

// plant builds hcd with one piece of a file replaced. The checkout is not touched.
func plant(t *testing.T, file, sound, planted string) (program string) {
	path, err := filepath.Abs(filepath.Join("../..", file))
	must(t, err)
	source, err := os.ReadFile(path)
	must(t, err)
	if !strings.Contains(string(source), sound) {
		t.Fatalf("%s no longer has %q: plant the bug afresh", file, sound)
	}
	dir := t.TempDir()
	changed, overlay, program := filepath.Join(dir, "planted.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "hcd")
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{path: changed}})
	must(t, err)
	must(t, os.WriteFile(changed, []byte(strings.Replace(string(source), sound, planted, 1)), 0o600))
	must(t, os.WriteFile(overlay, replacements, 0o600))
	must(t, build(program, "-overlay", overlay))
	return program
}
