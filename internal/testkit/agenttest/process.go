package agenttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"hcd/internal/api"
	"hcd/internal/config"
	"hcd/internal/protocol/client"
	"hcd/internal/testkit"
)

// built holds the folders of the programs, for Main to remove.
var built sync.Map

// build compiles the hcd of the module that dir is in.
func build(dir string, flags ...string) (program string, err error) {
	folder, err := os.MkdirTemp("", "hcd-test-")
	if err != nil {
		return "", err
	}
	built.Store(folder, true)
	program = filepath.Join(folder, "hcd.exe")
	cmd := exec.Command("go", slices.Concat([]string{"build", "-buildvcs=false", "-o", program}, flags, []string{"hcd/cmd/hcd"})...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return program, nil
}

// Main is the TestMain of a package that calls Program.
func Main(m *testing.M) {
	m.Run()
	for folder := range built.Range {
		os.RemoveAll(folder.(string))
	}
}

var buildProgram = sync.OnceValues(func() (string, error) { return build("", buildFlags...) })

// Program returns the path of hcd, built once from this checkout.
func Program(t testing.TB) string {
	t.Helper()
	program, err := buildProgram()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// Process is an agent in a process of its own. Its fields may change between runs.
type Process struct {
	// Of Config, only what has a flag in the contract is passed on.
	config.Config
	Flags []string
	// Program is the hcd to run. By default it is this checkout's.
	Program string

	t      testing.TB
	log    string
	cmd    *exec.Cmd
	exited chan struct{}
}

// NewProcess prepares an agent that joins the given ones. If the test fails, its log is shown.
func NewProcess(t testing.TB, name string, join ...*Process) *Process {
	t.Helper()
	p := &Process{Config: Config(t, name), t: t, log: filepath.Join(t.TempDir(), "log")}
	for _, peer := range join {
		p.Join = append(p.Join, peer.Gossip)
	}
	t.Cleanup(func() {
		p.Kill()
		if log := p.Output(); t.Failed() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "\npanic: ") {
			t.Errorf("the log of %s:\n%s", p.Name, log)
		}
	})
	return p
}

func (p *Process) program() string {
	if p.Program != "" {
		return p.Program
	}
	return Program(p.t)
}

// Launch starts the process without waiting for it.
func (p *Process) Launch() {
	p.t.Helper()
	arguments := []string{
		"agent", "--name", p.Name, "--role", p.Role, "--data-dir", p.DataDir,
		"--bridge", p.Bridge, "--http", p.HTTP, "--gossip", p.Gossip, "--raft", p.Raft,
	}
	for _, address := range p.Join {
		arguments = append(arguments, "--join", address)
	}
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		p.t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(p.program(), append(arguments, p.Flags...)...)
	exited := make(chan struct{})
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.cmd = cmd
	p.exited = exited
	go func() { _ = cmd.Wait(); close(exited) }()
}

// Start starts the process and waits until it answers.
func (p *Process) Start() *Process {
	p.t.Helper()
	p.Launch()
	testkit.Eventually(p.t, p.Name+" answers", func() bool {
		if !p.Running() {
			p.t.Fatalf("%s did not start", p.Name)
		}
		conn, err := client.Dial(p.Bridge)
		if err != nil {
			return false
		}
		defer conn.Close()
		_, err = conn.Call(`["ping"]`)
		return err == nil
	})
	return p
}

// Running reports whether the process has been started and has not ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Wait waits until the process ends by itself, and returns its exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	testkit.Eventually(p.t, p.Name+" ends", func() bool { return !p.Running() })
	return p.cmd.ProcessState.ExitCode()
}

// Kill ends the process as kill -9 does.
func (p *Process) Kill() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// PID returns the id of the latest process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output returns all that its runs have printed.
func (p *Process) Output() string {
	log, _ := os.ReadFile(p.log)
	return string(log)
}

// Status returns the agent's status.
func (p *Process) Status() api.Status {
	p.t.Helper()
	status, err := api.Client{Address: p.HTTP}.Status(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	return status
}

// Run runs an hcd command against the agent, and returns what it printed.
func (p *Process) Run(arguments ...string) (string, error) {
	output, err := exec.Command(p.program(), append(arguments, "--http", p.HTTP)...).CombinedOutput()
	return string(output), err
}

// Must is Run for a command that must succeed.
func (p *Process) Must(arguments ...string) string {
	p.t.Helper()
	output, err := p.Run(arguments...)
	if err != nil {
		p.t.Fatalf("hcd %v on %s: %v\n%s", arguments, p.Name, err, output)
	}
	return output
}
