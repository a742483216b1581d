// Package when reads times as people type them.
package when

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Examples is for help texts.
const Examples = `2h, 21:00, "yesterday 21:00" or 2026-07-06`

// Start reads the start of a stretch. A time of day alone is the latest such time, and a day alone is its start.
func Start(text string, now time.Time) (time.Time, error) {
	t, err := parse(text, now)
	if t.clockOnly && t.at.After(now) {
		return t.at.AddDate(0, 0, -1), err
	}
	return t.at, err
}

// End reads the end of a stretch. A day alone is its end. A time of day alone
// is the first such time after the start or, if that is zero, the latest.
func End(text string, start, now time.Time) (time.Time, error) {
	t, err := parse(text, now)
	switch {
	case t.dayOnly:
		return t.at.AddDate(0, 0, 1).Add(-time.Second), err
	case t.clockOnly && start.IsZero():
		return Start(text, now)
	case t.clockOnly:
		t, err = parse(text, start)
		if t.at.Before(start) {
			return t.at.AddDate(0, 0, 1), err
		}
	}
	return t.at, err
}

// Stretch reads the flags --since and --until. One that is empty gives the zero time.
func Stretch(sinceText, untilText string, now time.Time) (since, until time.Time, err error) {
	if sinceText != "" {
		since, err = Start(sinceText, now)
		if err != nil {
			return since, until, fmt.Errorf("--since: %w", err)
		}
	}
	if untilText == "" {
		return since, until, nil
	}
	until, err = End(untilText, since, now)
	if err != nil {
		return since, until, fmt.Errorf("--until: %w", err)
	}
	if until.Before(since) {
		return since, until, fmt.Errorf("--until is %s, which is before --since, %s", until.Format(time.DateTime), since.Format(time.DateTime))
	}
	return since, until, nil
}

type typed struct {
	at                 time.Time
	clockOnly, dayOnly bool
}

var (
	unixTime  = regexp.MustCompile(`^\d{9,11}$`)
	ambiguous = regexp.MustCompile(`^\d\d?[/-]\d\d?([/-]\d\d(\d\d)?)?$`)
	// timeOfDay needs a colon, or am or pm, to be told from a day of the month.
	timeOfDay = regexp.MustCompile(`(?:^|,? at |,? |(\d)t)(?:at )?(\d\d?(?::\d\d){0,2} ?[ap]m|\d\d?(?::\d\d){1,2})(?: |$)`)
	agoPart   = regexp.MustCompile(`^(\d{1,6}(?:\.\d+)?) ?([a-z]+) ?`)
)

func parse(raw string, now time.Time) (typed, error) {
	text := strings.Join(strings.Fields(strings.ToLower(strings.Trim(raw, `"' `))), " ")
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return typed{at: at.In(now.Location())}, nil
	}
	if unixTime.MatchString(text) {
		seconds, _ := strconv.ParseInt(text, 10, 64)
		return typed{at: time.Unix(seconds, 0).In(now.Location())}, nil
	}
	if length, ok := ago(text); ok {
		return typed{at: now.Add(-length)}, nil
	}
	day := text
	clock := ""
	if at := timeOfDay.FindStringSubmatchIndex(text); at != nil {
		day = strings.TrimSpace(text[:max(at[0], at[3])] + " " + text[at[1]:])
		clock = strings.ReplaceAll(text[at[4]:at[5]], " ", "")
	}
	if ambiguous.MatchString(day) {
		return typed{}, fmt.Errorf("%q does not say which is the day and which the month: write the year first, as in 2026-07-06", raw)
	}
	date, dateOK := parseDay(day, now)
	hour, clockOK := firstLayout(clock, "", "15:04", "15:04:05", "3pm", "3:04pm", "3:04:05pm")
	if !dateOK || !clockOK || text == "" {
		return typed{}, fmt.Errorf("%q is not a time such as %s", raw, Examples)
	}
	at := time.Date(date.Year(), date.Month(), date.Day(), hour.Hour(), hour.Minute(), hour.Second(), 0, now.Location())
	return typed{at: at, clockOnly: day == "", dayOnly: clock == ""}, nil
}

const day = 24 * time.Hour

var units = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
}

// ago reads "2h", "1h30m", "-3d", "10 minutes ago" or "now".
func ago(text string) (length time.Duration, ok bool) {
	if text == "now" {
		return 0, true
	}
	const longest = 100 * 365 * day
	rest := strings.TrimSuffix(strings.TrimPrefix(text, "-"), " ago")
	for part := agoPart.FindStringSubmatch(rest); part != nil; part = agoPart.FindStringSubmatch(rest) {
		unit := units[part[2]]
		if unit == 0 && len(part[2]) > 2 {
			unit = units[strings.TrimSuffix(part[2], "s")]
		}
		if unit == 0 {
			return 0, false
		}
		count, _ := strconv.ParseFloat(part[1], 64)
		length = time.Duration(min(float64(length)+count*float64(unit), float64(longest)))
		rest = rest[len(part[0]):]
		ok = true
	}
	return length, ok && rest == ""
}

// parseDay reads a day. One without a year, or a weekday, is the latest such.
func parseDay(text string, now time.Time) (time.Time, bool) {
	switch text {
	case "", "today":
		return now, true
	case "yesterday":
		return now.AddDate(0, 0, -1), true
	}
	for back := range 7 {
		date := now.AddDate(0, 0, -back)
		if name := strings.ToLower(date.Weekday().String()); text == name || text == name[:3] {
			return date, true
		}
	}
	text = strings.ReplaceAll(text, ",", "")
	named := []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"}
	if date, ok := firstLayout(text, append(named, "2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006")...); ok {
		return date, true
	}
	date, ok := firstLayout(fmt.Sprint(text, " ", now.Year()), named...)
	if date.YearDay() > now.YearDay() {
		date = date.AddDate(-1, 0, 0)
	}
	return date, ok
}

func firstLayout(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
