// Package wine gives a test a Windows machine of its own.
package wine

import (
	"bytes"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hcd/internal/testkit"
)

//go:embed testdata/bcryptprimitives.c
var randomLibrary string

// Launcher goes before a Windows program. Without setarch, a heap at a random
// address now and then covers a page that 64-bit Wine needs, and the program does not start.
var Launcher = []string{"setarch", "--addr-no-randomize", "wine"}

// Machine is a Wine prefix. All of its processes end with the test.
type Machine struct {
	// Env has the variables that make Wine use it.
	Env    []string
	DriveC string
}

// Start returns a new machine on which Go programs run, once they have been through Patch.
func Start(t testing.TB) *Machine {
	t.Helper()
	const compiler = "x86_64-w64-mingw32-gcc"
	for _, tool := range []string{"wine", "wineserver", "setarch", compiler} {
		testkit.Need(t, tool)
	}
	prefix := t.TempDir()
	m := &Machine{DriveC: filepath.Join(prefix, "drive_c"), Env: []string{
		"WINEPREFIX=" + prefix, "WINEARCH=win64", "WINEDEBUG=-all", "DISPLAY=", "LC_ALL=C.UTF-8",
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
	}}
	must(t, m.onHost("wineserver", "--persistent=300"))
	t.Cleanup(func() {
		_ = m.onHost("wineserver", "--kill").Run()
		_ = m.onHost("wineserver", "--wait").Run()
	})
	must(t, m.Command("cmd", "/c", "exit")) // wineboot would start a second service manager
	library := filepath.Join(m.DriveC, "windows", "system32", "bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		compile := exec.Command(compiler, "-shared", "-o", library, "-xc", "-", "-ladvapi32")
		compile.Stdin = strings.NewReader(randomLibrary)
		must(t, compile)
	}
	return m
}

// must gives the command no pipe, which Wine's background processes would hold open.
func must(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v: %v", cmd.Args, err)
	}
}

func (m *Machine) onHost(words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = append(os.Environ(), m.Env...)
	return cmd
}

// Command returns the command that runs a Windows program.
func (m *Machine) Command(words ...string) *exec.Cmd {
	return m.onHost(slices.Concat(Launcher, words)...)
}

// Path returns one of this host's paths as Windows programs see it.
func Path(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// Patch makes a Go program ask for SIO_UDP_CONNRESET twice, where it would ask for
// SIO_UDP_NETRESET, which Wine 8 refuses. That spares building the program again.
func Patch(t testing.TB, path string) {
	t.Helper()
	netReset := []byte{0xBB, 0x0F, 0, 0, 0x98} // MOVL $code, BX
	connReset := []byte{0xBB, 0x0C, 0, 0, 0x98}
	program, err := os.ReadFile(path)
	if found := bytes.Count(program, netReset); err != nil || found != 1 {
		t.Fatalf("found the instruction %d times: %v", found, err)
	}
	if err := os.WriteFile(path, bytes.Replace(program, netReset, connReset, 1), 0o755); err != nil {
		t.Fatal(err)
	}
}
