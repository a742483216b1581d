package rpt

import (
	"bytes"
	"time"
)

// clock follows the time of day in a log. Its times are the box's own, with no zone, and are taken as local.
type clock struct {
	// launched is when the server's process began, if the banner said.
	launched time.Time
	// day is the date of the latest stamp, and seconds its time of day.
	day     time.Time
	seconds int
	stamped bool
	// loaded is when CBA last saw a mission load. It dates a match whose lines have no stamps.
	loaded time.Time
}

func (c *clock) launch(text []byte) {
	at, _ := time.ParseInLocation("2006/01/02 15:04:05", string(bytes.TrimSpace(text)), time.Local)
	*c = clock{launched: at, day: at, seconds: at.Hour()*3600 + at.Minute()*60 + at.Second()}
}

// three reads three numbers with a separator between them.
func three(text []byte, separator byte) (numbers [3]int, rest []byte, found bool) {
	rest = text
	for i := range numbers {
		if numbers[i], rest, found = leadingNumber(rest); !found || i < 2 && (len(rest) == 0 || rest[0] != separator) {
			return numbers, text, false
		} else if i < 2 {
			rest = rest[1:]
		}
	}
	return numbers, rest, true
}

// cutStamp takes "21:04:59" or "2026/07/06, 21:04:59" from the start of a line, if it is there.
func (c *clock) cutStamp(line []byte) []byte {
	date, rest, dated := three(line, '/')
	if dated {
		rest = bytes.TrimLeft(rest, ", ")
	}
	hms, rest, found := three(rest, ':')
	if !found {
		return line
	}
	seconds := hms[0]*3600 + hms[1]*60 + hms[2]
	switch {
	case seconds >= 24*3600:
		return line
	case dated && date[0] < 9999 && date[1] <= 12 && date[2] <= 31:
		c.day = time.Date(date[0], time.Month(date[1]), date[2], 12, 0, 0, 0, time.Local)
	case seconds < c.seconds-2*3600 && !c.day.IsZero(): // past midnight; an hour less is only summer time's end
		c.day = c.day.AddDate(0, 0, 1)
	}
	c.seconds, c.stamped = seconds, true
	if fraction, found := cutPrefix(rest, "."); found {
		_, rest, _ = leadingNumber(fraction)
	}
	return bytes.TrimSpace(rest)
}

// now returns the time of the latest line, or zero if that is not known.
func (c *clock) now() time.Time {
	if !c.stamped || c.day.IsZero() || c.day.Year() > 9000 {
		return time.Time{}
	}
	year, month, day := c.day.Date()
	return time.Date(year, month, day, 0, 0, c.seconds, 0, time.Local)
}

// noteLoad reads CBA's `[frame,seconds since the launch,time,"XEH: PreInit Started...`.
func (c *clock) noteLoad(line []byte) {
	_, rest, _ := bytes.Cut(line, []byte(","))
	if seconds, _, found := leadingNumber(rest); found && !c.launched.IsZero() && c.launched.Year() < 9000 {
		c.loaded = c.launched.Add(time.Duration(seconds) * time.Second)
	}
}

// matchStart returns when a match that starts on this line does, or zero.
func (c *clock) matchStart() (at time.Time) {
	if at = c.now(); at.IsZero() {
		at = c.loaded
	}
	c.loaded = time.Time{}
	return at
}
