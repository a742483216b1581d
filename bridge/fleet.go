package bridge

import (
	"errors"
	"fmt"
	"math"

	"hcd/delegation"
	"hcd/internal/protocol/literal"
	"hcd/registry"
)

const (
	// maxBatch keeps the reply to a pick within maxReply, whatever the owners are.
	maxBatch = 256
	maxUnits = 100_000 // of one group
)

// Fleet is the match that a server or HC node follows. No method may wait for a
// disk or another host.
type Fleet interface {
	// Roster takes the game server's HCs, with its facts about the match and about each owner.
	Roster(match string, members []delegation.Member, facts registry.Facts, hcs map[int]registry.HCFacts) error
	End(match, result string)
	// Report takes a beat or a relay, and says whether it counted, or may yet.
	Report(report delegation.ReceivedReport, beat bool) (counted bool, err error)
	// Hangup says that the connection which brought an HC's beats has closed.
	Hangup(delegation.Hangup)
	// Pick places a batch of groups and reserves them. Peek reserves nothing.
	Pick(delegation.Request) (delegation.Decision, error)
	Peek(delegation.Request) (delegation.Decision, error)
	// Lost lists the work that will not be created, and Cancel ends work that the game no longer wants.
	Lost(match string) ([]string, error)
	Cancel(match string, ids []string) error
	// MayAct is false if the fleet is, or may be, in observe mode.
	MayAct() bool
}

var (
	reportParameters = []string{"match", "owner", "sequence", "fps", "groups"}
	pickParameters   = []string{"match", "kind", "label", "sizes"}

	rosterCall = fleetCall([]string{"match", "hcs"}, (*client).roster)
	reportCall = fleetCall(reportParameters, (*client).report)
	pickCall   = fleetCall(pickParameters, (*client).pick)
)

// fleetCall is a call that a client node refuses.
func fleetCall(parameters []string, answer func(*client, *arguments) ([]any, error)) call {
	return call{parameters, func(c *client, args *arguments) ([]any, error) {
		if c.server.Fleet == nil {
			return nil, failf(codeRole, "%s needs a server or hc node, and this is a client node", args.call)
		}
		reply, err := answer(c, args)
		switch {
		case errors.Is(err, delegation.ErrMatch):
			err = failure{codeMatch, err.Error()}
		case errors.Is(err, delegation.ErrLimit):
			err = failure{codeLimit, err.Error()}
		}
		return reply, err
	}}
}

func (c *client) roster(args *arguments) ([]any, error) {
	match := args.match()
	entries := args.list(1)
	args.need(0, match != "", "a string that is not empty")
	if args.err != nil {
		return nil, args.err
	}
	var members []delegation.Member
	about := map[int]registry.HCFacts{}
	for _, value := range entries {
		e := newEntry(value, []string{"owner", "name", "alive"})
		member := delegation.Member{Owner: e.count(0, math.MaxInt32), Name: literal.Name(e.text(1)), Alive: e.flag(2)}
		if c.usable(e, args) {
			members = append(members, member)
			if _, listed := about[member.Owner]; member.Alive && !listed {
				about[member.Owner] = readHCFacts(e.values[len(e.names):])
			}
		}
	}
	err := c.server.Fleet.Roster(match, members, c.readFacts(args), about)
	if err == nil && c.server.History != nil {
		c.server.History.Playing(match)
	}
	return []any{"ok"}, err
}

func (c *client) report(args *arguments) ([]any, error) {
	report := delegation.ReceivedReport{
		Match: args.match(), Owner: args.owner(1),
		Report: registry.Report{Sequence: args.whole(2, 1<<53), FPS: args.number(3)},
	}
	args.need(3, report.FPS >= 0, "zero or more")
	entries := args.list(4)
	report.Receipts = args.ids(6, maxIDs)
	if args.err != nil {
		return nil, args.err
	}
	if lag, ok := finite(args.optional(5)); ok {
		report.Lag = max(0, lag)
	}
	report.Groups = make(map[string]int, len(entries))
	for _, value := range entries {
		e := newEntry(value, groupFields)
		group := field(e, 0, "a short string", id)
		units := e.count(1, maxUnits)
		if c.usable(e, args) {
			report.Groups[group] = units
		}
	}
	beat := args.call == "beat"
	counted, err := c.server.Fleet.Report(report, beat)
	if counted && c.server.History != nil {
		c.server.History.Reported(report)
	}
	if counted && beat {
		c.beats.note(delegation.Hangup{Match: report.Match, Owner: report.Owner, Sequence: report.Sequence})
	}
	if survey, isList := args.optional(7).([]any); isList && err == nil {
		c.attachedSurvey(args, survey)
	}
	return []any{"ok"}, err
}

var groupFields = []string{"group", "units"}

// usable reports whether an entry of a list can be used. A bad one costs only itself.
func (c *client) usable(e *entry, args *arguments) bool {
	if e.fault != "" {
		c.server.warnRateLimited("skipped an entry", fmt.Errorf("%s: %s", args.call, e.fault))
	}
	return e.fault == ""
}

func (c *client) pick(args *arguments) ([]any, error) {
	request := delegation.Request{Match: args.match(), Kind: literal.Name(args.text(1)), Label: literal.Name(args.text(2))}
	sizes := args.list(3)
	request.IDs = args.ids(4, maxBatch)
	if args.err != nil {
		return nil, args.err
	}
	if request.IDs != nil && len(request.IDs) != len(sizes) {
		return nil, failf(codeArguments, "%s: there must be one id for each size, not %d ids for %d sizes", args.call, len(request.IDs), len(sizes))
	}
	if len(sizes) > maxBatch {
		return nil, failf(codeLimit, "%s: a batch has at most %d sizes, not %d", args.call, maxBatch, len(sizes))
	}
	request.Sizes = make([]int, len(sizes))
	for i, value := range sizes {
		size, ok := whole(value, maxUnits)
		if !ok {
			return nil, failf(codeArguments, "%s: a size must be a whole number from 0 to %d, not %s", args.call, maxUnits, describe(value))
		}
		request.Sizes[i] = int(size)
	}
	decide := c.server.Fleet.Pick
	if args.call == "peek" {
		decide = c.server.Fleet.Peek
	}
	switch decision, err := decide(request); {
	case decision.Fallback == "":
		return []any{"ok", decision.Owners}, err
	case len(decision.Owners) > 0: // observe mode: the game logs what would have been chosen
		return []any{"none", decision.Fallback, decision.Owners}, nil
	default:
		return []any{"none", decision.Fallback}, nil
	}
}

// match reads the match's id, which comes first.
func (a *arguments) match() string {
	match, ok := id(a.values[0])
	a.need(0, ok, "a string of up to 128 bytes")
	return match
}

// owner reads a report's owner. One that no HC can have is unknown like any other, and no error.
func (a *arguments) owner(i int) int {
	number, ok := finite(a.values[i])
	a.need(i, ok && number == math.Trunc(number), "a whole number")
	if number < 0 || number > math.MaxInt32 {
		return 0
	}
	return int(number)
}

// id reads a string that must stay whole, since cutting it could make two into one.
func id(value any) (string, bool) {
	raw, ok := value.(string)
	return literal.Text(raw), ok && len(raw) <= literal.MaxText
}

// beats holds each HC's highest beat on a connection, by owner.
type beats map[int]delegation.Hangup

func (b *beats) note(beat delegation.Hangup) {
	const most = 1024 // far more than beat at once, so only owners long gone are forgotten
	if *b == nil || len(*b) >= most {
		*b = beats{}
	}
	if last := (*b)[beat.Owner]; last.Match != beat.Match || last.Sequence < beat.Sequence {
		(*b)[beat.Owner] = beat
	}
}

// hangUp tells the fleet that the connection has closed.
func (c *client) hangUp() {
	for _, beat := range c.beats {
		c.server.Fleet.Hangup(beat)
	}
}
