package page_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"hcd/internal/supervisor"
)

func testDoubleClick(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1", "HC-2")
	page.visit(n, "")
	page.Click(page.Find(label("Drain HC-1")).At(.5), 2)
	page.Shows("HC-1 draining")
	page.ready()
	if got := n.drained(); got != "map[HC-1:true]" {
		t.Fatal("after a double click, the drained are", got)
	}

	page.Type(kb.Enter)
	page.Shows("HC-1 live", "HC-1 may take work again.")
	page.Await("document.activeElement.ariaLabel", "Drain HC-1")
}

func testOutcomes(t *testing.T, page tab) {
	const last = "HC-1 is the last HC that can take work."
	n := start(t)
	n.play("HC-1")
	var dropRequests atomic.Bool
	page.Open(n.proxy(func(w http.ResponseWriter, r *http.Request, agent http.Handler) {
		if r.URL.Path != "/v1/undrain" {
			agent.ServeHTTP(w, r)
			return
		}
		if !dropRequests.Load() {
			agent.ServeHTTP(httptest.NewRecorder(), r)
		}
		http.Error(w, "Bad Gateway", http.StatusBadGateway)
	}))
	page.press(label("Drain HC-1"))
	page.Shows(last + " Drain anyway")
	page.fits()
	page.ready()
	n.play("HC-1", "HC-2")
	page.shows("HC-2 live")
	page.lacks(last)

	page.press(label("Drain HC-1"))
	page.Shows("HC-1 is drained")
	dropRequests.Store(true)
	page.press(label("Undrain HC-1"))
	page.Shows("It is not known whether hcd could undrain HC-1", "HC-1 draining")
	page.pressText("Dismiss")
	dropRequests.Store(false) // Only the reply is lost.
	page.press(label("Undrain HC-1"))
	page.Shows("HC-1 may take work again.", "HC-1 live")
	page.lacks("Could not", "not known whether")
}

func testLastSilentHC(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1", "HC-2")
	n.clock.Advance(20 * time.Second)
	n.roster("m1", "", "HC-1", "HC-2")
	page.visit(n, "")
	page.Shows("HC-1 silent", "HC-2 silent")
	page.press(label("Drain HC-1"))
	page.Shows("HC-1 is drained")
	page.press(label("Drain HC-2"))
	page.Shows("HC-2 is the last HC that can take work. Drain anyway")
	page.press("#force")
	page.Shows("HC-2 is drained")
}

var presentStep = each(".steps [aria-current]", "e.innerText")

func testHCRestart(t *testing.T, page tab) {
	n := start(t)
	n.play("HC-1", "HC-2", "HC-3")
	running := supervisor.Supervised{Name: "HC-1", PID: 4120, Owner: 4, Restarts: 1, State: supervisor.Running}
	failed := supervisor.Supervised{Name: "HC-4", State: supervisor.GivenUp, Reason: "gave up after 3 starts", Output: "<b>Steam</b> is not running"}
	n.supervise(nil, running, failed)
	page.visit(n, "")
	page.Shows("supervised process 4120 1 restart", "HC-4 given-up", "gave up after 3 starts")
	page.Await(each(label("Restart HC-2"), "e.tagName"), "") // Nobody would start it again.
	page.press("summary")
	page.shows("<b>Steam</b> is not running")

	n.supervise(nil, running)
	page.press(label("Restart HC-1"))
	page.Shows("Restart HC-1?")
	page.fits()
	page.pressText("When it is empty, or in 10 min")
	page.Await(presentStep, "Wait for its AI to go, until 01:10:00 (in 10 min) at the latest")
	page.fits()
	page.picture("-steps")
	page.press(label("Cancel restart HC-1"))
	page.Shows("HC-1 live", "is called off")

	page.press(label("Restart HC-1"))
	page.pressText("Now")
	page.Shows("HC-1 draining")
	n.game.Call(`["roster","m1",[[5,"HC-2",true],[6,"HC-3",true]]]`)
	n.supervise(nil, supervisor.Supervised{Name: "HC-1", PID: 4200, Restarts: 2, State: supervisor.Starting, RestartStep: supervisor.RestartStarting})
	page.shows("HC-1 starting")
	page.Await(presentStep+`.split(",")[0]`, "Start it")
	page.lacks("All is well", "Cancel restart")

	n.clock.Advance(time.Minute)
	page.shows("its supervisor on alpha is not reporting")
	page.lacks("process 4200")
	page.Await(each(label("Restart HC-1"), "e.tagName"), "")
}

func testServerRestart(t *testing.T, page tab) {
	n := start(t)
	n.roster("m1", `["players",3]`, "HC-1")
	server := supervisor.ServerStatus{
		PID: 900, State: supervisor.ServerRunning, RestartWithin: 7200,
		NextRestart: new(n.clock.Now().Add(4 * time.Hour)), RestartBy: n.clock.Now().Add(6 * time.Hour),
		Query: &supervisor.ServerQuery{Map: "Chernarus", Playing: true, People: 3, Names: []string{"<b>Ann", "Bo"}},
	}
	n.supervise(&server)
	page.visit(n, "")
	page.Shows("Game server running 3 people playing Chernarus next restart at 05:00:00 (in 4 h), or by 07:00:00 if people are playing supervised process 900")
	page.press(label("Restart the game server"))
	page.Shows("that would throw out 3 people: <b>Ann, Bo and 1 more.")
	page.fits()
	page.picture("-question")
	page.pressText("At a good moment, or in 2 h")
	page.Shows("The restart of the game server is ordered.")
	if order := n.Fleet.Status().Settings.ServerOrder; order.ID == "" || order.Cancel {
		t.Fatal("the agent has no order to restart")
	}

	server.RestartDue = true
	server.RestartBy = n.clock.Now().Add(2 * time.Hour)
	server.NextRestart = &server.RestartBy
	n.supervise(&server)
	page.shows("Cancel restart")
	page.Await(presentStep, "Wait for a good moment, until 03:00:00 (in 2 h) at the latest")
	page.press(label("Cancel restart of the game server"))
	page.Shows("is called off")
	if !n.Fleet.Status().Settings.ServerOrder.Cancel {
		t.Fatal("the order to restart still stands")
	}

	outage := &supervisor.Outage{Since: n.clock.Now(), Planned: true, Cause: "a planned restart"}
	n.clock.Advance(time.Minute)
	n.supervise(
		&supervisor.ServerStatus{PID: 901, State: supervisor.ServerStarting, Deadline: n.clock.Now().Add(15 * time.Minute), Outage: outage},
		supervisor.Supervised{Name: "HC-1", State: supervisor.Waiting}, supervisor.Supervised{Name: "HC-2", State: supervisor.Waiting})
	page.shows("Server starting", "Game server restarting", "HC-1 waiting", "HC-2 waiting")
	page.Await(presentStep, "Start it, and wait for the mission, until 01:16:00 (in 15 min) at the latest")
	page.Await(each(".steps .done", "e.innerText"), "End the HCs End the server Keep its log, and prepare the start")
	page.Await(each(`[data-key="server"] button`, "e.innerText"), "")
	page.lacks("All is well", "Retire", "Restart")
	page.fits()
}
