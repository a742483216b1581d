package config

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hcd/cluster"
	"hcd/internal/supervisor"
)

func mustInit(t *testing.T, arguments ...string) Setup {
	t.Helper()
	setup, err := Init(flagsOf(t, arguments...))
	if err != nil {
		t.Fatal(err)
	}
	// What it reports is what an agent will find.
	loaded := mustLoad(t, setup.Source.Places.Config, "--instance", setup.Source.Instance)
	loaded.Advertise = setup.Advertise
	if sameSettings(t, loaded, setup.Config); !bytes.Equal(loaded.Key, setup.Key) || len(loaded.Source.Warnings) > 0 {
		t.Errorf("the key differs, or there are warnings: %q", loaded.Source.Warnings)
	}
	return setup
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := readText(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestOneBoxGrowsIntoAFleet(t *testing.T) {
	system, _ := movePlaces(t, true)
	path := system("").Config
	first := mustInit(t)
	text := read(t, path)
	if !first.Created || !first.WroteKey || !first.OnLoopback() || strings.Contains(strings.ToLower(text), "raft") {
		t.Errorf("got %+v and\n%s", first, text)
	}
	if again := mustInit(t); again.Changed || again.WroteKey || read(t, path) != text {
		t.Errorf("a second run changed something: %+v", again)
	}

	save(t, path, strings.Replace(text, "#silent_after: 15s", "silent_after: 20s # mine", 1))
	opened := mustInit(t, "--advertise", "10.0.0.1")
	if !opened.NewFleet || opened.Gossip != "0.0.0.0:7462" || opened.Raft != "0.0.0.0:7463" || !bytes.Equal(opened.Key, first.Key) {
		t.Errorf("got %+v", opened)
	}
	if text = read(t, path); !strings.Contains(text, "20s # mine") || !strings.Contains(text, "#probe_every") {
		t.Errorf("the file is now:\n%s", text)
	}

	// Wiped, the first host must not found a rival unless it is told to.
	os.RemoveAll(opened.DataDir)
	if mustInit(t).NewFleet || cluster.HasFleet(opened.DataDir) || !mustInit(t, "--new-fleet").NewFleet {
		t.Error("a wiped host founded a fleet unasked, or not when asked")
	}
	os.Remove(opened.KeyFile)
	_, err := Init(flagsOf(t))
	wantError(t, err, "copy it from another host")
}

func TestJoining(t *testing.T) {
	system, _ := movePlaces(t, true)
	const key = "0123456789abcdef"
	for want, arguments := range map[string][]string{
		"needs the fleet's key": {"--join", "127.0.0.1:9"},
		"cut short":             {"--join", "127.0.0.1:9", "--key", key[:8]},
		"joins no fleet":        {"--join", "127.0.0.1:9", "--key", key, "--role", "client"},
		`--role: role is "hq"`:  {"--role", "hq"},
	} {
		_, err := Init(flagsOf(t, arguments...))
		wantError(t, err, want)
	}
	if _, err := os.Stat(system("").Config); err == nil {
		t.Fatal("a refusal left a file")
	}

	own := mustInit(t)
	if _, err := cluster.Found(own.DataDir, "alone"); err != nil {
		t.Fatal(err)
	}
	arguments := []string{"--role", "hc", "--join", "127.0.0.1:9", "--join", "[::1]:9", "--key", key, "--gossip", "0.0.0.0:7462"}
	_, err := Init(flagsOf(t, arguments...))
	wantError(t, err, "two fleets never merge")

	os.RemoveAll(own.DataDir)
	joined := mustInit(t, arguments...)
	if joined.NewFleet || string(joined.Key) != key || strings.TrimSpace(read(t, own.KeyFile+".old")) != string(own.Key) {
		t.Errorf("got %+v", joined)
	}
	if got := mustLoad(t, system("").Config).Advertise; got != "127.0.0.1" {
		t.Errorf("it advertises %q, not the address that leads to its peer", got)
	}
}

func TestInitEditsAHandWrittenFile(t *testing.T) {
	path := fileOf(t, "Join:\n- 127.0.0.1:1\n- 127.0.0.1:2\nData-Dir: old\nlog: {level: warn}")
	setup := mustInit(t, "--config", path, "--join", "127.0.0.1:3", "--key", "0123456789abcdef", "--name", "it's #1", "--data-dir", t.TempDir())
	if !slices.Equal(setup.Join, []string{"127.0.0.1:3"}) || setup.Log.Level != "warn" {
		t.Errorf("got %+v", setup)
	}
	const oneLine = "{name: a}"
	path = fileOf(t, oneLine)
	_, err := Init(flagsOf(t, "--config", path))
	if wantError(t, err, "in an editor"); read(t, path) != oneLine {
		t.Error("the file was changed")
	}
}

func TestAUsersOwnFileIsPrivate(t *testing.T) {
	movePlaces(t, false)
	if err := checkPrivate(mustInit(t).Source.Places.Config); err != nil {
		t.Error(err)
	}
}

func TestInstancesShareNothing(t *testing.T) {
	movePlaces(t, true)
	var all []string
	for _, instance := range []string{"", "second", "third"} {
		s := mustInit(t, "--instance", instance)
		all = append(all, s.Bridge, s.HTTP, s.Gossip, s.Raft, s.DataDir, s.Source.Places.Log, string(s.Key))
	}
	if slices.Sort(all); len(slices.Compact(slices.Clone(all))) != len(all) {
		t.Errorf("some of these are shared: %q", all)
	}
	if client := mustInit(t, "--instance", "player", "--role", "client"); client.KeyFile != "" || client.WroteKey {
		t.Error("a client node got a key")
	}
}

func TestTheServicesFileIsPrivateAndCommandsStillFindIt(t *testing.T) {
	system, _ := movePlaces(t, true)
	setup := mustInit(t, "--instance", "second")
	if err := checkPrivate(system("second").Config); err != nil {
		t.Error(err)
	}
	if checkPrivate(addressFile(system("second").Config)) == nil {
		t.Error("other users cannot read the address")
	}
	// The tests may run as root, who can read any file. So this one is made unreadable in another way.
	save(t, system("second").Config, "[")
	if c, err := Load(flagsOf(t, "--instance", "second"), ForCommand); err != nil || c.HTTP != setup.HTTP {
		t.Errorf("got %q (%v), want %q", c.HTTP, err, setup.HTTP)
	}
}

func TestSetWebhookChangesOneLine(t *testing.T) {
	const url = "https://hooks.test/a?b=c#d"
	const value = " '" + url + "'\n"
	settings := Config{Source: Source{Places: Places{Config: filepath.Join(t.TempDir(), "hcd.yaml")}}}
	for before, want := range map[string]string{
		"alerts:\n  # Mine.\n  #webhook:\n  grace: 5s\n":       "alerts:\n  # Mine.\n  webhook:" + value + "  grace: 5s\n",
		"alerts:\n  #webhook:\n  webhook: http://old.test/1\n": "alerts:\n  #webhook:\n  webhook:" + value,
		"alerts.webhook: http://old.test/1\nname: a\n":         "alerts.webhook:" + value + "name: a\n",
		"alerts: {grace: 5s}":                                  "alerts: {grace: 5s}\nalerts.webhook:" + value,
	} {
		if err := os.WriteFile(settings.Source.Places.Config, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		err := settings.SetWebhook(url)
		if got, _ := readText(settings.Source.Places.Config); err != nil || got != want {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

func TestTheServersPasswordIsASecret(t *testing.T) {
	var c Config
	c.Supervisor.Server = supervisor.NewServer(supervisor.Entry{Start: []string{"arma2oaserver.exe", "-password=sesame"}})
	if !slices.Contains(c.Secrets(), "sesame") {
		t.Errorf("the secrets are %q", c.Secrets())
	}
}
