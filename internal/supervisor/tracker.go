package supervisor

import (
	"fmt"
	"time"

	"hcd/internal/english"
)

const maxBackoff = 5 * time.Minute

// RestartTracker counts one game's starts and failed starts, and says when the next may be made.
// It is the same for the server and for an HC.
type RestartTracker struct {
	// Known is set once the game has had a process or a start.
	Known     bool      `json:"known,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	Restarts  int       `json:"restarts,omitempty"`
	// Failures counts failed starts in a row. Failure and Output are the last one's.
	Failures  int       `json:"failures,omitempty"`
	Failure   string    `json:"failure,omitempty"`
	Output    string    `json:"output,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
	// GaveUp is why the game needs a person. That holds through further tries, until one works.
	GaveUp string `json:"gave_up,omitempty"`
}

// recordStart returns the words for the start's event.
func (t *RestartTracker) recordStart(now time.Time) string {
	text := "is started"
	if t.Known {
		t.Restarts++
		text += " again"
	}
	if t.Failures > 0 {
		text += fmt.Sprintf(" (try %d)", t.Failures+1)
	}
	t.Known = true
	t.StartedAt = now
	return text
}

func (t *RestartTracker) recordFailure(config Config, now time.Time, cause, output string) {
	t.Failures++
	t.Failure = cause
	t.Output = output
	t.NotBefore = now.Add(config.wait(t.Failures))
	if t.Failures >= config.GiveUpAfter {
		t.GaveUp = fmt.Sprintf("gave up after %s: %s", english.Count(t.Failures, "start"), cause)
	}
}

// recordWorking notes that the game works. Its failures count until it has also lasted.
func (t *RestartTracker) recordWorking(config Config, now time.Time) {
	t.GaveUp = ""
	t.Output = ""
	t.NotBefore = time.Time{}
	if t.hasLasted(config, now) {
		t.Failures = 0
		t.Failure = ""
	}
}

func (t *RestartTracker) hasLasted(config Config, now time.Time) bool {
	return now.Sub(t.StartedAt) >= config.StableAfter
}

func (c Config) wait(failures int) time.Duration {
	if failures >= c.GiveUpAfter {
		return c.RetryEvery
	}
	wait := c.Backoff
	for ; failures > 1 && wait < maxBackoff; failures-- {
		wait = min(2*wait, maxBackoff)
	}
	return wait
}
