package replica

import (
	"time"

	"hcd/delegation"
)

// Roster takes the game server's list of HCs.
func (f *Replica) Roster(match string, members []delegation.Member) (err error) {
	f.change(func(now time.Time) {
		if err = f.tracker.Roster(now, match, members); err == nil {
			f.rosters++
		}
	})
	return err
}

// Report takes a beat or a relay, and says whether it counted, or may yet.
func (f *Replica) Report(report delegation.Report, beat bool) (counted bool, err error) {
	if beat {
		report.BeatTo = f.name
	}
	f.change(func(now time.Time) {
		counted, err = f.tracker.Report(now, report)
		// One that means nothing here may to the writer, whose newest roster is still on its way.
		if counted = err == nil && (counted || !f.tracker.Writing()); counted {
			f.outbox.add(call{Report: &report})
		}
	})
	return counted, err
}

// Hangup says that the connection which brought an HC's beats has closed.
func (f *Replica) Hangup(hangup delegation.Hangup) {
	f.change(func(time.Time) {
		f.tracker.Hangup(hangup)
		f.outbox.add(call{Hangup: &hangup})
	})
}

// Pick places a batch of groups and reserves them.
func (f *Replica) Pick(request delegation.Request) (decision delegation.Decision, err error) {
	f.change(func(now time.Time) {
		var placements []delegation.Placement
		if decision, placements, err = f.tracker.Pick(now, request); len(placements) > 0 {
			f.outbox.add(call{Placements: placements})
		}
	})
	return decision, err
}

// Peek decides as Pick does, and reserves nothing.
func (f *Replica) Peek(request delegation.Request) (decision delegation.Decision, err error) {
	f.change(func(now time.Time) { decision, err = f.tracker.Peek(now, request) })
	return decision, err
}
