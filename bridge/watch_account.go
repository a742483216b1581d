package bridge

import (
	"math"
	"time"

	"hcd/internal/protocol/literal"
	"hcd/watchdog"
)

var (
	accountParameters = []string{"session", "time", "player", "units", "nextPassIn", "lastPass", "totals", "timers", "recoveries"}

	passFields     = []string{"groupUnits", "watched", "recovered", "passes"}
	timerFields    = []string{"id", "stood", "position", "destination", "cause", "cooldownLeft"}
	recoveryFields = []string{"id", "age", "position", "mode", "phase", "outcome", "reason", "nonLocal"}
)

// account takes the news of a player's game that runs the watchdog itself.
func (c *client) account(args *arguments, from watchdog.Caller) ([]any, error) {
	account := watchdog.Account{View: args.view(2, from), From: from, Received: c.server.now(), NextPassIn: args.seconds(4)}
	lastPass := newEntry(args.list(5), passFields)
	totals := newEntry(args.list(6), passFields)
	timers := args.list(7)
	recoveries := args.list(8)
	account.LastPass = lastPass.pass()
	account.Totals = totals.pass()
	account.Passes = totals.count(3, math.MaxInt32)
	args.need(5, lastPass.fault == "", "three counts")
	args.need(6, totals.fault == "", "four counts")
	if args.err != nil {
		return nil, args.err
	}
	for _, value := range timers {
		e := newEntry(value, timerFields)
		timer := e.timer()
		if c.usable(e, args) {
			account.Timers = append(account.Timers, timer)
		}
	}
	for _, value := range recoveries {
		e := newEntry(value, recoveryFields)
		recovery := e.recovery(account.Time)
		if c.usable(e, args) {
			account.Recoveries = append(account.Recoveries, recovery)
		}
	}
	if err := c.server.Watchdog.Adopt(account); err != nil {
		return nil, failf(codeLimit, "account: %v", err)
	}
	c.server.warnOfNonLocal(account.Session, account.Recoveries)
	return []any{"ok"}, nil
}

func (e *entry) pass() watchdog.Pass {
	return watchdog.Pass{GroupUnits: e.count(0, math.MaxInt32), Watched: e.count(1, math.MaxInt32), Recovered: e.count(2, math.MaxInt32)}
}

func (e *entry) timer() watchdog.Timer {
	return watchdog.Timer{
		Unit:         field(e, 0, "a short string", id),
		Stood:        field(e, 1, "seconds", duration),
		Position:     field(e, 2, "a position", position),
		Destination:  field(e, 3, "a position", position),
		Cause:        oneOf(e, 4, watchdog.Unseen, watchdog.NewOrder, watchdog.Moving, watchdog.Standing),
		CooldownLeft: field(e, 5, "seconds", duration),
	}
}

func (e *entry) recovery(now time.Duration) watchdog.Recovery {
	return watchdog.Recovery{
		Unit:     field(e, 0, "a short string", id),
		Time:     (now - field(e, 1, "seconds", duration)).Seconds(),
		Position: field(e, 2, "a position", position),
		Result: watchdog.Result{
			Mode:    oneOf(e, 3, watchdog.Automatic, watchdog.Manual),
			Phase:   e.count(4, 3),
			Outcome: oneOf(e, 5, watchdog.Running, watchdog.Recovered, watchdog.Failed, watchdog.Left, watchdog.Replaced),
		},
		Reason:   literal.Name(e.text(6)),
		NonLocal: e.flag(7),
	}
}
