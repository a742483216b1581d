package host

import (
	"cmp"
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

	"hcd/internal/english"
	"hcd/internal/protocol/literal"
	"hcd/internal/supervisor"
)

const (
	// maxOutput is how much of a command's output is kept on disk.
	maxOutput = 64 << 10
	// The end of that goes with a failed start.
	outputLines = 5
	outputBytes = 500
)

// command is an entry's start or one of its hooks, and how its latest run has fared.
type command struct {
	// entry's Start is the command line.
	entry supervisor.Entry
	// hide takes the passwords out of a text.
	hide   func(string) string
	launch supervisor.Launch

	// process is set while it runs. exited is nil if an earlier supervisor started it.
	process supervisor.Process
	exited  chan error
	// overdue is why it has been ended, if it has.
	overdue error

	// output is the file that it prints to, which had outputSize when it was last tidied.
	output     string
	outputSize int64
}

// Program returns the file that a start would run. A bare name is looked for in the entry's folder first.
func Program(entry supervisor.Entry) (string, error) {
	if info, err := os.Stat(entry.Dir); entry.Dir != "" && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf("its dir, %s, is not a folder", entry.Dir)
	}
	name := entry.Start[0]
	path := name
	if !filepath.IsAbs(name) {
		path, _ = filepath.Abs(filepath.Join(entry.Dir, name))
	}
	found, err := exec.LookPath(path)
	if err != nil && filepath.Base(name) == name {
		if found, err := exec.LookPath(name); err == nil {
			return found, nil
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("the program %s does not exist", entry.Hide(path))
	case err != nil:
		return "", fmt.Errorf("the program %s cannot be run: %w", entry.Hide(path), errors.Unwrap(err))
	}
	return found, nil
}

// resume goes on watching a run that an earlier supervisor began.
func (c *command) resume(process supervisor.Process) {
	if alive(process) {
		c.process = process
		c.launch.Running = true
	}
}

func (c *command) run() {
	c.process = supervisor.Process{}
	c.overdue = nil
	cmd, err := c.spawn()
	if err != nil {
		c.launch = supervisor.Launch{Exited: true, NeverRan: true, Error: c.hide(words(err))}
		return
	}
	c.launch = supervisor.Launch{Running: true}
	c.process, _, _ = identify(cmd.Process.Pid)
	exited := make(chan error, 1)
	c.exited = exited
	go func() { exited <- cmd.Wait() }()
}

func (c *command) spawn() (*exec.Cmd, error) {
	// A file and not a pipe, which would break when the supervisor ends.
	c.outputSize = 0
	_ = os.Truncate(c.output, 0)
	output, err := os.OpenFile(c.output, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err == nil {
		defer output.Close()
	}
	program, err := Program(c.entry)
	if err != nil {
		return nil, err
	}
	isToken := func(variable string) bool { return strings.HasPrefix(variable, "HCD_TOKEN=") }
	return startDetached(func() *exec.Cmd {
		cmd := exec.Command(program, c.entry.Start[1:]...)
		cmd.Dir = cmp.Or(c.entry.Dir, filepath.Dir(program))
		cmd.Env = append(slices.DeleteFunc(cmd.Environ(), isToken), c.entry.Env...)
		if output != nil {
			cmd.Stdout = output
			cmd.Stderr = output
		}
		return cmd
	})
}

// checkExit reports whether the command has just ended.
func (c *command) checkExit() bool {
	if !c.launch.Running {
		return false
	}
	var err error
	select {
	case err = <-c.exited:
	default:
		if c.exited != nil || alive(c.process) {
			return false
		}
	}
	c.process = supervisor.Process{}
	c.launch.Running = false
	c.launch.Exited = true
	name := filepath.Base(c.entry.Start[0])
	if c.overdue != nil {
		c.launch.Error = fmt.Sprintf("%s %v", name, c.overdue)
	} else if err != nil {
		c.launch.Error = fmt.Sprintf("%s ended with %v", name, err)
	}
	return true
}

// endAfter ends a command that has run for too long. What it has started, which may be Steam, stays.
func (c *command) endAfter(limit time.Duration) {
	if !c.launch.Running {
		return
	}
	if _, started, running := identify(c.process.PID); running && time.Since(started) >= limit {
		c.overdue = fmt.Errorf("still ran after %s, and was ended", english.Duration(limit))
		_ = end(c.process) // it is tried again at the next step
	}
}

// tidyOutput keeps the output's file short and free of passwords, and notes its last lines.
func (c *command) tidyOutput() {
	info, err := os.Stat(c.output)
	if err != nil || info.Size() == c.outputSize {
		return
	}
	file, err := os.Open(c.output)
	if err != nil {
		return
	}
	raw, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-maxOutput), maxOutput))
	file.Close()
	text := string(raw)
	if info.Size() > maxOutput {
		_, text, _ = strings.Cut(text, "\n") // that line may start in the middle of a password
	}
	text = c.hide(text)
	c.outputSize = info.Size()
	if text != string(raw) && os.WriteFile(c.output, []byte(text), 0o600) == nil {
		c.outputSize = int64(len(text))
	}
	c.launch.Output = lastLines(text)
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
