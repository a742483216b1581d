package groups

import (
	"fmt"
	"math"
	"strconv"
)

// World is a map, as the game describes it.
type World struct {
	Name  string  `json:"world"`
	Size  float64 `json:"size"`           // the side of its square
	Grid  *Grid   `json:"grid,omitempty"` // nil if unknown
	Towns []Town  `json:"towns"`          // the larger ones first
}

// Town is a named place.
type Town struct {
	Name     string     `json:"name"`
	Position [2]float64 `json:"position"`
}

// Grid numbers a map's squares. Each world has its own: some count from the top, some from the bottom.
type Grid struct {
	X      Axis `json:"x"`
	Y      Axis `json:"y"`
	Digits int  `json:"digits"` // for each axis
}

// Axis numbers a square floor((coordinate - Origin) / Step).
type Axis struct {
	Origin float64 `json:"origin"`
	Step   float64 `json:"step"`
}

// Edge is where a square begins on an axis, and the reference that the game gives that square.
type Edge struct {
	At        float64
	Reference string
}

// NewGrid works a grid out from two edges in a row on each axis. It returns nil
// if the references are not numbers that count squares.
func NewGrid(x, y [2]Edge) *Grid {
	g := &Grid{Digits: len(x[0].Reference) / 2}
	var okX, okY bool
	g.X, okX = g.axis(x, 0)
	g.Y, okY = g.axis(y, 1)
	if !okX || !okY {
		return nil
	}
	return g
}

func (g *Grid) axis(edges [2]Edge, half int) (Axis, bool) {
	var numbers [2]int
	for i, edge := range edges {
		if len(edge.Reference) != 2*g.Digits {
			return Axis{}, false
		}
		number, err := strconv.ParseUint(edge.Reference[half*g.Digits:][:g.Digits], 10, 20)
		if err != nil {
			return Axis{}, false
		}
		numbers[i] = int(number)
	}
	size := edges[1].At - edges[0].At
	if numbers[1] == g.wrap(numbers[0]+1) {
		return Axis{edges[0].At - size*float64(numbers[0]), size}, size >= 1
	}
	return Axis{edges[1].At + size*float64(numbers[0]), -size}, size >= 1 && numbers[1] == g.wrap(numbers[0]-1)
}

func (g *Grid) wrap(number int) int {
	squares := int(math.Pow10(g.Digits))
	return (number%squares + squares) % squares
}

func (g *Grid) reference(p Position) string {
	square := func(a Axis, coordinate float64) int { return g.wrap(int(math.Floor((coordinate - a.Origin) / a.Step))) }
	return fmt.Sprintf("%0*d%0*d", g.Digits, square(g.X, p[0]), g.Digits, square(g.Y, p[1]))
}

// Place is a position, and how a person finds it on the map, where that is known.
type Place struct {
	Position     Position `json:"position"`
	Grid         string   `json:"grid,omitempty"`
	Town         string   `json:"town,omitempty"` // the nearest
	TownDistance *float64 `json:"town_distance,omitempty"`
}

func (w World) place(p Position) Place {
	place := Place{Position: p}
	if w.Grid != nil {
		place.Grid = w.Grid.reference(p)
	}
	for _, town := range w.Towns {
		if d := math.Round(distance(p, Position{town.Position[0], town.Position[1]})); place.TownDistance == nil || d < *place.TownDistance {
			place.Town = town.Name
			place.TownDistance = new(d)
		}
	}
	return place
}

// Near gives the nearest town in words, or "".
func (p Place) Near() string {
	if p.TownDistance == nil {
		return ""
	}
	return fmt.Sprintf("%.0f m from %s", *p.TownDistance, p.Town)
}
