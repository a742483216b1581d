package rpt

import (
	"slices"
	"sort"
	"time"

	"hcd/internal/history"
	"hcd/registry"
)

// pause is the time after one of a stay's reports.
type pause struct {
	stay *stay
	// after is the report's place.
	after int
}

func (p pause) report() hcReport { return p.stay.reports[p.after] }
func (p pause) endless() bool    { return p.after == len(p.stay.reports)-1 }

// minutes is the time to the next report, or else to the log's last minute.
func (p pause) minutes(lastMinute int) int {
	if p.endless() {
		return lastMinute - p.report().minute
	}
	return p.stay.reports[p.after+1].minute - p.report().minute
}

// interval returns the usual minutes between a stay's reports: what the mission asks for, unless the HC is overloaded.
func (s *stay) interval(longest int) int {
	var minutes []int
	for i := range min(len(s.reports)-1, 9) {
		minutes = append(minutes, s.reports[i+1].minute-s.reports[i].minute)
	}
	slices.Sort(minutes)
	if len(minutes) == 0 {
		return longest
	}
	return minutes[(len(minutes)-1)/2]
}

func event(kind registry.EventKind, name string, owner int, at moment) history.Event {
	return history.Event{Event: registry.Event{Kind: kind, Name: name, Owner: owner, Time: at.time}, Age: at.minute * 60}
}

// moment returns the moment so many minutes after a report.
func (r hcReport) moment(later int) moment {
	at := moment{minute: r.minute + later}
	if r.unix != 0 {
		at.time = time.Unix(r.unix+int64(later)*60, 0)
	}
	return at
}

// events returns what happened to the HCs, as hcd would have seen it.
func (h *hcs) events(lastMinute, longestInterval int) (events []history.Event) {
	left := map[pause]departure{}
	var unexplained []history.Event
	for _, d := range h.departures {
		if p, found := h.whoLeft(d, lastMinute, left); found {
			left[p] = d
		} else if !d.stranger {
			unexplained = append(unexplained, event(registry.EventGone, d.hint, 0, d.moment))
		}
	}
	for i, s := range h.stays {
		events = append(events, h.stayEvents(s, i+1, s.interval(longestInterval), lastMinute, left)...)
	}
	for _, a := range h.neverReported() {
		events = append(events, event(registry.EventJoined, a.name, 0, a.moment))
		// Where no HC reports, it is the mission that logs no reports.
		if len(h.stays) > 0 && lastMinute > a.minute+3 {
			events = append(events, event(registry.EventSilent, a.name, 0, a.moment))
		}
	}
	events = append(events, unexplained...)
	slices.SortStableFunc(events, func(a, b history.Event) int { return a.Age - b.Age })
	return events
}

// stayEvents tells connections apart by a number, which stands in for the owner that reports lack.
func (h *hcs) stayEvents(s *stay, connection, interval, lastMinute int, left map[pause]departure) (events []history.Event) {
	add := func(kind registry.EventKind, at moment) {
		events = append(events, event(kind, s.label(), connection, at))
	}
	add(registry.EventJoined, s.reports[0].moment(0))
	for i, r := range s.reports {
		p := pause{stay: s, after: i}
		d, gone := left[p]
		minutes := p.minutes(lastMinute)
		if gone {
			minutes = d.minute - r.minute
		} else if p.endless() {
			minutes = h.nextStay(s, lastMinute) - r.minute
		}
		// Minutes are rounded, so one missing report proves nothing.
		silent := minutes > 2*interval
		if silent {
			add(registry.EventSilent, r.moment(interval))
		}
		if gone {
			add(registry.EventGone, d.moment)
			events[len(events)-1].Units = r.units
		}
		switch {
		case p.endless():
		case gone: // it came back to the same body
			connection += mostStays
			add(registry.EventJoined, s.reports[i+1].moment(0))
		case silent:
			add(registry.EventLive, s.reports[i+1].moment(0))
		}
	}
	return events
}

// nextStay returns the minute in which a stay's HC reports from a new body, or else the last.
func (h *hcs) nextStay(s *stay, lastMinute int) int {
	for _, next := range h.stays[slices.Index(h.stays, s)+1:] {
		if next.label() == s.label() {
			return next.reports[0].minute
		}
	}
	return lastMinute
}

// whoLeft finds the HC of a disconnection: the one whose reports stop then.
func (h *hcs) whoLeft(d departure, lastMinute int, taken map[pause]departure) (found pause, known bool) {
	var stopped, hinted []pause
	for _, s := range h.stays[:d.stays] {
		p := pause{stay: s, after: sort.Search(len(s.reports), func(i int) bool { return s.reports[i].minute > d.minute }) - 1}
		if _, isTaken := taken[p]; isTaken {
			continue
		}
		if p.endless() || p.minutes(lastMinute) > 1 {
			stopped = append(stopped, p)
		}
		if d.hint != "" && s.name == d.hint {
			hinted = append(hinted, p)
		}
	}
	if len(hinted) > 0 && (len(stopped) == 0 || slices.Contains(stopped, hinted[len(hinted)-1])) {
		return hinted[len(hinted)-1], true
	}
	// Where the log ends at once, every HC's reports stop.
	if len(stopped) == 0 || len(stopped) > 1 && lastMinute <= d.minute {
		return found, false
	}
	// One that had just reported is likelier than one that fell silent long before, and a long pause than a rounded minute.
	likelihood := func(p pause) int {
		if p.endless() {
			return 5 - min(3, d.minute-p.report().minute)
		}
		return min(4, p.minutes(lastMinute)) - 1
	}
	return slices.MaxFunc(stopped, func(a, b pause) int { return likelihood(a) - likelihood(b) }), true
}

// neverReported returns the HCs that were seated or registered, and that no report can be from.
func (h *hcs) neverReported() []arrival {
	if len(h.seated) == 0 && len(h.stays) == 0 {
		return h.owners
	}
	if slices.ContainsFunc(h.stays, func(s *stay) bool { return s.name == "" }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(h.seated), func(a arrival) bool {
		return slices.ContainsFunc(h.stays, func(s *stay) bool { return s.name == a.name })
	})
}
