package test

import (
	"strings"
	"testing"

	"hcd/internal/testkit"
)

const patientAlerts = timeless + "\nalerts: {quiet_after: 1h}\n"

func TestWaitNeedsEvidence(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, patientAlerts)[0]
	timesOut := func(cause string, flags ...string) {
		t.Helper()
		// A busy machine may not get one answer within a short timeout.
		testkit.Eventually(t, "it times out with "+cause, func() bool {
			output, err := n.Run(append([]string{"wait", "--timeout", "200ms"}, flags...)...)
			if err == nil {
				t.Fatalf("hcd wait %v did not wait: %s", flags, output)
			}
			return strings.Contains(output, cause)
		})
	}
	refused(t, n, "say what to wait for", "wait")
	refused(t, n, "1 or more", "wait", "--hcs", "0")
	timesOut("no game server has called", "--empty")

	twoHCs(t, n)
	prints(t, n, "wait --match --hcs 2", `^Match m1: running .*live HCs: 2`)
	timesOut("2 of 3 HCs are live", "--hcs", "3")
	timesOut("does not report its players", "--empty")
	tell(t, n, `["roster","m1",[],[["players",3]]]`)
	timesOut("people are playing: 3", "--empty")
	tell(t, n, `["roster","m1",[],[["players",0]]]`, `["end","m1","WEST"]`)
	prints(t, n, "wait --empty", `ended .* \(WEST\), 0 players`)
	timesOut("the match has ended", "--match")
}

func TestPeopleStayForTheNextMatch(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, "delegation: {suspect_after: 100ms, silent_after: 200ms}\nalerts: {restart_grace: 1h}")[0]
	tell(t, n, `["roster","m1",[],[["players",30]]]`, `["end","m1","WEST"]`)
	testkit.Eventually(t, "the server has fallen quiet", func() bool { return n.Status().Stale })
	refused(t, n, "may be waiting for the next: 30", "wait", "--empty", "--timeout", "2s")
}

func TestWaitOutlastsTheAgent(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, patientAlerts)[0]
	done := make(chan error, 1)
	go func() {
		_, err := n.Run("wait", "--hcs", "2", "--timeout", "2m")
		done <- err
	}()
	n.Kill()
	refused(t, n, "no agent answers", "wait", "--match", "--timeout", "500ms")
	if n.Start(); len(done) > 0 {
		t.Fatalf("it ended early: %v", <-done)
	}
	twoHCs(t, n)
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestMaintenanceIsFleetWide(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 2, patientAlerts)
	twoHCs(t, f[0])
	for argument, cause := range map[string]string{"20": "has no unit", "soon": "not a duration", "0s": "above zero", "200h": "7 days at most"} {
		refused(t, f[0], cause, "maintenance", argument)
	}
	prints(t, f[0], "maintenance", `^Maintenance is off`)
	prints(t, f[1], "maintenance 20M", `^Maintenance is on for another 20 min`)
	prints(t, f[0], "status", `^Maintenance is on for another (1\d|20) min`)
	prints(t, f[0], "pick", `would go to A`)
	prints(t, f[0], "maintenance OFF", `^Maintenance is off`)
	prints(t, f[1], "maintenance", `^Maintenance is off`)
	prints(t, f[0], "events --kind maintenance", `maintenance for 20 min`, `maintenance ended`)
}
