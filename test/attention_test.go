package test

import (
	"bufio"
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	"hcd/internal/testkit/agenttest"
)

func TestCheckAndDoctorExitByWhatNeedsAPerson(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, timeless+"\nalerts: {quiet_after: 1h}\n")[0]
	twoHCs(t, n)
	prints(t, n, "status --check", `^Nothing needs attention`)
	prints(t, n, "doctor", `^ok +server +it reaches node alpha`, `^ +Fix: `)

	tell(t, n, `["roster","m1",[[4,"A",true]]]`)
	refused(t, n, "Problem: B (owner 5) is gone", "status", "--check")
	refused(t, n, `"kind": "gone"`, "status", "--check", "--json")
	refused(t, n, "Fix: start it again", "doctor")
	prints(t, n, "status", `^Problem: B \(owner 5\) is gone`)
	prints(t, n, "drain B")
	prints(t, n, "status --check")

	n.Kill()
	refused(t, n, "no agent answers", "status", "--check")
	refused(t, n, "raft "+n.Raft+" is free", "doctor", "--bridge", n.Bridge, "--gossip", n.Gossip, "--raft", n.Raft, "--data-dir", n.DataDir)
}

func TestWatchOutlastsTheAgent(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, timeless)[0]
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	watch := exec.CommandContext(ctx, agenttest.Program(t), "status", "--watch", "--http", n.HTTP)
	output, err := watch.StdoutPipe()
	if err == nil {
		err = watch.Start()
	}
	defer func() { stop(); _ = watch.Wait() }()
	if err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(output)
	await := func(text string) {
		for lines.Scan() {
			if strings.Contains(lines.Text(), "\x1b") {
				t.Errorf("a pipe got the terminal's codes: %q", lines.Text())
			} else if strings.Contains(lines.Text(), text) {
				return
			}
		}
		t.Fatalf("it ended before it showed %q", text)
	}
	await("No match")
	n.Kill()
	await("no agent answers")
	twoHCs(t, n.Start())
	await("Match m1")
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	f := startFleet(t, 2, timeless)
	n := f[0]
	tell(t, n, `["roster","m1",[[4,"HC-1",true],[5,"HC-2",true],[6,"other",true],[7,"HC-$(id)",true]]]`)
	n.Must("drain", "HC-2")
	f[1].Kill()
	offers := func(command ...string) func(node) string {
		return func(node) string {
			output, _ := exec.Command(agenttest.Program(t), append([]string{"__complete", command[0], "--http", n.HTTP}, command[1:]...)...).Output()
			names, _, _ := strings.Cut(string(output), ":")
			return strings.Join(strings.Fields(names), " ")
		}
	}
	fleet{n}.expect(t, "HC-1 HC-2", offers("drain", "H"))
	fleet{n}.expect(t, "HC-2", offers("undrain", ""))
	fleet{n}.expect(t, "", offers("weight", "HC-1", ""))
	fleet{n}.expect(t, "alpha", offers("events", "--about", "a"))
	fleet{n}.expect(t, "bravo", offers("remove", ""))
	n.Kill()
	fleet{n}.expect(t, "", offers("drain", ""))
}
