package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"hcd/internal/supervisor"
)

func testSupervised(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1")
	report, _ := json.Marshal(supervisor.Report{ID: "s1", HCs: []supervisor.Supervised{
		{Name: "HC-1", PID: 4120, Restarts: 1, State: supervisor.Running},
		{Name: "HC-2", State: supervisor.GivenUp, Reason: "gave up after 3 starts", Output: "<b>Steam</b> is not running"},
	}})
	if got := n.ask("POST /v1/supervisor", string(report)); got.code != http.StatusOK {
		t.Fatal(got.body)
	}
	page.visit(n, "")
	page.Shows("supervised on alpha: running process 4120 1 restart", "HC-2 given-up", "gave up after 3 starts")
	page.press("summary")
	page.shows("<b>Steam</b> is not running")

	page.press(label("Restart HC-1"))
	page.Shows("Restart HC-1?")
	page.fits()
	page.picture("-question")
	page.press("#prompt button")
	page.Shows("HC-1 is the last HC that can take work. Restart anyway")
	if restarts := n.Fleet.Status().Settings.Restarts; len(restarts) > 0 {
		t.Fatal("a restart began unforced:", restarts)
	}
	page.press("#force")
	page.Shows("HC-1 draining")
	page.press(label("Cancel restart HC-1"))
	page.Shows("HC-1 live")

	n.clock.Advance(2 * time.Minute)
	page.shows("its supervisor on alpha is not reporting")
	page.lacks("process 4120")
}

// playMinutes plays on in a match of a server and the HCs of the given owners.
func (n *node) playMinutes(match string, minutes, serverFPS int, owners ...int) {
	for range 6 * minutes {
		n.clock.Advance(10 * time.Second)
		roster, sequence := "", n.clock.Now().Unix()%1e6
		for _, owner := range owners {
			roster += fmt.Sprintf(`,[%d,"HC-%d",true]`, owner, owner-3)
		}
		n.game.Call(fmt.Sprintf(`["roster",%q,[%s],[["world","<i>Utes"],["players",6]]]`, match, roster[1:]))
		for _, owner := range owners {
			n.game.Call(fmt.Sprintf(`["relay",%q,%d,%d,%d,[["g%[2]d",70]]]`, match, owner, sequence, 40+owner))
		}
		n.game.Call(fmt.Sprintf(`["relay",%q,2,%d,%d,[["own",10]]]`, match, sequence, serverFPS))
		n.Monitor.Snapshot()
	}
}

func testHistory(t *testing.T, page tab) {
	n := start(t)
	n.playMinutes("a&b", 4, 41, 4, 5)
	n.playMinutes("a&b", 2, 17, 4)
	n.playMinutes("a&b", 2, 41, 4, 5)
	n.game.Call(`["end","a&b","WEST"]`)
	n.playMinutes("a&b", 1, 41, 4, 5)
	n.clock.Advance(3 * time.Hour)
	n.playMinutes("next", 1, 48, 4)

	page.visit(n, "#/matches")
	page.Shows("running next", "ended: WEST a&b", "<i>Utes")
	page.fits()
	page.picture("-matches")
	page.press("tr:last-child a")
	page.Await(`document.querySelector("article.report")?.innerText.includes("HC-2")`, "true")
	page.Await(each("main i:not(:empty)", "e.innerText"), "")
	page.fits()
	page.picture("-report")

	page.pressText("Charts and events")
	const pieces = `e.getAttribute("d").split("M").length - 1`
	page.Await(each("#fps-chart path", pieces), "1 2 1") // HC-2 was away for a while.
	shared := page.Eval("location.href")
	page.Open("about:blank")
	page.Open(shared)
	page.Shows("HC-2 (owner 5) is gone")
	page.lacks("match next started")
	page.press("#fps-chart svg")
	page.Shows("HC-1 44 HC-2 – server 17")
	page.fits()
	page.picture("-stretch")

	page.pressText("Day")
	page.Shows("match next started", "HC-2 (owner 5) is gone")
	page.Eval(`document.querySelectorAll("main input").forEach((field, i) => field.value = "2029-06-0" + (i + 1) + "T21:00")`)
	page.pressText("Show")
	page.Shows("Nothing happened in this time")
	page.Await(`new Date(1000 * new URLSearchParams(location.hash).get("before")).toString().slice(4, 21)`, "Jun 02 2029 21:00")

	page.visit(n, "#/history?after=soon")
	page.Shows("the address must name a start")
	page.visit(n, "#/report?match=nonesuch")
	page.Shows("This cannot be shown", "nonesuch")
}

func testMap(t *testing.T, page tab) {
	n := start(t)
	page.visit(n, "#/map")
	page.Shows("There is nothing to draw yet", "No survey")

	n.game.Call(`["map","Chernarus",15360,[[100,"001153"],[200,"002153"]],[[60,"000152"],[160,"000151"]],` +
		`[["Gorka",[9600,8810]],["<b>Kamenka",[1900,2200]]]]`)
	stand := func(group string, x, y int, vehicle string) string {
		return fmt.Sprintf(`[%q,[%d,%d,0],[5000,5000,0],false,%q]`, group, x, y, vehicle)
	}
	for seconds := 0; seconds <= 135; seconds += 15 {
		n.clock.Advance(15 * time.Second)
		n.game.Call(`["roster","m1",[[4,"HC-1",true]],[["world","Chernarus"]]]`)
		n.game.Call(fmt.Sprintf(`["survey","m1",4,%d,[%s,%s,%s]]`, seconds,
			stand("a", 9150, 8800, "BTR90"), stand("b", 9150, 8810, ""), stand("c", 2000, 2500, "Ural")))
	}
	page.shows("Map of Chernarus", "Stuck: 3 of 3 groups", "from Gorka BTR90 group a on HC-1", "2 episodes", "no survey is arriving from there: server.")
	page.Await(each("#map .name", "e.textContent"), "Gorka <b>Kamenka")
	page.Await(`(([worst, other]) => worst.r.baseVal.value > other.r.baseVal.value)(document.querySelectorAll("#map .spot"))`, "true")
	page.Await(`document.querySelectorAll("#map .stuck").length`, "3")
	page.fits()
	page.picture("-whole")

	// The labels that lie nearest to the spot spell its reference, or the start of each half.
	const reference = `[["east", "x"], ["north", "y"]].map(([side, axis]) => {
		const middle = (e) => e.getBBox()[axis] + e.getBBox()[axis === "x" ? "width" : "height"] / 2;
		const away = (e) => Math.abs(middle(e) - middle(document.querySelector("#map .spot")));
		return [...document.querySelectorAll("#map ." + side)].sort((a, b) => away(a) - away(b))[0].textContent.slice(0, 2);
	})`
	page.press("#map .spot")
	page.Shows("091065: 2 episodes", "BTR90 ×1", "on foot ×1")
	page.Await(reference, "09,06")
	page.Await(each("#map .name", "e.textContent"), "Gorka")

	n.clock.Advance(5 * time.Minute)
	page.shows("it is not known what is stuck", "091065: 2 episodes")
	page.Await(`document.querySelectorAll("#map .stuck").length`, "0")
}
