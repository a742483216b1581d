package bridge

import "hcd/internal/protocol/literal"

// maxIDs bounds the ids of a report or a cancel.
const maxIDs = 1024

var (
	lostCall   = fleetCall([]string{"match"}, (*client).lost)
	cancelCall = fleetCall([]string{"match", "ids"}, (*client).cancel)
)

// lost gives as many ids as fit. The rest follow once the game has dealt with those.
func (c *client) lost(args *arguments) ([]any, error) {
	match := args.match()
	if args.err != nil {
		return nil, args.err
	}
	ids, err := c.server.Fleet.Lost(match)
	fitting := []any{}
	room := maxReply - len(`["ok",[]]`)
	for _, id := range ids {
		room -= len(literal.Array(id))
		if room <= 0 {
			break
		}
		fitting = append(fitting, id)
	}
	return []any{"ok", fitting}, err
}

func (c *client) cancel(args *arguments) ([]any, error) {
	match := args.match()
	args.list(1)
	ids := args.ids(1, maxIDs)
	if args.err != nil {
		return nil, args.err
	}
	return []any{"ok"}, c.server.Fleet.Cancel(match, ids)
}

// ids reads a list of different ids. It returns nil if the request has none.
func (a *arguments) ids(i, most int) []string {
	value := a.optional(i)
	if value == nil || a.err != nil {
		return nil
	}
	list, isList := value.([]any)
	if !isList {
		a.err = failf(codeArguments, "%s: the ids must be an array, not %s", a.call, describe(value))
		return nil
	}
	if len(list) > most {
		a.err = failf(codeLimit, "%s: a call has at most %d ids, not %d", a.call, most, len(list))
		return nil
	}
	ids := make([]string, len(list))
	seen := make(map[string]bool, len(list))
	for i, value := range list {
		text, ok := id(value)
		if !ok || text == "" {
			a.err = failf(codeArguments, "%s: an id must be a string of 1 to %d bytes, not %s", a.call, literal.MaxText, describe(value))
			return nil
		}
		if seen[text] {
			a.err = failf(codeArguments, "%s: the id %.40q is given twice", a.call, text)
			return nil
		}
		ids[i] = text
		seen[text] = true
	}
	return ids
}
