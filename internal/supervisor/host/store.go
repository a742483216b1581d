package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"hcd/internal/supervisor"
	"hcd/internal/wholefile"
)

// format is the version of the state file.
const format = 1

type stateFile struct {
	Format int `json:"format"`
	supervisor.Memory
	hostState
}

// hostState is what the host remembers beside the machine.
type hostState struct {
	// Commands are the starts and hooks that still run, by their target's name.
	Commands map[string]map[supervisor.Verb]supervisor.Process `json:"commands,omitempty"`
	// Ports are those that were learned of HCs whose entries lack one.
	Ports map[string]int `json:"ports,omitempty"`
	// Log is that of the game server's latest run.
	Log string `json:"log,omitempty"`
}

// Store is a supervisor's state folder.
type Store struct {
	dir   string
	id    string
	lock  *flock.Flock
	saved []byte
}

// Peek opens a state folder for a dry run, which changes nothing in it.
func Peek(dir string) *Store { return &Store{dir: dir} }

// Open takes a state folder for this supervisor alone, until Close or the process's end.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked := false
	if err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the supervisor's folder %s: %w; choose another with supervisor.state_dir", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another supervisor is already running with the folder %s: stop it first, or, if it is another node's, give this one its own supervisor.state_dir", dir)
	}
	hostname, _ := os.Hostname()
	return &Store{dir: dir, id: dir + " on " + hostname, lock: lock}, nil
}

// Close lets another supervisor have the folder.
func (s *Store) Close() error {
	if s.readOnly() {
		return nil
	}
	return s.lock.Close()
}

// LogFile returns where the supervisor should log, or "" in a dry run.
func (s *Store) LogFile() string {
	if s.readOnly() {
		return ""
	}
	return LogFile(s.dir)
}

// LogFile returns the log in a state folder.
func LogFile(dir string) string { return filepath.Join(dir, "supervisor.log") }

func (s *Store) readOnly() bool    { return s.lock == nil }
func (s *Store) statePath() string { return filepath.Join(s.dir, "state.json") }

// outputPath is output-NAME.log for an HC's start, before_start-NAME.log for its hook, and has no name for the server.
func (s *Store) outputPath(target supervisor.Target, verb supervisor.Verb) string {
	name := string(verb)
	if verb == supervisor.Start {
		name = "output"
	}
	if !target.IsServer() {
		name += "-" + url.QueryEscape(target.Name)
	}
	return filepath.Join(s.dir, name+".log")
}

// load does without a damaged file: all that it costs is patience, and a count of restarts.
func (s *Store) load(log *slog.Logger) (state stateFile, err error) {
	data, err := os.ReadFile(s.statePath())
	if errors.Is(err, fs.ErrNotExist) {
		return state, nil
	} else if err != nil {
		return state, fmt.Errorf("cannot read the supervisor's state: %w", err)
	}
	err = json.Unmarshal(data, &state)
	if state.Format > format {
		return state, fmt.Errorf("%s has format %d, and this hcd reads %d: upgrade hcd, or delete that file", s.statePath(), state.Format, format)
	} else if err != nil {
		log.Warn("the supervisor's state is damaged, so it starts without it", "file", s.statePath(), "error", err)
		return stateFile{}, nil
	}
	return state, nil
}

// save writes only what has changed.
func (s *Store) save(memory supervisor.Memory, host hostState) error {
	data, err := json.Marshal(stateFile{format, memory, host})
	if err != nil || s.readOnly() || bytes.Equal(data, s.saved) {
		return err
	}
	if err := wholefile.Write(s.statePath(), data, 0o600); err != nil {
		return err
	}
	s.saved = data
	return nil
}
