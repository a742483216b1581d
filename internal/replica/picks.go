package replica

import (
	"strings"
	"time"

	"hcd/delegation"
)

// PickCount is how this node has answered the picks of one kind since it started.
type PickCount struct {
	Placed   uint64
	Fallback uint64
	Refused  uint64
}

// countPick needs the lock. A game may name any kind, so only those in the settings are counted apart.
func (r *Replica) countPick(kind string, decision delegation.Decision, err error) {
	count, known := r.picks[strings.ToLower(kind)]
	if !known {
		count = r.picks["other"]
	}
	switch {
	case err != nil:
		count.Refused++
	case decision.Fallback != "":
		count.Fallback++
	default:
		count.Placed++
	}
}

func newPickCounts(rules delegation.Config) map[string]*PickCount {
	picks := map[string]*PickCount{"other": {}}
	for kind := range rules.Kinds {
		picks[kind] = &PickCount{}
	}
	return picks
}

// PickCounts goes by kind.
func (r *Replica) PickCounts() map[string]PickCount {
	counts := map[string]PickCount{}
	r.locked(func(*core, time.Time) {
		for kind, count := range r.picks {
			counts[kind] = *count
		}
	})
	return counts
}
