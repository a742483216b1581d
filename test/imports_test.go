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

// forbidden holds the import rules of docs/architecture.md, and names the one that an import breaks.
func forbidden(from, to string) (rule string) {
	own := within(to, "hcd") && to != "hcd/internal/game" && to != "hcd/internal/english"
	switch {
	case own && within(from, "hcd/cluster") && !within(to, "hcd/cluster"), own && (from == "hcd/registry" || from == "hcd/watchdog"):
		return "cluster, registry and watchdog import no other package of hcd"
	case own && from == "hcd/delegation" && to != "hcd/registry":
		return "delegation imports only registry"
	case own && from == "hcd/internal/replica" && to != "hcd/internal/supervisor" && !within(to, "hcd/cluster", "hcd/delegation", "hcd/registry"):
		return "replica joins cluster, delegation, registry and the supervisors' states, and knows nothing else"
	case (within(from, "hcd/registry", "hcd/delegation") || from == "hcd/watchdog" || from == "hcd/internal/supervisor") && within(to, "os", "net", "syscall", "log"):
		return "decisions do no I/O"
	case within(to, "github.com/hashicorp/raft", "github.com/hashicorp/memberlist") && !within(from, "hcd/cluster"):
		return "only cluster knows Raft and gossip"
	case within(to, "hcd/cmd") && !within(from, "hcd/cmd"), to == "hcd/internal/agent" && !within(from, "hcd/cmd", "hcd/internal/testkit"):
		return "imports point from cmd/hcd to internal/agent to the rest"
	case (to == "testing" || within(to, "hcd/internal/testkit")) && !within(from, "hcd/internal/testkit") && !strings.HasSuffix(from, "test"):
		return "only tests import test support"
	case within(to, "html/template", "text/template") && !within(from, "hcd/internal/testkit"):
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
