package delegation

import (
	"maps"
	"slices"
	"time"

	"hcd/internal/game"
	"hcd/registry"
)

// Group is a group that exists, or one that is reserved.
type Group struct {
	Owner int    `json:"owner"`
	Name  string `json:"name"`
	Units int    `json:"units"`
	// Group is empty while Pending; Kind, Label and ID are set only then.
	Group   string `json:"group"`
	Pending bool   `json:"pending"`
	Kind    string `json:"kind,omitempty"`
	Label   string `json:"label,omitempty"`
	ID      string `json:"id,omitempty"`
}

// Groups lists who owns what: the server's groups, then each HC's and its reservations.
func (t *Tracker) Groups(now time.Time) []Group { return t.GroupsLater(now)() }

// GroupsLater is Groups in two steps. The slow one is the function that it returns,
// which does not touch the tracker and so can run outside its lock.
func (t *Tracker) GroupsLater(now time.Time) func() []Group {
	t.Advance(now)
	owners := t.reporters()
	return func() []Group {
		groups := []Group{}
		held := holdings(owners)
		for _, h := range owners {
			for _, id := range slices.Sorted(maps.Keys(held[h.Owner].Groups)) {
				groups = append(groups, Group{Owner: h.Owner, Name: h.Name, Group: id, Units: h.Report.Groups[id]})
			}
			for _, r := range h.Reservations {
				groups = append(groups, Group{Owner: h.Owner, Name: h.Name, Units: r.Size, Pending: true, Kind: r.Kind, Label: r.Label, ID: r.ID})
			}
		}
		return groups
	}
}

// reporters returns a copy of the HCs, with the game server first as if it were one.
func (t *Tracker) reporters() []registry.HCRecord {
	server := registry.HCRecord{Owner: game.ServerOwner, Name: "server", Report: t.match.Server, HeardAt: t.match.ServerAt}
	return append([]registry.HCRecord{server}, t.copyOfHCs()...)
}

// holdings returns each owner's report without the groups that a later report has too.
// A group that changes hands is in both owners' reports for a while, and must count once.
func holdings(owners []registry.HCRecord) map[int]registry.Report {
	lastSeen := map[string]time.Duration{}
	for _, h := range owners {
		for id := range h.Report.Groups {
			lastSeen[id] = max(lastSeen[id], h.HeardAt)
		}
	}
	held := map[int]registry.Report{}
	for _, h := range owners {
		report := h.Report
		report.Groups = maps.Clone(report.Groups)
		maps.DeleteFunc(report.Groups, func(id string, _ int) bool { return lastSeen[id] > max(0, h.HeardAt) })
		held[h.Owner] = report
	}
	return held
}
