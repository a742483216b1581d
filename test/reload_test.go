package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"hcd/internal/api"
	"hcd/internal/testkit"
)

// edit replaces a node's configuration file, and returns its path.
func edit(t *testing.T, n node, lines ...string) string {
	t.Helper()
	if err := os.WriteFile(n.Flags[1], []byte(strings.Join(lines, "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return n.Flags[1]
}

func TestReloadTakesAGoodFileAndNoBadOne(t *testing.T) {
	t.Parallel()
	posts := make(chan struct{}, 10)
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts <- struct{}{} }))
	defer webhook.Close()
	n := startFleet(t, 1, timeless)[0]
	game := testkit.Dial(t, n.Bridge)
	game.Call(`["roster","m1",[]]`)
	fallback := func(want string) {
		t.Helper()
		if got := game.Call(`["peek","m1","town","",[8]]`); !strings.Contains(got, want) {
			t.Errorf("the game's first connection got %s, want %s", got, want)
		}
	}
	prints(t, n, "config reload", `Nothing had changed`)

	const skip = "delegation: {suspect_after: 1h, silent_after: 1h, lapse_after: 1h, kinds: {town: {fallback: skip}}}"
	for bad, cause := range map[string]string{"alerts: {grace: soon}": "not a duration", "alerts: {grace: 0s}": "above zero", "alert: {}": "did you mean"} {
		file := edit(t, n, skip, bad)
		if output, err := n.Run("config", "reload"); err == nil || !strings.Contains(output, file+":2") || !strings.Contains(output, cause) {
			t.Errorf("with %s: %v, %s", bad, err, output)
		}
		fallback("local")
		prints(t, n, "mode --config "+file, `^The mode is on`)
	}

	file := edit(t, n, skip, "limits: {connections: 9}", "alerts: {webhook: '"+webhook.URL+"/s3cret'}")
	prints(t, n, "config check --config "+file, `agent differs`, `^delegation.kinds.town.fallback +local +skip +needs .hcd config reload`)
	prints(t, n, "doctor --config "+file, `agent differs from .* in alerts.webhook, delegation.kinds.town.fallback$`, `differs from .* in limits.connections$`)
	prints(t, n, "config reload", `^alerts.webhook +- +\(hidden\) +is in force`, `^limits.connections +1024 +9 +needs a restart`)
	fallback("skip")
	prints(t, n, "config check --json --config "+file, `"differs": \[\s+\{\s+"key": "limits.connections"`)

	game.Call(`["roster","m1",[[4,"A",true]]]`)
	game.Call(`["roster","m1",[]]`)
	testkit.Eventually(t, "the new webhook is told", func() bool { return len(posts) > 0 })
	if strings.Contains(n.Output(), "s3cret") {
		t.Error("the log shows the webhook")
	}
}

func TestReloadChangesTheToken(t *testing.T) {
	t.Parallel()
	n := startFleet(t, 1, "")[0]
	accepts := func(token string) bool {
		_, err := api.Client{Address: n.HTTP, Token: token}.Status(t.Context())
		return err == nil
	}
	old := ""
	for _, token := range []string{"the-first-token-of-the-test", "the-second-token-of-the-test", ""} {
		file := edit(t, n, fmt.Sprintf("token: %q", token))
		if old != "" && token != "" {
			refused(t, n, "token is missing or wrong", "config", "reload")
		}
		prints(t, n, "config reload --config "+file, `^token .* is in force`)
		if !accepts(token) || token != "" && accepts(old) {
			t.Errorf("after the reload, %q is taken: %v, and %q: %v", token, accepts(token), old, accepts(old))
		}
		old = token
	}
}

func TestHangupReloads(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGHUP")
	}
	t.Parallel()
	n := startFleet(t, 1, "")[0]
	logs := func(text string) {
		t.Helper()
		n.Signal(syscall.SIGHUP)
		testkit.Eventually(t, "the log says "+text, func() bool { return strings.Contains(n.Output(), text) })
	}
	edit(t, n, "", "log: {level: loud}")
	logs("hcd.yaml:2: log.level")
	edit(t, n, "log: {level: warn, keep: 2}")
	logs("need a restart")
	if tell(t, n, `["roster","hushed",[]]`); strings.Contains(n.Output(), "were reloaded") {
		t.Errorf("the new level is not in force:\n%s", n.Output())
	}
}
