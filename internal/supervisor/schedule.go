package supervisor

import (
	"fmt"
	"strings"
	"time"
)

// Schedule lists the local times of planned restarts.
type Schedule []Slot

// Slot is a time of day, on every day or on one day of the week.
type Slot struct {
	Weekly  bool
	Weekday time.Weekday
	Hour    int
	Minute  int
}

// ParseSlot reads "04:00" or "sun 12:00".
func ParseSlot(text string) (Slot, error) {
	wrong := fmt.Errorf("has %q, but takes times of the 24-hour clock, such as ['04:00', 'sun 12:00']", text)
	words := strings.Fields(strings.ToLower(text))
	if len(words) != 1 && len(words) != 2 {
		return Slot{}, wrong
	}
	clock, err := time.Parse("15:04", words[len(words)-1])
	if err != nil {
		return Slot{}, wrong
	}
	slot := Slot{Hour: clock.Hour(), Minute: clock.Minute()}
	if len(words) == 1 {
		return slot, nil
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(words[0]) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), words[0]) {
			slot.Weekly = true
			slot.Weekday = day
			return slot, nil
		}
	}
	return Slot{}, wrong
}

// String returns the slot as the settings have it.
func (s Slot) String() string {
	clock := fmt.Sprintf("%02d:%02d", s.Hour, s.Minute)
	if s.Weekly {
		return strings.ToLower(s.Weekday.String()[:3]) + " " + clock
	}
	return clock
}

// next returns the first slot after a time, by the clock of that time's zone. It is zero if there is none.
func (s Schedule) next(after time.Time) (first time.Time) {
	year, month, today := after.Date()
	for _, slot := range s {
		for day := today; day <= today+7; day++ {
			date := time.Date(year, month, day, slot.Hour, slot.Minute, 0, 0, time.UTC)
			if slot.Weekly && date.Weekday() != slot.Weekday {
				continue
			}
			at := onClockOf(after.Location(), date)
			if at.After(after) && (first.IsZero() || at.Before(first)) {
				first = at
			}
		}
	}
	return first
}

// onClockOf returns the one instant at which a zone's clock shows what date shows in UTC.
// A time that summer time skips comes later by the length of the skip.
func onClockOf(zone *time.Location, date time.Time) time.Time {
	at := time.Date(date.Year(), date.Month(), date.Day(), date.Hour(), date.Minute(), 0, 0, zone)
	_, offset := at.Zone()
	shown := at.Add(time.Duration(offset) * time.Second)
	return at.Add(max(0, date.Sub(shown)))
}
