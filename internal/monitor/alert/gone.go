package alert

import (
	"slices"
	"time"

	"hcd/registry"
)

const (
	// maxGone bounds the HCs that are listed as gone, should each come under a new name.
	maxGone = 64
	// overlap is how long the game may go on listing an HC that has already reconnected.
	overlap = 5 * time.Minute
)

// stillGone returns the events of the latest match's HCs that went and have not
// come back. Names may repeat, so one that joins stands in for just one that went.
func stillGone(history []registry.Event) (gone []registry.Event) {
	start := len(history)
	for start > 0 && history[start-1].Kind != "match" {
		start--
	}
	type arrival struct {
		registry.Event
		standsIn bool
	}
	var present []arrival
	for _, event := range history[start:] {
		switch event.Kind {
		case "joined":
			_, back := take(&gone, func(went registry.Event) bool { return went.Name == event.Name })
			present = append(present, arrival{event, back})
		case Gone:
			came, known := take(&present, func(a arrival) bool { return a.Owner == event.Owner })
			heir := slices.IndexFunc(present, func(a arrival) bool {
				return known && !a.standsIn && a.Name == event.Name && a.Time.After(came.Time) && event.Time.Sub(a.Time) < overlap
			})
			if heir >= 0 {
				present[heir].standsIn = true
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
