package bridge

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"hcd/internal/game"
	"hcd/internal/protocol/literal"
	"hcd/registry"
)

// maxFactEntries bounds each fact that is a list, since the facts go into every record.
const maxFactEntries = 32

var endCall = fleetCall([]string{"match"}, (*client).end)

func (c *client) end(args *arguments) ([]any, error) {
	match := args.match()
	if args.err != nil {
		return nil, args.err
	}
	c.server.Fleet.End(match, word(args.optional(1)))
	if c.server.History != nil {
		c.server.History.Ended(match)
	}
	return []any{"ok"}, nil
}

// word reads a text that a game may also send as a number. Anything else is none.
func word(value any) string {
	if number, ok := finite(value); ok {
		return fmt.Sprint(number)
	}
	text, _ := value.(string)
	return literal.Name(text)
}

// readHCFacts reads what may follow an HC's owner, name and life in a roster.
func readHCFacts(values []any) (facts registry.HCFacts) {
	if len(values) > 0 {
		facts.Side = word(values[0])
	}
	if len(values) > 1 {
		if registered, ok := values[1].(bool); ok {
			facts.Registered = &registered
		}
	}
	if len(values) > 2 {
		facts.PID = asPID(values[2])
	}
	return facts
}

// asPID reads the id of a process, or gives 0. The scripts send it as text, since the game prints only six digits of a number.
func asPID(value any) int {
	if text, ok := value.(string); ok {
		value, _ = strconv.ParseFloat(text, 64)
	}
	pid, _ := asCount(value)
	return pid
}

// readFacts reads a roster's facts. One that is unknown or wrong costs only itself.
func (c *client) readFacts(args *arguments) (facts registry.Facts) {
	list, _ := args.optional(2).([]any)
	for _, value := range list {
		e := newEntry(value, []string{"fact", "value"})
		name := e.text(0)
		given := field(e, 1, "a value", func(value any) (any, bool) { return value, true })
		switch strings.ToLower(name) {
		case "world":
			facts.World = word(given)
		case "mission":
			facts.Mission = word(given)
		case "scripts":
			facts.Scripts = word(given)
		case "players":
			players := e.count(1, math.MaxInt32)
			if e.fault == "" {
				facts.Players = &players
			}
		case "groups":
			facts.Groups = byName(withSides(given), asCount)
		case "timeouts":
			facts.Timeouts = byName(given, asCount)
		case "hooks":
			facts.Hooks = byName(given, as[bool])
		case "game":
			facts.Game = game.Game(strings.ToLower(word(given)))
		case "checks":
			facts.Checks = readChecks(given)
		case "placing":
			facts.Placing = readWords(given)
		}
		c.usable(e, args)
	}
	return facts
}

// readChecks reads a list of [name, state, detail], without those that are wrong.
func readChecks(value any) (checks []registry.Check) {
	states := []registry.CheckState{registry.CheckWaiting, registry.CheckPassed, registry.CheckFailed}
	list, _ := value.([]any)
	for _, item := range list[:min(len(list), maxFactEntries)] {
		var fields [3]any
		values, _ := item.([]any)
		copy(fields[:], values)
		check := registry.Check{Name: word(fields[0]), State: registry.CheckState(word(fields[1])), Detail: word(fields[2])}
		if check.Name != "" && slices.Contains(states, check.State) {
			checks = append(checks, check)
		}
	}
	return checks
}

func readWords(value any) (words []string) {
	list, _ := value.([]any)
	for _, item := range list[:min(len(list), maxFactEntries)] {
		if text := word(item); text != "" {
			words = append(words, text)
		}
	}
	return words
}

// withSides names the sides in a list of bare counts, which are in the game's usual order.
func withSides(value any) []any {
	list, _ := value.([]any)
	for i, side := range []string{"WEST", "EAST", "GUER", "CIV"} {
		if i < len(list) {
			if _, bare := finite(list[i]); bare {
				list[i] = []any{side, list[i]}
			}
		}
	}
	return list
}

// byName reads a list of [name, value] pairs, without those that are wrong.
func byName[V any](value any, read func(any) (V, bool)) map[string]V {
	list, _ := value.([]any)
	values := map[string]V{}
	for _, pair := range list[:min(len(list), maxFactEntries)] {
		if pair, _ := pair.([]any); len(pair) >= 2 && word(pair[0]) != "" {
			if value, ok := read(pair[1]); ok {
				values[word(pair[0])] = value
			}
		}
	}
	return values
}

func asCount(value any) (int, bool) {
	count, ok := whole(value, math.MaxInt32)
	return int(count), ok
}
