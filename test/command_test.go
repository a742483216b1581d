package test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"hcd/internal/api"
	"hcd/internal/testkit/agenttest"
)

func prints(t *testing.T, n node, command string, patterns ...string) {
	t.Helper()
	output := n.Must(strings.Fields(command)...)
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(output) {
			t.Errorf("hcd %s does not match %q:\n%s", command, pattern, output)
		}
	}
}

func TestOperatorLooksAndSteers(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, timeless)[0]
	refused(t, n, "no match is running", "pick")
	twoHCs(t, n)
	prints(t, n, `call ['relay','m1',2,1,30,[['s1',10]]]`, `^\["ok"\]$`)
	prints(t, n, `call ["pick","m1","town","Elektro",[6]]`, `^\["ok",\[4\]\]$`)
	refused(t, n, `["error","unknown-call"`, "call", `["nap"]`)

	prints(t, n, "status", `A +4 +live +10 +6`, `B +5 +live +30 +0`, `20%`, `^Expected HCs: 2$`)
	prints(t, n, "units", `A +4 +10 +a1`, `A +4 +6 .*Elektro`, `server +2 +10 +s1`)
	prints(t, n, "pick town 8", `A \(owner 4\)`, `least loaded`)
	fleet{n}.expect(t, "m1: A live 10+6, B live 30+0", hcs)

	prints(t, n, "weight B 4", `B has weight 4`)
	prints(t, n, "pick", `B \(owner 5\)`)
	prints(t, n, "drain B", `B is drained`)
	refused(t, n, "--force", "drain", "A")
	prints(t, n, "drain A --force", `A is drained`)
	prints(t, n, "pick", `local`, `every HC is silent or draining`)
	prints(t, n, "undrain A", `A can take`)
	prints(t, n, "drain Typo", `No HC of that name is connected`)
	prints(t, n, "mode observe", `observe`)
	prints(t, n, "events --kind drain --about B", `B drained`)
	refused(t, n, "from 0.01 to 100", "weight", "A", "0")
	refused(t, n, "must be a number", "weight", "A", "NaN")
	refused(t, n, `"on" or "observe"`, "mode", "off")
	refused(t, n, "Usage: hcd drain NAME", "drain")
	fleet{n}.expect(t, "observe map[B:true Typo:true] map[B:4]", steering)
}

func TestCommandsPrintJSON(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, timeless)[0]
	twoHCs(t, n)

	status := decode[map[string]any](t, n.Must("status", "--json"))
	first := func(list string) map[string]any { return status[list].([]any)[0].(map[string]any) }
	for _, object := range []struct{ got, want map[string]any }{
		{status, map[string]any{"match": "m1", "leader": "alpha", "quorum": true}},
		{first("nodes"), map[string]any{"name": "alpha", "state": "alive", "voter": true}},
		{first("hcs"), map[string]any{"owner": 4.0, "name": "A", "state": "live", "units": 10.0, "pending": 0.0, "groups": 1.0, "fps": 46.0}},
	} {
		for field, want := range object.want {
			if got := object.got[field]; got != want {
				t.Errorf("%s is %v, want %v", field, got, want)
			}
		}
	}
	if units := decode[api.Units](t, n.Must("units", "--json")); len(units.Groups) != 2 {
		t.Errorf("units: %+v", units)
	}
	if events := decode[api.Events](t, n.Must("events", "--json", "-n", "1")).Events; len(events) != 1 || events[0].Name != "B" {
		t.Errorf("events: %+v", events)
	}
	if pick := decode[api.Pick](t, n.Must("pick", "town", "8", "--json")); len(pick.Owners) != 1 || pick.Owners[0] != 4 {
		t.Errorf("pick: %+v", pick)
	}
	if reply := decode[[]any](t, n.Must("call", `["ping"]`, "--json")); reply[0] != "ok" {
		t.Errorf("call: %v", reply)
	}
}

func TestVersionIsTheOneThatPingGives(t *testing.T) {
	t.Parallel()
	output, err := exec.Command(agenttest.Program(t), "version", "--json").Output()
	if err != nil {
		t.Fatal(err)
	}
	version, _ := decode[map[string]any](t, string(output))["version"].(string)
	if got := tell(t, startFleet(t, 1, "")[0], `["ping"]`); version == "" || got != `["ok",1,"`+version+`"]` {
		t.Errorf("ping gives %s, and hcd version %s", got, output)
	}
}

func TestCommandsNameTheAddressThatHasNoAgent(t *testing.T) {
	t.Parallel()
	stopped := newNode(t, "", "alpha")
	for _, command := range []string{"status", "units", "events", "pick", "drain A", "undrain A", "weight A 2", "mode on", "call []", "leave", "remove a"} {
		output, err := stopped.Run(strings.Fields(command)...)
		if err == nil || !strings.Contains(output, stopped.HTTP) || !strings.Contains(output, "hcd agent") {
			t.Errorf("hcd %s: %v, %s", command, err, output)
		}
	}
}

func TestSlipsGetTheRightWords(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, timeless)[0]
	tell(t, n, `["roster","m1",[[4,"HC-1",true],[5,"HC-2",true],[6,"Lost One",true]]]`, `["roster","m1",[[4,"HC-1",true],[5,"HC-2",true]]]`)
	refused(t, n, `did you mean "HC-2"?`, "drain", "hc-2")
	refused(t, n, `did you mean "HC-2"?`, "undrain", "HC2")
	refused(t, n, `did you mean "HC-1"?`, "weight", "hc_1", "2")
	refused(t, n, `did you mean "Lost One"?`, "drain", "lostone")
	refused(t, n, `did you mean "HC-2"?`, "events", "--about", "hc-2")
	fleet{n}.expect(t, "on map[] map[]", steering)

	prints(t, n, "drain HX-2", `The nearest name is "HC-2"`)
	prints(t, n, "weight 5 2", `The nearest name is "HC-2"`)
	prints(t, n, "drain hc-2 --force", `hc-2 is drained`)
	prints(t, n, "undrain hc-2", `hc-2 can take`)

	refused(t, n, "the kinds are match, ", "events", "--kind", "crash")
	prints(t, n, "events --kind Gone", `Lost One`)
	prints(t, n, "events --kind alert-resolved", `^No events`)
	prints(t, n, "mode", `^The mode is on\.$`)
}
