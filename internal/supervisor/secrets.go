package supervisor

import (
	"slices"
	"strings"

	"hcd/internal/redact"
)

// Secrets returns the passwords in an entry's commands and variables.
func (e Entry) Secrets() []string {
	return slices.Concat(redact.Passwords(e.Start, e.Env), redact.Passwords(e.BeforeStart, nil), redact.Passwords(e.AfterStart, nil))
}

// Hide takes the entry's passwords out of a text, and whatever else looks like one.
func (e Entry) Hide(text string) string { return redact.Text(text, e.Secrets()...) }

// Command returns the command line as it may be shown.
func (e Entry) Command() string { return e.Hide(strings.Join(e.Start, " ")) }
