package bridge

import "math"

var (
	observedCall   = fleetCall([]string{"match", "kind", "groups"}, (*client).observed)
	modeCall       = groupsCall(nil, (*client).mode)
	observedFields = []string{"size", "missionOwner", "hcdOwner"}
)

// mode says whether hcd may act in the game.
func (c *client) mode(*arguments) ([]any, error) {
	if c.server.Stuck.Observing() {
		return []any{"none", "mission"}, nil
	}
	return []any{"ok", "on"}, nil
}

// observed takes where the mission placed some groups, and where hcd would have.
func (c *client) observed(args *arguments) ([]any, error) {
	match, _, entries := args.match(), args.text(1), args.list(2)
	if args.err != nil {
		return nil, args.err
	}
	if len(entries) > maxBatch {
		return nil, failf(codeLimit, "%s: a batch has at most %d groups, not %d", args.call, maxBatch, len(entries))
	}
	for _, value := range entries {
		values, _ := value.([]any)
		e := &entry{values: values, names: observedFields}
		size, missionOwner, hcdOwner := e.count(0, maxUnits), e.count(1, math.MaxInt32), e.count(2, math.MaxInt32)
		if c.sound(e, args) && c.server.History != nil {
			c.server.History.Observed(match, size, missionOwner, hcdOwner)
		}
	}
	return []any{"ok"}, nil
}

// recorder keeps a history. Like a Fleet, it must not wait.
type recorder interface {
	// Observed takes each group of an "observed" call.
	Observed(match string, size, missionOwner, hcdOwner int)
	// Heard follows each roster or end with 0, and each report that counts with its owner.
	Heard(owner int)
}

func (c *client) heard(owner int) {
	if c.server.History != nil {
		c.server.History.Heard(owner)
	}
}
