// Package install tests hcd as an operator receives it: from a release, outside the checkout.
package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"hcd/internal/testkit"
)

const (
	version  = "1.2.3"
	linux    = "hcd_" + version + "_linux_" + runtime.GOARCH
	windows  = "hcd_" + version + "_windows_amd64"
	deb      = "hcd_" + version + "_" + runtime.GOARCH + ".deb"
	checkout = "../.."
)

var dist string

func TestMain(m *testing.M) {
	m.Run()
	os.RemoveAll(dist)
}

var build = sync.OnceValue(func() (err error) {
	if dist, err = os.MkdirTemp("", "hcd-release-"); err != nil {
		return err
	}
	cmd := exec.Command(checkout+"/scripts/release.sh", "v"+version, dist, "linux/"+runtime.GOARCH, "windows/amd64")
	cmd.Env = append(os.Environ(), "RELEASE_GOFLAGS=")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return os.Chmod(dist, 0o755)
})

// release returns the folder of a release, built once.
func release(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds a release")
	}
	for _, tool := range []string{"zip", "unzip", "dpkg-deb", "gcc", "i686-w64-mingw32-gcc", "x86_64-w64-mingw32-gcc"} {
		testkit.Need(t, tool)
	}
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return dist
}

// shell runs commands somewhere: in a folder, in a container or under Wine.
type shell struct {
	t      *testing.T
	dir    string
	env    []string
	prefix []string
	// container is the process id of its systemd, if it has one.
	container string
}

func (s shell) command(words ...string) *exec.Cmd {
	words = slices.Concat(s.prefix, words)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = s.dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HCD_") }), s.env...)
	return cmd
}

func (s shell) try(words ...string) (string, error) {
	// A file, since Wine's background processes would hold a pipe open.
	file, err := os.CreateTemp(s.t.TempDir(), "")
	if err != nil {
		return "", err
	}
	defer file.Close()
	cmd := s.command(words...)
	cmd.Stdout, cmd.Stderr = file, file
	err = cmd.Run()
	output, _ := os.ReadFile(file.Name())
	return string(output), err
}

// run runs a command that must succeed.
func (s shell) run(words ...string) string {
	s.t.Helper()
	output, err := s.try(words...)
	if err != nil {
		s.t.Fatalf("%v: %v\n%s", words, err, output)
	}
	return output
}

// says runs a command that must succeed and print want.
func (s shell) says(want string, words ...string) {
	s.t.Helper()
	if output := s.run(words...); !strings.Contains(output, want) {
		s.t.Fatalf("%v printed %q, without %q", words, output, want)
	}
}

// refuses runs a command that must fail and print want.
func (s shell) refuses(want string, words ...string) {
	s.t.Helper()
	if output, err := s.try(words...); err == nil || !strings.Contains(output, want) {
		s.t.Fatalf("%v: %v, and %q; want a failure with %q", words, err, output, want)
	}
}

// answersPick plays a game's first calls to a running agent.
func (s shell) answersPick(hcd string, flags ...string) {
	s.t.Helper()
	call := func(line string) []string { return append([]string{hcd, "call", line}, flags...) }
	s.run(call(`['roster','m1',[[4,'HC-1',true]]]`)...)
	s.run(call(`['relay','m1',4,1,45,[]]`)...)
	s.says(`["ok",[4]]`, call(`['pick','m1','town','Gorka',[8]]`)...)
}

// servesNewcomer runs the demo and an agent, far from the checkout.
func servesNewcomer(t *testing.T, hcd string) {
	t.Helper()
	sh := shell{t: t, dir: t.TempDir()}
	sh.says("the game server is back", hcd, "demo", "--duration", "1s")

	bridge := testkit.FreeAddress(t)
	sh.run(hcd, "init", "--config", "hcd.yaml", "--data-dir", "data", "--bridge", bridge,
		"--http", testkit.FreeAddress(t), "--gossip", testkit.FreeAddress(t), "--raft", testkit.FreeAddress(t))
	agent := sh.command(hcd, "agent", "--config", "hcd.yaml")
	// Its console is gone from the start, which must not end it.
	screen, console, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	screen.Close()
	defer console.Close()
	agent.Stderr = console
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = agent.Process.Kill(), agent.Wait() })
	testkit.Eventually(t, "the agent answers", func() bool {
		_, err := sh.try(hcd, "status", "--config", "hcd.yaml")
		return err == nil
	})
	sh.answersPick(hcd, "--config", "hcd.yaml")
}

func TestReleaseHoldsWhatIsPromised(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: release(t)}
	for _, file := range []string{windows + ".zip", linux + ".tar.gz", deb} {
		sh.says(file+": OK", "env", "LC_ALL=C", "sha256sum", "--check", "SHA256SUMS")
	}
	for _, file := range []string{"hcd.exe", "hcd.dll", "hcd_x64.dll", "hcd_x64.so", "README.md", "THIRD-PARTY.txt", "configs/classic.yaml", "CHANGELOG.md", "docs/setup.md"} {
		sh.says(windows+"/"+file+"\n", "unzip", "-Z1", windows+".zip")
	}
	sh.says("Mozilla Public License", "unzip", "-p", windows+".zip", windows+"/THIRD-PARTY.txt")
	shell{t: t}.refuses("usage:", checkout+"/scripts/release.sh", "latest")
}

func TestFromTheArchive(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: t.TempDir()}
	sh.run("tar", "-xf", filepath.Join(release(t), linux+".tar.gz"))
	hcd := filepath.Join(sh.dir, linux, "hcd")
	sh.says("hcd "+version+" ", hcd, "version")
	servesNewcomer(t, hcd)
	sh.installsIntoBothGames(hcd, linux)
}

// installsIntoBothGames checks that each game gets the release's own extensions, from that folder.
func (s shell) installsIntoBothGames(hcd, libraries string) {
	s.t.Helper()
	s.sh("mkdir a2 a3 m.utes; touch a2/arma2oaserver.exe a3/arma3server_x64 m.utes/mission.sqm")
	for _, action := range []string{"install", "check"} {
		s.run(hcd, "mission", action, "m.utes", "--game", "a2")
		s.run(hcd, "addon", action, "a3")
	}
	for _, library := range []string{"a2/hcd.dll", "a3/@hcd/hcd_x64.dll", "a3/@hcd/hcd_x64.so"} {
		s.run("cmp", library, filepath.Join(libraries, filepath.Base(library)))
	}
	s.run("grep", "-q", "CfgPatches", "a3/@hcd/addons/hcd.pbo")
	s.run(hcd, "addon", "uninstall", "a3")
	s.run("test", "!", "-e", "a3/@hcd")
}

func TestFromAClone(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "git")
	top, err := shell{t: t, dir: checkout}.try("git", "rev-parse", "--show-toplevel")
	if err != nil {
		testkit.Skip(t, "this is not a git checkout")
	}
	release(t) // built alike, so that only hcd's own packages are compiled again
	sh := shell{t: t, dir: t.TempDir()}
	sh.env = []string{"GOBIN=" + sh.dir, "GOFLAGS=", "CGO_ENABLED=0"}
	sh.run("git", "clone", "--quiet", "--depth=1", "file://"+strings.TrimSpace(top), "source")
	sh.run("go", "install", "-C", "source", "-buildvcs=true", "./cmd/hcd")
	sh.run("rm", "-rf", "source")
	hcd := filepath.Join(sh.dir, "hcd")
	sh.says("hcd dev-", hcd, "version")
	servesNewcomer(t, hcd)
}

func TestACandidateIsPublishedAsAPreRelease(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "gh"), []byte("#!/bin/sh\necho \"$@\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	sh := shell{t: t, env: []string{"PATH=" + dir + ":" + os.Getenv("PATH")}}
	sh.says("v1.2.0 a.zip --generate-notes --prerelease=false", checkout+"/scripts/release-publish.sh", "v1.2.0", "a.zip")
	sh.says("--prerelease=true", checkout+"/scripts/release-publish.sh", "v1.2.0-rc.1", "a.zip")
}
