package bridge

import (
	"math"

	"hcd/delegation"
)

// Recorder keeps a history of the games' calls. Like a Fleet, it must not wait.
type Recorder interface {
	// Observed takes each group of an "observed" call.
	Observed(match string, size, missionOwner, hcdOwner int)
	// Reported takes each report that counts.
	Reported(delegation.ReceivedReport)
	// Playing follows each roster that is accepted, and Ended each "end".
	Playing(match string)
	Ended(match string)
}

var (
	observedCall   = fleetCall([]string{"match", "kind", "groups"}, (*client).observed)
	observedFields = []string{"size", "missionOwner", "hcdOwner"}
)

// observed takes where the mission placed some groups, and where hcd would have.
func (c *client) observed(args *arguments) ([]any, error) {
	match := args.match()
	args.text(1)
	entries := args.list(2)
	if args.err != nil {
		return nil, args.err
	}
	if len(entries) > maxBatch {
		return nil, failf(codeLimit, "%s: a batch has at most %d groups, not %d", args.call, maxBatch, len(entries))
	}
	for _, value := range entries {
		e := newEntry(value, observedFields)
		size := e.count(0, maxUnits)
		missionOwner := e.count(1, math.MaxInt32)
		hcdOwner := e.count(2, math.MaxInt32)
		if c.usable(e, args) && c.server.History != nil {
			c.server.History.Observed(match, size, missionOwner, hcdOwner)
		}
	}
	return []any{"ok"}, nil
}
