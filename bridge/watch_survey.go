package bridge

import (
	"math"
	"slices"

	"hcd/internal/game"
	"hcd/internal/protocol/literal"
	"hcd/watchdog/groups"
)

const (
	maxTowns = 256
	// offMap, in metres, is past the edge of any world.
	offMap = 200_000
)

var (
	surveyCall   = groupsCall([]string{"match", "owner", "time", "groups"}, (*client).survey)
	standingCall = groupsCall([]string{"match", "owner", "time", "groups", "unlisted"}, (*client).standing)
	mapCall      = groupsCall([]string{"world", "size", "x edges", "y edges", "towns"}, (*client).describeMap)
	phasesCall   = groupsCall(nil, (*client).phases)

	surveyFields = []string{"group", "position", "destination", "fighting", "vehicle"} // then, optionally: command, planning, canMove, before
	townFields   = []string{"name", "position"}
	edgeFields   = []string{"coordinate", "reference"}
)

// groupsCall is a call that needs Server.Stuck, which a client node lacks.
func groupsCall(parameters []string, answer func(*client, *arguments) ([]any, error)) call {
	return fleetCall(parameters, func(c *client, args *arguments) ([]any, error) {
		if c.server.Stuck == nil {
			return nil, failf(codeRole, "%s needs a node that watches groups, and this one does not", args.call)
		}
		return answer(c, args)
	})
}

// survey takes a machine's groups, and answers with those to recover.
func (c *client) survey(args *arguments) ([]any, error) {
	survey := c.readSurvey(args)
	if args.err != nil {
		return nil, args.err
	}
	toRecover, err := c.server.Stuck.Survey(survey, maxReply-len(`["ok",[]]`+"\n"))
	return []any{"ok", toRecover}, err
}

// standing takes a survey that lists only the groups that stand. It is made to be posted: a briefing gives those to recover.
func (c *client) standing(args *arguments) ([]any, error) {
	survey := c.readSurvey(args)
	survey.Unlisted = int(args.whole(4, maxUnits))
	if args.err != nil {
		return nil, args.err
	}
	return []any{"ok"}, c.server.Stuck.Post(survey)
}

// attachedSurvey takes the last arguments of a "standing" call from the end of a report. A bad one costs only itself.
func (c *client) attachedSurvey(report *arguments, survey []any) {
	matchAndOwner := report.values[:2]
	if _, err := standingCall.run(c, "standing", slices.Concat(matchAndOwner, survey)); err != nil {
		c.server.warnRateLimited("skipped a survey", err)
	}
}

func (c *client) readSurvey(args *arguments) groups.Survey {
	survey := groups.Survey{Match: args.match(), Owner: args.owner(1), Time: args.seconds(2)}
	args.need(1, survey.Owner >= game.ServerOwner, "2 for the server, or an HC's")
	entries := args.list(3)
	survey.Groups = make([]groups.Group, 0, len(entries))
	for _, value := range entries {
		e := newEntry(value, surveyFields)
		group := e.group()
		if c.usable(e, args) {
			survey.Groups = append(survey.Groups, group)
		} else if group.ID != "" {
			survey.Groups = append(survey.Groups, groups.Group{ID: group.ID, Unreadable: true})
		}
	}
	return survey
}

func (e *entry) group() groups.Group {
	group := groups.Group{
		ID:       field(e, 0, "a short string", id),
		Position: field(e, 1, "a position on the map", onMap),
		Fighting: e.flag(3),
		Vehicle:  field(e, 4, "a short string", id),
		Immobile: e.optional(7) == false,
	}
	group.Destination, _ = position(e.optional(2))
	group.Command, _ = e.optional(5).(string)
	group.Planning, _ = e.optional(6).(string)
	if before, known := onMap(e.optional(8)); known {
		group.Before = &before
	}
	return group
}

func onMap(value any) (groups.Position, bool) {
	p, ok := position(value)
	return p, ok && math.Abs(p[0]) <= offMap && math.Abs(p[1]) <= offMap
}

func (c *client) describeMap(args *arguments) ([]any, error) {
	world := groups.World{Name: literal.Name(args.text(0)), Size: args.number(1), Grid: groups.NewGrid(edges(args.list(2)), edges(args.list(3)))}
	args.need(1, world.Size >= 0 && world.Size <= offMap, "the length of the map's side in metres, or 0")
	towns := args.list(4)
	if args.err != nil {
		return nil, args.err
	}
	if len(towns) > maxTowns {
		return nil, failf(codeLimit, "map: a world has at most %d towns, not %d", maxTowns, len(towns))
	}
	for _, value := range towns {
		e := newEntry(value, townFields)
		name := literal.Name(e.text(0))
		p := field(e, 1, "a position on the map", onMap)
		if c.usable(e, args) && name != "" {
			world.Towns = append(world.Towns, groups.Town{Name: name, Position: [2]float64{p[0], p[1]}})
		}
	}
	c.server.Stuck.Describe(world)
	return []any{"ok"}, nil
}

// edges leaves an edge that it cannot read empty, which costs the world only its grid.
func edges(list []any) (edges [2]groups.Edge) {
	for i := range min(len(list), len(edges)) {
		e := newEntry(list[i], edgeFields)
		edge := groups.Edge{At: float64(e.count(0, offMap)), Reference: e.text(1)}
		if e.fault == "" {
			edges[i] = edge
		}
	}
	return edges
}

// phases gives the settings by which a game runs a group's recovery itself.
func (c *client) phases(*arguments) ([]any, error) {
	const ofPhases1And2 = 5
	config := c.server.Stuck.Config()
	return []any{"ok", append(pausesOf(config)[:ofPhases1And2], config.RecoveredDistance, config.DestinationChange, config.Shift)}, nil
}
