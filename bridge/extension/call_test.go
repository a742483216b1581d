//go:build linux

package extension_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"hcd/internal/testkit"
)

const maxLine = 64 << 10

// lineOf returns an array literal of the given length.
func lineOf(length int) string { return "[" + strings.Repeat("7", length-2) + "]" }

func TestCallsShareOneConnectionFromTheFirst(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := startNode(t)
		g := p.start(t, n.env(), patient)
		requests := []string{`["first"]`, "[\"caf\xe9 \xff %s %n\r\t\"]", `["say ""hi"""]`}
		for _, request := range requests {
			g.expect(request, echo(request))
		}
		n.expectRequests(requests...)
		n.expectConnections(1)
	})
}

func TestOnlyOneWholeLineIsSent(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := startNode(t)
		n.on(lineOf(maxLine), say("[1]\n"))
		g := p.start(t, n.env(), patient)
		for _, request := range []string{"", "\n", "[1]\n", "[1]\n[2]", lineOf(maxLine + 1), lineOf(1 << 20)} {
			g.expect(request, "")
		}
		g.expect(lineOf(maxLine), "[1]")
		n.expectRequests(lineOf(maxLine))
	})
}

func TestOversizedReplyIsWithheldWhole(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := startNode(t)
		g := p.start(t, n.env(), patient)
		for _, c := range []struct {
			room, length int
			fits         bool
		}{
			{outputSize, outputSize - 1, true},
			{outputSize, outputSize, false},
			{outputSize, maxLine, false},
			{outputSize, maxLine + 1, false},
			{outputSize, maxLine + 10, false}, // Its tail alone would fit.
			{outputSize, 1 << 20, false},
			{2 * maxLine, maxLine, true},
			{3, 2, true},
			{2, 2, false},
			{1, 2, false},
		} {
			reply := lineOf(c.length)
			n.on("[]", say(reply+"\n"))
			if !c.fits {
				reply = ""
			}
			if got := g.callWithRoom(c.room, "[]"); got != reply {
				t.Errorf("%d bytes into %d gave %d, want %d", c.length, c.room, len(got), len(reply))
			}
			g.expect(`["next"]`, echo(`["next"]`))
		}
		g.callWithRoom(0, "[]") // The host checks that nothing is written.
		n.expectConnections(1)
	})
}

func TestReplyInPiecesIsJoined(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := startNode(t)
		gap := func(net.Conn) { time.Sleep(10 * time.Millisecond) }
		n.on("[]", say("["), gap, say(`"ok",1`), gap, say("]"), gap, say("\n"))
		p.start(t, n.env(), patient).expect("[]", `["ok",1]`)
	})
}

func TestBrokenReplyIsWithheldAndTheRequestNotRepeated(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		for name, steps := range map[string][]func(net.Conn){
			"closed":          {hangUp},
			"reset":           {reset},
			"cut short":       {say(`["ok",[4]]`), hangUp},
			"holding a NUL":   {say("[4]\x00,5]\n")},
			"two lines":       {say("[4]\n[5]\n")},
			"empty":           {say("\n")},
			"another program": {say("HTTP/1.1 400 Bad Request\r\n")},
		} {
			t.Run(name, func(t *testing.T) {
				n := startNode(t)
				n.on(`["pick"]`, steps...)
				g := p.start(t, n.env(), patient)
				g.expect(`["pick"]`, "")
				g.expectSoon(`["next"]`, echo(`["next"]`))
				n.expectRequests(`["pick"]`, `["next"]`)
			})
		}
	})
}

func TestAbsentNode(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := absentNode(t)
		g := p.start(t, n.env(), brief)
		g.expect(`["unsent"]`, "")
		g.expectFailuresAtOnce()
		n.start()
		g.expectSoon(`["next"]`, echo(`["next"]`))
		n.expectRequests(`["next"]`)
	})
}

func TestFailingCallsLeakNoSockets(t *testing.T) {
	t.Parallel()
	g := linux.start(t, absentNode(t).env())
	for range 200 {
		g.expect(ping, "")
	}
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", g.pid))
	must(t, err)
	if len(open) > 20 {
		t.Errorf("%d files are open", len(open))
	}
}

// Windows takes seconds to refuse a loopback connect. On Linux a full backlog holds one up alike.
func TestConnectThatHangs(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := absentNode(t)
		listener := n.listen()
		raw, err := listener.(*net.TCPListener).SyscallConn()
		must(t, err)
		must(t, raw.Control(func(fd uintptr) { must(t, syscall.Listen(int(fd), 0)) }))
		testkit.Dial(t, n.address)

		g := p.start(t, n.env(), brief)
		g.expect(`["unsent"]`, "")
		g.expectFailuresAtOnce()
		n.startOn(listener)
		g.expectSoon(`["next"]`, echo(`["next"]`))
		n.expectRequests(`["next"]`)
	})
}

func TestRestartBetweenCallsCostsNoCall(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := startNode(t)
		g := p.start(t, n.env(), patient)
		g.expect("[1]", echo("[1]"))
		n.stop()
		n.start()
		g.expect("[2]", echo("[2]"))
		n.expectRequests("[1]", "[2]")
	})
}

// An HC's node takes a closed connection for a dead HC, so the connection must outlast the delay.
func TestLateReplyIsDroppedAndTheConnectionKept(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := startNode(t)
		freeze, thaw := pause(t)
		n.on(`["pick"]`, say(`["la`), freeze, say(`te"]`+"\n"))
		g := p.start(t, n.env(), brief)
		g.expect(`["pick"]`, "")
		if g.took < briefWait {
			t.Errorf("gave up after %v", g.took)
		}
		g.expectFailuresAtOnce()
		thaw()
		g.expectSoon(`["next"]`, echo(`["next"]`))
		n.expectRequests(`["pick"]`, `["next"]`)
		n.expectConnections(1)
	})
}

func TestConnectionThatStaysMuteIsReplacedWithoutWaiting(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	freeze, thaw := pause(t)
	n.on(`["pick"]`)
	n.on(ping, freeze, say("[]\n"))
	g := sanitized.start(t, n.env(), brief)
	g.expect(`["pick"]`, "")
	testkit.Eventually(t, "the game connects anew", func() bool {
		g.expectFailuresAtOnce()
		return n.connections() > 1
	})
	g.expectFailuresAtOnce()
	thaw()
	g.expectSoon(`["next"]`, echo(`["next"]`))
	n.expectRequests(`["pick"]`, `["next"]`)
}

func TestEndlessReplyDoesNotHoldTheGame(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	n.on("[]", func(conn net.Conn) {
		for flood := []byte(lineOf(maxLine)); ; {
			if _, err := conn.Write(flood); err != nil {
				return
			}
		}
	})
	g := sanitized.start(t, n.env(), brief)
	g.expect("[]", "")
	g.expectFailuresAtOnce()
}

// A loaded machine can stretch any one call, so the test looks for one that kept the limit.
func TestDefaultWaitIsAtMostFiveMilliseconds(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		n := startNode(t)
		g := p.start(t, n.env())
		testkit.Eventually(t, "a call gives up within 5 ms", func() bool {
			g.expectSoon(ping, echo(ping))
			freeze, thaw := pause(t)
			defer thaw()
			n.on("[]", freeze, say("[]\n"))
			g.expect("[]", "")
			if g.took < 4*time.Millisecond {
				t.Fatalf("gave up after only %v", g.took)
			}
			return g.took <= 5*time.Millisecond
		})
	})
}

// As above, the test looks for one round that the machine did not stretch.
func TestPickOutwaitsAShortDelayUnlessATimeoutIsSet(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	delay := func(net.Conn) { time.Sleep(15 * time.Millisecond) }
	n.on("[]", delay, say("[]\n"))
	n.on(pick("m1"), delay, say("[4]\n"))
	for env, want := range map[string]string{"": "[4]", "HCD_EXTENSION_TIMEOUT_MS=5": ""} {
		g := sanitized.start(t, n.env(), env)
		testkit.Eventually(t, fmt.Sprintf("a pick behind a late reply gives %q", want), func() bool {
			g.expectSoon(ping, echo(ping))
			return g.call("[]") == "" && g.call(pick("m1")) == want
		})
	}

	freeze, _ := pause(t)
	n.on(pick("frozen"), freeze)
	g := sanitized.start(t, n.env())
	g.expectSoon(ping, echo(ping))
	g.expect(pick("frozen"), "")
	testkit.Eventually(t, "picks stop waiting for a frozen node", func() bool {
		g.expect(pick("m1"), "")
		return g.took < 4*time.Millisecond
	})
}
