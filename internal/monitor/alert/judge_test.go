package alert

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/replica"
	"hcd/registry"
)

// world is a match on three nodes, played a second at a time. The game server calls bravo.
type world struct {
	t          *testing.T
	config     Config
	began, now time.Time
	tracker    *delegation.Tracker
	settings   registry.Settings

	match  string
	roster []delegation.Member
	// mute holds the owners that do not report; quiet stops the game server, and so every relay.
	mute  map[int]bool
	quiet bool

	nodes    []cluster.Member
	noQuorum bool
	judges   map[string]*Judge
	events   []registry.Event
	sent     []string
}

func newWorld(t *testing.T, adjust ...func(*Config)) *world {
	w := &world{t: t, config: DefaultConfig(), began: time.Unix(2e9, 0), match: "m1", mute: map[int]bool{}, judges: map[string]*Judge{}}
	for _, change := range adjust {
		change(&w.config)
	}
	w.now = w.began
	w.tracker = delegation.NewTracker(delegation.DefaultConfig(), "bravo", rand.New(rand.NewPCG(1, 2)), w.now)
	for _, name := range []string{"alpha", "bravo", "charlie"} {
		w.nodes = append(w.nodes, cluster.Member{Name: name, State: "alive", Voter: true, Alerts: true})
		w.restart(name)
	}
	w.join(4, "A")
	w.join(5, "B")
	w.play(10 * time.Second)
	w.began = w.now
	return w
}

func expecting(hcs int) func(*Config) { return func(c *Config) { c.ExpectedHCs = hcs } }

func (w *world) join(owner int, name string) {
	w.roster = append(w.roster, delegation.Member{Owner: owner, Name: name, Alive: true})
}

func (w *world) drop(owner int) {
	w.roster = slices.DeleteFunc(w.roster, func(m delegation.Member) bool { return m.Owner == owner })
}

func (w *world) drain(name string) {
	w.settings = registry.Settings{Version: w.settings.Version + 1, Drained: map[string]bool{name: true}}
	w.tracker.AdoptSettings(w.settings)
}

func (w *world) kill(node int) { w.nodes[node].State, w.nodes[node].Alerts = "failed", false }

// restart gives a node a new judge, which knows only the events.
func (w *world) restart(name string) {
	w.judges[name] = NewJudge(w.config)
	w.judges[name].Hear(w.now, w.events)
}

func (w *world) status(node string) replica.Status {
	return replica.Status{View: w.tracker.View(w.now), Status: cluster.Status{Node: node, Quorum: !w.noQuorum, Nodes: w.nodes}, Settings: w.settings}
}

func (w *world) raise(event registry.Event) {
	event.ID = uint64(len(w.events) + 1)
	w.events = append(w.events, event)
	for _, judge := range w.judges {
		judge.Hear(w.now, w.events)
	}
}

func (w *world) play(d time.Duration) {
	for range d / time.Second {
		w.now = w.now.Add(time.Second)
		w.tracker.Advance(w.now)
		if !w.quiet {
			w.call()
		}
		for _, event := range w.tracker.TakeEvents() {
			w.raise(event)
		}
		var alerts []Alert
		for _, node := range w.nodes {
			if node.State == "alive" {
				alerts = append(alerts, w.judges[node.Name].Review(w.now, w.status(node.Name))...)
			}
		}
		for _, alert := range alerts {
			w.sent = append(w.sent, strings.Join(strings.Fields(fmt.Sprint(w.now.Sub(w.began), " ", alert.Node, ": ", alert.Kind, " ", alert.Name)), " "))
			w.raise(alert.Event())
		}
	}
}

// call is the game server's part: a roster, and each HC's relay every five seconds.
func (w *world) call() {
	if err := w.tracker.Roster(w.now, w.match, w.roster); err != nil {
		w.t.Fatal(err)
	}
	for _, member := range w.roster {
		if !w.mute[member.Owner] && w.now.Unix()%5 == 0 {
			report := registry.Report{Sequence: w.now.Unix(), FPS: 46, Groups: map[string]int{"g": 8}}
			if _, err := w.tracker.Report(w.now, delegation.Report{Match: w.match, Owner: member.Owner, Report: report}); err != nil {
				w.t.Fatal(err)
			}
		}
	}
}

// after plays on, and checks the alerts that were sent meanwhile.
func (w *world) after(d time.Duration, want ...string) {
	w.t.Helper()
	w.began, w.sent = w.now, nil
	if w.play(d); !slices.Equal(w.sent, want) {
		w.t.Errorf("sent %q, want %q", w.sent, want)
	}
}

func (w *world) needsAttention(want ...string) {
	w.t.Helper()
	var got []string
	for _, incident := range w.judges["alpha"].Incidents(w.status("alpha")) {
		got = append(got, strings.TrimSpace(incident.Kind+" "+incident.Name))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("incidents %q, want %q", got, want)
	}
}

func TestHealthyMatchIsNoIncident(t *testing.T) {
	w := newWorld(t, expecting(2))
	w.after(time.Hour)
	w.match = "m2"
	w.after(time.Hour)
	w.needsAttention()
}

func TestGoneHCIsToldOnceByOneNode(t *testing.T) {
	w := newWorld(t, expecting(2))
	w.drop(4)
	w.after(3*time.Hour, "1s bravo: gone A")
	w.needsAttention("gone A")
	w.join(6, "A")
	w.after(time.Minute)
	w.needsAttention()
}

func TestStallingFallingSilentAndGoingIsOneIncident(t *testing.T) {
	w := newWorld(t)
	w.drain("B")
	for range 3 {
		if _, _, err := w.tracker.Pick(w.now, delegation.Request{Match: "m1", Kind: "team", Sizes: []int{10}}); err != nil {
			t.Fatal(err)
		}
		w.play(10 * time.Second)
	}
	w.after(time.Hour, "45s bravo: stalled A")
	w.mute[4] = true
	w.after(time.Hour)
	w.needsAttention("silent A")
	w.drop(4)
	w.after(time.Hour)
}

func TestSilenceMustOutlastTheGrace(t *testing.T) {
	w := newWorld(t)
	w.mute[4] = true
	w.after(20 * time.Second)
	w.needsAttention("silent A")
	w.mute[4] = false
	w.after(time.Minute)
	w.mute[4] = true
	w.after(time.Hour, "25s bravo: silent A")
	w.mute[4] = false
	w.after(time.Minute)
	w.mute[4] = true
	w.after(time.Hour, "25s bravo: silent A")
}

func TestDrainedHCMayDoAnything(t *testing.T) {
	w := newWorld(t)
	w.drain("A")
	w.mute[4] = true
	w.after(time.Hour)
	w.drop(4)
	w.after(time.Hour)
	w.needsAttention()
}

func TestHCThatIsBackBeforeItsOldSelfGoes(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.join(6, "A")
	w.after(time.Minute)
	w.join(7, "A")
	w.after(10 * time.Second)
	w.drop(6)
	w.after(time.Minute)
	w.needsAttention()
}

func TestNamesakesAreIncidentsOfTheirOwn(t *testing.T) {
	w := newWorld(t)
	w.join(6, "twin")
	w.join(7, "twin")
	w.after(time.Minute)
	w.drop(6)
	w.drop(7)
	w.after(time.Hour, "1s bravo: gone twin", "10m1s bravo: gone twin")
	w.join(8, "twin")
	w.after(time.Minute)
	w.needsAttention("gone twin")
	w.match = "m2"
	w.after(time.Minute)
	w.needsAttention()
}

func TestTooFew(t *testing.T) {
	w := newWorld(t, expecting(3))
	w.needsAttention("too-few")
	w.after(3*time.Hour, "1m51s bravo: too-few")
	w.join(6, "C")
	w.drain("A")
	w.after(time.Hour)
	w.needsAttention()
}

func TestQuietServerIsOneAlert(t *testing.T) {
	// Whenever it falls between two relays, going and coming.
	for offset := range 5 {
		w := newWorld(t, expecting(2))
		w.play(time.Duration(offset) * time.Second)
		w.quiet = true
		w.after(time.Hour, "54s bravo: server-quiet")
		w.needsAttention("server-quiet")
		w.quiet = false
		w.after(time.Minute)
		w.quiet = true
		w.after(40 * time.Second)
		w.needsAttention("server-quiet", "silent A", "silent B")
		w.quiet = false
		w.after(time.Minute)
		w.needsAttention()
	}
}

func TestSilentHCIsNotToldAgainAfterAQuietServer(t *testing.T) {
	w := newWorld(t)
	w.mute[4] = true
	w.play(time.Minute)
	w.quiet = true
	w.after(time.Hour, "54s bravo: server-quiet")
	w.quiet = false
	w.after(time.Hour)
}

func TestLostQuorumIsToldByASurvivor(t *testing.T) {
	w := newWorld(t)
	w.noQuorum = true
	w.after(3 * time.Second) // an election
	w.noQuorum = false
	w.after(time.Minute)
	w.kill(0)
	w.kill(1)
	w.noQuorum, w.quiet = true, true
	w.after(time.Hour, "11s charlie: no-quorum")
}

func TestAlertsGoOnWithoutQuorum(t *testing.T) {
	w := newWorld(t)
	w.kill(0)
	w.kill(2)
	w.noQuorum = true
	w.after(time.Minute, "11s bravo: no-quorum")
	w.drop(5)
	w.after(time.Minute, "1s bravo: gone B")
	w.quiet = true
	w.after(time.Hour, "54s bravo: server-quiet")
}

func TestSenderIsANodeWithSomeoneToTell(t *testing.T) {
	w := newWorld(t)
	w.nodes[0].Alerts, w.nodes[1].Alerts = false, false
	w.drop(4)
	w.after(time.Hour, "11s charlie: gone A")
	w.nodes[2].Alerts = false
	w.drop(5)
	w.after(time.Hour)
}

func TestNextSenderTellsOnlyWhatIsUntold(t *testing.T) {
	w := newWorld(t)
	w.nodes[1].Alerts = false
	w.mute[4] = true
	w.after(time.Hour, "25s alpha: silent A")
	w.mute[5] = true
	w.after(24 * time.Second)
	w.kill(0)
	w.after(time.Hour, "1s charlie: silent B")
	w.needsAttention("silent A", "silent B", "node-down alpha")
}

func TestRestartOfHCDRepeatsNothing(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.mute[5] = true
	w.play(2 * time.Hour)
	w.restart("bravo")
	w.after(time.Hour)
	w.noQuorum = true
	w.after(time.Hour, "11s bravo: no-quorum")
	w.noQuorum = false
	w.after(time.Hour)
	// But the loss of long ago does not stand for one that it wakes up to.
	w.restart("bravo")
	w.noQuorum = true
	w.after(time.Hour, "11s bravo: no-quorum")
}

func TestOldEventsThatComeLateChangeNothing(t *testing.T) {
	w := newWorld(t)
	w.drop(4)
	w.play(time.Hour)
	w.join(6, "A")
	w.play(time.Second)
	// It restarts without quorum, and has only the event that it could not commit.
	back := &w.events[len(w.events)-1]
	back.ID, back.Source, back.Number = 0, "bravo", 9
	w.judges["alpha"] = NewJudge(w.config)
	w.judges["alpha"].Hear(w.now, []registry.Event{*back})
	w.judges["alpha"].Hear(w.now, w.events)
	w.needsAttention()
}

func TestRestartScriptCannotLoop(t *testing.T) {
	for _, c := range []struct {
		name func(owner int) string
		want int
	}{
		{func(int) string { return "C" }, 6},
		{func(owner int) string { return fmt.Sprint("C", owner) }, DefaultConfig().MaxPerHour},
	} {
		w := newWorld(t)
		for owner := 10; w.now.Sub(w.began) < time.Hour; owner++ {
			w.join(owner, c.name(owner))
			w.play(15 * time.Second)
			w.drop(owner)
			w.play(15 * time.Second)
			w.restart("bravo") // a script may restart hcd too
		}
		if len(w.sent) != c.want {
			t.Errorf("sent %d alerts in an hour, want %d: %q", len(w.sent), c.want, w.sent)
		}
	}
}

func TestHeldAlertFollowsIfTheIncidentLasts(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.MaxPerHour = 1 })
	w.drop(4)
	w.drop(5)
	w.after(3*time.Hour, "1s bravo: gone A", "1h0m1s bravo: gone B")
}

func TestNodeTroubleIsShownAndNotSent(t *testing.T) {
	w := newWorld(t)
	w.nodes[2].Degraded = true
	w.nodes = append(w.nodes, cluster.Member{Name: "retired", State: "left"}, cluster.Member{Name: "stopped", State: "left", Voter: true})
	w.after(time.Hour)
	w.needsAttention("node-problem charlie", "node-down stopped")
}
