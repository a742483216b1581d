//go:build linux

package faults

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"hcd/internal/testkit"
)

// programVariable names hcd to the tests inside the sandbox.
const programVariable = "FAULTS_PROGRAM"

// noSandbox says why this machine cannot run the tests.
var noSandbox error

// TestMain builds hcd, and runs the tests again in a sandbox.
func TestMain(m *testing.M) {
	flag.Parse()
	if os.Getenv(programVariable) != "" {
		// strace looks a process's threads up in /proc, under the sandbox's own ids.
		noSandbox = syscall.Mount("proc", "/proc", "proc", 0, "")
		m.Run()
		return
	}
	// Debian keeps ip and nft off a user's PATH.
	os.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin:/sbin")
	if output, err := sandboxed("sh", "-c", "ip link add name probe type bridge && nft add table ip probe").CombinedOutput(); err != nil {
		noSandbox = fmt.Errorf("this needs user namespaces, iproute2 and nftables: %w: %s", err, output)
		m.Run()
	} else if err := runInSandbox(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runInSandbox() error {
	dir, err := os.MkdirTemp("", "hcd-faults-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "hcd")
	if err := build(program); err != nil {
		return err
	}
	tests := sandboxed(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), programVariable+"="+program, "TMPDIR="+dir, "GORACE=halt_on_error=1")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

// sandboxed returns a command that is root of its own network, mounts and
// processes. It cannot reach the machine's network, and all that it starts or
// mounts ends with it.
func sandboxed(program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(program, arguments...)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	return cmd
}

// Eleven agents under the race detector starve on two busy cores, so -race alone does not reach them.
var raceAgents = flag.Bool("race-agents", false, "run the agents under the race detector")

func build(program string, flags ...string) error {
	arguments := append([]string{"build", "-buildvcs=false", fmt.Sprint("-race=", *raceAgents), "-o", program}, flags...)
	if output, err := exec.Command("go", append(arguments, "hcd/cmd/hcd")...).CombinedOutput(); err != nil {
		return errors.Join(err, errors.New(string(output)))
	}
	return nil
}

// shipped returns the path of hcd as this checkout has it.
func shipped(t *testing.T) string {
	t.Helper()
	if noSandbox != nil {
		testkit.Skip(t, noSandbox.Error())
	}
	return os.Getenv(programVariable)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
