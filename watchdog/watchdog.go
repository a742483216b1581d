// Package watchdog finds a player's stuck AI units and frees them in up to
// three phases. The game senses and acts; this package only decides. Its decisions
// take time and randomness as arguments and do no I/O.
//
// A player with no node of their own would have to ask through the game server at every
// step. So there the scripts take the same steps themselves, and send an Account. The
// reference cases hold the two to the same behaviour.
package watchdog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// View is what a player's game sees at one moment.
type View struct {
	Session string
	Time    time.Duration // mission time
	Player  Player
	Units   []Unit // the player's group without the player
}

// Call is one call of a game's loop.
type Call struct {
	View
	Pressed  bool           // the player has just used Recover
	Room     int            // the bytes that the reply may take as an SQF literal; 0 for no limit
	Random   func() float64 // uniform in [0, 1)
	Received time.Time      // tells which sessions are over; no order rests on it
	From     Caller         // zero unless the game server passes the call on
}

// Caller is a player as the game server knows them. Each has one session at a time.
type Caller struct {
	Owner int
	Name  string
}

// Counters are the audit totals of all sessions since the start.
type Counters struct {
	Sessions   int    // kept now
	Passes     uint64 // made with the player alive and leading
	GroupUnits uint64 // summed over passes, as are the next two
	Watched    uint64
	Recovered  uint64            // found stuck, and handed to recovery
	Recoveries map[Result]uint64 // ended, in either mode
	Refused    uint64            // calls for a session that had no room
}

func (c *Counters) addPasses(passes int, totals Pass) {
	c.Passes += uint64(passes)
	c.GroupUnits += uint64(totals.GroupUnits)
	c.Watched += uint64(totals.Watched)
	c.Recovered += uint64(totals.Recovered)
}

// Watchdog watches one group for each session. It is safe for concurrent use.
type Watchdog struct {
	mu       sync.Mutex
	config   Config
	sessions []*session // the latest caller last
	counters Counters
}

// New returns a watchdog with no sessions. The config must be valid.
func New(config Config) *Watchdog {
	return &Watchdog{config: config, counters: Counters{Recoveries: map[Result]uint64{}}}
}

// SetConfig gives every session new settings, which must be valid. A step that is already timed keeps its time.
func (w *Watchdog) SetConfig(config Config) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.config = config
}

// Watch advances a session to the call's time, and says what the game must do
// and when to call again. It keeps call.Units. It fails, changing nothing, only
// when the call exceeds a limit.
func (w *Watchdog) Watch(call Call) (Reply, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s, err := w.touch(call.View, call.From, call.Received)
	if err != nil {
		return Reply{}, err
	}
	return s.watch(call), nil
}

// Run forgets absent players until ctx ends, so that no game's call has to.
func (w *Watchdog) Run(ctx context.Context, now func() time.Time) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			w.ForgetAbsentPlayers(now())
		}
	}
}

// ForgetAbsentPlayers ends the sessions that came by way of the game server and are over.
// A player's own node keeps its last ones, for a look after the mission.
func (w *Watchdog) ForgetAbsentPlayers(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sessions = slices.DeleteFunc(w.sessions, func(s *session) bool { return s.from.Owner != 0 && s.over(now) })
}

// Counters returns a copy of the audit totals.
func (w *Watchdog) Counters() Counters {
	w.mu.Lock()
	defer w.mu.Unlock()
	counters := w.counters
	counters.Sessions = len(w.sessions)
	counters.Recoveries = maps.Clone(counters.Recoveries)
	return counters
}

func (w *Watchdog) checkLimits(view View) error {
	if len(view.Session) > maxName {
		return fmt.Errorf("the session's name has %d bytes; the limit is %d", len(view.Session), maxName)
	}
	if len(view.Units) > w.config.MaxUnits {
		return fmt.Errorf("the group has %d units; the limit is %d (watchdog.max_units)", len(view.Units), w.config.MaxUnits)
	}
	return nil
}

func (w *Watchdog) find(name string) int {
	return slices.IndexFunc(w.sessions, func(s *session) bool { return s.name == name })
}

// touch makes the view's session the latest caller.
func (w *Watchdog) touch(view View, from Caller, received time.Time) (*session, error) {
	if err := w.checkLimits(view); err != nil {
		return nil, err
	}
	var s *session
	if i := w.find(view.Session); i >= 0 {
		s = w.sessions[i]
		w.sessions = slices.Delete(w.sessions, i, i+1)
	} else {
		if err := w.makeRoom(from, received); err != nil {
			return nil, err
		}
		s = w.newSession(view)
	}
	s.from = from
	s.received = received
	w.sessions = append(w.sessions, s)
	return s, nil
}

// makeRoom never ends a session that another game still uses. No game says that
// its mission has ended, so one that is long overdue is taken to be over.
func (w *Watchdog) makeRoom(from Caller, now time.Time) error {
	if from.Owner != 0 {
		w.sessions = slices.DeleteFunc(w.sessions, func(s *session) bool { return s.from.Owner == from.Owner })
	}
	if len(w.sessions) >= w.config.MaxSessions {
		w.sessions = slices.DeleteFunc(w.sessions, func(s *session) bool { return s.over(now) })
	}
	if len(w.sessions) >= w.config.MaxSessions {
		w.counters.Refused++
		return fmt.Errorf("%d sessions are in use, and the limit is %d (watchdog.max_sessions)", len(w.sessions), w.config.MaxSessions)
	}
	return nil
}

func (w *Watchdog) newSession(view View) *session {
	s := &session{config: &w.config, counters: &w.counters, name: strings.Clone(view.Session)}
	s.restart(view.Time)
	return s
}
