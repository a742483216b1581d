package groups

import (
	"math"
	"strings"
	"time"

	"hcd/watchdog"
)

// Position is a point on the map. Distances here leave out its height, or a
// helicopter that hovers over its destination would be far from it.
type Position = watchdog.Position

func distance(p, q Position) float64 {
	dx := p[0] - q[0]
	dy := p[1] - q[1]
	return math.Sqrt(dx*dx + dy*dy)
}

// Survey is the whole truth about one machine's groups: one that it does not list is not stuck.
type Survey struct {
	Match  string
	Owner  int
	Time   time.Duration // mission time
	Groups []Group
	// Unlisted counts the groups that were left out because they move, or have nowhere to go.
	Unlisted int
}

// Group is one entry of a survey.
type Group struct {
	ID                    string
	Position, Destination Position // the leader's; the destination may be invalid
	Fighting              bool
	Vehicle               string // a class, or "" on foot
	Unreadable            bool   // only its ID is known, so it stays as it was

	// The rest is optional.
	Command  string // the driver's currentCommand, or the leader's on foot
	Planning string // the mode that expectedDestination gives
	Immobile bool
	// Before is where the previous survey saw it, unless it had nowhere to go then. That survey may not have listed it.
	Before *Position
}

// Intent is why a group that has a destination stands. Its value is its public name.
type Intent string

// Only a group that is Trying is stuck. The others are counted apart.
const (
	Trying     Intent = "trying"
	Holding    Intent = "holding"
	CannotMove Intent = "cannot-move"
)

// intent takes the group's last one, if it has had one at this place. A stuck unit can show
// DoNotPlan too, so that mode means Holding only in a group that has given no sign of trying.
func (g Group) intent(last Intent) Intent {
	planning := !strings.HasPrefix(strings.ToLower(g.Planning), "donotplan")
	switch {
	case g.Immobile:
		return CannotMove
	case strings.EqualFold(g.Command, "STOP"):
		return Holding
	case planning, strings.EqualFold(g.Command, "MOVE"), last == Trying:
		return Trying
	default:
		return Holding
	}
}
