package host

import (
	"cmp"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"hcd/internal/supervisor"
)

// tracked is one target, and what the host knows of it.
type tracked struct {
	supervisor.Target
	games []Process
	// strangers are the processes of its name that were there before its start, while its port is not known.
	strangers []Process
	// commands has its start, and the hooks that it has.
	commands map[supervisor.Verb]*command

	ended     supervisor.Process
	endError  string
	tuneError string
}

func newTracked(target supervisor.Target, store *Store) *tracked {
	t := &tracked{Target: target, commands: map[supervisor.Verb]*command{}}
	lines := map[supervisor.Verb][]string{supervisor.Start: target.Start, supervisor.BeforeStart: target.BeforeStart, supervisor.AfterStart: target.AfterStart}
	for verb, line := range lines {
		if len(line) > 0 {
			entry := supervisor.Entry{Start: line, Dir: t.folder(), Env: target.Env}
			t.commands[verb] = &command{entry: entry, hide: target.Hide, output: store.outputPath(target, verb)}
		}
	}
	return t
}

// folder is where the game and its hooks start.
func (t *tracked) folder() string {
	if t.Dir == "" && filepath.IsAbs(t.Start[0]) {
		if _, err := Program(t.Entry); err == nil {
			return filepath.Dir(t.Start[0])
		}
	}
	return t.Dir
}

func (t *tracked) hasLostGame() bool {
	return slices.ContainsFunc(t.games, func(game Process) bool { return !alive(game.Process) })
}

// check drops the processes that have ended, and reports whether any game or command has.
func (t *tracked) check(hookLimit time.Duration, log *slog.Logger) (changed bool) {
	before := len(t.games)
	t.games = slices.DeleteFunc(t.games, func(game Process) bool { return !alive(game.Process) })
	changed = len(t.games) < before
	// A game that this supervisor started is about to give its exit code.
	if changed && t.commands[supervisor.Start].launch.Running && !t.HasLauncher() {
		time.Sleep(followUp)
	}
	for verb, c := range t.commands {
		if verb == supervisor.BeforeStart {
			c.endAfter(hookLimit)
		}
		if c.checkExit() {
			changed = true
			t.warnOfHook(verb, log)
		}
	}
	return changed
}

func (t *tracked) warnOfHook(verb supervisor.Verb, log *slog.Logger) {
	if c := t.commands[verb]; verb != supervisor.Start && c.launch.Error != "" {
		log.Warn(string(verb)+" failed: "+c.launch.Error, "for", t.String(), "output", c.output)
	}
}

// adopt takes the target's processes from a scan. One that lives on is not lost because it could not be read.
func (t *tracked) adopt(games []Process) {
	var own []Process
	for _, game := range games {
		isKnown := func(known Process) bool { return known.Process == game.Process }
		if i := slices.IndexFunc(t.games, isKnown); i >= 0 {
			own = append(own, t.games[i])
		} else if game.Is(t.Target) {
			// From here on its age runs on the monotonic clock, which nobody sets.
			game.Started = time.Now().Add(-max(0, time.Since(game.Started)))
			own = append(own, game)
		}
	}
	if len(own) > 0 {
		t.games = own
	}
}

func (t *tracked) local(scanned, starting bool) supervisor.Local {
	local := supervisor.Local{
		Scanned: scanned, TuneError: t.tuneError,
		Launch: t.commands[supervisor.Start].launch,
		Hook:   cmp.Or(t.commands[supervisor.BeforeStart], new(command)).launch,
	}
	for _, game := range t.games {
		local.Processes = append(local.Processes, game.Process)
		if game.Process == t.ended {
			local.EndError = t.endError
		}
	}
	if len(t.games) > 0 {
		game := t.games[0]
		local.Age = time.Since(game.Started)
		local.AutoInit = game.Command.AutoInit
		if starting {
			local.Windows = windowTitles(game.Process)
		}
	}
	return local
}
