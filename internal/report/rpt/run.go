package rpt

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"hcd/internal/english"
	"hcd/internal/game"
	"hcd/internal/history"
	"hcd/internal/redact"
	"hcd/internal/report"
	"hcd/registry"
)

// run gathers what a log says of one start of the program.
type run struct {
	report.Run
	// known says that some line shows a server's run, and hasHeader that an RPT's header began it.
	known, hasHeader bool
	// bootLines has a bit for each of those that the run has had.
	bootLines uint
	// client says that it is not a server's, and repeated that an earlier log had it.
	client, repeated bool
	// begun is the clock's reading at its start, and clock its time of day if the log has no date.
	begun     int
	clock     *time.Duration
	queryPort int

	errors scriptErrors
	// mission is the name of the one that a console log says is loaded.
	mission string
	// loaded is when CBA last saw a mission load. It dates a match whose lines have no stamps.
	loaded time.Time
	// players holds the names that the engine has given to connections' ids.
	players map[string]string
	// These count lines that are left out.
	configFaults, missingScripts, playersFigures int
}

// launch tells one run from all others.
type launch struct {
	unix    int64
	command string
}

// hasStart reports whether the log has the run from its start.
func (r *run) hasStart() bool { return r.hasHeader || r.bootLines != 0 }

// bootLines are those that a server prints once as it starts. In a log with no header, a repeat is a new run.
var bootLines = []string{
	"Dedicated host created",
	"Host identity created",
	"Game Port: ",
	"Initializing Steam server - ",
	"Arma 3 Console version ",
	"ArmA 2 OA Console version ",
}

// runLine takes a line about the program as a whole, and reports whether it was one.
func (r *Reader) runLine(line []byte) bool {
	switch line[0] {
	case '=':
		if command, found := cutPrefix(line, "== "); found {
			r.log.command = append(r.log.command[:0], command...)
		}
		return true
	case 'C':
		if date, found := cutPrefix(line, "Current time:"); found {
			r.header(date)
			return true
		}
	case 'V':
		if rest, found := cutPrefix(line, "Version"); found && r.run.Version == "" {
			r.run.Version = version(bytes.TrimLeft(rest, ": "))
		}
	case 'E', 'F':
		r.crashLine(line)
	case 'W':
		if hasPrefix(line, "Warning Message: Script ") && hasSuffix(line, " not found") {
			r.run.missingScripts++
		}
	case 'B':
		// It may be the first line of the next run, and so is no sign that this one lasted.
		return hasPrefix(line, "BattlEye Server: Initialized")
	case 'A', 'D', 'G', 'H', 'I':
		r.bootLine(line)
	}
	return false
}

var versionNumber = regexp.MustCompile(`^\d\.\d{1,3}(\.\d{1,7})?\b`)

func version(text []byte) string { return string(versionNumber.Find(text)) }

// header begins the run of an RPT's header.
func (r *Reader) header(date []byte) {
	r.run.Remnant = !r.run.hasStart()
	r.endRun(history.Stopped)
	arguments := game.SplitCommand(string(r.log.command))
	role := game.ReadCommand(arguments).Role
	r.words.setPasswords(redact.Passwords(arguments, nil))
	r.log.clock = launchClock(date)
	r.log.lastSign = r.log.clock.elapsed()
	r.run = run{known: true, hasHeader: true, client: role == game.HC || role == game.Player, begun: r.log.lastSign}
	r.run.Started = r.log.clock.time()
	r.run.repeated = r.isRepeated(launch{unix: r.run.Started.Unix(), command: string(r.log.command)})
	r.log.command = r.log.command[:0]
}

// isRepeated notes a launch, and reports whether another log had it. Archives are often copies of a log that grows.
func (r *Reader) isRepeated(l launch) bool {
	const mostRemembered = 2000
	if r.listener == nil || r.run.Started.IsZero() {
		return false
	}
	if number, seen := r.launches[l]; seen {
		return number != r.log.number
	}
	if len(r.launches) >= mostRemembered {
		clear(r.launches)
	}
	r.launches[l] = r.log.number
	return false
}

func (r *Reader) bootLine(line []byte) {
	kind := slices.IndexFunc(bootLines, func(start string) bool { return hasPrefix(line, start) })
	if kind < 0 {
		return
	}
	seen := r.run.bootLines&(1<<kind) != 0
	r.run.Remnant = !r.run.hasStart() && r.run.FPS != nil
	if !r.run.hasHeader && (seen || r.run.Remnant) {
		r.endRun(history.Stopped)
	}
	r.noteRun()
	r.run.bootLines |= 1 << kind
	if port, _, found := leadingNumber(after(line, "Steam Query Port: ")); found && port < 1<<16 {
		r.run.queryPort = port
	}
	if r.run.Version == "" {
		r.run.Version = version(after(line, " Console version "))
	}
}

// noteRun is called for a line that only a game writes. In a log with no header, the first begins a run.
func (r *Reader) noteRun() {
	if !r.run.known {
		r.run.known = true
		r.run.begun = r.log.clock.elapsed()
		r.run.Started = r.log.clock.now()
		r.run.clock = r.log.clock.undated()
	}
}

var (
	exception    = regexp.MustCompile(`^Exception code: (?:0x)?([0-9A-Fa-f]{8})\b(?:.* at ([0-9A-Fa-f]{1,16})\b)?`)
	faultAddress = regexp.MustCompile(`^Fault address: +[0-9A-Fa-f]+ +[0-9A-Fa-f]+:[0-9A-Fa-f]+ +(?:.*[\\/])?(.+)$`)
)

// crashLine reads "Exception code: C0000005 ACCESS_VIOLATION at 1BD2262B", and then "Fault address:  1BD2262B 01:0002162B PATH".
// The first of each counts, since writing the report of a crash can crash too.
func (r *Reader) crashLine(line []byte) {
	crash := r.run.Crash
	switch {
	case crash == nil && hasPrefix(line, "Exception code: "):
		if parts := exception.FindSubmatch(line); parts != nil {
			r.noteRun()
			r.run.Crash = &registry.Crash{Code: strings.ToUpper(string(parts[1])), Address: string(parts[2])}
		}
	case crash != nil && crash.Module == "" && hasPrefix(line, "Fault address: "):
		if parts := faultAddress.FindSubmatch(line); parts != nil {
			crash.Module = r.words.text(parts[1])
		}
	}
}

// snapshot returns the run in hand with some of its script errors.
func (r *Reader) snapshot(errors errorCounts) registry.Run {
	run := r.run.Run.Run
	run.File = r.log.name
	run.ScriptErrors = errors.list(r.lastRPTRun)
	if run.Crash != nil {
		run.Crash = new(*run.Crash)
	}
	return run
}

// endRun passes on the run in hand. state is what became of its last match, unless that has ended.
func (r *Reader) endRun(state history.State) {
	r.endError()
	if r.run.Crash != nil {
		state = history.Stopped
	}
	r.endMatch(state, true)
	switch {
	case !r.run.known:
	case r.run.client:
		r.log.clientRuns++
	case r.run.repeated:
		r.log.repeatedRuns++
	default:
		r.passOnRun()
	}
	r.run = run{}
}

func (r *Reader) passOnRun() {
	r.log.sawServer = true
	whole := r.run.Run
	whole.Run = r.snapshot(r.run.errors.inRun)
	whole.Notes = r.run.notes()
	if r.log.clock.stamped {
		whole.Minutes = new((max(0, r.log.lastSign-r.run.begun) + 30) / 60)
	}
	if r.run.hasHeader || r.run.hasStart() && len(whole.ScriptErrors) > 0 {
		r.lastRPTRun = &whole.Run
	}
	if r.listener != nil {
		r.listener.AddRun(whole)
	}
}

func (r *run) notes() (notes []string) {
	if r.Remnant {
		notes = append(notes, "The start of this run is not in the file, so it is not counted among the runs.")
	} else if !r.hasHeader {
		notes = append(notes, "This is a console log or an extract, so it may lack crashes and script errors. The whole RPT log has them.")
	}
	note := func(count int, noun, what string) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf("Not counted: %s %s.", english.Count(count, noun), what))
		}
	}
	note(r.errors.unlisted, "more script error", fmt.Sprintf("after the first %d places", mostErrors))
	note(r.missingScripts, "warning", "that a script was not found")
	note(r.configFaults, "line", "about faults in config files")
	note(r.playersFigures, "line", "of players' fps")
	return notes
}
