package registry

import "time"

// WorkState says how far a piece of Work has come.
type WorkState string

// The states of a piece of Work.
const (
	// WorkSent is reserved on its Owner.
	WorkSent WorkState = "sent"
	// WorkDone was carried out by its Owner.
	WorkDone WorkState = "done"
	// WorkLost will not be created, and waits for the game to pick it again or cancel it.
	WorkLost WorkState = "lost"
	// WorkReturned was picked again, and got a fallback.
	WorkReturned WorkState = "returned"
)

// Work is the ledger's entry for one id.
type Work struct {
	State WorkState `json:"state"`
	Kind  string    `json:"kind,omitempty"`
	Owner int       `json:"owner"`
	// At is when it entered its state.
	At time.Duration `json:"at"`
	// LostOn holds the owner of each attempt that was lost.
	LostOn []int `json:"lost_on,omitempty"`
	// Duplicate says that it may stand twice, and that an event has said so.
	Duplicate bool `json:"duplicate,omitempty"`
}

// Tally counts the groups of one kind in a match. Each attempt counts as sent.
type Tally struct {
	Sent      int `json:"sent"`
	Confirmed int `json:"confirmed"`
	Lost      int `json:"lost"`
	Resent    int `json:"resent"`
}

// Ignored counts the picks of one kind that an HC has let lapse in a row.
type Ignored struct {
	Picks int `json:"picks"`
	// PickAt is when the last of those was made, and TrialAt when its wait for a trial began.
	PickAt  time.Duration `json:"pick_at"`
	TrialAt time.Duration `json:"trial_at"`
}
