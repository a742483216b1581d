package registry

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// restartState names who is drained, and who waits for a restart.
func restartState(s Settings) string {
	var words []string
	for _, name := range []string{"A", "B", "C"} {
		if s.Draining(name) {
			words = append(words, name)
		} else if s.Restarting(name) {
			words = append(words, "("+name+")")
		}
	}
	return strings.Join(words, " ")
}

func TestRestartsAndDrainsLeaveEachOtherAlone(t *testing.T) {
	all := []string{"A", "B", "C"}
	restart := func(names ...string) Change { return Change{Action: ActionRestart, Names: names, Keep: all} }
	ended := func(name, request, failure string) Change {
		return Change{Action: ActionRestartEnded, Name: name, Request: request, Failure: failure}
	}
	by := func(action Action, name string) Change { return Change{Action: action, Name: name, Keep: all} }
	type step struct {
		Change
		want string // the state after it, or a part of its refusal
	}
	for name, steps := range map[string][]step{
		"its drain ends with it":     {{restart("A"), "A"}, {ended("A", "0", ""), ""}},
		"an earlier drain stays":     {{by(ActionDrain, "A"), "A"}, {restart("A"), "A"}, {ended("A", "1", ""), "A"}},
		"a drain meanwhile stays":    {{restart("A"), "A"}, {by(ActionDrain, "A"), "A"}, {ended("A", "0", "no"), "A"}},
		"one at a time":              {{restart(all...), "A (B) (C)"}, {ended("A", "0", ""), "B (C)"}, {ended("C", "0", ""), "already over"}},
		"a failure drops the rest":   {{restart(all...), "A (B) (C)"}, {ended("A", "0", "it crashed"), ""}},
		"an old end ends no new one": {{restart("A"), "A"}, {ended("A", "0", ""), ""}, {restart("A"), "A"}, {ended("A", "0", ""), "already over"}},
		"undrain calls it off":       {{restart("A", "B"), "A (B)"}, {by(ActionUndrain, "A"), "B"}},
		"undrain takes its own one":  {{by(ActionDrain, "A"), "A"}, {restart("A"), "A"}, {by(ActionUndrain, "A"), "A"}, {ended("A", "1", ""), ""}},
		"cancel":                     {{restart(all...), "A (B) (C)"}, {by(ActionRestartCancelled, "B"), "A (C)"}, {by(ActionRestartCancelled, ""), ""}, {by(ActionRestartCancelled, "A"), "no such restart"}},
		"a queued one is not redone": {{restart("A", "B"), "A (B)"}, {restart("B"), "already asked for"}},
		"the last one takes force": {
			{restart("A"), "A"}, {by(ActionDrain, "B"), "A B"}, {restart("C"), "use --force"}, {by(ActionDrain, "C"), "use --force"},
			{Change{Action: ActionRestart, Names: []string{"C"}, Force: true}, "A B C"},
		},
		"all takes force for a lone worker": {{by(ActionDrain, "A"), "A"}, {by(ActionDrain, "B"), "A B"}, {restart(all...), "C is the last"}},
	} {
		var settings Settings
		for i, step := range steps {
			step.ID = fmt.Sprint(i)
			before := fmt.Sprint(settings)
			next, _, err := settings.with(step.Change)
			if fmt.Sprint(settings) != before {
				t.Errorf("%s, step %d: the shared settings were changed", name, i)
			}
			if err == nil {
				settings = next
			}
			if err == nil && restartState(settings) != step.want || err != nil && (step.want == "" || !strings.Contains(err.Error(), step.want)) {
				t.Errorf("%s, step %d: got %q (%v), want %q", name, i, restartState(settings), err, step.want)
			}
		}
	}
}

func TestEachHCGetsItsOwnTimeAndAskingAgainOnlyHurries(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	var settings Settings
	for _, step := range []struct {
		Change
		at, due time.Duration
	}{
		{Change{ID: "r", Action: ActionRestart, Names: []string{"A", "B"}, Within: 10}, 0, 10},
		{Change{Action: ActionRestart, Names: []string{"A"}, Within: 60}, 1, 10},
		{Change{Action: ActionRestart, Names: []string{"A"}}, 2, 2},
		{Change{Action: ActionRestartEnded, Name: "A", Request: "r"}, 30, 40},
	} {
		step.Time = start.Add(step.at)
		settings, _, _ = settings.with(step.Change)
		if got := settings.Restarts[0].Due.Sub(start); got != step.due {
			t.Errorf("at %d it is due at %d, want %d", step.at, got, step.due)
		}
	}
}
