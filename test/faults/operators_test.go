//go:build linux

package faults

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/anishathalye/porcupine"

	"hcd/internal/api"
	"hcd/internal/sim"
	"hcd/registry"
)

const operators = 3

// registers are names that no HC bears. Each write gives one a weight that none has had.
var registers = []string{"a", "b"}

// history is all that the operators were told.
type history struct {
	// desk is held for reading during each call, so taking it makes the operators wait.
	desk sync.RWMutex

	mu    sync.Mutex
	began time.Time
	// weights counts the weights given out.
	weights    int
	operations []porcupine.Operation
	// acknowledged is the highest version in a reply, and versions what each has stood for.
	acknowledged uint64
	versions     map[uint64]registry.Settings
}

func newHistory() *history {
	return &history{began: time.Now(), versions: map[uint64]registry.Settings{}}
}

// access is a read or a write of one register.
type access struct {
	name   string
	write  bool
	weight float64
}

// operate reads and writes settings through nodes chosen at random.
func (f *fleet) operate(ctx context.Context, random *rand.Rand) {
	for pause(ctx, time.Duration(random.IntN(400))*time.Millisecond) {
		h, hc := f.hosts[random.IntN(len(f.hosts))], &api.Write{Name: sim.Name(random.IntN(2)), Force: true}
		f.history.desk.RLock()
		switch draw := random.IntN(10); {
		case draw < 4:
			_ = f.weigh(h, registers[random.IntN(len(registers))])
		case draw < 8:
			_, _ = f.order(h, "settings", nil)
		case draw < 9:
			_, _ = f.order(h, "drain", hc)
		default:
			_, _ = f.order(h, "undrain", hc)
		}
		f.history.desk.RUnlock()
	}
}

func (f *fleet) weigh(h *host, name string) error {
	f.history.mu.Lock()
	f.history.weights++
	weight := 2 + float64(f.history.weights)/1e6
	f.history.mu.Unlock()
	_, err := f.order(h, "weight", &api.Write{Name: name, Weight: weight})
	return err
}

// order makes one call that goes through the log, and enters it in the history.
func (f *fleet) order(h *host, route string, write *api.Write) (registry.Settings, error) {
	past := f.history
	past.mu.Lock()
	called, least := int64(time.Since(past.began)), past.acknowledged
	past.mu.Unlock()

	settings, err := ask[registry.Settings](h, route, write)
	returned := int64(time.Since(past.began))
	switch {
	case err != nil:
		returned = math.MaxInt64 // it may take effect at any later time
		f.count(func(t *tally) { t.failed++ })
	case write == nil:
		f.count(func(t *tally) { t.reads++ })
	default:
		least++
		f.count(func(t *tally) { t.writes++ })
	}
	if err == nil {
		if f.observe(h, settings); settings.Version < least {
			f.find(checkKept, "%s answered %s with version %d, where %d is the least possible", h, route, settings.Version, least)
		}
	}

	past.mu.Lock()
	defer past.mu.Unlock()
	past.acknowledged = max(past.acknowledged, settings.Version)
	enter := func(a access) {
		past.operations = append(past.operations, porcupine.Operation{Input: a, Call: called, Return: returned})
	}
	if route == "weight" {
		enter(access{write.Name, true, write.Weight})
	} else if err == nil {
		for _, name := range registers {
			enter(access{name, false, settings.Weight(name)})
		}
	}
	return settings, err
}

// observe checks that a version means the same on every node and at all times.
// A lost write shows here even if a later one would have replaced it.
func (f *fleet) observe(h *host, settings registry.Settings) {
	f.history.mu.Lock()
	defer f.history.mu.Unlock()
	settings.Generation = 0 // a recovery raises it, and must change nothing else
	if earlier, seen := f.history.versions[settings.Version]; seen && !reflect.DeepEqual(earlier, settings) {
		f.find(checkKept, "%s has %+v, which was %+v", h, settings, earlier)
	}
	f.history.versions[settings.Version] = settings
}

var register = porcupine.Model{
	Init: func() any { return 1.0 },
	Step: func(state, input, _ any) (bool, any) {
		a := input.(access)
		return a.write || a.weight == state, a.weight
	},
}

// checkHistory checks the history so far, and begins that of a new fleet.
func (f *fleet) checkHistory() {
	past := f.history
	past.mu.Lock()
	defer past.mu.Unlock()
	read := map[float64]bool{}
	for _, operation := range past.operations {
		if a := operation.Input.(access); !a.write {
			read[a.weight] = true
		}
	}
	for _, name := range registers {
		// A failed write that nobody read fits in at the end, and would only slow the search.
		operations := slices.DeleteFunc(slices.Clone(past.operations), func(operation porcupine.Operation) bool {
			a := operation.Input.(access)
			return a.name != name || operation.Return == math.MaxInt64 && !read[a.weight]
		})
		if result := porcupine.CheckOperationsTimeout(register, operations, time.Minute); result != porcupine.Ok {
			f.find(checkLinearizable, "%d operations on %q: %s", len(operations), name, result)
		}
	}
	past.operations, past.acknowledged = nil, 0
	clear(past.versions)
}
