package api_test

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"hcd/internal/agent"
	"hcd/internal/monitor/metrics"
	"hcd/internal/protocol/literal"
	"hcd/internal/sim"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

var picture = flag.String("picture", "", "write a picture of the page in a simulated match to this file")

// tab is a tab of Chromium, in which every name under .test leads to loopback and no other resolves.
type tab struct {
	ctx context.Context
	t   *testing.T
}

func browse(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Need(t, "chromium")), chromedp.NoSandbox,
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	tab{ctx, t}.do()
	return ctx
}

func open(t *testing.T, browser context.Context, address string) tab {
	ctx, stop := chromedp.NewContext(browser)
	t.Cleanup(stop)
	page := tab{ctx, t}
	page.do(chromedp.EmulateViewport(1200, 700), chromedp.Navigate("http://"+address))
	return page
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func (p tab) eval(script string) string {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+script+")"))
	if err != nil {
		p.t.Fatalf("%s: %v", script, err)
	}
	return value
}

// shows waits until the page shows each text, with any run of spaces read as one.
func (p tab) shows(texts ...string) {
	p.t.Helper()
	var seen string
	defer func() {
		if p.t.Failed() {
			p.t.Log("the page shows:", seen)
		}
	}()
	testkit.Eventually(p.t, fmt.Sprintf("the page shows %q", texts), func() bool {
		seen = strings.Join(strings.Fields(p.eval("document.body.innerText")), " ")
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(seen, text) })
	})
}

func (p tab) click(selector string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector + ":enabled")))
}

func TestPage(t *testing.T) {
	browser := browse(t)
	for name, test := range map[string]func(*testing.T, context.Context){
		"from empty to lost and back": testStates,
		"drain buttons":               testDrain,
		"names stay text":             testNames,
		"token":                       testLogin,
		"client node":                 testClientPage,
		"another site":                testAnotherSite,
		"a simulated match":           testSimulatedMatch,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func testStates(t *testing.T, browser context.Context) {
	n := start(t)
	page := open(t, browser, n.HTTP)
	page.shows("Waiting for a match", "No game server has called "+n.Bridge, "No game has reported", "Nothing has happened yet", "alpha alive leader")

	n.play("HC-1", "HC-2")
	page.shows("All is well", "HC-2 live reports through the game server 20 0 1 1 20 46 Drain", "25% 10 units, at 30 fps", "HC-1 (owner 4) joined")

	n.clock.Advance(20 * time.Second)
	page.shows("3 problems", "has sent no roster for 20s", "HC-1 silent no report for 20s")

	n.stop()
	page.shows("No contact", "The agent does not answer", "What you see is from")
	n.run()
	page.shows("3 problems")
	if text := page.eval("document.body.innerText"); strings.Contains(text, "does not answer") {
		t.Error("the page still says that the agent is lost")
	}
}

func testDrain(t *testing.T, browser context.Context) {
	n := start(t)
	n.play("HC-1", "HC-2")
	page := open(t, browser, n.HTTP)
	page.click(`[aria-label="Drain HC-1"]`)
	page.shows("HC-1 draining an operator drained it")
	page.click(`[aria-label="Drain HC-2"]`)
	page.shows("HC-2 is the last HC that can take work", "HC-2 live")
	page.click("#force")
	page.shows("HC-2 draining")
	n.play("HC-1")
	page.shows("HC-2 absent")
	page.click(`[aria-label="Undrain HC-2"]`)
	page.shows("HC-2 undrained")
	if drained := n.Fleet.Status().Settings.Drained; len(drained) != 1 || !drained["HC-1"] {
		t.Errorf("drained: %v", drained)
	}
}

func testNames(t *testing.T, browser context.Context) {
	const markup = `<img src=x onerror=alert(1)><b id=made>&amp;`
	n := start(t)
	n.play(markup, "__proto__", "twin", "twin")
	page := open(t, browser, n.HTTP)
	page.shows(markup+" live", markup+" (owner 4) joined", markup+" 46", "__proto__ live", "twin (2) 40")
	page.click(`[aria-label^="Drain <img"]`)
	page.shows(markup + " draining")
	if made := page.eval(`document.querySelectorAll("main img, #made").length`); made != "0" {
		t.Errorf("a name made %s elements", made)
	}
}

func testLogin(t *testing.T, browser context.Context) {
	n := start(t, withToken)
	n.play("HC-1", "HC-2")
	page := open(t, browser, n.HTTP)
	page.shows("asks for its token")
	page.do(chromedp.SendKeys(chromedp.CSS("#token"), "wrong\r"))
	page.shows("That is not the token")
	page.eval(`document.getElementById("token").value = ""`)
	page.do(chromedp.SendKeys(chromedp.CSS("#token"), token+"\r"))
	page.click(`[aria-label="Drain HC-1"]`)
	page.shows("HC-1 draining")
}

func testClientPage(t *testing.T, browser context.Context) {
	open(t, browser, start(t, asClient).HTTP).shows("This is a client node", "All is well")
}

func testAnotherSite(t *testing.T, browser context.Context) {
	n := start(t)
	n.play("HC-1", "HC-2")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><body><script type="module">
			const agent = "http://%s", outcome = (call) => call.then(() => "done", () => "refused");
			const read = await outcome(fetch(agent + "/v1/status").then((response) => response.json()));
			await outcome(fetch(agent + "/v1/drain", {method: "POST", mode: "no-cors", body: '{"name":"HC-1"}'}));
			document.body.append("reading: " + read);
		</script>`, n.HTTP)
	}))
	defer site.Close()
	rename := func(address string) string { return strings.Replace(address, "127.0.0.1", "other.test", 1) }
	for _, address := range []string{site.Listener.Addr().String(), rename(site.Listener.Addr().String())} {
		open(t, browser, address).shows("reading: refused")
	}
	if drained := n.Fleet.Status().Settings.Drained; len(drained) > 0 {
		t.Errorf("another site drained %v", drained)
	}
	open(t, browser, rename(n.HTTP)+"/v1/status").shows("only on its own host")
}

// labouring is the connection of a simulated game, whose fps it lowers with each group held.
type labouring struct{ net.Conn }

func (c labouring) Write(request []byte) (int, error) {
	call, _ := literal.Parse(strings.TrimSpace(string(request)))
	if len(call) < 6 || call[0] != "beat" && call[0] != "relay" {
		return c.Conn.Write(request)
	}
	call[4] = 48 - len(call[5].([]any))*2/3
	_, err := fmt.Fprintln(c.Conn, literal.Array(call...))
	return len(request), err
}

func testSimulatedMatch(t *testing.T, browser context.Context) {
	n := start(t)
	match := sim.New(sim.Config{
		Plan: sim.NewPlan(3, 2*time.Hour), Seed: 3, Advance: n.clock.Advance,
		Server: n.Bridge, HCs: slices.Repeat([]string{n.Bridge}, 4),
		Dial: func(address string) (net.Conn, error) {
			conn, err := net.Dial("tcp", address)
			return labouring{conn}, err
		},
	})
	defer match.Close()
	// Only the picture needs the whole hour.
	length := 4 * time.Minute
	if *picture != "" {
		length = 80 * time.Minute
	}
	play := func(d time.Duration) {
		for ; d > 0; d -= metrics.Step {
			match.Step(metrics.Step)
			n.History.Record(n.clock.Now(), n.Fleet.Status().View)
		}
	}
	play(length * 5 / 8)
	match.Set(2, sim.Dropped)
	play(length / 8)
	match.Reconnect(2)
	play(length / 4)
	for _, name := range []string{"bravo", "charlie"} {
		settings := agenttest.Config(t, name)
		settings.Join = []string{n.settings.Gossip}
		agenttest.Start(t, settings, agent.Options{Now: n.clock.Now})
	}
	match.Set(3, sim.Frozen)
	play(20 * time.Second)

	page := open(t, browser, n.HTTP)
	page.shows("1 problem", "HC-4 silent", "bravo alive voter", "charlie alive voter")
	const pieces = `[...document.querySelectorAll("#fps-chart path")].map((line) => line.getAttribute("d").split("M").length - 1)`
	if got := page.eval(pieces); got != "1,1,2,1,1" {
		t.Errorf("the lines of four HCs and the server have %s pieces; only that of the HC that dropped should have two", got)
	}
	if outside := page.eval(`performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(location.origin))`); outside != "" {
		t.Error("the page asked for", outside)
	}
	if *picture != "" {
		png, err := chromedp.Run(page.ctx, chromedp.FullScreenshot(100))
		if err == nil {
			err = os.WriteFile(*picture, png, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	page.do(chromedp.EmulateViewport(380, 700))
	if overflow := page.eval("document.documentElement.scrollWidth - innerWidth > 0"); overflow != "false" {
		t.Error("the page is wider than a phone")
	}
}
