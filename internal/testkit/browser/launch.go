// Package browser drives a headless Chromium or Firefox for tests, through
// WebDriver BiDi. In both, the name Host leads to loopback, and nothing else
// leaves the machine.
package browser

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/net/websocket"

	"hcd/internal/testkit"
)

// Host is a name for 127.0.0.1 that browsers do not take for a local one.
const Host = "site.test"

// origin is the one that the driver's WebSocket gives.
const origin = "http://127.0.0.1"

type object = map[string]any

// Chromium starts a browser that lasts until the test ends.
func Chromium(t testing.TB) *Browser {
	arguments := []string{
		"--headless", "--hide-scrollbars", "--disable-gpu", "--disable-quic", "--disable-component-update", "--no-proxy-server",
		"--user-data-dir=" + profile(t), "--host-resolver-rules=MAP " + Host + " 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	request, _ := json.Marshal(object{"capabilities": object{"alwaysMatch": object{
		"webSocketUrl": true, "goog:chromeOptions": object{"binary": testkit.Need(t, "chromium"), "args": arguments},
	}}})

	address := serve(t, func(port string) *exec.Cmd {
		return exec.Command(testkit.Need(t, "chromedriver"), "--port="+port, "--allowed-origins="+origin)
	})
	response, err := http.Post("http://"+address+"/session", "application/json", bytes.NewReader(request))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var session struct {
		Value struct{ SessionID, Message string }
	}
	if err := json.NewDecoder(response.Body).Decode(&session); err != nil || session.Value.SessionID == "" {
		t.Fatal("Chromium did not start:", session.Value.Message, err)
	}
	path := address + "/session/" + session.Value.SessionID
	t.Cleanup(func() { // This is answered once Chromium has gone.
		quit, _ := http.NewRequest(http.MethodDelete, "http://"+path, nil)
		if response, err := http.DefaultClient.Do(quit); err == nil {
			response.Body.Close()
		}
	})
	return connect(t, "ws://"+path)
}

// Firefox starts a browser that lasts until the test ends.
func Firefox(t testing.TB) *Browser {
	program, err := exec.LookPath("firefox")
	if err != nil {
		program = testkit.Need(t, "firefox-esr")
	}
	// Whatever Firefox asks of the outside goes to a proxy that has nothing.
	deadEnd := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(deadEnd.Close)
	deadPort := deadEnd.Listener.Addr().(*net.TCPAddr).Port
	folder := profile(t)
	var preferences []byte
	for name, value := range (object{
		"network.proxy.type": 1, "network.proxy.no_proxies_on": Host, "network.dns.localDomains": Host,
		"network.proxy.http": "127.0.0.1", "network.proxy.http_port": deadPort,
		"network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": deadPort,
		"network.proxy.failover_direct": false, "network.proxy.allow_bypass": false, "network.dns.native-is-localhost": true,
		"network.trr.mode": 5, "devtools.jsonview.enabled": false, "dom.security.https_first": false,
		"fission.autostart": false, "dom.ipc.processPrelaunch.enabled": false, // Fewer processes start sooner.
	}) {
		text, _ := json.Marshal(value)
		preferences = fmt.Appendf(preferences, "user_pref(%q, %s);\n", name, text)
	}
	if err := os.WriteFile(filepath.Join(folder, "user.js"), preferences, 0o600); err != nil {
		t.Fatal(err)
	}

	address := serve(t, func(port string) *exec.Cmd {
		cmd := exec.Command(program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", port, "--remote-allow-origins", origin)
		cmd.Env = append(os.Environ(), "HOME="+folder)
		return cmd
	})
	b := connect(t, "ws://"+address+"/session")
	b.must(t, "session.new", object{"capabilities": object{}}, nil)
	t.Cleanup(func() { _ = b.command("browser.close", object{}, nil) }) // It may go before it has answered.
	return b
}

// profile is not a TempDir, since a browser's last processes may still be writing when the test ends.
func profile(t testing.TB) string {
	folder, err := os.MkdirTemp("", "hcd-browser-") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(folder) })
	return folder
}

// serve runs a program until the test ends, and returns the address on which it listens.
func serve(t testing.TB, command func(port string) *exec.Cmd) string {
	address := testkit.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	cmd := command(port)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	testkit.Eventually(t, cmd.Path+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return address
}

func connect(t testing.TB, url string) *Browser {
	b := new(Browser)
	testkit.Eventually(t, "the browser takes commands", func() bool {
		b.socket, _ = websocket.Dial(url, "", origin)
		return b.socket != nil
	})
	t.Cleanup(func() { b.socket.Close() })
	return b
}
