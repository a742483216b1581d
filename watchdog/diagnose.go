package watchdog

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Diagnosis says what the watchdog makes of one session. Times are in seconds.
type Diagnosis struct {
	Session string `json:"session"`
	// Owner and Player are set if the game server passes the session's calls on.
	Owner      int             `json:"owner,omitempty"`
	Player     string          `json:"player,omitempty"`
	LastCall   time.Time       `json:"last_call"`
	Time       float64         `json:"time"` // mission time
	Text       string          `json:"text"`
	NextPassIn float64         `json:"next_pass_in"`
	LastPass   Pass            `json:"last_pass"`
	Units      []UnitDiagnosis `json:"units"`
	Recoveries []Recovery      `json:"recoveries"` // those running, then those ended; the latest first
}

// UnitDiagnosis says why a unit is left alone, or when it will be recovered.
type UnitDiagnosis struct {
	ID       string   `json:"id"`
	State    State    `json:"state"`
	Gate     string   `json:"gate,omitempty"`
	Stood    *float64 `json:"stood,omitempty"`  // while standing
	DueIn    *float64 `json:"due_in,omitempty"` // while standing: until the pass that will recover it
	Position Position `json:"position"`
	Text     string   `json:"text"`
}

var gateTexts = map[gate]string{
	gatePlayerDead:      "the player is dead",
	gateNotLeader:       "the player does not lead the group",
	gateUnreadable:      "its entry cannot be read",
	gateDead:            "dead",
	gateHuman:           "a human player",
	gateWithPlayer:      "in the player's vehicle",
	gatePassenger:       "a passenger",
	gateNotLocal:        "not local to this machine",
	gateVehicleNotLocal: "its vehicle is not local to this machine",
	gateCannotMove:      "cannot move",
	gateStopped:         "under a STOP order",
	gateBusy:            "under a command in watchdog.leave_alone",
}

// Diagnose judges a fresh view against what its session remembers, and changes
// nothing. It fails only when the view exceeds a limit.
func (w *Watchdog) Diagnose(view View) (Diagnosis, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.checkLimits(view); err != nil {
		return Diagnosis{}, err
	}
	scratch := *w.newSession(view)
	if i := w.find(view.Session); i >= 0 && !w.sessions[i].rewound(view.Time) {
		scratch = *w.sessions[i]
	}
	scratch.observe(view)
	return scratch.diagnose(), nil
}

// Sessions diagnoses every session as of its latest call, the latest caller first.
func (w *Watchdog) Sessions() []Diagnosis {
	w.mu.Lock()
	names := make([]string, len(w.sessions))
	for i, s := range w.sessions {
		names[i] = s.name
	}
	w.mu.Unlock()

	// One session at a time, since a game's frame may be waiting for the lock.
	all := make([]Diagnosis, 0, len(names))
	for _, name := range slices.Backward(names) {
		w.mu.Lock()
		if i := w.find(name); i >= 0 {
			all = append(all, w.sessions[i].diagnose())
		}
		w.mu.Unlock()
	}
	return all
}

func (s *session) diagnose() Diagnosis {
	d := Diagnosis{
		Session:    s.name,
		Owner:      s.from.Owner,
		Player:     s.from.Name,
		LastCall:   s.received,
		Time:       s.now.Seconds(),
		NextPassIn: (s.passFrom(0) - s.now).Seconds(),
		LastPass:   s.lastPass,
		Units:      make([]UnitDiagnosis, len(s.units)),
		Recoveries: append([]Recovery{}, s.history...),
	}
	for _, r := range s.running {
		d.Recoveries = append(d.Recoveries, r.Recovery)
	}
	slices.Reverse(d.Recoveries)

	watched := 0
	for i, u := range s.units {
		d.Units[i] = s.diagnoseUnit(u)
		if u.watchGate(s.player, s.config.LeaveAlone) == open {
			watched++
		}
	}
	d.Text = fmt.Sprintf("watching %d of %d units; next pass in %.0f s", watched, len(s.units), d.NextPassIn)
	if g := s.player.gate(); g != open {
		d.Text = "not watching: " + gateTexts[g]
	}
	return d
}

func (s *session) diagnoseUnit(u Unit) UnitDiagnosis {
	d := UnitDiagnosis{ID: u.ID, Position: u.Position}
	if r := s.recoveries[u.ID]; r != nil && u.Alive && u.Fault == "" {
		d.State = Recovering
		d.Text = fmt.Sprintf("in phase %d of %s recovery", r.Phase, r.Mode)
		return d
	}
	if g := u.watchGate(s.player, s.config.LeaveAlone); g != open {
		d.State = Gated
		d.Gate = string(g)
		d.Text = "not watched: " + gateTexts[g]
		if g == gateUnreadable {
			d.Text += ": " + u.Fault
		}
		if g == gateBusy {
			d.Text += ": " + strings.ToUpper(u.Command)
		}
		return d
	}

	state, due := s.examine(u)
	if t := s.timers[u.ID]; state == Standing && t.since == s.now && (t.cause == Moving || t.cause == NewOrder) {
		state = t.cause // a pass has just seen this very view, and so every unit would seem to stand
	}
	d.State = state
	switch state {
	case NoDestination:
		d.Text = "has no valid destination"
	case NearDestination:
		d.Text = fmt.Sprintf("only %.0f m from its destination", u.Position.distance(u.Destination))
	case Unseen:
		d.Text = "its timer starts at the next pass"
	case NewOrder:
		d.Text = "has a new order"
	case Moving:
		d.Text = "is moving"
	case Standing:
		stood := (s.now - s.timers[u.ID].since).Seconds()
		dueIn := (s.passFrom(due) - s.now).Seconds()
		d.Stood = &stood
		d.DueIn = &dueIn
		d.Text = fmt.Sprintf("has stood for %.0f s; recovery is due in %.0f s", stood, dueIn)
		if due == s.cooldowns[u.ID] && due > s.now {
			d.Text += ", after its cooldown"
		}
	}
	return d
}

// passFrom returns the time of the first pass that is not before t, if the game calls on time.
func (s *session) passFrom(t time.Duration) time.Duration {
	first := max(s.nextPass, s.now)
	tick := s.config.Tick
	return first + (max(t-first, 0)+tick-1)/tick*tick
}
