package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hcd/internal/game"
	"hcd/internal/protocol/literal"
)

// MaxCPU is the last core of an affinity mask on Windows.
const MaxCPU = 63

// Priorities lists the values of Entry.Priority, lowest first.
var Priorities = []string{"idle", "below-normal", "normal", "above-normal", "high"}

// Entry says how to start one game, and how to know its process.
type Entry struct {
	Start []string
	Dir   string
	Env   []string
	// Program is the game, if Start is a launcher.
	Program string
	// Port is the game server's. It is 0 if the file does not give it.
	Port     int
	CPUs     []int
	Priority string
	// BeforeStart runs before every start, and AfterStart once the game's process is there.
	BeforeStart []string
	AfterStart  []string
}

// HC is an entry under supervisor.hcs.
type HC struct {
	Name string
	Entry
}

// Server is the entry supervisor.server.
type Server struct {
	Entry
	// Query is the address of its Steam query, and Log its log's file. Each is found if it is empty.
	Query string
	Log   string
	// StartWithin is the time from a start to the first sign of life.
	StartWithin time.Duration
	// KillAfter is how long both signs of a frozen server must last.
	KillAfter time.Duration
	// HCsAfter is the time from a running mission to the first HC's start.
	HCsAfter  time.Duration
	RestartAt Schedule
	// RestartWithin is how long a planned restart waits for a good moment.
	RestartWithin     time.Duration
	RestartAfterMatch bool
	KeepLogs          int
}

// NewServer returns a server's entry with the shipped settings.
func NewServer(entry Entry) *Server {
	return &Server{
		Entry:         entry,
		StartWithin:   15 * time.Minute,
		KillAfter:     5 * time.Minute,
		HCsAfter:      15 * time.Second,
		RestartWithin: 2 * time.Hour,
		KeepLogs:      30,
	}
}

// HasLauncher reports whether Start runs another program than the game.
func (e Entry) HasLauncher() bool { return e.Program != "" && !e.IsGame(e.Start[0]) }

// Game returns the program whose process is the game.
func (e Entry) Game() string { return cmp.Or(e.Program, e.Start[0]) }

// IsGame reports whether a program has the file name of the entry's game.
func (e Entry) IsGame(program string) bool {
	return game.ProgramName(program) == game.ProgramName(e.Game())
}

func (e Entry) portOr(usual int) int { return cmp.Or(e.Port, game.ReadCommand(e.Start).Port, usual) }

// String keeps passwords out of whatever prints an HC.
func (h HC) String() string { return h.Name }

// String gives the server's command and its chief settings, with no password.
func (s *Server) String() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%s; start_within %v; kill_after %v; hcs_after %v; restart_at %v; restart_within %v; restart_after_match %v; keep_logs %d",
		s.Command(), s.StartWithin, s.KillAfter, s.HCsAfter, s.RestartAt, s.RestartWithin, s.RestartAfterMatch, s.KeepLogs)
}

// Faults says what is wrong with an entry, by key. It quotes nothing that may hold a password.
type Faults map[string]string

func (f Faults) check(ok bool, key, fault string) {
	if !ok && f[key] == "" {
		f[key] = key + " " + fault
	}
}

// faults takes an example of a right start, whose first item is the game.
func (e Entry) faults(example ...string) Faults {
	faults := Faults{}
	isVariable := func(entry string) bool { return strings.Index(entry, "=") > 0 }
	faults.check(!slices.ContainsFunc(e.Env, func(entry string) bool { return !isVariable(entry) }), "env", "takes NAME=value items, such as [SteamAppId=33930]")
	faults.check(e.Priority == "" || slices.Contains(Priorities, e.Priority), "priority", fmt.Sprintf("is %q, not one of %s", e.Priority, strings.Join(Priorities, ", ")))
	faults.check(e.Port >= 0 && e.Port < 1<<16-1, "port", "takes the game server's port, such as 2302")
	faults.check(len(e.BeforeStart) == 0 || e.BeforeStart[0] != "", "before_start", "must begin with a program")
	faults.check(len(e.AfterStart) == 0 || e.AfterStart[0] != "", "after_start", "must begin with a program")
	if len(e.Start) == 0 || e.Start[0] == "" {
		faults["start"] = fmt.Sprintf("start is missing: give the program and its arguments, such as [%s]", strings.Join(example, ", "))
		return faults
	}
	asOneLine := game.ReadCommand(game.SplitCommand(e.Start[0]))
	faults.check(asOneLine.Name == "" && asOneLine.Port == 0 && asOneLine.Config == "", "start",
		"is a list: put it in square brackets, with a comma after the program and after each argument")
	program := game.ProgramName(e.Start[0])
	isBatchFile := strings.HasSuffix(program, ".cmd") || strings.HasSuffix(program, ".bat")
	faults.check(!isBatchFile || e.HasLauncher(), "start", fmt.Sprintf("is a batch file, so name the game that it starts: add `program: %s`", example[0]))
	started := game.ReadCommand(e.Start).Port
	faults.check(e.Port == 0 || started == 0 || started == e.Port, "port", fmt.Sprintf("is %d, but start has -port=%d", e.Port, started))
	return faults
}

// Faults says what is wrong with an HC's entry.
func (h HC) Faults() Faults {
	faults := h.faults("ArmA2OA.exe", "-client", "-name=HC-1")
	faults.check(h.Name != "", "name", "is missing: give the HC's name in the game, such as HC-1")
	faults.check(h.Name == literal.Name(h.Name), "name", fmt.Sprintf("must be up to %d bytes of plain text, with no quotes around it", literal.MaxText))
	if h.Name == "" || faults["start"] != "" || h.HasLauncher() {
		return faults
	}
	named := literal.Name(game.ReadCommand(h.Start).Name)
	faults.check(named != "", "start", fmt.Sprintf("lacks the argument -name=%s, by which the process is found; if it is a launcher, name the game in `program`", h.Name))
	faults.check(named == h.Name, "start", fmt.Sprintf("has -name=%s, but this entry is for %s", named, h.Name))
	return faults
}

// Faults says what is wrong with the server's entry.
func (s *Server) Faults() Faults {
	faults := s.faults("arma2oaserver.exe", "-port=2302", "-config=server.cfg", "-autoInit")
	faults.check(game.ReadCommand(s.Start).Role != game.HC, "start", "has -client, so it starts an HC: list it under supervisor.hcs")
	faults.check(s.Query == "" || isAddress(s.Query), "query", "takes an address and a port, such as 127.0.0.1:2303")
	faults.check(s.StartWithin > 0, "start_within", "must be above zero")
	faults.check(s.KillAfter > 0, "kill_after", "must be above zero")
	faults.check(s.HCsAfter >= 0, "hcs_after", "must be zero or more")
	faults.check(s.RestartWithin >= 0 && s.RestartWithin <= 24*time.Hour, "restart_within", "must be from 0s to 24h")
	faults.check(s.KeepLogs >= 0, "keep_logs", "must be zero or more")
	return faults
}

func isAddress(address string) bool {
	colon := strings.LastIndex(address, ":")
	port, err := strconv.ParseUint(address[colon+1:], 10, 16)
	return colon > 0 && err == nil && port > 0
}
