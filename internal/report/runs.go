package report

import (
	"cmp"
	"fmt"
	"strings"

	"hcd/internal/english"
	"hcd/registry"
)

// The kinds of finding that come from the server's log.
const (
	ServerCrash = "server-crash"
	ScriptError = "script-error"
)

// exceptions names the usual codes of a crash on Windows.
var exceptions = map[string]string{
	"C0000005": "an access violation",
	"C000001D": "an illegal instruction",
	"C0000017": "out of memory",
	"C0000094": "a division by zero",
	"C00000FD": "a stack overflow",
	"C0000374": "a damaged heap",
}

// crashText tells of a crash in one sentence.
func crashText(crash registry.Crash) string {
	text := "The server crashed"
	if crash.Module != "" {
		text += " in " + crash.Module
	}
	text += " with the code " + crash.Code
	if meaning, known := exceptions[crash.Code]; known {
		text += " (" + meaning + ")"
	}
	if crash.Address != "" {
		text += ", at " + crash.Address
	}
	return text + "."
}

// scriptErrorText tells of a script error in one sentence.
func scriptErrorText(e registry.ScriptError) string {
	kind := "Script error"
	if e.New {
		kind = "New script error"
	}
	times := "once"
	if e.Count != 1 {
		times = english.Count(e.Count, "time")
	}
	return fmt.Sprintf("%s in %s, %s: %s.", kind, place(e), times, cmp.Or(strings.TrimSuffix(e.Text, "."), "the log does not say which"))
}

// place says where an error is. The engine names no file for code that was compiled from text.
func place(e registry.ScriptError) string {
	if e.File == "" {
		return "code with no file name"
	}
	return fmt.Sprintf("%s, line %d", e.File, e.Line)
}
