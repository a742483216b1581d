package api_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"hcd/internal/testkit/browser"
	"hcd/registry"
)

// label selects a button by what a screen reader calls it.
func label(text string) string { return fmt.Sprintf("[aria-label=%q]", text) }

// figures are those of the HC table's rows.
var figures = each(`[data-key="Headless clients"] td.figure`, "e.innerText")

func (n *node) drained() string { return fmt.Sprint(n.Fleet.Status().Settings.Drained) }

func testFits(t *testing.T, page tab) {
	n := start(t)
	n.play("HeadlessClient_1", "HeadlessClient_2", "HeadlessClient_3")
	n.game.Call(`["relay","m1",4,2,44.5,[["a",40],["b",5]],0.25]`)
	n.ask("POST /v1/weight", `{"name":"HeadlessClient_1","weight":2}`)
	page.visit(n, "")
	page.press(label("Drain HeadlessClient_2"))
	page.Shows("HeadlessClient_1 live", "HeadlessClient_2 draining", "HeadlessClient_3 live", "weight 2")
	page.fits()
	// A load of 22.5 is rounded as in the terminal.
	page.Await(figures, "45 0 2 23 45 0.3 s 20 0 1 20 46 0.0 s 30 0 1 30 46 0.0 s")
	page.Await(each("td", "!e.checkVisibility() && e.outerHTML"), "")

	page.Tap("#fps-chart svg")
	page.Shows("Look closer")
	page.Await(each(".cursor", "e.tagName"), "line line")
}

func testDoubleClick(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1", "HC-2")
	page.visit(n, "")
	page.Click(label("Drain HC-1"), 2)
	page.Shows("HC-1 draining")
	page.ready()
	if got := n.drained(); got != "map[HC-1:true]" {
		t.Fatal("after a double click, the drained are", got)
	}

	page.Eval(fmt.Sprintf("document.querySelector(%q).focus()", label("Undrain HC-1")))
	page.Type(browser.Enter)
	page.Shows("HC-1 live")
	page.Await("document.activeElement.ariaLabel", "Drain HC-1")
}

func testFailureEnds(t *testing.T, page tab) {
	const last = "HC-1 is the last HC that can take work."
	n := start(t)
	n.play("HC-1")
	page.visit(n, "")
	page.press(label("Drain HC-1"))
	page.Shows(last + " Drain anyway")
	page.fits()
	page.ready()
	n.play("HC-1", "HC-2")
	page.shows("HC-2 live")
	page.lacks(last)

	n.stop()
	page.press(label("Drain HC-2"))
	page.Shows("Could not drain HC-2: the agent did not answer", "No contact")
	n.run()
	page.shows("HC-2")
	page.Await(`document.getElementById("prompt").hidden`, "true")
}

func testOldFigures(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1", "HC-2")
	for i := range 60 {
		n.Fleet.Raise(registry.Event{Kind: "test", Text: fmt.Sprint("event number ", i, ".")})
	}
	page.visit(n, "")
	page.Shows("All is well", "Server FPS 30", "AI on HCs 30", "HC-1 46 HC-2 46 server 30 at", "event number 59.")
	page.lacks("event number 0.")
	page.press("#older")
	page.Shows("event number 0.", "HC-1 (owner 4) joined")

	n.stop()
	page.shows("No contact", "The agent does not answer", "What you see is from")
	page.Eval("scrollTo(0, document.body.scrollHeight)")
	page.Await(`scrollY > 0 && document.getElementById("lost").getBoundingClientRect().top >= 0`, "true")
	// The list can still be scrolled: it is what a finger on it would touch.
	page.Await(`(list => {
		list.scrollIntoView({block: "center"});
		list.scrollTop = 100;
		const {x, y, height} = list.getBoundingClientRect();
		return list.scrollTop > 0 && list.contains(document.elementFromPoint(x + 9, y + height / 2));
	})(document.getElementById("events"))`, "true")
	page.picture("-lost")

	n.clock.Advance(70 * time.Second)
	n.run()
	page.shows("last roster 70 s ago", "Server FPS – no report for 70 s", "Live HCs 0", "AI on HCs –", "HC-1 – HC-2 – server – at")
	page.Await(figures, "– 0 – – – – – 0 – – – –")
	page.lacks("All is well", "does not answer")
}

func testNames(t *testing.T, page tab) {
	const markup, arabic = `<img src=x onerror=alert(1)><b id=made>&amp;`, "HC خادم"
	colours := each("#fps-chart .legend span:has(i)", `/^(HC-1|Zulu)/.test(e.innerText) && e.firstChild.className`)
	n := start(t)
	n.play("HC-1", "Zulu")
	page.visit(n, "")
	page.Await(colours, "colour-0 colour-1")

	n.clock.Advance(5 * time.Second)
	n.play("HC-1", "Zulu", "Alpha", "server", arabic, "twin", "twin", "", markup, "__proto__")
	page.shows("Alpha 46", "HC “server” 46", "server 30", "twin (2) 46", "No name 46", "__proto__ live",
		"twin (owner 9) live", "twin (owner 10) live", "No name (owner 11) live", markup+" live", markup+" (owner 12) joined")
	page.Await(colours, "colour-0 colour-1")
	page.Await(each("main img, #made", "e.tagName"), "")
	page.Await(each("#fps-chart .legend span", `e.innerText.includes("خ") && (name => {
		name.selectNode(e.childNodes[1]);
		return name.getBoundingClientRect().right <= e.querySelector("b").getBoundingClientRect().left;
	})(new Range())`), "true")
	page.fits()

	page.press(label("Drain twin"))
	page.Shows("2 HCs are named twin")
	if got := n.drained(); got != "map[]" {
		t.Error("before the question was answered, the drained are", got)
	}
	page.pressText("Drain all 2")
	page.Shows("twin (owner 9) draining", "twin (owner 10) draining")

	n.play("Alone")
	page.shows("20 units in 1 group ", "twin absent drained, and not connected")
	page.lacks("1 groups")
}

func testMatchLife(t *testing.T, page tab) {
	n := start(t)
	page.visit(n, "")
	page.Shows("Waiting for a match", "No game server has called "+n.Bridge, "Nothing has been recorded", "alpha alive leader")

	n.game.Call(`["roster","m1",[[4,"HC-1",true,"CIV",true],[5,"HC-2",true,"WEST",false]],[["world","Chernarus"],["players",12],["groups",[["WEST",40]]]]]`)
	n.game.Call(`["relay","m1",4,1,46,[],1.5]`)
	n.game.Call(`["pick","m1","town","Gorka",[5,6],["w1","w2"]]`)
	// Unprompted, to show that the page keeps asking.
	page.Shows("Chernarus running for 0 s 12 players groups: WEST 40", "side CIV registered", "side WEST not registered", "1.5 s", "Work in this match")
	page.Await(each(`[data-key="Work in this match"] td`, "e.innerText"), "town 2 0 0 0")
	page.lacks("All is well")

	page.pressText("Maintenance…")
	page.pressText("1 hour")
	page.Shows("Maintenance for 1 h more")
	page.fits()
	page.picture("-maintenance")
	page.pressText("End maintenance")
	page.Shows("Maintenance…")

	page.press(label("Drain HC-2"))
	page.Shows("HC-2 draining")
	page.press(label("Drain HC-1"))
	page.press("#force")
	page.Shows("HC-1 draining")
	page.lacks("All is well")

	n.game.Call(`["end","m1","WEST won"]`)
	n.clock.Advance(3 * time.Minute)
	page.shows("Match ended", "Chernarus ended 3 min ago: WEST won")
	page.lacks("12 players", "problem")
}

func testProxy(t *testing.T, page tab) {
	n := start(t, withToken)
	n.play("HC-1", "HC-2")
	agent := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: n.HTTP})
	agent.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) {
		http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/arma/hcd/") {
			t.Error("the page left its path, for", r.URL)
		}
		http.StripPrefix("/arma/hcd", agent).ServeHTTP(w, r)
	}))
	defer proxy.Close()

	page.Open(strings.Replace(proxy.URL, "127.0.0.1", browser.Host, 1) + "/arma/hcd/")
	page.Shows("asks for its token")
	page.Type("пароль" + browser.Enter) // No header could carry this.
	page.Await(`sessionStorage.length + " " + document.getElementById("token").validity.valid`, "0 false")
	page.Eval(`document.getElementById("token").value = ""`)
	page.Type("wrong" + browser.Enter)
	page.Shows("That is not the token")
	page.fits()
	page.Eval(`document.getElementById("token").value = ""`)
	page.Type(token + browser.Enter)
	page.press(label("Drain HC-1"))
	page.Shows("HC-1 draining")
	page.pressText("match m1")
	page.Await(each("article.report", "e.tagName"), "ARTICLE")
	page.Await(`performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(location.origin))`, "")

	n.stop()
	page.shows("The agent does not answer")
}

func testSlowHistory(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1", "HC-2")
	agent := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: n.HTTP})
	held, giveUp := context.WithCancel(t.Context())
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/history" {
			<-held.Done()
			http.Error(w, "Gateway Timeout", http.StatusGatewayTimeout)
		} else {
			agent.ServeHTTP(w, r)
		}
	}))
	defer proxy.Close()
	defer giveUp()

	page.Open(proxy.URL)
	page.Shows("All is well", "HC-2 live", "25% of all")
	n.clock.Advance(20 * time.Second)
	n.game.Call(`["roster","m1",[[4,"HC-1",true],[5,"HC-2",true]]]`)
	n.game.Call(`["relay","m1",4,2,46,[["g4",10]]]`)
	n.game.Call(`["relay","m1",2,2,30,[["own",10]]]`)
	page.shows("HC-2 silent", "AI on the server 10 its share is not known")
	giveUp()
	page.Shows("There are no charts", "HC-1 (owner 4) joined")
	page.lacks("No contact")
}

func testClientPage(t *testing.T, page tab) {
	page.visit(start(t, asClient), "#/matches")
	page.Shows("This is a client node")
	page.lacks("Matches", "All is well")
}

func testAnotherSite(t *testing.T, page tab) {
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
	rename := func(address string) string { return strings.Replace(address, "127.0.0.1", browser.Host, 1) }
	for _, address := range []string{site.URL, rename(site.URL)} {
		page.Open(address)
		page.Shows("reading: refused")
	}
	if got := n.drained(); got != "map[]" {
		t.Error("another site drained", got)
	}
	page.Open("http://" + rename(n.HTTP) + "/v1/status")
	page.Shows("only on its own host")
}
