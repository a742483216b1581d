package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hcd/internal/protocol/literal"
	"hcd/internal/supervisor"
)

const (
	// maxOutput is how much of an HC's output is kept on disk.
	maxOutput = 64 << 10
	// The end of that goes with a failed start.
	outputLines, outputBytes = 5, 500
)

// tracked is one HC of the list, and what the host knows of it.
type tracked struct {
	supervisor.Target
	games []Process

	launch supervisor.Launch
	exited chan error
	// output is the file that its command prints to, which had outputSize when it was last tidied.
	output     string
	outputSize int64

	ended               supervisor.Process
	endError, tuneError string
}

// check drops the processes that have ended, and reports whether anything has.
func (t *tracked) check() (changed bool) {
	before := len(t.games)
	t.games = slices.DeleteFunc(t.games, func(game Process) bool { return !alive(game.Process) })
	// A game that this supervisor started is about to give its exit code.
	if len(t.games) < before && t.launch.Running && !t.HasLauncher() {
		time.Sleep(followUp)
	}
	select {
	case err := <-t.exited:
		t.launch.Running, t.launch.Exited, changed = false, true, true
		if err != nil {
			t.launch.Error = fmt.Sprintf("%s ended with %v", filepath.Base(t.Start[0]), err)
		}
	default:
	}
	return changed || len(t.games) < before
}

// adopt takes the HC's processes from a scan. One that lives on is not lost because it could not be read.
func (t *tracked) adopt(games []Process) {
	if own := slices.DeleteFunc(slices.Clone(games), func(game Process) bool { return !game.Is(t.Target) }); len(own) > 0 {
		t.games = own
	}
}

func (t *tracked) local(scanned bool) supervisor.Local {
	local := supervisor.Local{Scanned: scanned, Launch: t.launch, TuneError: t.tuneError}
	for i, game := range t.games {
		if local.Processes = append(local.Processes, game.Process); i == 0 {
			local.Age = time.Since(game.Started)
		}
		if game.Process == t.ended {
			local.EndError = t.endError
		}
	}
	return local
}

// Program returns the file that a start would run. A bare name is looked for in the HC's folder first.
func Program(hc supervisor.HC) (string, error) {
	if info, err := os.Stat(hc.Dir); hc.Dir != "" && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf("its dir, %s, is not a folder", hc.Dir)
	}
	name := hc.Start[0]
	path := name
	if !filepath.IsAbs(name) {
		path, _ = filepath.Abs(filepath.Join(hc.Dir, name))
	}
	found, err := exec.LookPath(path)
	if err != nil && filepath.Base(name) == name {
		if found, err := exec.LookPath(name); err == nil {
			return found, nil
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("the program %s does not exist", hc.Hide(path))
	case err != nil:
		return "", fmt.Errorf("the program %s cannot be run: %w", hc.Hide(path), errors.Unwrap(err))
	}
	return found, nil
}

func (t *tracked) start() {
	t.launch, t.exited = supervisor.Launch{Running: true}, make(chan error, 1)
	process, err := t.spawn()
	if err != nil {
		t.launch = supervisor.Launch{Exited: true, NeverRan: true, Error: t.Hide(words(err))}
		return
	}
	go func(exited chan<- error) { exited <- process.Wait() }(t.exited)
}

func (t *tracked) spawn() (*exec.Cmd, error) {
	// A file and not a pipe, which would break when the supervisor ends.
	t.outputSize = 0
	_ = os.Truncate(t.output, 0)
	output, err := os.OpenFile(t.output, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err == nil {
		defer output.Close()
	}
	program, err := Program(supervisor.HC(t.Target))
	if err != nil {
		return nil, err
	}
	return startDetached(func() *exec.Cmd {
		cmd := exec.Command(program, t.Start[1:]...)
		if cmd.Dir = t.Dir; t.Dir == "" {
			cmd.Dir = filepath.Dir(program)
		}
		cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "HCD_TOKEN=") }), t.Env...)
		if output != nil {
			cmd.Stdout, cmd.Stderr = output, output
		}
		return cmd
	})
}

// tidyOutput keeps the output's file short and free of passwords, and notes its last lines.
func (t *tracked) tidyOutput() {
	info, err := os.Stat(t.output)
	if err != nil || info.Size() == t.outputSize {
		return
	}
	file, err := os.Open(t.output)
	if err != nil {
		return
	}
	raw, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-maxOutput), maxOutput))
	file.Close()
	text := string(raw)
	if info.Size() > maxOutput {
		_, text, _ = strings.Cut(text, "\n") // that line may start in the middle of a password
	}
	text, t.outputSize = t.Hide(text), info.Size()
	if text != string(raw) && os.WriteFile(t.output, []byte(text), 0o600) == nil {
		t.outputSize = int64(len(text))
	}
	t.launch.Output = lastLines(text)
}

func lastLines(text string) string {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	lines = lines[max(0, len(lines)-outputLines):]
	for i, line := range lines {
		lines[i] = literal.Text(line)
	}
	text = strings.Join(lines, "\n")
	return strings.ToValidUTF8(text[max(0, len(text)-outputBytes):], "")
}
