package install

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"hcd/internal/install/service"
	"hcd/internal/testkit"
	"hcd/internal/testkit/standin"
	"hcd/internal/testkit/wine"
)

// startWine returns a shell on a new Windows machine, with the release unpacked
// in the working folder, and the path of its drive C.
func startWine(t *testing.T) (windowsShell shell, driveC string) {
	t.Helper()
	archive := filepath.Join(release(t), windows+".zip")
	machine := wine.Start(t)
	shell{t: t}.run("unzip", "-q", archive, "-d", machine.DriveC+"/Downloads")
	dir := filepath.Join(machine.DriveC, "Downloads", windows)
	wine.Patch(t, filepath.Join(dir, "hcd.exe"))
	return shell{t: t, dir: dir, env: machine.Env, prefix: wine.Launcher}, machine.DriveC
}

// installStandIn returns the stand-in's path on drive C.
func installStandIn(t *testing.T, driveC string) string {
	t.Helper()
	path := standin.Install(t, driveC, "windows")
	wine.Patch(t, path)
	return `C:\` + filepath.Base(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// addresses are flags for free ports, since Wine shares this machine's.
func addresses(t *testing.T) (flags []string) {
	for _, flag := range []string{"--bridge", "--http", "--gossip", "--raft"} {
		flags = append(flags, flag, testkit.FreeAddress(t))
	}
	return flags
}

// Wine takes the order to restart a service that dies, but does not carry it out.
func TestWindowsService(t *testing.T) {
	t.Parallel()
	sh, driveC := startWine(t)
	const hcd = "hcd.exe"
	sh.refuses("not installed", hcd, "service", "status")
	first := addresses(t)
	sh.says(`C:\Program Files\hcd\hcd.exe`, append([]string{hcd, "service", "install"}, first...)...)
	sh.says("LocalService", "reg", "query", `HKLM\System\CurrentControlSet\Services\hcd`)
	sh.answersPick(hcd)
	sh.run(hcd, "weight", "HC-1", "3")
	if output := sh.run(hcd, "config", "check", "--changed"); strings.Contains(output, "Warning") || !strings.Contains(output, `C:\ProgramData\hcd\fleet.key`) {
		t.Errorf("want the usual places, and a private key:\n%s", output)
	}
	if info, err := os.Stat(driveC + "/ProgramData/hcd/fleet.key"); err != nil || info.Mode()&0o007 != 0 {
		t.Errorf("the key is not private: %v, %v", info, err)
	}

	sh.run("taskkill", "/f", "/pid", strconv.Itoa(sh.status(hcd).PID))
	testkit.Eventually(t, "the service is seen to be dead", func() bool { return sh.status(hcd).State != service.Running })
	// A stop between two failures disables the service for a while, and no longer.
	sh.run(hcd, "service", "stop")
	sh.says("0x2", "reg", "query", `HKLM\System\CurrentControlSet\Services\hcd`, "/v", "Start")
	host := shell{t: t, dir: sh.dir}
	host.sh("echo 'alerts.webhook: http://127.0.0.1:9/secret' >>'" + driveC + "/ProgramData/hcd/hcd.yaml'")
	if output := sh.run(hcd, "service", "start"); strings.Contains(output, "Warning") {
		t.Errorf("want the file to be private from the start:\n%s", output)
	}
	sh.says("weight 3", hcd, "events")

	t.Run("supervisor", func(t *testing.T) {
		supervisesUnderWine(t, shell{t: t, dir: sh.dir, env: sh.env, prefix: sh.prefix}, driveC, first[1])
	})

	sh.refuses("a folder of their own", append([]string{hcd, "service", "install", "--instance", "wide", "--data-dir", `C:\`}, first...)...)
	sh.refuses("port in use", append([]string{hcd, "service", "install", "--instance", "player", "--role", "client"}, first...)...)
	sh.run(append([]string{hcd, "service", "install", "--instance", "player"}, addresses(t)...)...)
	sh.refuses(`"role"`, hcd, "call", `['roster','m1',[]]`, "--instance", "player")
	sh.run(hcd, "service", "uninstall", "--instance", "player")

	// An upgrade replaces the program while it runs.
	host.sh("echo newer >>hcd.exe")
	sh.run(hcd, "service", "install")
	host.run("cmp", "hcd.exe", driveC+"/Program Files/hcd/hcd.exe")
	for _, library := range []string{"hcd.dll", "hcd_x64.dll", "hcd_x64.so"} {
		host.run("cmp", library, driveC+"/Program Files/hcd/"+library)
	}
	host.sh("mkdir 'Arma 3'; touch 'Arma 3/arma3server_x64.exe'")
	sh.says(`Arma 3\@hcd\hcd_x64.dll`, `C:\Program Files\hcd\hcd.exe`, "addon", "install", "Arma 3")
	sh.run(hcd, "addon", "check", "Arma 3")
	host.says("hcd is ready", "cat", driveC+"/ProgramData/hcd/logs/hcd.log")

	sh.run(hcd, "leave", "--force")
	testkit.Eventually(t, "the service ends without a failure", func() bool { return sh.status(hcd).State == service.Stopped })
	sh.run(hcd, "service", "start")
	sh.run(hcd, "service", "uninstall")
	sh.refuses("not installed", hcd, "service", "status")
	sh.refuses("no agent answers", hcd, "status")
}
