package delegation

import (
	"slices"
	"time"
)

// Input is one thing that a game told a node. Every node keeps it, and applies it
// to its own view, until one of the writer's records covers it.
type Input struct {
	// Node got it from the game, and Number rises with each of that node's inputs.
	Node   string `json:"node,omitempty"`
	Number uint64 `json:"number,omitempty"`
	// After is the number of that node's input which must be applied first, if any.
	After uint64 `json:"after,omitempty"`
	// Age is how long ago the game made the call.
	Age time.Duration `json:"age,omitempty"`

	// One of these is set. Refused is a match whose roster was refused.
	Placements []Placement     `json:"placements,omitempty"`
	Report     *ReceivedReport `json:"report,omitempty"`
	Hangup     *Hangup         `json:"hangup,omitempty"`
	Cancel     *cancellation   `json:"cancel,omitempty"`
	Refused    string          `json:"refused,omitempty"`

	// at is when the game made the call, on this node's clock.
	at time.Time
}

// nextNumber returns the number for an input of this node's.
func (t *Tracker) nextNumber() uint64 {
	t.lastNumber = max(t.lastNumber, t.match.Counted[t.node]) + 1
	return t.lastNumber
}

// submit applies and keeps an input of this node's own, and says whether it counted.
func (t *Tracker) submit(in Input) bool {
	in.Node = t.node
	in.at = t.now
	if in.Number == 0 {
		in.Number = t.nextNumber()
	}
	t.keep(in)
	return t.apply(in)
}

// Take applies the inputs that another node sent, or that this one stored. Each
// counts once and in its node's order, so one after a gap waits to be sent again.
func (t *Tracker) Take(now time.Time, inputs []Input) {
	t.setClock(now)
	for _, in := range inputs {
		in.at = t.now.Add(-max(0, in.Age))
		if counted := t.match.Counted[in.Node]; in.After <= counted && counted < in.Number {
			t.keep(in)
			t.apply(in)
		}
	}
	t.Advance(now)
}

func (t *Tracker) keep(in Input) {
	if most := 2 * t.config.MaxReservations; len(t.inputs) >= most {
		t.inputs = slices.Delete(t.inputs, 0, most/2)
	}
	t.inputs = append(t.inputs, in)
	t.taken++
}

// apply changes the view by an input, and says whether a report in it counted.
func (t *Tracker) apply(in Input) (counted bool) {
	t.match.Counted[in.Node] = in.Number
	at := t.clockAt(in.at)
	switch {
	case in.Report != nil:
		return t.applyReport(*in.Report, at)
	case in.Hangup != nil:
		t.applyHangup(*in.Hangup)
	case in.Cancel != nil:
		t.applyCancel(*in.Cancel)
	case in.Refused != "":
		t.applyRefusal(in.Refused, at)
	}
	for _, placement := range in.Placements {
		t.applyPlacement(placement, at)
	}
	return false
}

// Inputs returns the inputs that no record covers yet, as Take wants them: those
// of one node with a number above after, or with node "" all of them.
func (t *Tracker) Inputs(now time.Time, node string, after uint64) (inputs []Input) {
	previous := map[string]uint64{}
	for _, in := range t.inputs {
		in.After = previous[in.Node]
		in.Age = now.Sub(in.at)
		previous[in.Node] = in.Number
		if node == "" || in.Node == node && in.Number > after {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// Taken counts all inputs so far.
func (t *Tracker) Taken() uint64 { return t.taken }

// Uncovered counts the inputs that no record covers yet.
func (t *Tracker) Uncovered() int { return len(t.inputs) }

// PruneInputs forgets the inputs that no longer matter: reports that later ones
// replace, and whatever has timed out. So they stay few while there is no writer.
func (t *Tracker) PruneInputs() {
	type reporter struct {
		node, match string
		owner       int
	}
	highest := map[reporter]Input{}
	for _, in := range t.inputs {
		if in.Report != nil {
			from := reporter{in.Node, in.Report.Match, in.Report.Owner}
			if best, seen := highest[from]; !seen || in.Report.Sequence >= best.Report.Sequence {
				highest[from] = in
			}
		}
	}
	t.inputs = slices.DeleteFunc(t.inputs, func(in Input) bool {
		return t.now.Sub(in.at) > max(t.config.LapseAfter, t.config.SilentAfter) ||
			in.Report != nil && in.Number != highest[reporter{in.Node, in.Report.Match, in.Report.Owner}].Number
	})
}
