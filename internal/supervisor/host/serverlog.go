package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hcd/internal/game"
	"hcd/internal/report/rpt"
	"hcd/registry"
)

// serverLog follows the log of the game server's present run, and archives it afterwards.
type serverLog struct {
	// configured is the setting `log`, and path the file of this run once that has been found.
	configured string
	path       string
	port       int
	keep       int
	// since is when the run began. A file that has not been written since is of an earlier one.
	since time.Time

	tail *rpt.Tail
	// run is nil until the log has been read.
	run       *registry.Run
	queryPort int
}

// begin forgets the last run.
func (l *serverLog) begin(since time.Time) {
	*l = serverLog{configured: l.configured, port: l.port, keep: l.keep, since: since}
}

// find looks for the run's log in the folder where the game writes it.
func (l *serverLog) find(command game.Command, folder string) {
	if l.configured != "" {
		l.path = l.configured
	}
	if l.path != "" {
		return
	}
	entries, _ := os.ReadDir(folder) // it may not exist yet
	// The names of Arma 3's logs end in their time. Its HCs and other servers may write to the same folder.
	for _, entry := range slices.Backward(entries) {
		path := filepath.Join(folder, entry.Name())
		isOnlyLog := strings.EqualFold(entry.Name(), game.ProgramName(command.Program)+".rpt")
		if command.IsLog(entry.Name()) && l.isOfThisRun(path) && (isOnlyLog || l.hasOwnHeader(path)) {
			l.path = path
			return
		}
	}
}

func (l *serverLog) isOfThisRun(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.ModTime().After(l.since.Add(-coarseClock))
}

// hasOwnHeader reports whether the command line at the top of a log is that of this server.
func (l *serverLog) hasOwnHeader(path string) bool {
	const longestHeader = 40 << 10
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, longestHeader))
	header, _, complete := strings.Cut(string(head), "Current time:")
	command := game.ReadCommand(game.SplitCommand(header))
	return complete && command.Role != game.HC && cmp.Or(command.Port, game.DefaultPort) == l.port
}

func (l *serverLog) read() {
	if l.tail == nil {
		if !l.isOfThisRun(l.path) {
			return
		}
		l.tail = rpt.NewTail(l.path, l.previousRun())
	}
	if l.tail.Update() == nil {
		l.run = new(l.tail.Run())
		l.queryPort = l.tail.QueryPort()
	}
}

// previousRun tells which script errors are new.
func (l *serverLog) previousRun() *registry.Run {
	archived := archivedIn(l.archiveFolder())
	if len(archived) == 0 {
		return nil
	}
	run, err := rpt.LastRun(archived[len(archived)-1])
	if err != nil {
		return nil
	}
	return &run
}

// archiveFolder is beside the log, so that a move copies nothing.
func archiveFolder(logFolder string, port int) string {
	return filepath.Join(logFolder, fmt.Sprint("hcd-logs-", port))
}

func (l *serverLog) archiveFolder() string { return archiveFolder(filepath.Dir(l.path), l.port) }

// archiveStamp begins the name of an archived log. It is in UTC, so that the names sort by time.
const archiveStamp = "2006-01-02_15-04-05.000Z"

// firstMark is in the name of the first log that is archived. That one may hold all the operator's earlier runs, so it is never deleted.
const firstMark = "_first_"

// archivedIn lists the logs that hcd has put away, oldest first, and no file of anyone else's.
func archivedIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		stamp, _, _ := strings.Cut(entry.Name(), "Z_")
		if _, err := time.Parse(archiveStamp, stamp+"Z"); err == nil {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// archive moves the log of a run that has ended, and deletes the oldest beyond keep_logs. With 0 it does neither.
func (l *serverLog) archive() error {
	info, err := os.Stat(l.path)
	if l.keep == 0 || errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	if err == nil {
		err = os.MkdirAll(l.archiveFolder(), 0o755)
	}
	if err != nil {
		return err
	}
	older := archivedIn(l.archiveFolder())
	mark := "_"
	if len(older) == 0 {
		mark = firstMark
	}
	name := info.ModTime().UTC().Format(archiveStamp) + mark + filepath.Base(l.path)
	if err := os.Rename(l.path, filepath.Join(l.archiveFolder(), name)); err != nil {
		return err
	}
	older = slices.DeleteFunc(older, func(path string) bool { return strings.Contains(filepath.Base(path), "Z"+firstMark) })
	for _, path := range older[:max(0, len(older)+1-l.keep)] {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
