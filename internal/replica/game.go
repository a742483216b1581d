package replica

import (
	"time"

	"hcd/delegation"
	"hcd/registry"
)

// Roster takes the game server's list of HCs, with the facts that came with it.
func (r *Replica) Roster(match string, members []delegation.Member, facts registry.Facts, hcs map[int]registry.HCFacts) (err error) {
	r.update(func(c *core, now time.Time) {
		err = c.roster(now, match, members)
		if err == nil {
			c.tracker.Describe(match, facts, hcs)
		}
	})
	return err
}

// Outline returns the little that a game's call needs to know of the match.
func (r *Replica) Outline() (outline delegation.Outline) {
	r.locked(func(c *core, _ time.Time) {
		outline = c.tracker.Outline()
		outline.MayAct = outline.MayAct && c.settingsKnown
	})
	return outline
}

// MayAct reports whether hcd may change anything in the game.
func (r *Replica) MayAct() bool { return r.Outline().MayAct }

// End says that a match is over.
func (r *Replica) End(match, result string) {
	r.update(func(c *core, now time.Time) { c.tracker.End(now, match, result) })
}

// Report takes a beat or a relay, and says whether it counted, or may yet.
func (r *Replica) Report(report delegation.ReceivedReport, beat bool) (counted bool, err error) {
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
	r.update(func(c *core, now time.Time) {
		decision, err = c.decide(now, request, true)
		r.countPick(request.Kind, decision, err)
	})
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
