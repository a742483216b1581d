package render

import (
	"slices"
	"strings"
	"testing"

	"hcd/delegation"
	"hcd/internal/api"
	"hcd/internal/doctor"
	"hcd/internal/health"
	"hcd/registry"
)

func TestNamesCannotSteerTheTerminal(t *testing.T) {
	const name, shown = "A\x1b[2J\r\n\t\u009b\u202eB", "A[2JB"
	var status api.Status
	status.Match, status.HCs, status.Incidents = name, []delegation.HC{{Name: name}}, []health.Incident{{Text: name}}
	status.Settings.Drained = map[string]bool{name + "2": true}
	var text strings.Builder
	Status(&text, status)
	Units(&text, api.Units{Groups: []delegation.Group{{Name: name, Pending: true, Label: name}}})
	Events(&text, api.Events{Events: []registry.Event{{Text: name}}})
	Pick(&text, api.Pick{Decision: delegation.Decision{Owners: []int{0}, Sizes: []int{1}}, Kind: name, HCs: status.HCs})
	Doctor(&text, doctor.Diagnosis{Findings: []doctor.Finding{{Text: name, Fix: name}}})
	if got := text.String(); strings.ContainsAny(got, "\x1b\r\t\u009b\u202e") || strings.Count(got, shown) != 12 {
		t.Errorf("got %q", got)
	}
}

func TestTextIsFittedToTheScreen(t *testing.T) {
	for height, want := range map[int][]string{4: {"äbc", "de", "", "fgh"}, 3: {"äbc", "de", "..."}} {
		if got := fit("äbcde\n\nfgh\n", 3, height); !slices.Equal(got, want) {
			t.Errorf("in %d lines: got %q", height, got)
		}
	}
}
