package redact_test

import (
	"strings"
	"testing"

	"hcd/internal/redact"
)

func TestPasswordsAreFoundHoweverTheyAreGiven(t *testing.T) {
	command := []string{"game.exe", "-name=HC1", `"-password=abc"`, "--token", "abcdef", "-login", "me", "steam", "x.exe -pwd=shell"}
	secrets := redact.Passwords(command, []string{"ADMIN_PASS=variable", "EMPTY_PASS=", "HOME=/h"})
	if got := strings.Join(secrets, " "); got != "variable abcdef steam shell abc" {
		t.Error(got)
	}
	if got := redact.Text(`abcdef, abc and passwordAdmin="a b" of HC1`, secrets...); got != "(hidden), (hidden) and passwordAdmin=(hidden) of HC1" {
		t.Error(got)
	}
}

func TestASharedFileKeepsItsFigures(t *testing.T) {
	secrets := append(redact.URL("https://hooks.example/api/123/key"), "1")
	secrets = append(secrets, redact.Arguments([]string{"-v", "--to=someone"})...)
	got := redact.Shared(`{"fps":1,"text":"-v hooks.example /api/123/key http://old.example/x someone"}`, secrets...)
	if got != `{"fps":1,"text":"-v (hidden) (hidden) (hidden) (hidden)"}` {
		t.Error(got)
	}
}

func TestALogsWordsLoseAddressesAndIDs(t *testing.T) {
	for text, want := range map[string]string{
		"at 192.0.2.7:2304 or 2001:db8::7":      "at (hidden) or (hidden)",
		"variable: money_76561190000000001":     "variable: money_(hidden)",
		"0123456789abcdef0123456789abcdef":      "(hidden)",
		"-password=x, or hunter22":              "-password=(hidden) or (hidden)",
		`mpmissions\co30_20300101.Utes\fn2.sqf`: `mpmissions\co30_20300101.Utes\fn2.sqf`,
		"0 elements provided, 3 expected":       "0 elements provided, 3 expected",
		"variable: abc, in abcd.sqf":            "variable: (hidden), in abcd.sqf",
	} {
		if got := redact.Log(text, "hunter22", "Abc"); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
