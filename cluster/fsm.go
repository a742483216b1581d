package cluster

import (
	"cmp"
	"io"

	"github.com/hashicorp/raft"
)

// fsm fits a StateMachine to Raft. It stands still once the store is found
// damaged, since it may have missed an entry.
type fsm struct {
	machine StateMachine
	store   *store
}

// Apply returns the machine's result, or an error.
func (f fsm) Apply(entry *raft.Log) any {
	if err := f.store.damage(); err != nil {
		return err
	}
	return f.machine.Apply(entry.Data)
}

func (f fsm) Snapshot() (raft.FSMSnapshot, error) {
	data, err := f.machine.Snapshot()
	return snapshot(data), cmp.Or(f.store.damage(), err)
}

func (f fsm) Restore(source io.ReadCloser) error {
	data, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	return f.machine.Restore(data)
}

type snapshot []byte

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	if _, err := sink.Write(s); err != nil {
		return err // Raft cancels the sink
	}
	return sink.Close()
}

func (snapshot) Release() {}
