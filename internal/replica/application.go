package replica

import (
	"encoding/json"
	"slices"
	"time"

	"hcd/registry"
)

// application is the fleet as the cluster calls it.
type application struct{ *Replica }

func (a application) Apply(entry []byte) []byte {
	defer a.followRegistry()
	return a.registry.Apply(entry)
}

func (a application) Snapshot() ([]byte, error) { return a.registry.Snapshot() }

func (a application) Restore(snapshot []byte) error {
	defer a.followRegistry()
	return a.registry.Restore(snapshot)
}

// followRegistry takes what is committed, wherever gossip has not been quicker.
func (a application) followRegistry() {
	state := a.registry.State()
	a.hear(message{Settings: state.Settings, Match: &state.Match})
}

func (a application) Greeting() []byte { return a.whole().encode() }

func (a application) Hear(data []byte) {
	var m message
	if err := json.Unmarshal(data, &m); err != nil {
		a.log.Debug("cannot read another node's message", "error", err)
		return
	}
	a.hear(m)
}

// NodeChanged raises its event only on the eldest node, so that the fleet has it once.
func (a application) NodeChanged(name string, alive bool) {
	// Of nodes that die together, the eldest may be missed last, and has then told of none.
	const together = 5 * time.Second
	eldest := a.node.Eldest()
	a.change(func(now time.Time) {
		a.untold = slices.DeleteFunc(a.untold, func(e registry.Event) bool {
			return alive || now.Sub(e.Time) > together || e.Kind == "node-up"
		})
		event := registry.Event{Time: now, Kind: "node-up", Name: name, Text: "node " + name + " is up"}
		if !alive {
			event.Kind, event.Text = "node-down", "node "+name+" is down"
			a.tracker.NodeLost(name)
		}
		if a.untold = append(a.untold, event); eldest {
			for _, event := range a.untold {
				a.raise(event)
			}
			a.untold = nil
		}
	})
}
