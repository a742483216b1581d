package history

import (
	"slices"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/registry"
)

const modeObserve = "observe"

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

type observedGroup struct {
	match                        string
	size, missionOwner, hcdOwner int
}

// count counts one group, by the HCs' states in a view.
func (o *Observed) count(group observedGroup, view delegation.View) {
	if view.Mode != modeObserve && group.hcdOwner == 0 {
		return // hcd is on, and had no HC to offer: that is a fallback, and no trial
	}
	o.Groups++
	if group.missionOwner == group.hcdOwner {
		o.Agreed++
	}
	if group.missionOwner <= game.ServerOwner {
		return
	}
	live := slices.ContainsFunc(view.HCs, func(hc delegation.HC) bool {
		return hc.Owner == group.missionOwner && hc.State == registry.StateLive
	})
	if !live {
		o.ToUnhealthy++
		o.UnitsToUnhealthy += group.size
	}
	if group.hcdOwner <= game.ServerOwner {
		o.Unplaced++
	}
}

// MergeObserved takes another node's count of a match if it is higher, and returns the count that stands.
func (s *Store) MergeObserved(id string, other Observed) Observed {
	s.lock()
	defer s.mu.Unlock()
	match := s.matches[id]
	if match == nil {
		return other
	}
	if other.Groups > match.Observed.Groups {
		match.Observed = other
		match.unsaved = true
	}
	return match.Observed
}
