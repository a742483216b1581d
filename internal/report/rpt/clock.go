package rpt

import (
	"bytes"
	"fmt"
	"time"
)

const (
	hour = 3600
	day  = 24 * hour
)

// clock follows the time in a log. Its times are the box's own, with no zone, and are taken as local.
type clock struct {
	// days counts from 1970 if the log is dated, or else from its first stamp. second is the time of day.
	days, second   int
	dated, stamped bool
	// setBack adds up the seconds by which the box's clock has gone back.
	setBack int
	// date is that of the latest stamp as it was written, which is seldom worth reading again.
	date [len(dateLayout)]byte
}

const dateLayout = "2006/01/02"

// launchClock starts a clock at a header's "2026/07/06 21:04:59".
func launchClock(text []byte) clock {
	var c clock
	c.cutStamp(bytes.TrimSpace(text))
	c.stamped = false
	return c
}

// cutStamp takes " 9:04:59" or "2026/07/06, 21:04:59" from the start of a line, if it is there.
func (c *clock) cutStamp(line []byte) []byte {
	if len(line) < len("0:00:00") || !isDigit(line[0]) {
		return line
	}
	var date []byte
	rest := line
	if len(line) > len(dateLayout) && line[4] == '/' && line[7] == '/' {
		date = line[:len(dateLayout)]
		rest = bytes.TrimLeft(line[len(dateLayout):], ", ")
	}
	second, rest, found := timeOfDay(rest)
	if !found {
		return line
	}
	if date == nil {
		c.moveTo(c.dayOf(second), second)
	} else {
		c.moveToDate(date, second)
	}
	for len(rest) > 0 && rest[0] <= ' ' {
		rest = rest[1:]
	}
	return rest
}

// timeOfDay reads "9:04:59" or "21:04:59.250".
func timeOfDay(text []byte) (second int, rest []byte, found bool) {
	hours, rest, found := leadingNumber(text)
	if !found || hours > 23 || len(rest) < len(":00:00") || rest[0] != ':' || rest[3] != ':' {
		return 0, nil, false
	}
	minutes, _, hasMinutes := leadingNumber(rest[1:3])
	seconds, _, hasSeconds := leadingNumber(rest[4:6])
	rest = rest[6:]
	if fraction, found := cutPrefix(rest, "."); found {
		_, rest, _ = leadingNumber(fraction)
		// Old versions of CBA begin a line with the time since the launch, and the mission's in brackets.
		if hasPrefix(rest, " (") {
			return 0, nil, false
		}
	}
	return hours*hour + minutes*60 + seconds, rest, hasMinutes && hasSeconds && minutes < 60 && seconds < 60
}

// dayOf returns the day of a stamp that has no date. An earlier time of day is the next day's,
// unless the clock was only corrected, or summer time has ended.
func (c *clock) dayOf(second int) int {
	const correction = 5 * 60
	back := c.second - second
	summerEnds := back <= hour && c.second >= hour && c.second < 4*hour
	switch {
	case !c.stamped && !c.dated:
		return c.days
	case back > correction && !summerEnds:
		return c.days + 1
	case back < correction-day:
		return c.days - 1
	default:
		return c.days
	}
}

func (c *clock) moveToDate(date []byte, second int) {
	if bytes.Equal(date, c.date[:]) && second >= c.second {
		c.moveTo(c.days, second)
		return
	}
	midnight, err := time.Parse(dateLayout, string(date))
	if err != nil || midnight.Year() < 1971 || midnight.Year() > 2999 {
		return
	}
	copy(c.date[:], date)
	days := int(midnight.Unix() / day)
	if !c.dated {
		// Only now is it known which day it has been all along.
		c.setBack -= (days - c.dayOf(second)) * day
		c.days += days - c.dayOf(second)
		c.dated = true
	}
	c.moveTo(days, second)
}

func (c *clock) moveTo(days, second int) {
	c.setBack += max(0, (c.days-days)*day+c.second-second)
	c.days = days
	c.second = second
	c.stamped = true
}

// elapsed is a count of seconds that never goes back.
func (c *clock) elapsed() int { return c.days*day + c.second + c.setBack }

// time returns the latest time that the log has named, or zero if it has named no date.
func (c *clock) time() time.Time {
	if !c.dated || c.days > 2_000_000 { // JSON has no year past 9999
		return time.Time{}
	}
	return time.Date(1970, 1, 1+c.days, 0, 0, c.second, 0, time.Local)
}

// now returns the time of the latest line, or zero if that is not known.
func (c *clock) now() time.Time {
	if !c.stamped {
		return time.Time{}
	}
	return c.time()
}

// undated returns the latest line's time of day, if that is all that the log says.
func (c *clock) undated() *time.Duration {
	if c.dated || !c.stamped {
		return nil
	}
	return new(time.Duration(c.second) * time.Second)
}

// hoursAndMinutes returns the latest line's time of day, or "" if that is not known.
func (c *clock) hoursAndMinutes() string {
	if !c.stamped {
		return ""
	}
	return fmt.Sprintf("%02d:%02d", c.second/hour, c.second%hour/60)
}
