package groups

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"hcd/internal/english"
)

// Episode is one time that one group was stuck.
type Episode struct {
	Found    time.Time `json:"found"` // rises with each of a node's episodes, so with Node it is an id
	Node     string    `json:"node"`
	Match    string    `json:"match"`
	World    string    `json:"world"`
	Group    string    `json:"group"`
	Position Position  `json:"position"`
	Vehicle  string    `json:"vehicle,omitempty"`
}

func compareEpisodes(a, b Episode) int {
	return cmp.Or(a.Found.Compare(b.Found), strings.Compare(a.Node, b.Node))
}

// Spot is a place where groups have stuck. Its position is the mean of its episodes'.
type Spot struct {
	Place
	Episodes int       `json:"episodes"`
	Last     time.Time `json:"last"`
	Vehicles []Vehicle `json:"vehicles"` // the most often stuck first
}

// Vehicle counts a spot's episodes with one class of vehicle.
type Vehicle struct {
	Class    string `json:"class"` // "" on foot
	Episodes int    `json:"episodes"`
}

// Name returns the class, or "on foot".
func (v Vehicle) Name() string { return cmp.Or(v.Class, "on foot") }

// spots gathers episodes, oldest first, into spots, and returns the worst.
// An episode joins the nearest spot within the radius, or begins a new one.
func (w World) spots(episodes []Episode, radius float64, most int) []Spot {
	spots := []Spot{}
	for _, e := range episodes {
		nearest := -1
		least := radius
		for i := range spots {
			// Nearly every spot fails the first test, which is the cheaper one.
			if p := &spots[i].Position; math.Abs(p[0]-e.Position[0]) <= least && distance(*p, e.Position) <= least {
				nearest = i
				least = distance(*p, e.Position)
			}
		}
		if nearest < 0 {
			nearest = len(spots)
			spots = append(spots, Spot{})
		}
		spots[nearest].add(e)
	}
	slices.SortStableFunc(spots, func(a, b Spot) int { return cmp.Or(b.Episodes-a.Episodes, b.Last.Compare(a.Last)) })
	spots = slices.Clone(spots[:min(len(spots), most)])
	for i := range spots {
		spots[i].Place = w.place(rounded(spots[i].Position))
		slices.SortStableFunc(spots[i].Vehicles, func(a, b Vehicle) int { return b.Episodes - a.Episodes })
	}
	return spots
}

func (s *Spot) add(e Episode) {
	s.Episodes++
	s.Last = e.Found
	for axis := range s.Position {
		s.Position[axis] += (e.Position[axis] - s.Position[axis]) / float64(s.Episodes)
	}
	i := slices.IndexFunc(s.Vehicles, func(v Vehicle) bool { return v.Class == e.Vehicle })
	if i < 0 {
		i = len(s.Vehicles)
		s.Vehicles = append(s.Vehicles, Vehicle{Class: e.Vehicle})
	}
	s.Vehicles[i].Episodes++
}

func rounded(p Position) Position {
	for axis := range p {
		p[axis] = math.Round(p[axis]*10) / 10
	}
	return p
}

// VehicleList names the three classes that stick here most, with their counts.
func (s Spot) VehicleList() string {
	const most = 3
	var names []string
	for _, v := range s.Vehicles[:min(len(s.Vehicles), most)] {
		names = append(names, fmt.Sprintf("%s (%d)", v.Name(), v.Episodes))
	}
	if len(s.Vehicles) > most {
		names = append(names, fmt.Sprintf("%d more", len(s.Vehicles)-most))
	}
	return strings.Join(names, ", ")
}

// Summary is the stuck groups' part of one match's report.
type Summary struct {
	Episodes int    `json:"episodes"`
	Groups   int    `json:"groups"`
	Spots    []Spot `json:"spots"` // the worst five
}

func (w World) summarize(episodes []Episode, radius float64) *Summary {
	groups := map[string]bool{}
	for _, e := range episodes {
		groups[e.Group] = true
	}
	return &Summary{Episodes: len(episodes), Groups: len(groups), Spots: w.spots(episodes, radius, 5)}
}

// Lines gives a headline, and then a sentence for each spot.
func (s Summary) Lines() []string {
	lines := []string{fmt.Sprintf("%s got stuck, %s in all.", english.Count(s.Groups, "group"), english.Count(s.Episodes, "time"))}
	for _, spot := range s.Spots {
		where := fmt.Sprintf("[%.0f, %.0f]", spot.Position[0], spot.Position[1])
		if spot.Grid != "" {
			where = "grid " + spot.Grid
		}
		if spot.Town != "" {
			where += ", " + spot.Near()
		}
		lines = append(lines, fmt.Sprintf("%s at %s: %s.", english.Count(spot.Episodes, "time"), where, spot.VehicleList()))
	}
	return lines
}
