package watchdog

import (
	"strings"
	"time"
)

// accountLasts is how long a session is kept after an account, since a game sends one only when it has news.
const accountLasts = 15 * time.Minute

// Account is a game's account of a watchdog that it runs itself, by this node's settings.
// It decides nothing: it lets the node diagnose the session, and count for it.
type Account struct {
	View
	From     Caller
	Received time.Time

	NextPassIn time.Duration
	LastPass   Pass
	// Passes is how many there were since the last account, and Totals sums their counters.
	Passes int
	Totals Pass
	Timers []Timer
	// Recoveries are those that have ended since the last account, and those that run.
	Recoveries []Recovery
}

// Timer says where and for how long a watched unit has stood.
type Timer struct {
	Unit                  string
	Position, Destination Position
	Stood, CooldownLeft   time.Duration
	// Cause is what started it.
	Cause State
}

// Adopt replaces what a session knows by a game's account. It keeps account.Units.
// It fails, changing nothing, only when the account exceeds a limit.
func (w *Watchdog) Adopt(account Account) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	s, err := w.touch(account.View, account.From, account.Received)
	if err != nil {
		return err
	}
	s.adopt(account)
	w.counters.addPasses(account.Passes, account.Totals)
	return nil
}

func (s *session) adopt(account Account) {
	s.running = nil
	s.recoveries = nil
	s.restart(account.Time)
	s.observe(account.View)
	s.wait = accountLasts
	s.nextPass = s.now + account.NextPassIn
	s.lastPass = account.LastPass

	s.timers = make(map[string]timer, len(account.Timers))
	for _, t := range account.Timers {
		id := strings.Clone(t.Unit)
		s.timers[id] = timer{since: s.now - t.Stood, position: t.Position, destination: t.Destination, cause: t.Cause}
		s.cooldowns[id] = s.now + t.CooldownLeft
	}
	for _, r := range account.Recoveries {
		if r.Outcome != Running {
			s.remember(r)
			continue
		}
		// The game runs it, so this node must give it no orders.
		running := &recovery{Recovery: r, abandoned: true}
		s.running = append(s.running, running)
		s.recoveries[r.Unit] = running
	}
}
