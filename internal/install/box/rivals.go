package box

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/host"
)

// Autostart is a service, a scheduled task or the like, which is turned on.
type Autostart struct {
	// Kind is such as "service".
	Kind string
	Name string
	// TurnOff says how to turn it off.
	TurnOff string

	// command may be several lines, and may hold a password.
	command string
	dir     string
}

// endsItsGame follows a command that stops a service.
const endsItsGame = "; do that while nobody plays, since it ends any game that the service has started"

// keepsItsTime follows the way to turn off something that runs at set times.
const keepsItsTime = "; if it is your daily restart, put its time into supervisor.server.restart_at"

// Rival is something of the system's that starts or ends the same programs as the supervisor.
type Rival struct {
	Autostart
	// Starts and EndsByName each name a program. One of them may be empty.
	Starts     string
	EndsByName string
}

func rivalsAmong(autostarts []Autostart, targets []supervisor.Target) (rivals []Rival) {
	for _, autostart := range autostarts {
		if isRunBySupervisor(autostart, targets) {
			continue
		}
		run := readScripts(autostart.command, autostart.dir)
		rival := Rival{Autostart: autostart, Starts: run.starts(targets), EndsByName: run.endsByName(targets)}
		if rival.Starts != "" || rival.EndsByName != "" {
			rivals = append(rivals, rival)
		}
	}
	return rivals
}

// loop matches how batch files, PowerShell and shells go round.
var loop = regexp.MustCompile(`(?i)\bgoto\b|\b(while|until)\b`)

// loopsAround returns the scripts that have started these games, still run, and may start them again.
func loopsAround(games []host.Process) (found []Autostart) {
	for _, g := range games {
		pid, _ := (&process.Process{Pid: int32(g.PID)}).Ppid()
		parent := &process.Process{Pid: pid}
		script := Autostart{Kind: "script in process", Name: strconv.Itoa(int(pid)), TurnOff: "end that process, and do not start it again"}
		script.command, _ = parent.Cmdline()
		script.dir, _ = parent.Cwd()
		if slices.ContainsFunc(readScripts(script.command, script.dir), loop.MatchString) && !slices.Contains(found, script) {
			found = append(found, script)
		}
	}
	return found
}

// isRunBySupervisor recognises an entry such as start: [schtasks, /Run, /TN, HC1].
func isRunBySupervisor(autostart Autostart, targets []supervisor.Target) bool {
	return slices.ContainsFunc(targets, func(t supervisor.Target) bool {
		return slices.ContainsFunc(slices.Concat(t.Start, t.BeforeStart, t.AfterStart), func(argument string) bool {
			return strings.EqualFold(strings.TrimPrefix(argument, `\`), autostart.Name)
		})
	})
}

const (
	// maxScript and maxScripts bound what is read for one command.
	maxScript  = 256 << 10
	maxScripts = 32
)

// lines are those of a command, and of the scripts that it runs, without comments.
type lines []string

var (
	comment    = regexp.MustCompile(`(?is)<#.*?#>|(?m:^\s*(?:#|::|@?rem\b|@?echo\b)[^\n]*)`)
	scriptName = regexp.MustCompile(`(?i)\.(cmd|bat|ps1|vbs|sh|py)$`)
	// ownFolder is how a script names the folder that it lies in.
	ownFolder = regexp.MustCompile(`(?i)^(%~dp0|\$PSScriptRoot)[\\/]?`)
	// wordBreak also splits a quoted command, so it cuts a path with spaces. Its last part is still the file's name.
	wordBreak = regexp.MustCompile(`[\s"'=,;()|&]+`)
)

// readScripts follows a command into each script that it names, and those into theirs.
func readScripts(command, dir string) (all lines) {
	var read []string
	var follow func(text, dir string)
	follow = func(text, dir string) {
		for line := range strings.Lines(comment.ReplaceAllString(text, "")) {
			all = append(all, line)
			for _, word := range slices.Concat(game.SplitCommand(line), wordBreak.Split(line, -1)) {
				path := ownFolder.ReplaceAllString(strings.Trim(word, `'`), "")
				if !filepath.IsAbs(path) {
					path = filepath.Join(dir, path)
				}
				if len(read) == maxScripts || slices.Contains(read, path) {
					continue
				}
				if script, ok := readScript(word, path); ok {
					read = append(read, path)
					follow(script, filepath.Dir(path))
				}
			}
		}
	}
	follow(command, dir)
	return all
}

// readScript reads the file that a word names, if that is a script.
func readScript(word, path string) (text string, ok bool) {
	byName := scriptName.MatchString(path)
	if !filepath.IsAbs(path) || !byName && !strings.Contains(word, "/") {
		return "", false
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxScript || !byName && info.Mode()&0o111 == 0 {
		return "", false
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", false
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return string(content), err == nil && (byName || bytes.HasPrefix(content, []byte("#!")))
}

// programIn returns the file name of the first target's game that a line names, or "".
func programIn(line string, targets []supervisor.Target) string {
	for _, word := range wordBreak.Split(line, -1) {
		for _, target := range targets {
			if target.IsGame(word) {
				return word[strings.LastIndexAny(word, `/\`)+1:]
			}
		}
	}
	return ""
}

var (
	gameArgument = regexp.MustCompile(`(?i)[\s"'](-config=|-connect=|-port=|-par=|-client\b|-autoInit\b)`)
	portArgument = regexp.MustCompile(`(?i)[\s"']-port="?(\d+)`)
	// killByName leaves out a command that also picks by window title or by arguments.
	killByName = regexp.MustCompile(`(?i)\btaskkill\b.*[/-]im\b|\bStop-Process\b.*-(Process)?Name\b|\bGet-Process\b.*\|\s*Stop-Process\b|\bkillall\b|\bpkill\b`)
	narrowed   = regexp.MustCompile(`(?i)[/-]fi\b|\bWhere(-Object)?\b|-port=|-name=`)
	// nameInVariable matches a program that is given as $name or %name%.
	nameInVariable = regexp.MustCompile(`(?i)([/-]im|Get-Process|-(Process)?Name|killall)\s+"?[$%]`)
	// search matches the text that PowerShell looks for, as in a game's command line.
	search = regexp.MustCompile(`(?i)-(not)?(match|like)\s+('[^'\n]*'|"[^"\n]*")`)
)

// starts returns a game's program that the lines start, or "". To only name one or look for it, as a script that
// sets its cores does, is not enough. Lines whose ports are all another server's start none of these.
func (l lines) starts(targets []supervisor.Target) string {
	text := search.ReplaceAllString(strings.Join(l, ""), "")
	ports := portArgument.FindAllStringSubmatch(text, -1)
	isOurs := func(match []string) bool {
		return slices.ContainsFunc(targets, func(t supervisor.Target) bool { return strconv.Itoa(t.Port) == match[1] })
	}
	if !gameArgument.MatchString(text) || len(ports) > 0 && !slices.ContainsFunc(ports, isOurs) {
		return ""
	}
	return programIn(text, targets)
}

// endsByName returns a game's program of which the lines end every process, or "".
func (l lines) endsByName(targets []supervisor.Target) string {
	for _, line := range l {
		if !killByName.MatchString(line) || narrowed.MatchString(line) {
			continue
		}
		if nameInVariable.MatchString(line) {
			line = strings.Join(l, "")
		}
		if program := programIn(line, targets); program != "" {
			return program
		}
	}
	return ""
}
