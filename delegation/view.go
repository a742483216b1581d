package delegation

import (
	"maps"
	"slices"
	"time"

	"hcd/internal/game"
	"hcd/registry"
)

// View is the match as an operator sees it.
type View struct {
	Match string `json:"match"`
	// Result is what the game said at the end.
	Phase  Phase  `json:"phase"`
	Result string `json:"result,omitempty"`
	Mode   string `json:"mode"`
	registry.Facts
	// SecondServer is another match whose roster was refused within the match guard.
	SecondServer string `json:"second_server,omitempty"`
	// MatchAge is the seconds since its first roster, and EndedAge those since its end.
	MatchAge float64 `json:"match_age"`
	EndedAge float64 `json:"ended_age,omitempty"`
	// Stale says that the last roster is old, and with it the facts.
	Stale bool `json:"stale"`
	// Writer is the node that gets the game server's rosters.
	Writer string `json:"writer"`
	// RosterAge is the seconds since the last roster.
	RosterAge float64 `json:"roster_age"`
	HCs       []HC    `json:"hcs"`
	Server    Server  `json:"server"`
	// Imbalance is the heaviest HC's units less the lightest's, among those that take work.
	Imbalance int `json:"imbalance"`
	// Reporters are the names under which an HC has reported, in any match.
	Reporters []string `json:"-"`
	// Work counts the match's groups by kind, in the order of the kinds' names.
	Work []Tally `json:"work"`
}

// Tally is one kind of work in a View.
type Tally struct {
	Kind      string `json:"kind"`
	Sent      int    `json:"sent"`
	Confirmed int    `json:"confirmed"`
	Lost      int    `json:"lost"`
	Resent    int    `json:"resent"`
}

// HC is one HC in a View.
type HC struct {
	Owner   int              `json:"owner"`
	Name    string           `json:"name"`
	State   registry.HCState `json:"state"`
	Reason  string           `json:"reason"`
	Units   int              `json:"units"`
	Pending int              `json:"pending"`
	Groups  int              `json:"groups"`
	Weight  float64          `json:"weight"`
	Load    float64          `json:"load"`
	FPS     float64          `json:"fps"`
	Lag     float64          `json:"lag"`
	// Drained holds even while a state that comes first, such as silent, shows.
	Drained  bool `json:"drained"`
	Reported bool `json:"reported"`
	// ReportAge is the seconds since its last report, or else since it joined.
	ReportAge float64 `json:"report_age"`
	// Node is the node that it beats to, if its last report was a beat.
	Node string `json:"node"`
	// Stale says that its last report is old: its figures must be marked or left out.
	Stale bool `json:"stale"`
	registry.HCFacts
}

// Server is the game server's own load in a View.
type Server struct {
	Reported bool    `json:"reported"`
	Units    int     `json:"units"`
	Groups   int     `json:"groups"`
	FPS      float64 `json:"fps"`
	Lag      float64 `json:"lag"`
	// ReportAge is the seconds since its last report, and Stale says that this is long.
	ReportAge float64 `json:"report_age"`
	Stale     bool    `json:"stale"`
	// Share is its part of all units, from 0 to 1.
	Share float64 `json:"share"`
}

// TakesWork reports whether a pick could name the HC.
func (h HC) TakesWork() bool { return slices.Contains(preference, h.State) }

// View returns the match as it stands.
func (t *Tracker) View(now time.Time) View {
	t.Advance(now)
	held := holdings(t.reporters())
	view := View{
		Match: t.match.ID, Phase: PhaseWaiting, Mode: t.settings.Mode(), Facts: t.match.Facts,
		Writer: t.match.Stamp.Writer, HCs: []HC{}, Server: t.showServer(held[game.ServerOwner]), Work: []Tally{}, Reporters: t.match.Reporters,
	}
	if view.Match != "" {
		view.Phase = PhaseRunning
		view.MatchAge = t.secondsSince(0)
		view.RosterAge = t.secondsSince(t.match.RosterAt)
		view.Stale = t.stale(t.match.RosterAt)
	}
	if ending := t.match.Ending; ending != nil {
		view.Phase = PhaseEnded
		view.Result = ending.Result
		view.EndedAge = t.secondsSince(ending.At)
	}
	if t.since(t.match.RefusedAt) < t.config.MatchGuard {
		view.SecondServer = t.match.Refused
	}
	for _, kind := range slices.Sorted(maps.Keys(t.match.Tallies)) {
		tally := t.match.Tallies[kind]
		view.Work = append(view.Work, Tally{kind, tally.Sent, tally.Confirmed, tally.Lost, tally.Resent})
	}
	total := view.Server.Units
	var working []int
	for _, h := range t.hcs {
		shown := t.show(h, held[h.Owner])
		view.HCs = append(view.HCs, shown)
		total += shown.Units
		if shown.TakesWork() && !shown.Stale {
			working = append(working, shown.Units)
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

func (t *Tracker) showServer(report registry.Report) Server {
	at := t.match.ServerAt
	if report.Groups == nil {
		return Server{}
	}
	return Server{
		Reported: true, Units: report.Units(), Groups: len(report.Groups), FPS: report.FPS, Lag: report.Lag,
		ReportAge: t.secondsSince(at), Stale: t.stale(at),
	}
}

func (t *Tracker) stale(at time.Duration) bool { return t.since(at) >= t.config.SilentAfter }

func (t *Tracker) show(h *hc, held registry.Report) HC {
	weight := t.settings.Weight(h.Name)
	return HC{
		Owner: h.Owner, Name: h.Name, State: h.State, Reason: t.reason(h),
		Units: held.Units(), Pending: h.pending, Groups: len(held.Groups),
		Weight: weight, Load: float64(held.Units()+h.pending) / weight,
		FPS: h.Report.FPS, Lag: h.Report.Lag,
		Drained: t.settings.Drained[h.Name], Reported: h.Report.Groups != nil,
		ReportAge: t.secondsSince(h.HeardAt), Node: h.BeatTo, Stale: h.Silent || t.stale(h.HeardAt), HCFacts: h.HCFacts,
	}
}

func (t *Tracker) secondsSince(at time.Duration) float64 {
	return t.since(at).Round(time.Millisecond).Seconds()
}
