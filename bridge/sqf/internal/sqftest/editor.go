package sqftest

import (
	"cmp"
	"strings"

	"hcd/internal/game"
)

// editor is what the mission has before any script runs.
type editor struct {
	description *config
	placed      []placed
	markers     map[string][3]float64 // by name in lower case
}

// placed is an object of mission.sqm.
type placed struct {
	*Object
	entry *config
}

// Load reads description.ext, and places the groups and markers of mission.sqm. They are the server's.
func (w *World) Load() error {
	return try(func() {
		w.description = w.readConfig("description.ext")
		mission := w.readConfig("mission.sqm").entry("Mission")
		for _, group := range mission.entry("Groups").classes() {
			g := w.NewGroup(Side(valueOf[string](group.entry("side"))))
			for _, entry := range group.entry("Vehicles").classes() {
				class := valueOf[string](entry.entry("vehicle"))
				name := cmp.Or(valueOf[string](entry.entry("text")), class)
				o := g.Add(&Object{Name: name, Class: class, Owner: game.ServerOwner, Position: editorPosition(entry)})
				w.placed = append(w.placed, placed{o, entry})
			}
		}
		w.synchronize()
		for _, marker := range mission.entry("Markers").classes() {
			w.setMarker(valueOf[string](marker.entry("name")), editorPosition(marker))
		}
	})
}

// editorPosition reads {x, height, y}, and puts it on the ground.
func editorPosition(entry *config) [3]float64 {
	p := Plain(valueOf[*Array](entry.entry("position"))).([]any)
	return [3]float64{p[0].(float64), p[2].(float64), 0}
}

func (e *editor) synchronize() {
	byID := map[any]*Object{}
	for _, p := range e.placed {
		byID[valueOf[float32](p.entry.entry("id"))] = p.Object
	}
	for _, p := range e.placed {
		for _, id := range cmp.Or(valueOf[*Array](p.entry.entry("synchronizations")), &Array{}).Items {
			p.synchronized = append(p.synchronized, byID[id])
		}
	}
}

func (e *editor) setMarker(name string, position [3]float64) {
	if e.markers == nil {
		e.markers = map[string][3]float64{}
	}
	e.markers[strings.ToLower(name)] = position
}

// RunInitFields gives the placed objects their names on this machine, and runs the init field of each.
// Every parameter of the lobby has its default.
func (m *Machine) RunInitFields() {
	parameters := &Array{}
	for _, parameter := range m.world.description.entry("Params").classes() {
		parameters.Items = append(parameters.Items, valueOf[float32](parameter.entry("default")))
	}
	m.globals["paramsarray"] = parameters
	for _, p := range m.world.placed {
		if name := valueOf[string](p.entry.entry("text")); name != "" {
			m.globals[strings.ToLower(name)] = p.Object
		}
	}
	for _, p := range m.world.placed {
		m.globals["this"] = p.Object
		m.Call(valueOf[string](p.entry.entry("init")))
	}
}

func init() {
	nular("missionConfigFile", func(t *thread) any { return t.world.description })
	property("synchronizedObjects", []any{}, func(_ *thread, o *Object) any {
		return arrayOf(filter(o.synchronized, (*Object).exists))
	})
	unary("createMarker createMarkerLocal", func(t *thread, a *Array) any {
		t.world.setMarker(as[string](t, t.items(a, 2, 2)[0]), t.point(a.Items[1]))
		return a.Items[0]
	})
	unary("getMarkerPos", func(t *thread, name string) any { return positionOf(t.world.markers[strings.ToLower(name)]) })
}
