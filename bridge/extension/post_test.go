//go:build linux

package extension_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	daemon "hcd/internal/agent"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

func (g *game) post(request string) {
	g.t.Helper()
	g.expect("post "+request, "ok")
}

func (g *game) awaitPostReply(want string) {
	g.t.Helper()
	testkit.Await(g.t, "the reply to a post", want, func() string { return g.call("post " + ping) })
}

func (n *node) awaitRequests(want ...string) {
	n.t.Helper()
	testkit.Eventually(n.t, "the requests have come", func() bool { return len(n.received()) >= len(want) })
	n.expectRequests(want...)
}

func TestPostsAndCallsKeepTheirOrder(t *testing.T) {
	withThreads(t, func(t *testing.T, p platform) {
		n := startNode(t)
		g := p.start(t, n.env(), patient)
		var want []string
		for i := range 300 { // More than once round the queue.
			request := fmt.Sprintf("[%d,%s]", i, lineOf(2+i*i%9000))
			if i%7 == 3 {
				request = fmt.Sprintf("[%d]", i)
				g.expect(request, echo(request))
			} else {
				g.post(request)
			}
			want = append(want, request)
		}
		g.post(lineOf(maxLine))
		n.awaitRequests(append(want, lineOf(maxLine))...) // No later call helps the last ones along.
		n.expectConnections(1)
	})
}

func TestOnlyOneWholeArrayIsPosted(t *testing.T) {
	withThreads(t, func(t *testing.T, p platform) {
		n := startNode(t)
		g := p.start(t, n.env(), patient)
		for _, request := range []string{"", "status", "post [1]", "[1]\n[2]", lineOf(maxLine + 1)} {
			g.expect("post "+request, "")
		}
		g.expect("[3]", echo("[3]"))
		n.expectRequests("[3]")
	})
}

func TestFullQueueRefusesPostsAndLosesNone(t *testing.T) {
	withThreads(t, func(t *testing.T, p platform) {
		n := startNode(t)
		freeze, thaw := pause(t)
		n.on("[0]", freeze, say("[]\n"))
		g := p.start(t, n.env(), patient)
		g.post("[0]")
		want := []string{"[0]"}
		for request := lineOf(maxLine); g.call("post "+request) == "ok"; {
			if want = append(want, request); len(want) > 500 {
				t.Fatal("the queue has taken 32 MB")
			}
		}
		thaw()
		g.expect("[1]", echo("[1]"))
		n.expectRequests(append(want, "[1]")...)
	})
}

func TestPostsGoOnAfterALateReply(t *testing.T) {
	withThreads(t, func(t *testing.T, p platform) {
		n := startNode(t)
		freeze, thaw := pause(t)
		n.on("[2]", freeze, say("[]\n"))
		g := p.start(t, n.env(), brief)
		g.post("[1]")
		g.expect("[2]", "")
		g.post("[3]")
		g.expectFailuresAtOnce()
		thaw()
		g.expectSoon("[4]", echo("[4]"))
		n.expectRequests("[1]", "[2]", "[3]", "[4]")
		n.expectConnections(1)
	})
}

func TestPostTellsOfANodeThatIsAway(t *testing.T) {
	withThreads(t, func(t *testing.T, p platform) {
		n := absentNode(t)
		g := p.start(t, n.env(), patient)
		for range 2 {
			g.awaitPostReply("")
			g.expect(`post ["unsent"]`, "")
			n.start()
			g.awaitPostReply("ok")
			g.expect("[1]", echo("[1]"))
			n.stop()
		}
		n.expectRequests("[1]", "[1]")
	})
}

func TestFrozenAgentComesToCountAsAway(t *testing.T) {
	t.Parallel()
	a := startAgent(t)
	g := threaded.start(t, a.env(), patient)
	g.startMatch("m1", 4)
	a.freeze()
	g.post(ping)
	g.awaitPostReply("")
	a.thaw()
	g.awaitPostReply("ok")
}

func TestCrashOfAWaitingGameIsSeen(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		expectCrashSeen(t, p, func(hc *game, beat string) { hc.expect(beat, `["ok"]`) })
	})
}

// Not under Wine, which keeps the socket of a process that dies inside select or recv, as the sender may.
func TestCrashOfAPostingGameIsSeen(t *testing.T) {
	on(t, func(t *testing.T, p platform) { expectCrashSeen(t, p, (*game).post) }, sanitized, threaded)
}

// The node's clock stands still, so only the closed connection can make the HC suspect.
func expectCrashSeen(t *testing.T, p platform, send func(hc *game, beat string)) {
	a, _ := agenttest.Start(t, agenttest.Config(t, "alpha"), daemon.Options{Now: new(testkit.Clock).Now})
	state := func() string { return string(a.Fleet.Status().HCs[0].State) }
	testkit.Dial(t, a.Bridge).Call(`["roster","m1",[[4,"HC",true]]]`)
	hc := p.start(t, "HCD_BRIDGE="+a.Bridge, patient)
	send(hc, `["beat","m1",4,1,45,[]]`)
	testkit.Eventually(t, "the beat has come", func() bool { return a.Fleet.Status().HCs[0].Reported })
	if got := state(); got != "live" {
		t.Fatalf("after its beat the HC is %s", got)
	}
	must(t, hc.send(outputSize, "!crash"))
	testkit.Await(t, "the HC's state", "suspect", state)
}

// Every test's game must end with status 0. These do so with the sender at work.
func TestGameUnloadsAndExitsWithPostsUnanswered(t *testing.T) {
	withThreads(t, func(t *testing.T, p platform) {
		n := startNode(t)
		freeze, _ := pause(t)
		n.on("[3]", freeze)
		g := p.start(t, n.env(), patient)
		g.post("[1]")
		g.call("!reload")
		g.expect("[2]", echo("[2]"))
		g.post("[3]")
		n.awaitRequests("[1]", "[2]", "[3]")
		n.expectConnections(1)
		for range 12 {
			g.post(lineOf(maxLine))
		}
	})
}

func TestRosterBeforeAPickOutwaitsAShortDelay(t *testing.T) {
	t.Parallel()
	const roster = `["roster","m1",[]]`
	n := startNode(t)
	n.on(roster, func(net.Conn) { time.Sleep(15 * time.Millisecond) }, say("[]\n"))
	g := threaded.start(t, n.env())
	g.awaitPostReply("ok")
	testkit.Eventually(t, "a roster is answered after 15 ms", func() bool { return g.call(roster) == "[]" })
}
