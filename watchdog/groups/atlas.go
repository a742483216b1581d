package groups

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
)

const (
	// MaxEpisodes is how many episodes a node keeps, over all worlds. The world with the most gives up its oldest.
	MaxEpisodes = 10_000
	maxSpots    = 2000 // in one answer
)

// atlas holds the fleet's episodes and the worlds. Spots are worked out from the
// episodes in order of time, so every node gets the same ones, whichever it heard first.
type atlas struct {
	episodes []Episode      // oldest first
	counts   map[string]int // of episodes, by world
	worlds   map[string]World
	charts   map[chartKey]Chart // a cache
}

type chartKey struct {
	world  string
	radius float64
}

// Chart is a world with its spots.
type Chart struct {
	World
	Episodes int       `json:"episodes"`
	Since    time.Time `json:"since,omitzero"` // the oldest that is kept
	Spots    []Spot    `json:"spots"`          // the worst first
}

// worldKey makes one world of Chernarus and chernarus, as the game does.
func worldKey(world string) string { return strings.ToLower(world) }

func (a *atlas) has(e Episode) bool {
	_, found := slices.BinarySearchFunc(a.episodes, e, compareEpisodes)
	return found
}

// add reports whether the episode is new.
func (a *atlas) add(e Episode) bool {
	i, found := slices.BinarySearchFunc(a.episodes, e, compareEpisodes)
	if found {
		return false
	}
	if a.counts == nil {
		a.counts = map[string]int{}
	}
	a.counts[worldKey(e.World)]++
	a.episodes = slices.Insert(a.episodes, i, e)
	a.charts = nil
	return true
}

// trim returns the episodes that it drops. A busy world cannot push out a quiet one's.
func (a *atlas) trim() (dropped []Episode) {
	excess := map[string]int{}
	for range len(a.episodes) - MaxEpisodes {
		busiest := slices.MaxFunc(slices.Sorted(maps.Keys(a.counts)), func(v, w string) int { return a.counts[v] - a.counts[w] })
		a.counts[busiest]--
		excess[busiest]++
	}
	if len(excess) == 0 {
		return nil
	}
	left := len(a.episodes) - MaxEpisodes
	a.episodes = slices.DeleteFunc(a.episodes, func(e Episode) bool {
		if len(dropped) == left || excess[worldKey(e.World)] == 0 {
			return false
		}
		excess[worldKey(e.World)]--
		dropped = append(dropped, e)
		return true
	})
	a.charts = nil
	return dropped
}

// describe reports whether it learnt anything.
func (a *atlas) describe(w World) bool {
	if reflect.DeepEqual(a.worlds[worldKey(w.Name)], w) {
		return false
	}
	if a.worlds == nil {
		a.worlds = map[string]World{}
	}
	a.worlds[worldKey(w.Name)] = w
	a.charts = nil
	return true
}

// names lists the known worlds and the current one, sorted. The nameless one is left out.
func (a *atlas) names(current string) []string {
	names := map[string]string{worldKey(current): current}
	last := ""
	for i := range a.episodes {
		if name := a.episodes[i].World; name != last {
			names[worldKey(name)] = name
			last = name
		}
	}
	for k, w := range a.worlds {
		names[k] = w.Name
	}
	delete(names, "")
	return append([]string{}, slices.Sorted(maps.Values(names))...)
}

// latest names the world of the latest episode, or else one that is known.
func (a *atlas) latest() string {
	if len(a.episodes) > 0 {
		return a.episodes[len(a.episodes)-1].World
	}
	return cmp.Or(a.names("")...)
}

func (a *atlas) where(matches func(*Episode) bool) (found []Episode) {
	for i := range a.episodes {
		if matches(&a.episodes[i]) {
			found = append(found, a.episodes[i])
		}
	}
	return found
}

func (a *atlas) chart(world string, radius float64) Chart {
	if chart, cached := a.charts[chartKey{world, radius}]; cached {
		return chart
	}
	episodes := a.where(func(e *Episode) bool { return strings.EqualFold(e.World, world) })
	chart := Chart{World: a.worlds[worldKey(world)], Episodes: len(episodes)}
	chart.Name = world
	chart.Towns = append([]Town{}, chart.Towns...)
	if len(episodes) > 0 {
		chart.Since = episodes[0].Found
	}
	chart.Spots = chart.spots(episodes, radius, maxSpots)
	for _, town := range chart.Towns {
		chart.cover(Position{town.Position[0], town.Position[1]})
	}
	for _, spot := range chart.Spots {
		chart.cover(spot.Position)
	}
	if a.charts == nil {
		a.charts = map[chartKey]Chart{}
	}
	a.charts[chartKey{world, radius}] = chart
	return chart
}

// cover grows the world, by whole kilometres, until it holds the position.
func (w *World) cover(p Position) {
	if far := max(p[0], p[1]); far > w.Size {
		w.Size = math.Ceil(far/1000) * 1000
	}
}

// summary returns nil for a match with no episode.
func (a *atlas) summary(match string, radius float64) *Summary {
	episodes := a.where(func(e *Episode) bool { return e.Match == match })
	if len(episodes) == 0 {
		return nil
	}
	return a.worlds[worldKey(episodes[0].World)].summarize(episodes, radius)
}
