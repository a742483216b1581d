package watchdog

import (
	"math"
	"slices"
	"strings"
	"time"
)

// Reply is what the game must do now.
type Reply struct {
	Wait     time.Duration // until the next call; 0 if more is due than had room
	Commands []Command     // to run in order
	Notices  []Notice
	Started  []Recovery // the recoveries whose first orders are in Commands
}

// Command is one script command for some units.
type Command struct {
	Name     string
	Argument any // a Position for doMove, otherwise a string
	Units    []string
}

// Notice is something for the game to show or record.
type Notice struct {
	Name  string
	Value any // a Pass for "pass", an int for "checked", otherwise a string
}

// A routine is a fixed run of commands. Units that get the same one share its entries in the reply.
type routine int

const (
	resetAll routine = iota
	resetMovement
	restartFSM
	stop
	follow
	release
)

var routines = [...][][2]string{
	resetAll: {
		{"enableAI", "MOVE"}, {"enableAI", "ANIM"}, {"enableAI", "TARGET"}, {"enableAI", "AUTOTARGET"},
		{"setUnitPos", "AUTO"}, {"doWatch", ""}, {"disableAI", "FSM"},
	},
	resetMovement: {{"enableAI", "MOVE"}, {"enableAI", "ANIM"}, {"setUnitPos", "AUTO"}, {"doWatch", ""}, {"disableAI", "FSM"}},
	restartFSM:    {{"enableAI", "FSM"}},
	stop:          {{"doStop", ""}},
	follow:        {{"enableAI", "MOVE"}, {"enableAI", "ANIM"}, {"enableAI", "FSM"}, {"setUnitPos", "AUTO"}, {"doWatch", ""}, {"doFollow", ""}},
	release:       {{"enableAI", "MOVE"}, {"enableAI", "ANIM"}, {"enableAI", "FSM"}, {"setUnitPos", "AUTO"}, {"doWatch", ""}},
}

// Upper bounds on a literal's size, in bytes.
const (
	entrySize    = 32 // a command, a notice or the reply's frame, without ids and positions
	positionSize = 48 // three 32-bit numbers
)

// draft is a reply being written. A unit takes one step in a call, and doMove
// ends a step, so the routines may come in any order if the moves come last.
type draft struct {
	Reply
	room  int
	given [len(routines)][]string
	moves []Command
}

func newDraft(room int) *draft {
	if room == 0 {
		room = math.MaxInt
	}
	return &draft{room: room - entrySize}
}

// hasRoom says whether the longest step of a recovery would fit. The first
// always does, so that no limit can stop all progress.
func (d *draft) hasRoom(id string) bool {
	longest := len(routines[resetAll])*(entrySize+idSize(id)) + positionSize
	return d.room >= longest || d.idle()
}

func (d *draft) idle() bool {
	return len(d.moves) == 0 && len(d.Notices) == 0 &&
		!slices.ContainsFunc(d.given[:], func(ids []string) bool { return len(ids) > 0 })
}

func (d *draft) give(r routine, id string) {
	if len(d.given[r]) == 0 {
		d.room -= len(routines[r]) * entrySize
	}
	d.room -= len(routines[r]) * idSize(id)
	d.given[r] = append(d.given[r], id)
}

func (d *draft) move(id string, to Position) {
	d.room -= entrySize + idSize(id) + positionSize
	d.moves = append(d.moves, Command{"doMove", to, []string{id}})
}

func (d *draft) notify(name string, value any) {
	id, _ := value.(string)
	d.room -= entrySize + idSize(id)
	d.Notices = append(d.Notices, Notice{name, value})
}

func (d *draft) finish() Reply {
	for r, ids := range d.given {
		if len(ids) == 0 {
			continue
		}
		for _, command := range routines[r] {
			d.Commands = append(d.Commands, Command{command[0], command[1], ids})
		}
	}
	d.Commands = append(d.Commands, d.moves...)
	return d.Reply
}

func idSize(id string) int { return len(id) + strings.Count(id, `"`) + len(`"",`) }
