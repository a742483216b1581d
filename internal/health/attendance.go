package health

import (
	"cmp"
	"slices"
	"time"

	"hcd/internal/game"
	"hcd/registry"
)

const (
	// maxNames bounds the HCs that are listed as gone, in case each comes under a new name.
	maxNames = 64
	// overlap is how long the game may go on listing an HC that has already reconnected.
	overlap = 5 * time.Minute
)

// attendance follows the events that say which HCs came and went.
type attendance struct {
	// events are those of the latest match and of the one before, which a second server may have pushed aside.
	events []registry.Event
	match  string
	// gone holds the events of the match's HCs that went, and whose place no other has taken.
	gone []registry.Event
	// successors holds, by owner, the owner of the HC that took its place.
	successors map[int]int
	// renewals holds, by name, the latest time that a supervisor ended an HC for a new match.
	renewals map[string]renewal
	// exits holds, by name, the latest time that a supervised HC's process ended by itself.
	exits map[string]registry.Event
	// stopped holds, by owner, since when an HC has not reported.
	stopped map[int]time.Time
}

type renewal struct {
	registry.Event
	// back says that the HC's next process has reported.
	back bool
}

func (a *attendance) hear(events []registry.Event) {
	if a.renewals == nil {
		a.renewals = map[string]renewal{}
		a.exits = map[string]registry.Event{}
		a.stopped = map[int]time.Time{}
	}
	before := len(a.events)
	for _, event := range events {
		switch event.Kind {
		case registry.EventGone, registry.EventMatch:
			a.insert(event)
		case registry.EventJoined:
			a.insert(event)
			delete(a.stopped, event.Owner)
		case registry.EventLive:
			delete(a.stopped, event.Owner)
		case registry.EventSuspect, registry.EventSilent:
			a.stopped[event.Owner] = cmp.Or(a.stopped[event.Owner], event.Time)
		case registry.EventHCRenewed:
			a.renewals[event.Name] = renewal{Event: event}
		case registry.EventHCEnded:
			if !event.Planned {
				a.exits[event.Name] = event
			}
		case registry.EventHCBack:
			a.renewals[event.Name] = renewal{Event: a.renewals[event.Name].Event, back: true}
		}
	}
	if len(a.events) > before {
		a.replay()
	}
}

// insert keeps the order of arrival, with one exception: a node that started
// without quorum and without its cache gets old committed events after newer ones.
func (a *attendance) insert(event registry.Event) {
	isNewer := func(known registry.Event) bool {
		return event.ID > 0 && known.Time.After(event.Time) && (known.ID == 0 || known.ID > event.ID)
	}
	at := len(a.events)
	for at > 0 && isNewer(a.events[at-1]) {
		at--
	}
	a.events = slices.Insert(a.events, at, event)
}

// replay pairs each HC that went with the one that took its place. Names may repeat, so one that joins replaces only one.
func (a *attendance) replay() {
	a.match = a.events[len(a.events)-1].Match
	a.dropOlderMatches()
	a.gone = nil
	a.successors = map[int]int{}
	var present []registry.Event
	replacesOne := map[int]bool{}
	pair := func(left, joined registry.Event) {
		a.successors[left.Owner] = joined.Owner
		replacesOne[joined.Owner] = true
	}
	for _, event := range a.events {
		switch {
		case event.Match != a.match:
		case event.Kind == registry.EventMatch:
			present = nil // they all join again
		case event.Kind == registry.EventJoined:
			delete(a.successors, event.Owner)
			if left, found := takeNamesake(&a.gone, event.Name, func(e registry.Event) string { return e.Name }); found {
				pair(left, event)
			}
			present = append(present, event)
		default:
			came, known := take(&present, func(e registry.Event) bool { return e.Owner == event.Owner })
			reconnected, found := find(present, func(e registry.Event) bool {
				return known && !replacesOne[e.Owner] && a.mayBeSameHC(came, e) && event.Time.Sub(e.Time) < overlap
			})
			if found {
				pair(event, reconnected)
			} else {
				a.gone = append(a.gone[max(0, len(a.gone)+1-maxNames):], event)
			}
		}
	}
}

// mayBeSameHC compares two joins. Under another number, the second is a neighbour unless the first had stopped reporting.
func (a *attendance) mayBeSameHC(first, second registry.Event) bool {
	if first.Name == second.Name {
		return second.Time.After(first.Time)
	}
	stopped, hasStopped := a.stopped[first.Owner]
	return areNamesakes(first.Name, second.Name) && hasStopped && second.Time.After(stopped)
}

func (a *attendance) dropOlderMatches() {
	previous := a.match
	for _, event := range a.events {
		if event.Match != a.match {
			previous = event.Match
		}
	}
	a.events = a.events[max(0, len(a.events)-registry.MaxEvents):]
	a.events = slices.DeleteFunc(a.events, func(e registry.Event) bool { return e.Match != a.match && e.Match != previous })
}

// successor returns the owner that now holds an HC's place, which may be its own.
func (a *attendance) successor(owner int) int {
	for range a.successors { // the bound stops a loop, since the game may use an owner again
		next, replaced := a.successors[owner]
		if !replaced {
			break
		}
		owner = next
	}
	return owner
}

// take removes the first item that fits.
func take[T any](items *[]T, fits func(T) bool) (item T, found bool) {
	at := slices.IndexFunc(*items, fits)
	if at < 0 {
		return item, false
	}
	item = (*items)[at]
	*items = slices.Delete(*items, at, at+1)
	return item, true
}

func areNamesakes(a, b string) bool { return game.BaseName(a) == game.BaseName(b) }

// takeNamesake removes the first item with that name, or else the first whose name differs only in the game's number.
func takeNamesake[T any](items *[]T, name string, nameOf func(T) string) (item T, found bool) {
	item, found = take(items, func(t T) bool { return nameOf(t) == name })
	if found {
		return item, true
	}
	return take(items, func(t T) bool { return areNamesakes(nameOf(t), name) })
}
