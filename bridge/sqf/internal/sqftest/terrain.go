package sqftest

import "fmt"

// location is a named place on the map.
type location struct {
	name, kind string
	x, y       float64
}

// The mock map is 15,360 m across, and its grid counts from the top, as that of Chernarus does.
const mapSize = 15360

var locations = []location{
	{"Millbrook", "NameVillage", 1200, 1500},
	{`Port "Royal"`, "NameCityCapital", 6700, 2500},
	{"Lookout", "Hill", 1000, 1000},
}

func init() {
	unary("mapGridPosition", func(t *thread, where any) any {
		p := t.point(where)
		return fmt.Sprintf("%03d%03d", int(p[0]/100), int((mapSize-p[1])/100))
	})
	unary("nearestLocations", func(t *thread, a *Array) any {
		kinds := as[*Array](t, t.items(a, 3, 3)[1])
		var found []location
		for _, l := range locations {
			if kinds.index(l.kind) >= 0 {
				found = append(found, l)
			}
		}
		return arrayOf(found)
	})
	unary("text", func(_ *thread, l location) any { return l.name })
	unary("locationPosition", func(_ *thread, l location) any { return Value([]any{l.x, l.y, -50}) })
}
