package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"hcd/internal/supervisor"
)

// parseAs turns what was written into a value of the example's type. An error reads on from `is "text", `.
func parseAs(example any, text string) (any, error) {
	text = strings.TrimSpace(text)
	switch example.(type) {
	case time.Duration:
		return ParseDuration(text)
	case int:
		number, err := strconv.Atoi(text)
		if err != nil {
			return nil, errors.New("not a whole number")
		}
		return number, nil
	case float64:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, errors.New("not a number such as 12 or 12.5")
		}
		return number, nil
	case bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			return true, nil
		case "false", "no", "off", "0":
			return false, nil
		}
		return nil, errors.New("not true or false")
	case []supervisor.HC:
		return nil, errors.New("but only the file can list HCs")
	case *supervisor.Server:
		return nil, errors.New("but only the file can name the game server")
	case []string:
		items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
		return items, nil
	}
	return text, nil
}

// ParseDuration reads a duration as the settings do. An error reads on from `is "text", `.
func ParseDuration(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(strings.ReplaceAll(text, " ", ""), 64); err == nil {
		return 0, fmt.Errorf("which has no unit: write %[1]ss for seconds, %[1]sms for milliseconds or %[1]sm for minutes", text)
	}
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New("not a duration such as 250ms, 1.5s, 2m or 7d")
	}
	return duration, nil
}

// text returns the value as it would be written in a file.
func (s setting) text() string {
	switch value := s.value.(type) {
	case time.Duration:
		return durationText(value)
	case []string:
		return "[" + strings.Join(value, ", ") + "]"
	case []supervisor.HC:
		commands := make([]string, len(value))
		for i, hc := range value {
			commands[i] = hc.Name + ": " + hc.Command()
		}
		return strings.Join(commands, "; ")
	}
	return fmt.Sprint(s.value)
}

// shown is text, with a secret hidden.
func (s setting) shown() string {
	switch text := s.text(); {
	case s.value == nil || text == "":
		return ""
	case s.secret && text != "[]":
		return "(hidden)"
	default:
		return text
	}
}

// durationText writes a duration as a person would in the file: in one unit.
func durationText(d time.Duration) string {
	switch {
	case d < time.Minute || d%time.Second != 0:
		return d.String()
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	default:
		return fmt.Sprintf("%ds", d/time.Second)
	}
}
