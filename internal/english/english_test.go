package english

import (
	"testing"
	"time"
)

func TestCount(t *testing.T) {
	for number, want := range []string{"0 units", "1 unit", "2 units"} {
		if got := Count(number, "unit"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-2 * time.Hour:              "0 s",
		59600 * time.Millisecond:    "1 min",
		125 * time.Second:           "2 min 5 s",
		4*time.Hour + 9*time.Second: "4 h",
		90 * time.Minute:            "1 h 30 min",
		74 * time.Hour:              "3 d 2 h",
	} {
		if got := Duration(d); got != want {
			t.Errorf("%v: got %q, want %q", d, got, want)
		}
	}
}
