package registry

import (
	"cmp"
	"slices"
	"time"

	"hcd/internal/game"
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
	// Time is the time of day at Clock. It tells how old a stored record is.
	Time     time.Time     `json:"time,omitzero"`
	RosterAt time.Duration `json:"roster_at"`
	// ResumedAt is when its writer restarted or took over.
	ResumedAt time.Duration `json:"resumed_at,omitempty"`
	Facts     Facts         `json:"facts,omitzero"`
	// Ending is nil while the match runs.
	Ending *Ending `json:"ending,omitempty"`
	// Refused is the latest other match whose roster was refused, at RefusedAt.
	Refused   string        `json:"refused,omitempty"`
	RefusedAt time.Duration `json:"refused_at,omitempty"`
	// Replaced holds the ids of the latest matches before this one.
	Replaced []string `json:"replaced,omitempty"`
	// Reporters holds the latest names under which an HC has reported, in any match.
	Reporters []string `json:"reporters,omitempty"`
	// Server is the game server's own report, which came at ServerAt.
	Server   Report        `json:"server,omitzero"`
	ServerAt time.Duration `json:"server_at,omitempty"`
	HCs      []HCRecord    `json:"hcs,omitempty"`
	// Work is the ledger of the work that has an id, and Tallies counts all work by kind.
	Work    map[string]Work  `json:"work,omitempty"`
	Tallies map[string]Tally `json:"tallies,omitempty"`
	// Counted holds, for each node, the number of its last input that the record covers.
	Counted map[string]uint64 `json:"counted,omitempty"`
}

// Facts are what the latest roster said about the match. Each is optional.
// Records share the maps, so they are replaced and never changed.
type Facts struct {
	World   string `json:"world,omitempty"`
	Mission string `json:"mission,omitempty"`
	// Scripts is the version of hcd's scripts in the mission.
	Scripts string `json:"scripts,omitempty"`
	// Players counts people, not HCs.
	Players *int `json:"players,omitempty"`
	// Groups counts the groups of each side.
	Groups map[string]int `json:"groups,omitempty"`
	// Timeouts counts, by call, those that the scripts got no answer to in this match.
	Timeouts map[string]int `json:"timeouts,omitempty"`
	// Hooks says which of the adapter's hooks are attached to the mission.
	Hooks map[string]bool `json:"hooks,omitempty"`
	// Game is empty for Arma 2 OA.
	Game game.Game `json:"game,omitempty"`
	// Checks are the scripts' tests of what they assume, and Placing the kinds of work that they have taken on.
	Checks  []Check  `json:"checks,omitempty"`
	Placing []string `json:"placing,omitempty"`
}

// Check is one of the scripts' self-checks.
type Check struct {
	Name  string     `json:"name"`
	State CheckState `json:"state"`
	// Detail says what a check waits for; or why it failed, and what stays off because of that.
	Detail string `json:"detail"`
}

// CheckState says how far a Check has come in this match.
type CheckState string

// The states of a Check.
const (
	CheckWaiting CheckState = "waiting"
	CheckPassed  CheckState = "passed"
	CheckFailed  CheckState = "failed"
)

// HCFacts are what the latest roster said about one HC. Each is optional.
type HCFacts struct {
	Side string `json:"side,omitempty"`
	// Registered says whether the mission has the HC in its own list.
	Registered *bool `json:"registered,omitempty"`
	// PID is its process on its own host. Only Arma 3 tells that.
	PID int `json:"pid,omitempty"`
}

// Ending says how and when a match ended.
type Ending struct {
	Result string        `json:"result"`
	At     time.Duration `json:"at"`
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
	// Receipts are the ids of the work that it has lately carried out.
	Receipts []string `json:"receipts,omitempty"`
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

// HCRecord is what a Match holds about one headless client in the roster.
type HCRecord struct {
	Owner int    `json:"owner"`
	Name  string `json:"name"`
	HCFacts
	// State is the state last announced in an event.
	State        HCState       `json:"state"`
	Report       Report        `json:"report,omitzero"`
	Reservations []Reservation `json:"reservations,omitempty"`

	// HeardAt is when the report came, or else when the HC joined.
	HeardAt time.Duration `json:"heard_at"`
	// BeatTo is the node that got the report as a beat; empty for a relay.
	BeatTo string `json:"beat_to,omitempty"`
	// CutBefore says that beats of a lower sequence came by a route that has since closed.
	CutBefore int64 `json:"cut_before,omitempty"`
	Silent    bool  `json:"silent,omitempty"`

	Slow bool `json:"slow,omitempty"`
	// Turning says that since TurningAt its FPS or lag has been past the threshold that flips Slow.
	Turning   bool          `json:"turning,omitempty"`
	TurningAt time.Duration `json:"turning_at,omitempty"`

	// GroupAt is when it last reported a new group. Strikes counts the picks
	// since then that lapsed, and StrikeAt is when the last of them was made.
	GroupAt  time.Duration `json:"group_at,omitempty"`
	Strikes  int           `json:"strikes,omitempty"`
	StrikeAt time.Duration `json:"strike_at,omitempty"`
	// TrialAt is when it stalled, or last got a group while stalled.
	TrialAt time.Duration `json:"trial_at,omitempty"`
	// Ignored holds, by kind, the work with an id that it has let lapse since it last
	// carried some out. Records share it, so it is replaced and never changed.
	Ignored map[string]Ignored `json:"ignored,omitempty"`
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
	// ID is the game's own name for the work, if it gave one.
	ID string `json:"id,omitempty"`
	// From is the lowest Report.Sequence that can settle it. Lower ones came before
	// the pick, in whatever order another node hears of the two.
	From int64 `json:"from,omitempty"`
}

// CannotSeeHCs reports whether the scripts have found that their roster leaves out HCs that are connected.
func (f Facts) CannotSeeHCs() bool {
	return slices.ContainsFunc(f.Checks, func(c Check) bool { return c.Name == "hcs" && c.State == CheckFailed })
}
