// Package registry is the state machine that Raft replicates: the running
// match, the operators' settings and the latest events. It does no I/O and
// reads no clock, so the same entries always give the same state.
package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// format is that of log entries and snapshots. Each format only adds to the one before.
const format = 3

// Entry is one entry of the log. With nothing set, it is a read.
type Entry struct {
	// Settings replace earlier ones. Only a log that begins anew is given any:
	// a running node never sends its cached copy.
	Settings Settings `json:"settings,omitzero"`
	// Generation raises that of the settings.
	Generation uint64  `json:"generation,omitempty"`
	Match      *Match  `json:"match,omitempty"`
	Events     []Event `json:"events,omitempty"`
	Change     *Change `json:"change,omitempty"`
}

// Result is what Apply returns, as JSON.
type Result struct {
	Settings Settings `json:"settings"`
	// Refusal says why the entry changed nothing.
	Refusal string `json:"refusal,omitempty"`
	// Stamp is that of the committed match, and LastEvent the id of the last event.
	Stamp     Stamp  `json:"stamp,omitzero"`
	LastEvent uint64 `json:"last_event"`
}

// State is all that the registry holds. Callers share it and must not change it.
type State struct {
	Match    Match    `json:"match"`
	Settings Settings `json:"settings"`
	Events   []Event  `json:"events"`
}

// Registry is safe for concurrent use, and its zero value is empty.
type Registry struct {
	mu    sync.Mutex
	state State
}

// Encode returns the entry as Apply takes it.
func (e Entry) Encode() ([]byte, error) { return encode(e) }

// Apply takes one committed entry and returns its Result.
func (r *Registry) Apply(data []byte) []byte {
	entry, err := decode[Entry](data)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		err = r.state.apply(entry)
	}
	result := Result{Settings: r.state.Settings, Stamp: r.state.Match.Stamp, LastEvent: history(r.state.Events).lastID()}
	if err != nil {
		result.Refusal = err.Error()
	}
	encoded, _ := json.Marshal(result) // cannot fail: all of it came from JSON
	return encoded
}

func (s *State) apply(entry Entry) error {
	if entry.Settings.After(s.Settings) {
		s.Settings = entry.Settings
	}
	s.Settings.Generation = max(s.Settings.Generation, entry.Generation)
	if entry.Match != nil && entry.Match.Stamp.After(s.Match.Stamp) {
		s.Match = *entry.Match
	}
	for _, event := range entry.Events {
		s.Events = history(s.Events).with(event)
	}
	change := entry.Change
	if change == nil || history(s.Events).has(change.ID, 0) {
		return nil
	}
	settings, text, err := s.Settings.with(*change)
	if err != nil {
		return err
	}
	s.Settings = settings
	s.Events = history(s.Events).with(Event{
		Time: change.Time, Kind: EventKind(change.Action), Text: text, Name: change.Name, Source: change.ID,
	})
	return nil
}

// State returns the state after the entries applied so far.
func (r *Registry) State() State {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := r.state
	state.Events = slices.Clip(state.Events)
	return state
}

// Snapshot returns the state as Restore takes it.
func (r *Registry) Snapshot() ([]byte, error) { return encode(r.State()) }

// Restore replaces the state with a snapshot's, or empties it if given nil.
func (r *Registry) Restore(snapshot []byte) error {
	var state State
	if snapshot != nil {
		var err error
		state, err = decode[State](snapshot)
		if err != nil {
			return fmt.Errorf("cannot read the snapshot: %w", err)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state = state
	return nil
}

// envelope is the stored form of entries and snapshots.
type envelope[T any] struct {
	Format int `json:"format"`
	Data   T   `json:"data"`
}

func encode[T any](data T) ([]byte, error) {
	return json.Marshal(envelope[T]{format, data})
}

func decode[T any](stored []byte) (T, error) {
	var read envelope[T]
	err := json.Unmarshal(stored, &read)
	switch {
	case read.Format > format:
		err = fmt.Errorf("format %d, but this hcd reads %d; a newer hcd wrote it: upgrade this node", read.Format, format)
	case err == nil && read.Format < 1:
		err = errors.New("it names no format")
	}
	return read.Data, err
}
