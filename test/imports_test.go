package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// within reports whether a package is one of the roots, or below one.
func within(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// stages lists every package of the program in the order in which data flows. A package
// imports only from its own stage and earlier ones, so no stage can ask a later one anything.
var stages = []struct {
	name     string
	packages string
}{
	{"plumbing", "configs bridge/sqf bridge/extension internal/english internal/freeport internal/game internal/game/pbo internal/game/steam " +
		"internal/page internal/protocol/client internal/protocol/literal internal/redact internal/telemetry/logging internal/version " +
		"internal/when internal/wholefile"},
	{"the rules", "registry delegation watchdog cluster cluster/internal/datadir cluster/internal/logstore"},
	{"the replica", "internal/replica"},
	{"what the games and their processes say", "bridge watchdog/groups internal/supervisor"},
	{"the judge", "internal/health"},
	{"what follows from a snapshot", "internal/health/notify internal/supervisor/node internal/telemetry/metrics"},
	{"the history", "internal/history internal/history/backup internal/history/hindsight"},
	{"reports", "internal/report internal/report/rpt"},
	{"the shells", "internal/config internal/api internal/agent internal/supervisor/host internal/supervisor/daemon"},
	{"the commands", "internal/render internal/doctor internal/bundle internal/demo internal/sim internal/sim/program " +
		"internal/install/box internal/install/mission internal/install/service internal/install/setup"},
	{"the command line", "cmd/hcd"},
}

// pure lists the packages that only decide.
var pure = strings.Fields("registry delegation watchdog internal/supervisor internal/health internal/history/hindsight internal/report")

// stageOf returns -1 for a package that is in none.
func stageOf(path string) int {
	for i, stage := range stages {
		if slices.Contains(strings.Fields(stage.packages), strings.TrimPrefix(path, "hcd/")) {
			return i
		}
	}
	return -1
}

func isTestSupport(path string) bool {
	return within(path, "hcd/test", "hcd/internal/testkit") || strings.HasSuffix(path, "test")
}

// forbidden names the rule that an import breaks.
func forbidden(from, to string) (rule string) {
	own := within(to, "hcd")
	switch {
	case isTestSupport(from):
		return ""
	case stageOf(from) < 0:
		return "it has no stage in this test"
	case to == "testing" || own && isTestSupport(to):
		return "only tests import test support"
	case own && stageOf(to) > stageOf(from):
		return "data flows from " + stages[stageOf(from)].name + " to " + stages[stageOf(to)].name + ", and never back"
	case own && within(from, "hcd/cluster") && !within(to, "hcd/cluster") && stageOf(to) > 0:
		return "cluster knows nothing of games"
	case to == "hcd/internal/replica" && (within(from, "hcd/bridge", "hcd/watchdog", "hcd/internal/health", "hcd/internal/history", "hcd/internal/report")):
		return "it is handed what it needs of the replica"
	case slices.Contains(pure, strings.TrimPrefix(from, "hcd/")) && within(to, "os", "net", "syscall", "log") && to != "net/url":
		return "decisions do no I/O"
	case within(to, "github.com/hashicorp/raft", "github.com/hashicorp/memberlist") && !within(from, "hcd/cluster"):
		return "only cluster knows Raft and gossip"
	case within(to, "html/template", "text/template"):
		return "a template may call any method by its name, so the linker would keep them all, and hcd would grow by megabytes"
	}
	return ""
}

func TestImportsFollowTheRules(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"linux", "windows"} {
		list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "hcd/...")
		list.Env = append(list.Environ(), "GOOS="+system, "GOFLAGS=")
		output, err := list.Output()
		if err != nil || !strings.Contains(string(output), "hcd/internal/replica ") {
			t.Fatalf("go list: %v: %s", err, output)
		}
		for line := range strings.Lines(string(output)) {
			paths := strings.Fields(line)
			for _, imported := range paths[1:] {
				if rule := forbidden(paths[0], imported); rule != "" {
					t.Errorf("on %s, %s imports %s, but %s", system, paths[0], imported, rule)
				}
			}
		}
	}
}
