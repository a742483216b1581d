package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"hcd/delegation"
)

func flagsOf(t *testing.T, arguments ...string) *pflag.FlagSet {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddInitFlags(flags)
	if err := flags.Parse(arguments); err != nil {
		t.Fatal(err)
	}
	return flags
}

func save(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func fileOf(t *testing.T, text string) string {
	t.Helper()
	return save(t, filepath.Join(t.TempDir(), "hcd.yaml"), text)
}

func mustLoad(t *testing.T, path string, arguments ...string) Config {
	t.Helper()
	c, err := Load(flagsOf(t, append(arguments, "--config", path)...), ForAgent)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func sameSettings(t *testing.T, got, want Config) {
	t.Helper()
	wanted := newSchema(want)
	for key, leaf := range newSchema(got) {
		if leaf.text() != wanted[key].text() {
			t.Errorf("%s is %s, want %s", key, leaf.text(), wanted[key].text())
		}
	}
}

func TestFlagsOverVariablesOverFile(t *testing.T) {
	path := fileOf(t, "name: file\nrole: hc\nhttp: localhost:1\njoin: [a:1]\nwatchdog:\n  tick: 1s\n  cooldown: 90s\n")
	t.Setenv("HCD_NAME", "variable")
	t.Setenv("HCD_HTTP", "localhost:2")
	t.Setenv("HCD_JOIN", "b, ::1,localhost:3")
	t.Setenv("HCD_WATCHDOG_TICK", "2s")
	t.Setenv("HCD_DELEGATION_KINDS_AIR_DROP_SIZE", "4")
	c := mustLoad(t, path, "--name", "flag")
	for _, want := range []Value{
		{"name", "flag", "--name"},
		{"role", "hc", path + ":2"},
		{"http", "127.0.0.1:2", "HCD_HTTP"},
		{"bridge", "127.0.0.1:7460", "default"},
		{"join", "[b:7462, [::1]:7462, 127.0.0.1:3]", "HCD_JOIN"},
		{"watchdog.tick", "2s", "HCD_WATCHDOG_TICK"},
		{"watchdog.cooldown", "90s", path + ":7"},
		{"delegation.kinds.air_drop.size", "4", "HCD_DELEGATION_KINDS_AIR_DROP_SIZE"},
	} {
		if !slices.Contains(c.Values(), want) {
			t.Errorf("%v is not among the values", want)
		}
	}
	if c.Watchdog.Tick != 2*time.Second || len(c.Source.Warnings) > 0 {
		t.Errorf("tick %v, warnings %q", c.Watchdog.Tick, c.Source.Warnings)
	}
	if got := mustLoad(t, path, "--join", "x:1", "--join", "y:2").Join; !slices.Equal(got, []string{"x:1", "y:2"}) {
		t.Errorf("join is %q", got)
	}
}

func TestKindsKeepWhatIsNotSet(t *testing.T) {
	kinds := mustLoad(t, fileOf(t, "delegation:\n  kinds:\n    Town: {fallback: DROP}\n    other: {size: 3}\n    convoy: {spread: round-robin}\n")).Delegation.Kinds
	want := Default().Delegation.Kinds
	want["town"] = delegation.Kind{Size: 8, Spread: "balanced", Fallback: "drop"}
	want["other"] = delegation.Kind{Size: 3, Spread: "balanced", Fallback: "local"}
	want["convoy"] = delegation.Kind{Size: 3, Spread: "round-robin", Fallback: "local"}
	if !reflect.DeepEqual(kinds, want) {
		t.Errorf("got %v, want %v", kinds, want)
	}
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	const clean = "# Büro\nname: 007 é\nalerts:\n  command: ['C:\\new\\x64\\tell.exe', 'a,b']\ndelegation:\n  silent_after: 20s\n"
	want := Default()
	want.Name, want.Alerts.Command, want.Delegation.SilentAfter = "007 é", []string{`C:\new\x64\tell.exe`, "a,b"}, 20*time.Second
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":               clean,
		"BOM and CRLF":        "\uFEFF" + with("\n", "\r\n"),
		"UTF-16":              utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16, big-endian":  utf16(unicode.BigEndian, unicode.UseBOM),
		"ANSI in a comment":   with("ü", "\xfc"),
		"keys in other cases": with("name", "NAME", "silent_after", "SilentAfter", "delegation", "Delegation"),
		"a dotted key":        with("delegation:\n  silent_after", "delegation.silent-after"),
		"a bare path":         with(`['C:\new\x64\tell.exe', 'a,b']`, "\n  - C:\\new\\x64\\tell.exe\n  - a,b"),
		"doubled backslashes": with(`\`, `\\`, `'`, `"`),
		"a spaced unit":       with("20s", "20 S"),
		"two files joined":    with("delegation:", "---\n\uFEFFdelegation:") + "\t\n\x1a",
	} {
		t.Run(name, func(t *testing.T) { sameSettings(t, mustLoad(t, fileOf(t, text)), want) })
	}
}

func TestMistakesGetTheirLineAndCause(t *testing.T) {
	ansi, _ := charmap.Windows1252.NewEncoder().String("name: Büro")
	for text, want := range map[string]string{
		"brigde: 127.0.0.1:1":                        `:1: "brigde" is not a setting; did you mean bridge?`,
		"delegation:\n  silent_afer: 1s":             `:2: "delegation.silent_afer" is not a setting; did you mean delegation.silent_after?`,
		"delegation:\nsilent_after: 1s":              `:2: "silent_after" is not a setting; did you mean delegation.silent_after? Check the line's indentation`,
		"log:\n  colour: red":                        `:2: "log.colour" is not a setting; here there are file, keep,`,
		"delegation.kinds.twon.size: 1":              "did you mean delegation.kinds.town?",
		"delegation.kinds.town.falback: drop":        "did you mean delegation.kinds.town.fallback?",
		"delegation.kinds.size: 1":                   "put it under a kind",
		"delegation.kinds.town.spread: even":         `:1: delegation.kinds.town.spread is "even", not one of`,
		"delegation.kinds.town.size: 0":              ":1: delegation.kinds.town.size must be above zero",
		"\nwatchdog.tick: 15":                        `:2: watchdog.tick is "15", which has no unit: write 15s`,
		"watchdog.tick: soon":                        "not a duration",
		"watchdog.tick: -1s":                         ":1: watchdog.tick is -1s: it must be from",
		"delegation.slow_below_fps: 12,5":            "not a number",
		"delegation.slow_until_fps: inf":             "not a number",
		"delegation.max_hcs: 1.5":                    "not a whole number",
		"name: a\nName: b":                           ":2: name is already set on line 1",
		"name: !a":                                   ":1: name starts with !",
		"name: [a]":                                  ":1: name takes one plain value",
		"join: {a: b}":                               ":1: join takes a list",
		"join: a:1, b:2":                             ":1: join holds",
		"log: debug":                                 ":1: expected `key: value` lines under log",
		"just words":                                 ":1: expected `key: value` lines",
		"name: a\n\n  role: hc":                      ":3: not valid YAML",
		"log:\n\tlevel: info":                        ":2: this line is indented with a tab",
		"role:hc":                                    ":1: write a setting as `key: value`",
		"role = hc":                                  ":1: write a setting as `key: value`",
		`data_dir: "C:\temp\new"`:                    ":1: in double quotes a backslash",
		`data_dir: "C:\x64"`:                         ":1: in double quotes a backslash",
		`data_dir: "D:\"`:                            ":1: in double quotes a backslash",
		`alerts.command: ['a', "b", "C:\tell.exe"]`:  ":1: in double quotes a backslash",
		"data_dir: ~/hcd":                            "not expanded",
		"name: “a”":                                  ":1: name is in curly quotes",
		ansi:                                         ":1: name has a letter in an unknown encoding",
		"name: a\nr\x00o\x00":                        ":2: the encoding changes here",
		"role: master":                               `:1: role is "master"`,
		"bridge: 7460":                               `:1: bridge is "7460", not an IP address with a port`,
		"bridge: 0.0.0.0:7460":                       "must be on loopback",
		"http: localhost:7460":                       ":1: http is 127.0.0.1:7460, and so is bridge",
		"advertise: 10.0.0.1:7462":                   ":1: advertise is",
		"gossip: 10.0.0.1:7462":                      "needs the fleet key",
		"key_file: missing.key":                      "key_file cannot be read",
		"log.level: loud\nlimits.connections: 0\n# ": ":2: limits.connections must be above zero",
	} {
		_, err := Load(flagsOf(t, "--config", fileOf(t, text)), ForAgent)
		wantError(t, err, want)
	}
}

func TestMistakesInVariables(t *testing.T) {
	path := fileOf(t, "")
	t.Setenv("HCD_BRIGDE", "127.0.0.1:1")
	t.Setenv("HCD_EXTENSION_TIMEOUT_MS", "9")
	t.Setenv("HCD_ALERT_NAME", "HC-1")
	if got := mustLoad(t, path).Source.Warnings; len(got) != 1 || !strings.Contains(got[0], "did you mean HCD_BRIDGE?") {
		t.Errorf("warnings: %q", got)
	}
	t.Setenv("HCD_WATCHDOG_TICK", "15")
	_, err := Load(flagsOf(t, "--config", path), ForAgent)
	wantError(t, err, `HCD_WATCHDOG_TICK: watchdog.tick is "15", which has no unit`)
}

func TestSecretsAreHidden(t *testing.T) {
	const secret = "correct-horse-battery"
	path := fileOf(t, "key_file: k\ntoken: "+secret+"\nalerts.webhook: http://127.0.0.1/"+secret)
	key := save(t, filepath.Join(filepath.Dir(path), "k"), "\uFEFF"+secret+"\r\n")
	c := mustLoad(t, path)
	if shown := fmt.Sprint(c.Values()); strings.Contains(shown, secret) || strings.Count(shown, "(hidden)") != 2 || string(c.Key) != secret {
		t.Errorf("key %q, values %s", c.Key, shown)
	}
	if runtime.GOOS != "windows" {
		_, _ = os.Chmod(path, 0o644), os.Chmod(key, 0o644)
		if open := mustLoad(t, path).Source.Warnings; len(c.Source.Warnings) != 0 || len(open) != 2 {
			t.Errorf("warnings when private: %q; when open: %q", c.Source.Warnings, open)
		}
	}
	save(t, key, "short")
	_, err := Load(flagsOf(t, "--config", path), ForAgent)
	wantError(t, err, "holds no key")
	if c := mustLoad(t, path, "--role", "client"); c.Key != nil {
		t.Error("a client node holds the key")
	}
}

func TestSlipsNeitherShowNorDropASecret(t *testing.T) {
	key := string(mustInit(t, "--config", filepath.Join(t.TempDir(), "hcd.yaml")).Key)
	for text, want := range map[string]string{
		"token: *KEY":                    "single quotes",
		"token: !KEY":                    "single quotes",
		"Token: &KEY":                    "single quotes",
		"token: #KEY":                    "single quotes",
		"alerts: {webhook:http://a/KEY}": "a colon and then a space",
		"key_file: KEY":                  "the key itself",
	} {
		_, err := Load(flagsOf(t, "--config", fileOf(t, "\n"+strings.Replace(text, "KEY", key, 1))), ForAgent)
		if err == nil || !strings.Contains(err.Error(), ":2: ") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", text, err)
		}
	}
	if c := mustLoad(t, fileOf(t, "token: # none yet\n---\ntoken: '#"+key+"'")); c.Token != "#"+key {
		t.Errorf("the token is %q", c.Token)
	}
}

func TestCommandsFindTheAgent(t *testing.T) {
	path := fileOf(t, "http: 0.0.0.0:9000\nkey_file: missing.key")
	if c, err := Load(flagsOf(t, "--config", path), ForCommand); err != nil || c.HTTP != "127.0.0.1:9000" {
		t.Errorf("got %q, %v", c.HTTP, err)
	}
	system, _ := movePlaces(t, false)
	save(t, system("second").Config, "http: localhost:9001")
	if c, err := Load(flagsOf(t, "--instance", "Second"), ForCommand); err != nil || c.HTTP != "127.0.0.1:9001" {
		t.Errorf("got %q, %v", c.HTTP, err)
	}
	_, err := Load(flagsOf(t, "--instance", "third"), ForCommand)
	wantError(t, err, "hcd init --instance third")
	_, err = Load(flagsOf(t, "--instance", "../etc"), ForCommand)
	wantError(t, err, "letters, digits")

	// A slip could hide the address of the fleet that is meant.
	save(t, system("").Config, "htpp: localhost:9002")
	if c, err := Load(flagsOf(t), ForCommand); err != nil || len(c.Source.Warnings) != 1 || !strings.Contains(c.Source.Warnings[0], "did you mean http?") {
		t.Errorf("got the warnings %q, and %v", c.Source.Warnings, err)
	}
	save(t, system("second").Config, "htpp: localhost:9002")
	_, err = Load(flagsOf(t, "--instance", "second"), ForCommand)
	wantError(t, err, "did you mean http?")
	if c, err := Load(flagsOf(t, "--http", "http://localhost:9002/"), ForCommand); err != nil || c.HTTP != "127.0.0.1:9002" {
		t.Errorf("got %q, %v", c.HTTP, err)
	}
}

// movePlaces puts the usual places into a temporary folder.
func movePlaces(t *testing.T, administrator bool) (system, user func(instance string) Places) {
	dir, old := t.TempDir(), host
	t.Cleanup(func() { host = old })
	host.privileged, host.system = administrator, func(name string) Places { return within(filepath.Join(dir, "system", name)) }
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "LocalAppData"} {
		t.Setenv(name, filepath.Join(dir, "user"))
	}
	return SystemPlaces, userPlaces
}

func TestUsualPlaces(t *testing.T) {
	system, user := movePlaces(t, false)
	expect := func(file, data string) {
		t.Helper()
		if c, err := Load(flagsOf(t), ForAgent); err != nil || c.Source.File != file || c.DataDir != data {
			t.Errorf("got %q and %q (%v), want %q and %q", c.Source.File, c.DataDir, err, file, data)
		}
	}
	expect("", user("").Data)
	expect(save(t, system("").Config, ""), system("").Data)
	save(t, user("").Config+".txt", "")
	_, err := Load(flagsOf(t), ForAgent)
	wantError(t, err, "rename it")
	expect(save(t, user("").Config, ""), user("").Data)
	if c, err := Load(ServiceFlags(""), ForAgent); err != nil || c.DataDir != system("").Data || c.Log.File != system("").Log {
		t.Errorf("the service has %q and %q (%v)", c.DataDir, c.Log.File, err)
	}
	host.privileged = true
	expect(system("").Config, system("").Data)

	_, err = Load(flagsOf(t, "--config", "missing.yaml"), ForAgent)
	wantError(t, err, "missing.yaml")
}

func FuzzFile(f *testing.F) {
	f.Add("name: a\njoin: [b]\ndelegation:\n  kinds:\n    x: &k {size: 1}\n    y: *k\n")
	f.Add("log: &a {level: *a}\ndelegation: &b {kinds: *b}\n? [a]\n: b\n---\n!!null [a]")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseFile("f", text, newSchema(Default())); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("an error without its line: %v", err)
		}
	})
}

func TestATimeMayBeInDays(t *testing.T) {
	if got := mustLoad(t, fileOf(t, "history: {keep: 180d}")).History.Keep; got != 180*24*time.Hour {
		t.Error("180d is", got)
	}
}
