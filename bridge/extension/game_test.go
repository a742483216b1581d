//go:build linux

package extension_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
)

const (
	mingw      = "i686-w64-mingw32-gcc"
	mingw64    = "x86_64-w64-mingw32-gcc"
	outputSize = 4096

	// patient is a timeout that no working call reaches, however loaded the machine.
	patient = "HCD_EXTENSION_TIMEOUT_MS=30000"
)

// scratch holds what the tests build, and Wine's prefix.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "hcd-extension"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	defer run("wineserver", "--kill") //nolint:errcheck // It runs only if a test used Wine.
	agenttest.Main(m)
}

// environment is ours without hcd's settings, and with a Wine prefix of the tests' own.
func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HCD_") })
	return append(env, "LC_ALL=C.UTF-8", "WINEPREFIX="+built("wine"), "WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", "DISPLAY=", "TSAN_OPTIONS=atexit_sleep_ms=0")
}

func built(name string) string { return filepath.Join(scratch, name) }

func run(args ...string) error {
	// A file, since Wine's background processes would hold a pipe open.
	log, err := os.CreateTemp(scratch, "log")
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = environment(), log, log
	if err := cmd.Run(); err != nil {
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%s: %w\n%s", args, err, output)
	}
	return nil
}

// once runs the commands when first asked.
func once(commands func() [][]string) func() error {
	return sync.OnceValue(func() error {
		// The test cache knows only of the files that the test itself looks at.
		sources, _ := filepath.Glob("*.*")
		for _, source := range append(sources, "testdata/host.c", "../../scripts/build-extension.sh") {
			if _, err := os.Stat(source); err != nil {
				return err
			}
		}
		for _, args := range commands() {
			if err := run(args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// A platform is a build of the library, with a host program that can load it.
type platform struct {
	name    string
	tools   []string
	build   func() error
	library string
	command func(library string) *exec.Cmd
}

var buildRelease = once(func() [][]string {
	return [][]string{{"bash", "../../scripts/build-extension.sh", built("release")}}
})

var linux = platform{
	name: "linux", library: "release/hcd_x64.so",
	build: once(func() [][]string {
		return [][]string{{"gcc", "-o", built("host"), "testdata/host.c", "-ldl"}}
	}),
	command: func(library string) *exec.Cmd { return exec.Command(built("host"), library) },
}

var (
	sanitized = sanitizedBy("address", "address,undefined")
	threaded  = sanitizedBy("thread", "thread")
)

func sanitizedBy(name, sanitizers string) platform {
	return platform{
		name: name + "-sanitizer", tools: []string{"setarch"}, library: name + ".so",
		build: once(func() [][]string {
			gcc := []string{"gcc", "-g", "-O1", "-fsanitize=" + sanitizers, "-fno-sanitize-recover=all"}
			return [][]string{
				slices.Concat(gcc, []string{"-shared", "-fPIC", "-o", built(name + ".so"), "hcd.c", "-ldl"}),
				slices.Concat(gcc, []string{"-o", built(name), "testdata/host.c", "-ldl"}),
			}
		}),
		command: func(library string) *exec.Cmd {
			// Older sanitizers crash at random where newer kernels randomize addresses.
			return exec.Command("setarch", "--addr-no-randomize", built(name), library)
		},
	}
}

// startWine makes a prefix that runs both 32-bit and 64-bit programs.
var startWine = once(func() [][]string {
	return [][]string{{"mkdir", built("wine")}, {"wineserver", "--persistent=60"}, {"wine", "wineboot", "--init"}}
})

var (
	wine   = underWine("wine", mingw, "release/hcd.dll")
	wine64 = underWine("wine64", mingw64, "release/hcd_x64.dll")
)

func underWine(name, compiler, library string) platform {
	host := name + "-host.exe"
	buildHost := once(func() [][]string { return [][]string{{compiler, "-o", built(host), "testdata/host.c"}} })
	return platform{
		name: name, tools: []string{"wine", "wineserver"}, library: library,
		build: func() error { return errors.Join(buildHost(), startWine()) },
		command: func(library string) *exec.Cmd {
			// By its bare name, so that the folder's name need not pass through a code page.
			cmd := exec.Command("wine", built(host), filepath.Base(library))
			cmd.Dir = filepath.Dir(library)
			return cmd
		},
	}
}

func needCompilers(t testing.TB) {
	t.Helper()
	for _, compiler := range []string{"gcc", mingw, mingw64} {
		testkit.Need(t, compiler)
	}
}

func onEachPlatform(t *testing.T, test func(*testing.T, platform)) {
	on(t, test, linux, sanitized, wine)
}

// withThreads is for tests that post, which starts the library's thread.
func withThreads(t *testing.T, test func(*testing.T, platform)) {
	on(t, test, sanitized, threaded, wine)
}

func on(t *testing.T, test func(*testing.T, platform), platforms ...platform) {
	t.Parallel()
	for _, p := range platforms {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A game is a running host program.
type game struct {
	t   testing.TB
	in  io.Writer
	out *bufio.Reader
	pid int
	// took is how long the last call held the host, by its own clock.
	took time.Duration
}

// start runs a game with the given environment variables.
func (p platform) start(t testing.TB, env ...string) *game { return p.startBeside(t, nil, env...) }

// startBeside runs a game whose library has the given files beside it.
func (p platform) startBeside(t testing.TB, files map[string]string, env ...string) *game {
	t.Helper()
	needCompilers(t)
	for _, tool := range p.tools {
		testkit.Need(t, tool)
	}
	must(t, buildRelease())
	must(t, p.build())

	folder := filepath.Join(t.TempDir(), "Arma 2 [Сервер]")
	library := filepath.Join(folder, filepath.Base(p.library))
	code, err := os.ReadFile(built(p.library))
	must(t, err)
	must(t, os.Mkdir(folder, 0o755))
	must(t, os.WriteFile(library, code, 0o755))
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}

	cmd := p.command(library)
	cmd.Env, cmd.Stderr = append(environment(), env...), os.Stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		in.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the game did not end cleanly: %v", err)
		}
	})
	return &game{t: t, in: in, out: bufio.NewReader(out), pid: cmd.Process.Pid}
}

func (g *game) callWithRoom(room int, request string) string {
	g.t.Helper()
	must(g.t, g.send(room, request))
	return g.result()
}

func (g *game) send(room int, request string) error {
	_, err := fmt.Fprintf(g.in, "%d %d\n%s", room, len(request), request)
	return err
}

func (g *game) result() string {
	g.t.Helper()
	result, err := g.out.ReadString('\n')
	must(g.t, err)
	took, reply, _ := strings.Cut(strings.TrimSuffix(result, "\n"), " ")
	nanos, err := strconv.Atoi(took)
	must(g.t, err)
	g.took = time.Duration(nanos)
	return reply
}

func (g *game) call(request string) string {
	g.t.Helper()
	return g.callWithRoom(outputSize, request)
}

func (g *game) expect(request, want string) {
	g.t.Helper()
	if got := g.call(request); got != want {
		g.t.Fatalf("%.60q gave %.200q, want %.200q", request, got, want)
	}
}

// expectSoon repeats a request until it gets a reply, which must be the wanted one.
func (g *game) expectSoon(request, want string) {
	g.t.Helper()
	var got string
	testkit.Eventually(g.t, "the node answers", func() bool {
		got = g.call(request)
		return got != ""
	})
	if got != want {
		g.t.Fatalf("%q gave %q, want %q", request, got, want)
	}
}

// brief is a timeout that tests can afford to reach, and still far above a call that does not wait.
const (
	brief     = "HCD_EXTENSION_TIMEOUT_MS=1000"
	briefWait = 900 * time.Millisecond
)

// expectFailuresAtOnce checks, in a game with the brief timeout, that calls fail without waiting.
func (g *game) expectFailuresAtOnce() {
	g.t.Helper()
	for range 30 {
		g.expect(`["unsent"]`, "")
		if g.took >= briefWait {
			g.t.Fatalf("a call to a node known to be failing waited %v", g.took)
		}
	}
}
