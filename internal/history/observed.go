package history

import (
	"slices"
	"sync"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/registry"
)

const (
	modeObserve = "observe"
)

// Observed counts the groups that the mission placed while hcd only watched.
type Observed struct {
	Groups int `json:"groups"`
	// Agreed counts those that hcd would have given to the same owner.
	Agreed int `json:"agreed"`
	// ToUnhealthy counts those that the mission sent to an HC that was not live.
	ToUnhealthy      int `json:"to_unhealthy"`
	UnitsToUnhealthy int `json:"units_to_unhealthy"`
	// Unplaced counts those that the mission sent to an HC while hcd named none.
	Unplaced int `json:"unplaced"`
}

func (o *Observed) add(other Observed) {
	o.Groups += other.Groups
	o.Agreed += other.Agreed
	o.ToUnhealthy += other.ToUnhealthy
	o.UnitsToUnhealthy += other.UnitsToUnhealthy
	o.Unplaced += other.Unplaced
}

// Observe counts one group of a match, by the HCs' states in the view. It touches only memory.
func (h *History) Observe(view delegation.View, size, missionOwner, hcdOwner int) {
	if view.Mode != modeObserve && hcdOwner == 0 {
		return // hcd is on, and had no HC to offer: that is a fallback, and no trial
	}
	group := Observed{Groups: 1}
	if missionOwner == hcdOwner {
		group.Agreed = 1
	}
	live := slices.ContainsFunc(view.HCs, func(hc delegation.HC) bool {
		return hc.Owner == missionOwner && hc.State == registry.StateLive
	})
	if missionOwner > game.ServerOwner && !live {
		group.ToUnhealthy, group.UnitsToUnhealthy = 1, size
	}
	if missionOwner > game.ServerOwner && hcdOwner <= game.ServerOwner {
		group.Unplaced = 1
	}
	h.observed.add(view.Match, group)
}

// observations holds what games have sent since the last sample. It has a lock
// of its own, so that a game never waits for the history's disk.
type observations struct {
	mu      sync.Mutex
	byMatch map[string]Observed
}

func (o *observations) add(match string, group Observed) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byMatch == nil {
		o.byMatch = map[string]Observed{}
	}
	group.add(o.byMatch[match])
	o.byMatch[match] = group
}

func (o *observations) take(match string) Observed {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer delete(o.byMatch, match)
	return o.byMatch[match]
}
