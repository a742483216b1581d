package delegation

import (
	"maps"
	"slices"
	"time"
)

// View is the match as an operator sees it.
type View struct {
	Match string `json:"match"`
	Mode  string `json:"mode"`
	// Writer is the node that gets the game server's rosters.
	Writer string `json:"writer"`
	// RosterAge is the seconds since the last roster.
	RosterAge float64 `json:"roster_age"`
	HCs       []HC    `json:"hcs"`
	Server    Server  `json:"server"`
	// Imbalance is the heaviest HC's units less the lightest's, among those that take work.
	Imbalance int `json:"imbalance"`
}

// HC is one HC in a View.
type HC struct {
	Owner   int     `json:"owner"`
	Name    string  `json:"name"`
	State   string  `json:"state"`
	Reason  string  `json:"reason"`
	Units   int     `json:"units"`
	Pending int     `json:"pending"`
	Groups  int     `json:"groups"`
	Weight  float64 `json:"weight"`
	Load    float64 `json:"load"`
	FPS     float64 `json:"fps"`
	Lag     float64 `json:"lag"`
	// Drained holds even while a state that comes first, such as silent, shows.
	Drained  bool `json:"drained"`
	Reported bool `json:"reported"`
	// ReportAge is the seconds since its last report, or else since it joined.
	ReportAge float64 `json:"report_age"`
	// Node is the node that it beats to, if its last report was a beat.
	Node string `json:"node"`
}

// Server is the game server's own load in a View.
type Server struct {
	Reported bool    `json:"reported"`
	Units    int     `json:"units"`
	Groups   int     `json:"groups"`
	FPS      float64 `json:"fps"`
	// Share is its part of all units, from 0 to 1.
	Share float64 `json:"share"`
}

// TakesWork reports whether a pick could name the HC.
func (h HC) TakesWork() bool { return slices.Contains(preference, h.State) }

// View returns the match as it stands.
func (t *Tracker) View(now time.Time) View {
	t.Advance(now)
	server := t.match.Server
	view := View{
		Match: t.match.ID, Mode: t.settings.Mode(), Writer: t.match.Stamp.Writer, HCs: []HC{},
		Server: Server{Reported: server.Groups != nil, Units: server.Units(), Groups: len(server.Groups), FPS: server.FPS},
	}
	if view.Match != "" {
		view.RosterAge = t.secondsSince(t.match.RosterAt)
	}
	total := view.Server.Units
	var working []int
	for _, h := range t.hcs {
		shown := t.show(h)
		view.HCs = append(view.HCs, shown)
		if total += h.units; shown.TakesWork() {
			working = append(working, h.units)
		}
	}
	slices.SortFunc(view.HCs, func(a, b HC) int { return a.Owner - b.Owner })
	if len(working) > 0 {
		view.Imbalance = slices.Max(working) - slices.Min(working)
	}
	if total > 0 {
		view.Server.Share = float64(view.Server.Units) / float64(total)
	}
	return view
}

func (t *Tracker) show(h *hc) HC {
	weight := t.settings.Weight(h.Name)
	return HC{
		Owner: h.Owner, Name: h.Name, State: h.State, Reason: t.reason(h),
		Units: h.units, Pending: h.pending, Groups: len(h.Report.Groups),
		Weight: weight, Load: float64(h.units+h.pending) / weight,
		FPS: h.Report.FPS, Lag: h.Report.Lag,
		Drained: t.settings.Drained[h.Name], Reported: h.Report.Groups != nil,
		ReportAge: t.secondsSince(h.HeardAt), Node: h.BeatTo,
	}
}

func (t *Tracker) secondsSince(at time.Duration) float64 {
	return t.since(at).Round(time.Millisecond).Seconds()
}

// Group is a group that exists, or one that is reserved.
type Group struct {
	Owner int    `json:"owner"`
	Name  string `json:"name"`
	Units int    `json:"units"`
	// Group is empty while Pending; Kind and Label are set only then.
	Group   string `json:"group"`
	Pending bool   `json:"pending"`
	Kind    string `json:"kind,omitempty"`
	Label   string `json:"label,omitempty"`
}

// Groups lists who owns what: the server's groups, then each HC's and its reservations.
func (t *Tracker) Groups(now time.Time) []Group {
	t.Advance(now)
	groups := []Group{}
	list := func(owner int, name string, owned map[string]int) {
		for _, id := range slices.Sorted(maps.Keys(owned)) {
			groups = append(groups, Group{Owner: owner, Name: name, Group: id, Units: owned[id]})
		}
	}
	list(serverOwner, "server", t.match.Server.Groups)
	for _, h := range t.hcs {
		list(h.Owner, h.Name, h.Report.Groups)
		for _, r := range h.Reservations {
			groups = append(groups, Group{Owner: h.Owner, Name: h.Name, Units: r.Size, Pending: true, Kind: r.Kind, Label: r.Label})
		}
	}
	return groups
}
