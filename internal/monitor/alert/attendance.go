package alert

import (
	"slices"
	"time"

	"hcd/registry"
)

const (
	// maxGone bounds the HCs that are listed as gone, in case each comes under a new name.
	maxGone = 64
	// maxNames bounds the names that are remembered.
	maxNames = 1024
	// overlap is how long the game may go on listing an HC that has already reconnected.
	overlap = 5 * time.Minute
)

// attendance follows the events that say which HCs came and went.
type attendance struct {
	// events are those of the last two matches.
	events []registry.Event
	// gone holds the events of the latest match's HCs that went and have not come back.
	gone []registry.Event
	// afterEnd says that the match before it ended normally.
	afterEnd bool
	// names holds the name of each HC that has joined any match.
	names map[string]bool
	// renewals holds, by name, the latest time that a supervisor ended an HC for a new match.
	renewals map[string]renewal
}

type renewal struct {
	registry.Event
	// back says that the HC's next process has reported.
	back bool
}

func (a *attendance) hear(events []registry.Event) {
	before := len(a.events)
	for _, event := range events {
		switch event.Kind {
		case registry.EventJoined:
			if a.names == nil || len(a.names) >= maxNames {
				a.names = map[string]bool{}
			}
			a.names[event.Name] = true
			a.insert(event)
		case registry.EventGone, registry.EventMatch, registry.EventMatchEnded:
			a.insert(event)
		case registry.EventHCRenewed:
			if a.renewals == nil || len(a.renewals) >= maxNames {
				a.renewals = map[string]renewal{}
			}
			a.renewals[event.Name] = renewal{Event: event}
		case registry.EventHCBack:
			if last, known := a.renewals[event.Name]; known {
				a.renewals[event.Name] = renewal{last.Event, true}
			}
		}
	}
	if len(a.events) == before {
		return
	}
	latest := lastMatchStart(a.events)
	previous := lastMatchStart(a.events[:latest])
	// By id, since a match that a second server pushed aside starts again when it returns.
	match, other := a.events[len(a.events)-1].Match, a.events[previous].Match
	a.gone = stillGone(slices.DeleteFunc(slices.Clone(a.events), func(e registry.Event) bool { return e.Match != match }))
	a.afterEnd = slices.ContainsFunc(a.events[previous:latest], func(e registry.Event) bool { return e.Kind == registry.EventMatchEnded })
	a.events = slices.DeleteFunc(a.events[max(0, len(a.events)-registry.MaxEvents):], func(e registry.Event) bool {
		return e.Match != match && e.Match != other
	})
}

func lastMatchStart(events []registry.Event) int {
	for i, event := range slices.Backward(events) {
		if event.Kind == registry.EventMatch {
			return i
		}
	}
	return 0
}

// insert keeps the order of arrival, with one exception: a node that started
// without quorum gets old committed events after newer ones.
func (a *attendance) insert(event registry.Event) {
	at := len(a.events)
	for ; at > 0 && event.ID > 0; at-- {
		if last := a.events[at-1]; !last.Time.After(event.Time) || last.ID > 0 && last.ID < event.ID {
			break
		}
	}
	a.events = slices.Insert(a.events, at, event)
}

// stillGone returns the events of the HCs that went and have not come back.
// Names may repeat, so an HC that joins replaces only one that went.
func stillGone(match []registry.Event) (gone []registry.Event) {
	type arrival struct {
		registry.Event
		replacesOne bool
	}
	var present []arrival
	for _, event := range match {
		switch event.Kind {
		case registry.EventMatch:
			present = nil // they all join again
		case registry.EventMatchEnded:
			gone = nil
		case registry.EventJoined:
			_, back := take(&gone, func(went registry.Event) bool { return went.Name == event.Name })
			present = append(present, arrival{event, back})
		case registry.EventGone:
			came, known := take(&present, func(a arrival) bool { return a.Owner == event.Owner })
			reconnected := slices.IndexFunc(present, func(a arrival) bool {
				return known && !a.replacesOne && a.Name == event.Name && a.Time.After(came.Time) && event.Time.Sub(a.Time) < overlap
			})
			if reconnected >= 0 {
				present[reconnected].replacesOne = true
			} else {
				gone = append(gone[max(0, len(gone)+1-maxGone):], event)
			}
		}
	}
	return gone
}

// take removes the first item that fits.
func take[T any](items *[]T, fits func(T) bool) (item T, found bool) {
	i := slices.IndexFunc(*items, fits)
	if i >= 0 {
		item = (*items)[i]
		*items = slices.Delete(*items, i, i+1)
	}
	return item, i >= 0
}
