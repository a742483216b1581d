package bridge

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"hcd/internal/protocol/literal"
	"hcd/watchdog"
)

var (
	watchParameters    = []string{"session", "time", "pressed", "player", "units"}
	diagnoseParameters = []string{"session", "time", "player", "units"}

	watchCall = call{parameters: watchParameters, answer: func(c *client, args *arguments) ([]any, error) {
		return c.watch(args, watchdog.Caller{})
	}}
	diagnoseCall = call{parameters: diagnoseParameters, answer: func(c *client, args *arguments) ([]any, error) {
		return c.diagnose(args, watchdog.Caller{})
	}}
	forPlayerCall = fleetCall([]string{"owner", "name", "request"}, (*client).forPlayer)
)

// playerCalls are those that a player may make through the game server.
var playerCalls = map[string]struct {
	parameters []string
	answer     func(*client, *arguments, watchdog.Caller) ([]any, error)
}{
	"watch":    {parameters: watchParameters, answer: (*client).watch},
	"diagnose": {parameters: diagnoseParameters, answer: (*client).diagnose},
	"account":  {parameters: accountParameters, answer: (*client).account},
}

// forPlayer answers a player's request that the game server passes on. The owner
// and name are the server's word; the request is whatever the player sent.
func (c *client) forPlayer(args *arguments) ([]any, error) {
	from := watchdog.Caller{Owner: args.owner(0), Name: literal.Name(args.text(1))}
	args.need(0, from.Owner > 0, "above zero")
	request := args.list(2)
	name := newEntry(request, []string{"call"}).text(0)
	call, known := playerCalls[name]
	args.need(2, known, "a watch, diagnose or account call")
	args.need(2, len(request) > len(call.parameters), fmt.Sprint("a call with ", call.parameters))
	switch {
	case args.err != nil:
		return nil, args.err
	case !c.server.Fleet.MayAct():
		return leftToMission, nil
	}
	return call.answer(c, &arguments{call: name, names: call.parameters, values: request[1:]}, from)
}

func (c *client) watch(args *arguments, from watchdog.Caller) ([]any, error) {
	view := args.view(3, from)
	pressed, isFlag := args.values[2].(bool)
	args.need(2, isFlag, "true or false")
	if args.err != nil {
		return nil, args.err
	}
	reply, err := c.server.Watchdog.Watch(watchdog.Call{
		View: view, Pressed: pressed, Room: maxReply - len("\n"), Random: rand.Float64, Received: c.server.now(), From: from,
	})
	if err != nil {
		return nil, failf(codeLimit, "watch: %v", err)
	}
	c.server.warnOfNonLocal(view.Session, reply.Started)

	commands := make([]any, len(reply.Commands))
	for i, command := range reply.Commands {
		commands[i] = []any{command.Name, plain(command.Argument), command.Units}
	}
	notices := make([]any, len(reply.Notices))
	for i, notice := range reply.Notices {
		notices[i] = []any{notice.Name, plain(notice.Value)}
	}
	return []any{"ok", reply.Wait.Seconds(), commands, notices}, nil
}

func (s *Server) now() time.Time {
	if s.Clock == nil {
		return time.Now()
	}
	return s.Clock.Now()
}

// plain turns the watchdog's own types into arrays.
func plain(value any) any {
	switch v := value.(type) {
	case watchdog.Position:
		return v[:]
	case watchdog.Pass:
		return []int{v.GroupUnits, v.Watched, v.Recovered}
	default:
		return v
	}
}

func (s *Server) warnOfNonLocal(session string, started []watchdog.Recovery) {
	var units []string
	for _, recovery := range started {
		if recovery.NonLocal {
			units = append(units, recovery.Unit)
		}
	}
	if len(units) > 0 {
		s.Log.Warn("these units or their vehicles are not local, so recovery may be incomplete", "session", session, "units", units)
	}
}

func (c *client) diagnose(args *arguments, from watchdog.Caller) ([]any, error) {
	view := args.view(2, from)
	if args.err != nil {
		return nil, args.err
	}
	start, isWhole := whole(args.optional(4), math.MaxInt32)
	if len(args.values) > 4 && !isWhole {
		return nil, failf(codeArguments, "diagnose: from must be a whole number, 0 or more, not %s", describe(args.values[4]))
	}
	diagnosis, err := c.server.Watchdog.Diagnose(view)
	if err != nil {
		return nil, failf(codeLimit, "diagnose: %v", err)
	}

	lines := diagnosisLines(diagnosis)
	first := min(int(start), len(lines))
	room := maxReply - len(`["ok",[],99999]`+"\n")
	for i := first; i < len(lines); i++ {
		room -= len(literal.Array(lines[i]...)) + len(",")
		if room < 0 {
			return []any{"ok", lines[first:i], i}, nil
		}
	}
	return []any{"ok", lines[first:], 0}, nil
}

func diagnosisLines(d watchdog.Diagnosis) [][]any {
	lines := [][]any{{"", d.Text}}
	for _, unit := range d.Units {
		lines = append(lines, []any{unit.ID, unit.Text})
	}
	const recent = 10 // a player reads these in the chat
	for _, r := range d.Recoveries[:min(len(d.Recoveries), recent)] {
		text := fmt.Sprintf("%s recovery %.0f s ago at [%.0f, %.0f], phase %d: %s",
			r.Mode, d.Time-r.Time, r.Position[0], r.Position[1], r.Phase, r.Summary())
		lines = append(lines, []any{r.Unit, text})
	}
	return lines
}
