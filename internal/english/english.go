// Package english words counts and durations, the same way wherever a person reads them.
package english

import (
	"fmt"
	"time"
)

// Count returns a number with its noun, such as "1 unit" or "2 units".
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprint(number, " ", noun)
}

// Duration returns at most two units, such as "45 s", "2 min 5 s", "4 h" or "3 d 2 h".
// A negative duration, which a clock that was set back can give, is "0 s".
func Duration(d time.Duration) string {
	seconds := int(max(0, d).Round(time.Second).Seconds())
	minutes := seconds / 60
	hours := minutes / 60
	switch {
	case seconds < 60:
		return fmt.Sprint(seconds, " s")
	case minutes < 60:
		return twoUnits(minutes, "min", seconds%60, "s")
	case hours < 48:
		return twoUnits(hours, "h", minutes%60, "min")
	default:
		return twoUnits(hours/24, "d", hours%24, "h")
	}
}

func twoUnits(large int, largeUnit string, small int, smallUnit string) string {
	if small == 0 {
		return fmt.Sprintf("%d %s", large, largeUnit)
	}
	return fmt.Sprintf("%d %s %d %s", large, largeUnit, small, smallUnit)
}
