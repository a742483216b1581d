package replica

import (
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// Roster takes the game server's list of HCs.
func (r *Replica) Roster(match string, members []delegation.Member) (err error) {
	r.update(func(c *core, now time.Time) { err = c.roster(now, match, members) })
	return err
}

// Describe takes the facts that came with a roster.
func (r *Replica) Describe(match string, facts registry.Facts, hcs map[int]registry.HCFacts) {
	r.update(func(c *core, _ time.Time) { c.tracker.Describe(match, facts, hcs) })
}

// End says that a match is over.
func (r *Replica) End(match, result string) {
	r.update(func(c *core, now time.Time) { c.tracker.End(now, match, result) })
}

// Report takes a beat or a relay, and says whether it counted, or may yet.
func (r *Replica) Report(report delegation.Report, beat bool) (counted bool, err error) {
	r.update(func(c *core, now time.Time) {
		if beat {
			report.BeatTo = c.name
		}
		counted, err = c.tracker.Report(now, report)
		// One that means nothing here may to the writer, whose newest roster is still on its way.
		counted = err == nil && (counted || !c.tracker.Writing())
	})
	return counted, err
}

// Hangup says that the connection which brought an HC's beats has closed.
func (r *Replica) Hangup(hangup delegation.Hangup) {
	r.update(func(c *core, now time.Time) {
		c.tracker.Advance(now)
		c.tracker.Hangup(hangup)
	})
}

// Pick places a batch of groups and reserves them.
func (r *Replica) Pick(request delegation.Request) (decision delegation.Decision, err error) {
	r.update(func(c *core, now time.Time) { decision, err = c.decide(now, request, true) })
	return decision, err
}

// Peek decides as Pick does, and reserves nothing.
func (r *Replica) Peek(request delegation.Request) (decision delegation.Decision, err error) {
	r.locked(func(c *core, now time.Time) { decision, err = c.decide(now, request, false) })
	return decision, err
}

// Lost lists the work that will not be created, and that the game has yet to deal with.
func (r *Replica) Lost(match string) (ids []string, err error) {
	r.locked(func(c *core, now time.Time) { ids, err = c.tracker.Lost(now, match) })
	return ids, err
}

// Cancel ends the reservations of work that the game no longer wants.
func (r *Replica) Cancel(match string, ids []string) (err error) {
	r.update(func(c *core, now time.Time) { err = c.tracker.Cancel(now, match, ids) })
	return err
}
