package sqf_test

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hcd/bridge/sqf"
	"hcd/bridge/sqf/internal/sqftest"
	"hcd/internal/agent"
	"hcd/internal/config"
	"hcd/internal/protocol/client"
	"hcd/internal/testkit"
	"hcd/internal/testkit/agenttest"
	"hcd/registry"
)

func TestMain(m *testing.M) { agenttest.Main(m) }

// daemon is a real agent on the game's clock, which a test can stop and start.
type daemon struct {
	*agent.Agent // nil while stopped
	t            testing.TB
	settings     config.Config
	clock        testkit.Clock
	end          func()
}

func startDaemon(t testing.TB, changes ...func(*config.Config)) *daemon {
	d := &daemon{t: t, settings: agenttest.Config(t, "alpha")}
	for _, change := range changes {
		change(&d.settings)
	}
	d.start()
	return d
}

func asClient(s *config.Config) { s.Role = config.RoleClient }

func (d *daemon) start() {
	d.Agent, d.end = agenttest.Start(d.t, d.settings, agent.Options{Now: d.clock.Now})
}

func (d *daemon) stop() {
	d.end()
	d.Agent = nil
}

// change makes an operator's change, once the node leads its fleet.
func (d *daemon) change(change registry.Change) {
	testkit.Eventually(d.t, "the change is committed", func() bool {
		_, err := d.Fleet.Change(d.t.Context(), change, true)
		return err == nil
	})
}

// extension stands in for one game's library: a connection of its own, and "" while the daemon is down.
func (d *daemon) extension() func(string) string {
	var conn *client.Conn
	var connectedTo *agent.Agent
	return func(request string) string {
		if request == "status" {
			return "bridge as tested, version 2"
		}
		if d.Agent == nil {
			return ""
		}
		if connectedTo != d.Agent {
			conn, connectedTo = testkit.Dial(d.t, d.Bridge).Conn, d.Agent
		}
		reply, err := conn.Call(request)
		if err != nil {
			d.t.Errorf("%s: %v", request, err)
		}
		// Only a node that has just started may refuse a call, for not knowing the match.
		if strings.HasPrefix(reply, `["error"`) && !strings.HasPrefix(reply, `["error","match"`) {
			d.t.Errorf("%s: %s", request, reply)
		}
		return reply
	}
}

// mission returns the stand-in mission with hcd's scripts installed.
func mission(t testing.TB) fstest.MapFS { return missionWith(t, sqf.WASP) }

func missionWith(t testing.TB, scripts fs.FS) fstest.MapFS {
	files := fstest.MapFS{}
	for folder, tree := range map[string]fs.FS{".": os.DirFS("testdata/mission"), "hcd": scripts} {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".sqf" {
				return err
			}
			data, err := fs.ReadFile(tree, name)
			files[path.Join(folder, name)] = &fstest.MapFile{Data: data}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func withoutHcd(files fstest.MapFS) fstest.MapFS {
	files["hcd/init.sqf"] = &fstest.MapFile{}
	return files
}

// game is a running mission.
type game struct {
	*sqftest.World
	t      testing.TB
	daemon *daemon // nil if no machine has the extension
}

func newGame(t testing.TB, d *daemon, files fs.FS, seed uint64) *game {
	g := &game{sqftest.NewWorld(t, files, seed), t, d}
	if d != nil {
		g.OnFrame = func() { d.clock.Advance(sqftest.Frame) }
	}
	return g
}

// join adds a machine, which starts the mission in the next frame.
func (g *game) join(role sqftest.Role, owner int, unit *sqftest.Object) *sqftest.Machine {
	m := g.Join(role, owner, unit)
	if g.daemon != nil {
		m.Extension = g.daemon.extension()
	}
	m.Call(`[] execVM "initJIPCompatible.sqf"`)
	return m
}

// human returns a connected machine's unit, alone in a new group.
func (g *game) human(side sqftest.Side, name string, owner int) *sqftest.Object {
	return g.NewGroup(side).Add(&sqftest.Object{Name: name, Owner: owner, Human: true})
}

// logged returns the machine's log lines that hold these words.
func logged(m *sqftest.Machine, words string) []string {
	return slices.DeleteFunc(slices.Clone(m.Log), func(line string) bool { return !strings.Contains(line, words) })
}

func wantLogged(t testing.TB, m *sqftest.Machine, times int, words string) {
	t.Helper()
	if got := len(logged(m, words)); got != times {
		t.Errorf("%q is logged %d times, want %d:\n%s", words, got, times, strings.Join(m.Log, "\n"))
	}
}

// wantValue compares an expression's value as the game prints it.
func wantValue(t testing.TB, m *sqftest.Machine, expression, want string) {
	t.Helper()
	if got := m.Call("str (" + expression + ")"); got != want {
		t.Errorf("%s = %v, want %s", expression, got, want)
	}
}

// intercept lets a test see a machine's requests and replace the replies. ask gets the real one.
func intercept(m *sqftest.Machine, answer func(request string, ask func() string) string) {
	extension := m.Extension
	m.Extension = func(request string) string {
		return answer(request, func() string { return extension(request) })
	}
}

// record returns the machine's requests from now on that start with these words.
func record(m *sqftest.Machine, start string) *[]string {
	var requests []string
	intercept(m, func(request string, ask func() string) string {
		if strings.HasPrefix(request, start) {
			requests = append(requests, request)
		}
		return ask()
	})
	return &requests
}

func TestEveryScriptCompiles(t *testing.T) {
	for name, file := range mission(t) {
		if err := sqftest.Check(name, string(file.Data)); err != nil {
			t.Error(err)
		}
	}
}
