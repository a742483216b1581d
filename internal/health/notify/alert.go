// Package notify tells a person of each incident once, and of its end.
//
// The Outbox decides, with no I/O and no clock. It keeps each alert in the fleet's
// events, so a restart or another node can still deliver it. The Notifier does the I/O.
package notify

import (
	"strings"
	"time"

	"hcd/internal/health"
	"hcd/registry"
)

// The kinds of alert that are no incident.
const (
	// Resolved is the all-clear.
	Resolved health.Kind = "resolved"
	// Test is an alert that a person asked for, and waits for.
	Test health.Kind = "test"
)

// Alert is an incident, or its all-clear, as it is sent.
type Alert struct {
	Kind  health.Kind `json:"kind"`
	Name  string      `json:"name"`
	Owner int         `json:"owner"`
	Text  string      `json:"text"`
	// Time is when it was due. It arrives later if the webhook is down.
	Time  time.Time `json:"time"`
	Match string    `json:"match"`
	// Node is the node that sends it.
	Node     string `json:"node"`
	Live     int    `json:"live"`
	Expected int    `json:"expected"`
	// Since is when the incident began. It pairs an alert with its all-clear.
	Since time.Time `json:"since,omitzero"`
	// Repeats is set if the trouble keeps returning. The alert then stands for the times to come as well.
	Repeats int `json:"repeats,omitempty"`
	// An all-clear has the kind of its alert, and the seconds that the incident lasted.
	Resolves health.Kind `json:"resolves,omitempty"`
	Seconds  int         `json:"seconds,omitempty"`
	// output is what a failed start printed. It is sent at the end of the text.
	output string
}

// TestAlert returns the alert with which a person tries the routes.
func TestAlert(node, text string) Alert {
	return Alert{Kind: Test, Text: text, Time: time.Now(), Node: node}
}

// isSent is false for the incidents that by themselves do the match no harm.
func isSent(kind health.Kind) bool { return kind != health.NodeDown && kind != health.NodeProblem }

// EventKinds lists the kinds of the events that record alerts.
func EventKinds() (kinds []string) {
	for _, kind := range health.Kinds {
		if isSent(kind) {
			kinds = append(kinds, registry.EventAlertPrefix+string(kind))
		}
	}
	return append(kinds, registry.EventAlertPrefix+string(Resolved))
}

// incident returns as much of the incident as the alert holds.
func (a Alert) incident() health.Incident {
	incident := health.Incident{Kind: a.Kind, Name: a.Name, Owner: a.Owner, Text: a.Text, Output: a.output, Since: a.Since}
	if a.Kind == Resolved {
		incident.Kind = a.Resolves
	}
	return incident
}

// These begin the text of an event.
const (
	alertLead    = "alert: "
	allClearLead = "all clear: "
)

func (a Alert) event(queued bool) registry.Event {
	event := registry.Event{
		Time: a.Time, Kind: registry.EventAlertPrefix + registry.EventKind(a.Kind), Text: alertLead + a.Text, Output: a.output,
		Match: a.Match, Owner: a.Owner, Name: a.Name, Since: a.Since, Resolves: string(a.Resolves),
		Alert: &registry.Alert{Live: a.Live, Expected: a.Expected, Repeats: a.Repeats, Queued: queued},
	}
	if a.Kind == Resolved {
		event.Text = allClearLead + a.Text
		event.Until = a.Since.Add(time.Duration(a.Seconds) * time.Second)
	}
	return event
}

// alertIn is the reverse of event.
func alertIn(event registry.Event) (alert Alert, found bool) {
	kind, found := strings.CutPrefix(string(event.Kind), registry.EventAlertPrefix)
	alert = Alert{
		Kind: health.Kind(kind), Name: event.Name, Owner: event.Owner, Text: strings.TrimPrefix(event.Text, alertLead), output: event.Output,
		Time: event.Time, Match: event.Match, Since: event.Since, Resolves: health.Kind(event.Resolves),
	}
	if alert.Kind == Resolved {
		alert.Text = strings.TrimPrefix(event.Text, allClearLead)
		alert.Seconds = int(max(0, event.Until.Sub(event.Since)).Seconds())
	}
	if event.Alert != nil {
		alert.Live = event.Alert.Live
		alert.Expected = event.Alert.Expected
		alert.Repeats = event.Alert.Repeats
	}
	return alert, found
}

// receipt is the event that says that the webhook took the alert.
func (a Alert) receipt(now time.Time) registry.Event {
	what := "alert"
	if a.Kind == Resolved {
		what = "all-clear"
	}
	kind := string(a.incident().Kind)
	return registry.Event{
		Time: now, Kind: registry.EventDelivered, Text: "the webhook took the " + what + ": " + strings.TrimSpace(kind+" "+a.Name),
		Match: a.Match, Owner: a.Owner, Name: a.Name, Incident: kind, Since: a.Since, Resolves: string(a.Resolves),
	}
}
