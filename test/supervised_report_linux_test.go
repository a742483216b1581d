package test

import (
	"strings"
	"testing"

	"hcd/internal/testkit"
	"hcd/internal/testkit/standin"
)

// The crash and the script error go the whole way: from the log, through a real supervisor, to what the operator reads.
func TestACrashOfASupervisedServerIsInItsAlertItsReportAndTheWeek(t *testing.T) {
	h := newSupervisedHost(t)
	alerts := h.listenForAlerts()
	h.configure(h.server(), h.entry("HC-1"))
	h.supervise()
	h.awaitBox(1, "HC-1")
	match := h.node.Monitor.Snapshot().Match

	h.Set(standin.Server, func(o *standin.Orders) {
		o.Log = "Error in expression <_a = (1>\n  Error position: <(1>\n  Error No unit 76561198000000001\nFile mpmissions\\m.Chernarus\\a.sqf, line 244"
		o.Crash = true
	})
	h.awaitBox(2, "HC-1")
	testkit.Eventually(t, "the alert and its all-clear come", func() bool { return len(alerts()) >= 2 })
	mustSay(t, alerts()[0], "C0000005 in HiveExt.dll")

	read := func(arguments ...string) string {
		output, err := h.command(arguments...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return string(output)
	}
	const crashed = "The server crashed in HiveExt.dll with the code C0000005"
	mustSay(t, read("report", match), crashed, `a.sqf, line 244, once: No unit (hidden).`)
	mustSay(t, read("week"), crashed, "(match "+match+")", "Crashes of the server: 1. Restarts: 0. HCs lost: 0.")
	if next := read("report", "last"); strings.Contains(next, "crashed") || strings.Contains(next, "a.sqf") {
		t.Errorf("the next run's match has the troubles of the run before:\n%s", next)
	}
}
