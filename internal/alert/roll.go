package alert

import (
	"slices"
	"time"

	"hcd/registry"
)

const (
	// maxRoll bounds each list of a roll.
	maxRoll = 256
	// overlap is how long the game may go on listing an HC that has already reconnected.
	overlap = 5 * time.Minute
)

// roll follows a match's events to know which HCs went and have not come back.
// Names may repeat, so one HC that joins stands in for just one that went.
type roll struct{ joined, gone []registry.Event }

func (r *roll) hear(event registry.Event) {
	switch event.Kind {
	case "match":
		*r = roll{}
	case "joined":
		if _, back := take(&r.gone, func(gone registry.Event) bool { return gone.Name == event.Name }); back {
			event.Name = "" // it stands in for no other
		}
		r.joined = keep(r.joined, event)
	case Gone:
		came, known := take(&r.joined, func(joined registry.Event) bool { return joined.Owner == event.Owner })
		heir := slices.IndexFunc(r.joined, func(joined registry.Event) bool {
			return known && joined.Name == event.Name && joined.Time.After(came.Time) && event.Time.Sub(joined.Time) < overlap
		})
		if heir >= 0 {
			r.joined[heir].Name = ""
		} else {
			r.gone = keep(r.gone, event)
		}
	}
}

func keep(events []registry.Event, event registry.Event) []registry.Event {
	return append(events[max(0, len(events)+1-maxRoll):], event)
}

// take removes the first event that fits.
func take(events *[]registry.Event, fits func(registry.Event) bool) (event registry.Event, found bool) {
	i := slices.IndexFunc(*events, fits)
	if i >= 0 {
		event = (*events)[i]
		*events = slices.Delete(*events, i, i+1)
	}
	return event, i >= 0
}
