package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"hcd/internal/health"
	"hcd/internal/testkit"
)

const (
	secretPath = "/api/webhooks/1/s3cret"
	wildName   = "@everyone ``` [x](http://other.test) $(touch made) & %PATH%; é"
)

var sample = Alert{
	Kind: health.Gone, Name: wildName, Owner: 4, Text: wildName + " is gone",
	Time: time.Unix(2e9, 0).UTC(), Match: "m1", Node: "alpha", Live: 1, Expected: 2,
}

// receiver keeps the bodies that it is sent.
func receiver(t *testing.T, format health.Format) (Route, *[]string) {
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method != http.MethodPost || r.URL.Path != secretPath || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("got %s %s %v", r.Method, r.URL, r.Header)
		}
		bodies = append(bodies, string(body))
	}))
	t.Cleanup(server.Close)
	return Routes(health.Config{Webhook: server.URL + secretPath, Format: format})[0], &bodies
}

func TestPlainJSON(t *testing.T) {
	hook, bodies := receiver(t, health.FormatAuto)
	alert := sample
	alert.Name, alert.Text = "HC-1", "HC-1 is gone"
	const want = `{"kind":"gone","name":"HC-1","owner":4,"text":"HC-1 is gone","time":"2033-05-18T03:33:20Z","match":"m1","node":"alpha","live":1,"expected":2}`
	if err := hook.Send(t.Context(), alert); err != nil || !slices.Equal(*bodies, []string{want}) {
		t.Errorf("got %q, %v", *bodies, err)
	}
}

func TestDiscord(t *testing.T) {
	long := sample
	long.Text = strings.Repeat("🚚", 3000)
	for _, alert := range []Alert{sample, long} {
		hook, bodies := receiver(t, health.FormatDiscord)
		if err := hook.Send(t.Context(), alert); err != nil {
			t.Fatal(err)
		}
		var message struct{ Content string }
		body := (*bodies)[0]
		if err := json.Unmarshal([]byte(body), &message); err != nil || !strings.Contains(body, `"allowed_mentions":{"parse":[]}`) {
			t.Errorf("mentions are not off in %s: %v", body, err)
		}
		parts := strings.Split(message.Content, "```")
		if len(parts) != 3 || parts[0] != "**hcd: gone**\n" || parts[2] != "" || !strings.Contains(parts[1], alert.Text[:8]) {
			t.Errorf("the text is not inside one code block: %s", message.Content)
		}
		if length := len(utf16.Encode([]rune(message.Content))); length > 2000 {
			t.Errorf("the content has %d characters", length)
		}
	}
}

func TestFormatGoesByTheHost(t *testing.T) {
	for host, want := range map[string]bool{
		"discord.com": true, "PTB.Discord.com": true, "discordapp.com": true, "notdiscord.com": false, "discord.com.test": false,
	} {
		config := health.Config{Webhook: "https://" + host + secretPath, Format: health.FormatAuto}
		if got := wantsDiscord(config); got != want {
			t.Errorf("%s: Discord's format is %v", host, got)
		}
	}
}

func TestNoErrorQuotesTheWebhook(t *testing.T) {
	hook := Routes(health.Config{Webhook: "http://user:s3cret@" + testkit.FreeAddress(t) + secretPath + "?s3cret"})[0]
	faults := []error{hook.Send(t.Context(), sample)}
	for _, malformed := range []string{"discord.com" + secretPath, "https://bad host" + secretPath, "ftp://hooks.test" + secretPath} {
		config := health.DefaultConfig()
		config.Webhook = malformed
		config.HeartbeatURL = malformed
		faults = append(faults, config.Validate())
	}
	for _, err := range faults {
		if err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v", err)
		}
	}
}

// TestMain stands in for an operator's program when it is run with an alert.
func TestMain(m *testing.M) {
	switch {
	case os.Getenv("HCD_ALERT_KIND") == "":
		m.Run()
	case os.Args[1] == "hang":
		time.Sleep(time.Minute)
	case os.Args[1] == "echo":
		fmt.Println(os.Args[1:], "bad password sesame-3")
		os.Exit(1)
	case os.Args[1] == "deny":
		fmt.Print(strings.Repeat("a line of no interest\r\n", 1000))
		fmt.Fprint(os.Stderr, "\x1b\r\nAccess is denied.\r\n\r\n")
		os.Exit(1)
	case os.WriteFile(os.Args[1], []byte(strings.Join(append(os.Args[2:], os.Environ()...), "\n")+"\n"), 0o600) != nil:
		os.Exit(3)
	}
}

func TestCommandGetsTheAlertOnlyAsVariables(t *testing.T) {
	file := filepath.Join(t.TempDir(), "seen")
	config := health.Config{Command: []string{os.Args[0], file, "$HCD_ALERT_NAME; two words"}, CommandTimeout: time.Minute}
	if err := runCommand(t.Context(), config, sample); err != nil {
		t.Fatal(err)
	}
	seen, _ := os.ReadFile(file)
	for _, want := range []string{
		"$HCD_ALERT_NAME; two words", "HCD_ALERT_KIND=gone", "HCD_ALERT_NAME=" + wildName, "HCD_ALERT_OWNER=4", "HCD_ALERT_TEXT=" + sample.Text,
		"HCD_ALERT_TIME=2033-05-18T03:33:20Z", "HCD_ALERT_MATCH=m1", "HCD_ALERT_NODE=alpha", "HCD_ALERT_LIVE=1", "HCD_ALERT_EXPECTED=2",
	} {
		if !strings.Contains(string(seen), want+"\n") {
			t.Errorf("the command did not see %s", want)
		}
	}
}

func TestCommandFailuresNameTheCause(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "no", "such")
	for want, config := range map[string]health.Config{
		"exit status 3":     {Command: []string{os.Args[0], missing}, CommandTimeout: time.Minute},
		missing + " failed": {Command: []string{missing}, CommandTimeout: time.Minute},
		"exit status 1; it printed: " + strings.Repeat("a line of no interest | ", 5) + "Access is denied.": {
			Command: []string{os.Args[0], "deny"}, CommandTimeout: time.Minute,
		},
		"it printed: [echo (hidden) (hidden) (hidden)] bad password (hidden)": {
			Command: []string{os.Args[0], "echo", `se"same&1`, `se"same&12`, "-password=sesame-3"}, CommandTimeout: time.Minute,
		},
		"stopped after": {Command: []string{os.Args[0], "hang"}, CommandTimeout: 50 * time.Millisecond},
	} {
		if err := runCommand(t.Context(), config, sample); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
