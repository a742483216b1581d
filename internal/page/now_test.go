package page_test

import (
	"fmt"
	"testing"
	"time"

	"hcd/internal/api"
	"hcd/internal/english"
	"hcd/internal/supervisor"
	"hcd/internal/testkit"
	"hcd/internal/testkit/historytest"
	"hcd/registry"
)

// figures are those of the HCs' rows.
var figures = each(`[data-key^="hc "] td.figure`, "e.innerText")

func testFirstVisit(t *testing.T, page tab) {
	n := start(t)
	page.visit(n, "")
	page.Shows("Waiting for a match", "Game server not heard yet", "No game server has called hcd at "+n.Bridge, "hcd setup --webhook URL")
	page.lacks("leader") // One box has no fleet.
	for _, tab := range [][2]string{
		{"History", "Nothing was recorded"}, {"Week", "Nothing is known"}, {"Matches", "No match has been recorded"}, {"Stuck AI", "nothing to draw"},
	} {
		page.pressText(tab[0])
		page.Shows(tab[1], "hcd mission install MISSION", "hcd addon install GAMEDIR")
		page.fits()
	}
}

func testEveryViewFits(t *testing.T, page tab) {
	n := startAfter(t, historytest.Plan{Matches: 4, HCs: 3, Losses: 2})
	n.playFor(time.Minute, "m5", 40, 3)
	n.playFor(time.Minute, "m5", 40, 2)
	page.visit(n, "")
	for view, text := range map[string]string{
		"": "Frames a second", "history": "AI units", "week": "Worst minutes", "matches": "Chernarus", "report?match=m4": "HC-3",
	} {
		page.goTo("#/" + view)
		page.Shows(text)
		for scheme, background := range map[string]string{"light": "rgb(243, 244, 246)", "dark": "rgb(18, 21, 26)"} {
			page.SetDark(scheme == "dark")
			page.Await("getComputedStyle(document.body).backgroundColor", background)
			page.fits()
			page.picture("-" + scheme + "-" + view[:min(len(view), 6)])
		}
	}
}

func testFigures(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-10", "HC-2", "HC-1")
	n.game.Call(`["relay","m1",4,99,44.5,[["a",40],["b",5]],0.25]`)
	n.post("/v1/weight", api.Write{Name: "HC-10", Weight: 2})
	page.visit(n, "")
	page.Shows("All is well", "Game server running", "weight 2", "AI on HCs 95 in 4 groups", "Live HCs 3 of 3 connected")
	page.Await(each("td.name", "e.innerText"), "Game server HC-1 HC-2 HC-10")
	// A load of 22.5 is rounded as in the terminal.
	page.Await(figures, "30 0 1 30 46 0.0 s 20 0 1 20 46 0.0 s 45 0 2 23 45 0.3 s")
	page.Await(each(`[data-key="server"] td.figure`, "e.innerText"), "10 – 1 – 30 0.0 s")

	n.clock.Advance(20 * time.Second)
	n.roster("m1", "", "HC-10", "HC-2", "HC-1")
	n.report("m1", 5, 46, 20)
	n.report("m1", 2, 30, 10)
	page.shows("HC-1 silent", "AI on HCs 20+ only 1 of 3 HCs counted", "AI on the server 10 its share is not known")
	page.fits()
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
	page.Await(inSight("#lost"), "true")

	n.clock.Advance(70 * time.Second)
	n.run()
	page.shows("last roster 1 min 10 s ago", "Server FPS – no report for 1 min 10 s", "Live HCs 0", "AI on HCs –", "HC-1 – HC-2 – server – at")
	page.Await(figures, "– 0 – – – – – 0 – – – –")
	page.lacks("All is well", "does not answer", "Game server running")
}

func testNames(t *testing.T, page tab) {
	const markup, arabic = `<img src=x onerror=alert(1)><b id=made>&amp;`, "HC خادم"
	colours := each("#fps-chart .legend span:has(i)", `/^(HC-1|Zulu)/.test(e.innerText) && e.firstChild.className`)
	n := start(t)
	n.play("HC-1", "Zulu")
	page.visit(n, "")
	page.Shows("Zulu 46")
	atFirst := page.Eval(colours)

	n.clock.Advance(5 * time.Second)
	n.play("HC-1", "Zulu", "Alpha", "server", arabic, "twin", "twin", "", markup, "__proto__")
	page.shows("Alpha 46", "HC “server” 46", "server 30", "twin (2) 46", "No name 46", "__proto__ live",
		"twin (owner 9) live", "twin (owner 10) live", "No name (owner 11) live", markup+" live", markup+" (owner 12) joined")
	page.Await(colours, atFirst)
	page.Await(`new Set([...document.querySelectorAll("#fps-chart .legend i")].map((e) => getComputedStyle(e).backgroundColor)).size`, "11")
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
	page.shows("in 1 group;", "twin retired drained, and not connected")
	n.clock.Advance(time.Second)
	for _, view := range []string{"#/history", "#/report?match=m1"} {
		page.goTo(view)
		page.Shows(markup)
		page.Await(each("main img, #made", "e.tagName"), "")
	}
}

func testMatchLife(t *testing.T, page tab) {
	n := start(t)
	page.visit(n, "")
	page.Shows("Waiting for a match")

	n.game.Call(`["roster","m1",[[4,"HC-1",true,"CIV",true],[5,"HC-2",true,"WEST",false]],[["world","Chernarus"],["players",12],["groups",[["WEST",40]]]]]`)
	n.game.Call(`["relay","m1",4,1,46,[],1.5]`)
	n.game.Call(`["pick","m1","town","Gorka",[5,6],["w1","w2"]]`)
	// Unprompted, to show that the page keeps asking.
	page.Shows("Chernarus running for 0 s groups: WEST 40", "12 people playing", "side CIV registered", "side WEST not registered", "1.5 s")
	page.Await(each(`[data-key="town"] td`, "e.innerText"), "town 2 0 0 0")
	page.lacks("All is well", "only watches")

	page.pressText("Maintenance…")
	page.pressText("4 h")
	page.Shows("Maintenance for 4 h more", "Maintenance has begun.")
	page.fits()
	page.pressText("End maintenance")
	page.Shows("Maintenance…")

	n.game.Call(`["end","m1","WEST won"]`)
	n.clock.Advance(3 * time.Minute)
	page.shows("Match ended", "Chernarus ended 3 min ago: WEST won")
	page.lacks("problem")
}

func testExpectedHC(t *testing.T, page tab) {
	n := start(t)
	n.playFor(2*time.Minute, "m1", 40, 3)
	n.playFor(time.Minute, "m1", 40, 2)
	page.visit(n, "")
	page.Shows("1 problem", "HC-3 absent expected, but not connected", "Live HCs 2 of 3 expected; 2 connected")
	page.fits()
	page.picture("-absent")
	page.press(label("Retire HC-3"))
	page.Shows("HC-3 is retired", "HC-3 retired", "All is well")
}

// The mission after a match has none of hcd's scripts, so only the processes and the Steam query are known.
func testNoScripts(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1")
	n.clock.Advance(time.Hour)
	n.supervise(
		&supervisor.ServerStatus{PID: 900, State: supervisor.ServerRunning, Unscripted: true, Query: &supervisor.ServerQuery{Map: "Utes", Playing: true, People: 2}},
		supervisor.Supervised{Name: "HC-1", PID: 901, State: supervisor.Running})
	page.visit(n, "")
	page.Shows("All is well", "Game server running 2 people playing Utes", "HC-1 running", "This run of the game server has not called hcd", "hcd mission install")
	page.lacks("last roster", "Live HCs", "What hcd does in this match")
	page.fits()
}

func testChecks(t *testing.T, page tab) {
	n := start(t)
	n.roster("m1", `["placing",["town","gunner"]],["checks",[["echo","passed"],["timer","passed"],`+
		`["kind team","failed","<b>No group came.</b> The mission keeps placing teams."],["kind patrol","waiting","The mission has placed none yet."]]]`, "HC-1")
	page.visit(n, "")
	page.Shows("hcd watches, and places: town and gunner.", "kind team failed <b>No group came.</b> The mission keeps placing teams.",
		"kind patrol waiting The mission has placed none yet.", "2 checks passed")
	page.press("summary")
	page.Shows("echo passed")
	page.fits()

	n.post("/v1/mode", api.Write{Mode: "observe"})
	n.roster("m1", `["placing",[]],["checks",[["echo","passed"]]]`, "HC-1")
	page.shows("hcd only watches.", "hcd mode on ends it")
}

// A press that was aimed at one HC's button must hit it, although an incident comes or goes above it.
func testRowsStay(t *testing.T, page tab) {
	const failed = `["checks",[["echo","failed","The extension garbles long text, so reports stay off."],["timer","failed","It stopped."]]]`
	n := start(t)
	n.play("HC-1", "HC-2", "HC-3")
	page.visit(n, "")
	page.Shows("Events")
	for _, step := range []struct{ facts, verdict, button, drained string }{
		{failed, "2 problems", "Drain HC-1", "map[HC-1:true]"},
		{`["checks",[]]`, "All is well", "Undrain HC-1", "map[]"},
	} {
		page.ready()
		page.Eval("scrollTo(0, 0)")
		aim := page.Find(label(step.button)).At(.5)
		if !page.Touch {
			page.Hover(aim)
		}
		n.roster("m1", step.facts, "HC-1", "HC-2", "HC-3")
		page.shows(step.verdict)
		page.Press(aim)
		testkit.Await(t, "the drained", step.drained, n.drained)
		page.Await(each(label(step.button), "e.tagName"), "")
	}
}

// The page has its own wording of durations, which must be that of the commands.
func testDurations(t *testing.T, page tab) {
	page.visit(start(t), "")
	for _, seconds := range []float64{-5, 0, 59.4, 59.6, 61, 120, 3599, 3600, 3661, 4 * 3600, 48*3600 - 1, 48 * 3600, 75 * 3600} {
		want := english.Duration(time.Duration(seconds * float64(time.Second)))
		page.Await(fmt.Sprintf(`import("./time.js").then((time) => time.duration(%v))`, seconds), want)
	}
}
