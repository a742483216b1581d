package cluster

import (
	"io"

	"github.com/hashicorp/raft"
)

// fsm fits a StateMachine to Raft.
type fsm struct{ machine StateMachine }

func (f fsm) Apply(entry *raft.Log) any { return f.machine.Apply(entry.Data) }

func (f fsm) Snapshot() (raft.FSMSnapshot, error) {
	data, err := f.machine.Snapshot()
	return snapshot(data), err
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
