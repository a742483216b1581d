package logstore

import (
	"cmp"
	"io"

	"github.com/hashicorp/raft"
)

// Machine is cluster.StateMachine.
type Machine interface {
	Apply(entry []byte) (result []byte)
	Snapshot() ([]byte, error)
	Restore(snapshot []byte) error
}

// FSM fits a Machine to Raft. It stands still once the store is found
// damaged, since it may have missed an entry.
type FSM struct {
	Machine Machine
	Store   *Store
}

// Apply returns the machine's result, or an error.
func (f FSM) Apply(entry *raft.Log) any {
	if err := f.Store.Damage(); err != nil {
		return err
	}
	return f.Machine.Apply(entry.Data)
}

func (f FSM) Snapshot() (raft.FSMSnapshot, error) {
	data, err := f.Machine.Snapshot()
	return snapshot(data), cmp.Or(f.Store.Damage(), err)
}

func (f FSM) Restore(source io.ReadCloser) error {
	data, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	return f.Machine.Restore(data)
}

type snapshot []byte

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	if _, err := sink.Write(s); err != nil {
		return err // Raft cancels the sink
	}
	return sink.Close()
}

func (snapshot) Release() {}
