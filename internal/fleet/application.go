package fleet

import (
	"encoding/json"
	"time"

	"hcd/registry"
)

// application is the fleet as the cluster calls it.
type application struct{ *Fleet }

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

func (a application) NodeChanged(name string, alive bool) {
	event := registry.Event{Kind: "node-up", Name: name, Text: "node " + name + " is up"}
	if !alive {
		event.Kind, event.Text = "node-down", "node "+name+" is down"
	}
	herald := a.node.Eldest()
	a.change(func(now time.Time) {
		if !alive {
			a.tracker.NodeLost(name)
		}
		if event.Time = now; herald {
			a.raise(event)
		}
	})
}
