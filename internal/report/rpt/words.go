package rpt

import (
	"slices"

	"hcd/internal/protocol/literal"
	"hcd/internal/redact"
)

// words makes a log's words fit for a report. All text that leaves this package passes through it.
type words struct {
	// passwords are those on the run's command line.
	passwords []string
	// cleaned remembers the results, since a log repeats itself.
	cleaned map[string]string
}

func (w *words) setPasswords(passwords []string) {
	if !slices.Equal(passwords, w.passwords) {
		*w = words{passwords: passwords}
	}
}

// text returns a message or a path without secrets and control characters.
func (w *words) text(raw []byte) string {
	const longestRead, longestShown, mostRemembered = 1000, 300, 4000
	raw = raw[:min(len(raw), longestRead)]
	if text, known := w.cleaned[string(raw)]; known {
		return text
	}
	if w.cleaned == nil || len(w.cleaned) >= mostRemembered {
		w.cleaned = map[string]string{}
	}
	text := redact.Log(literal.Text(string(raw)), w.passwords...)
	if len(text) > longestShown {
		letters := []rune(text)
		text = string(letters[:min(len(letters), longestShown)])
	}
	w.cleaned[string(raw)] = text
	return text
}

// name is like text, for the name of an HC, a mission or a world.
func (w *words) name(raw []byte) string { return literal.Name(w.text(raw)) }
