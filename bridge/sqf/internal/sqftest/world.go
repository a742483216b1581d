package sqftest

import (
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// Frame is how long a frame lasts on every machine.
const Frame = 50 * time.Millisecond

// World is one match. Every machine sees the same objects and groups at once.
type World struct {
	Game    *Game
	Strings map[string]string // for localize
	Loading bool              // the mission has not begun: its time is 0, and no trigger is tested
	// Tolerate lets every file but hcd's do what the game lets pass, and use the commands that are scenery.
	Tolerate bool

	OnFrame func()                                           // runs first in each frame
	OnOrder func(unit *Object, command string, argument any) // sees each order to a unit
	OnError func(error)                                      // sees each script error; by default it ends the test
	// OnSend, if set, may delay a public variable by some seconds, or lose it. The value is Plain.
	OnSend func(from *Machine, to int, name string, value any) (delay float64, lost bool)
	// OnCall, if set, sees each "argument call NAME" of a global function. The name is in lower case.
	OnCall func(on *Machine, name string, argument any)
	// OnCreate, if set, sees each unit and vehicle that a script creates, and the files whose code led to that, through any spawn.
	OnCreate func(o *Object, files []string)

	files     fs.FS
	random    *rand.Rand
	frame     int
	machines  []*Machine
	groups    []*Group
	vehicles  []*Object
	triggers  []*Object
	created   int            // the objects that scripts have created
	numbered  int            // the objects and groups that have a number
	published map[string]any // the public variables that a machine gets when it joins
	editor
}

// NewWorld returns an empty match of Arma 2 OA whose mission folder is files, with lower-case paths.
func NewWorld(t testing.TB, files fs.FS, seed uint64) *World {
	w := &World{
		Game:      Arma2,
		OnFrame:   func() {},
		OnOrder:   func(*Object, string, any) {},
		OnError:   func(err error) { t.Fatal(err) },
		files:     files,
		random:    rand.New(rand.NewPCG(seed, 0)),
		published: map[string]any{},
	}
	t.Cleanup(func() {
		for _, m := range slices.Clone(w.machines) {
			m.Crash()
		}
	})
	return w
}

// Time is the mission's time in seconds.
func (w *World) Time() float64 { return (time.Duration(w.frame) * Frame).Seconds() }

// Run plays for some seconds of mission time.
func (w *World) Run(seconds float64) {
	for range frames(seconds) {
		w.frame++
		w.OnFrame()
		for _, m := range w.machines {
			if !m.Frozen {
				m.runFrame()
			}
		}
	}
}

// Triggers returns the triggers that exist on every machine.
func (w *World) Triggers() []*Object { return filter(w.triggers, (*Object).exists) }

// Skip moves the mission's time on without playing a frame.
func (w *World) Skip(seconds float64) { w.frame += frames(seconds) }

func frames(seconds float64) int { return int(seconds/Frame.Seconds() + 0.5) }

func (w *World) nextNumber() int {
	w.numbered++
	return w.numbered
}

func (t *thread) load(file string) string {
	source, err := readFile(t.world.files, file)
	if err != nil {
		t.fail("script %s not found", file)
	}
	return preprocess(t.world.files, file, source)
}

func init() {
	nular("productVersion", func(t *thread) any { return Value(t.world.Game.version) })
	nular("isMultiplayer", func(*thread) any { return true })
	nular("worldName", func(*thread) any { return "Chernarus" })
	nular("missionName", func(*thread) any { return "Stand-in" })
	nular("time", func(t *thread) any {
		if t.world.Loading {
			return float32(0)
		}
		return float32(t.world.Time())
	})
	unary("localize", func(t *thread, key string) any { return t.world.Strings[key] })
	unary("preprocessFile preprocessFileLineNumbers", func(t *thread, file string) any { return t.load(file) })
}
