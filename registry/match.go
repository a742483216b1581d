package registry

import (
	"cmp"
	"time"
)

// Match is the whole record of the running match, as its writer publishes it.
//
// Its times count from the start of the match, on the writer's monotonic
// clock. A reader sets its own match clock to Clock, so hosts need not agree on
// the time of day.
type Match struct {
	ID    string `json:"id"`
	Stamp Stamp  `json:"stamp"`
	// Revision counts the changes that must last. A beat that only says
	// "still here" leaves it as it is, and so reaches no disk.
	Revision uint64        `json:"revision"`
	Clock    time.Duration `json:"clock"`
	RosterAt time.Duration `json:"roster_at"`
	// Replaced holds the ids of the latest matches before this one.
	Replaced []string `json:"replaced,omitempty"`
	// Server is the game server's own report.
	Server Report `json:"server,omitzero"`
	HCs    []HC   `json:"hcs,omitempty"`
	// Counted holds, for each node, the highest Reservation.Number taken in.
	Counted map[string]uint64 `json:"counted,omitempty"`
}

// Stamp orders the records of matches: the highest wins, by whatever route and
// in whatever order they arrive. A node opens a new epoch when it becomes the writer.
type Stamp struct {
	Epoch    int64  `json:"epoch"`
	Writer   string `json:"writer"`
	Sequence int64  `json:"sequence"`
}

// After reports whether s wins over other.
func (s Stamp) After(other Stamp) bool {
	return cmp.Or(
		cmp.Compare(s.Epoch, other.Epoch),
		cmp.Compare(s.Writer, other.Writer),
		cmp.Compare(s.Sequence, other.Sequence),
	) > 0
}

// Report is all that a game process holds, in its own words.
type Report struct {
	Sequence int64   `json:"sequence"`
	FPS      float64 `json:"fps"`
	// Lag is how many seconds late its script scheduler runs.
	Lag float64 `json:"lag,omitempty"`
	// Groups maps each group to its living units. It is nil only before the
	// first report. Records share it, so it is replaced and never changed.
	Groups map[string]int `json:"groups"`
}

// Supersedes reports whether r counts after other has.
func (r Report) Supersedes(other Report) bool {
	return r.Groups != nil && (other.Groups == nil || r.Sequence > other.Sequence)
}

// Units counts the living units of all groups.
func (r Report) Units() (units int) {
	for _, count := range r.Groups {
		units += count
	}
	return units
}

// HC is a headless client in the roster.
type HC struct {
	Owner int    `json:"owner"`
	Name  string `json:"name"`
	// Enlisted is the Revision at which it joined. It tells an HC from an earlier one with its owner.
	Enlisted uint64 `json:"enlisted"`
	// State is the state last announced in an event.
	State        string        `json:"state"`
	Report       Report        `json:"report,omitzero"`
	Reservations []Reservation `json:"reservations,omitempty"`

	// HeardAt is when the report came, or else when the HC joined.
	HeardAt time.Duration `json:"heard_at"`
	// BeatTo is the node that got the report as a beat; empty for a relay.
	BeatTo string `json:"beat_to,omitempty"`
	// CutBefore says that beats of a lower sequence came by a route that has since closed.
	CutBefore int64 `json:"cut_before,omitempty"`
	Silent    bool  `json:"silent,omitempty"`
	// Unconfirmed says that Silent is the verdict of a node which hears the HC only
	// through the writer, and so may be the writer's silence.
	Unconfirmed bool `json:"unconfirmed,omitempty"`

	Slow bool `json:"slow,omitempty"`
	// Turning says that since TurningAt the fps has argued for the opposite of Slow.
	Turning   bool          `json:"turning,omitempty"`
	TurningAt time.Duration `json:"turning_at,omitempty"`

	// GroupAt is when it last reported a new group. Strikes counts the picks
	// since then that lapsed, and StrikeAt is when the last of them was made.
	GroupAt  time.Duration `json:"group_at,omitempty"`
	Strikes  int           `json:"strikes,omitempty"`
	StrikeAt time.Duration `json:"strike_at,omitempty"`
	// TrialAt is when it stalled, or last got a group while stalled.
	TrialAt time.Duration `json:"trial_at,omitempty"`
}

// Reservation stands for a group that was sent to an HC and does not exist yet.
type Reservation struct {
	// Node gave the pick, and Number rises with each of its reservations.
	Node   string        `json:"node"`
	Number uint64        `json:"number"`
	At     time.Duration `json:"at"`
	Kind   string        `json:"kind"`
	Label  string        `json:"label,omitempty"`
	Size   int           `json:"size"`
	// From is the lowest Report.Sequence that can settle it. Lower ones came before
	// the pick, in whatever order another node hears of the two.
	From int64 `json:"from,omitempty"`
}
