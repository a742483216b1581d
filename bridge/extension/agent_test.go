//go:build linux

package extension_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"hcd/internal/testkit/agenttest"
)

// An agent is the real daemon, in a process that a test can freeze and kill.
type agent struct {
	*agenttest.Process
	t testing.TB
}

func startAgent(t testing.TB) agent { return agent{agenttest.NewProcess(t, "alpha").Start(), t} }

func (a agent) env() string { return "HCD_BRIDGE=" + a.Bridge }

// freeze waits for the signal to take effect, since until then the agent may still answer.
func (a agent) freeze() {
	a.Signal(syscall.SIGSTOP)
	_, err := syscall.Wait4(a.PID(), nil, syscall.WUNTRACED, nil)
	must(a.t, err)
}

func (a agent) thaw() { a.Signal(syscall.SIGCONT) }

// startMatch gives the game's node a match with one live HC.
func (g *game) startMatch(match string, owner int) {
	g.t.Helper()
	g.expectSoon(fmt.Sprintf(`["roster",%q,[[%d,"HC",true]]]`, match, owner), `["ok"]`)
	g.expectSoon(fmt.Sprintf(`["relay",%q,%d,1,45,[]]`, match, owner), `["ok"]`)
}

func pick(match string) string { return fmt.Sprintf(`["pick",%q,"team","",[10]]`, match) }

func TestFrozenAgent(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		a := startAgent(t)
		g := p.start(t, a.env(), brief)
		g.startMatch("m1", 4)
		a.freeze()
		g.expect(pick("m1"), "")
		g.expectFailuresAtOnce()

		newcomer := p.start(t, a.env(), brief) // The kernel still accepts its connection.
		newcomer.expect(pick("m1"), "")
		newcomer.expectFailuresAtOnce()

		a.thaw()
		g.startMatch("m1", 4) // Its replies are not the late one to the pick.
		newcomer.startMatch("m1", 4)
	})
}

func TestKilledAgent(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		a := startAgent(t)
		g := p.start(t, a.env(), brief)
		g.startMatch("m1", 4)
		a.Kill()
		g.expect(pick("m1"), "")
		g.expectFailuresAtOnce()
		a.Start()
		g.startMatch("m2", 5)
		g.expectSoon(pick("m2"), `["ok",[5]]`)
	})
}

func TestIncidentTwoGameServersOnOneBox(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		byVariable := p.start(t, startAgent(t).env(), patient)
		byFile := p.startBeside(t, ini("bridge = "+startAgent(t).Bridge), patient)
		byVariable.startMatch("first", 4)
		byFile.startMatch("second", 7)
		byVariable.expect(pick("first"), `["ok",[4]]`)
		byFile.expect(pick("second"), `["ok",[7]]`)
		if got := byFile.call(pick("first")); !strings.HasPrefix(got, `["error","match",`) {
			t.Errorf("the second server's node answered a pick for the first's match with %s", got)
		}
	})
}
