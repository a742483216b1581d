package when_test

import (
	"strings"
	"testing"
	"time"

	"hcd/internal/when"
)

// now is a Wednesday.
var now = time.Date(2026, 7, 8, 10, 30, 0, 0, time.FixedZone("", 2*3600))

func TestStart(t *testing.T) {
	for want, texts := range map[string][]string{
		"2026-07-08 10:30:00": {"now", "0s", "10:30"},
		"2026-07-08 08:30:00": {"2h", "2H", "-2h", "120m", "1h60m", "1h 60min", "2 hours ago", " 2 hrs ", "8:30", "08:30", "today 8:30am", "1783492200"},
		"2026-07-08 09:00:00": {"1.5h", "9am", "9 AM", "at 9:00"},
		"2026-07-01 10:30:00": {"7d", "1w", "7 days"},
		"2026-07-07 21:00:00": {
			"21:00", "9pm", "yesterday 21:00", `"Yesterday  21:00"`, "yesterday at 9 pm", "21:00 yesterday", "yesterday, 21:00", "tuesday 21:00", "Tue 21:00",
			"2026-07-07 21:00", "2026-07-07T21:00", "2026-07-07T21:00:00", "2026/07/07 21:00:00", "7.7.2026 21:00", "7 July 21:00", "Jul 7, 2026 9:00pm",
			"2026-07-07T19:00:00Z", "2026-07-07T21:00:00.000+02:00",
		},
		"2026-07-07 00:00:00": {"yesterday", "2026-07-07", "2026-7-7", "07.07.2026", "July 7"},
		"2025-12-24 00:00:00": {"24 Dec"},
	} {
		for _, text := range texts {
			if got, err := when.Start(text, now); err != nil || got.Format(time.DateTime) != want {
				t.Errorf("%q is %v, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestEnd(t *testing.T) {
	for _, c := range [][3]string{
		{"yesterday 21:00", "21:30", "2026-07-07 21:30:00"},
		{"2026-07-01 23:00", "1:00", "2026-07-02 01:00:00"},
		{"10:00", "11:00", "2026-07-08 11:00:00"},
		{"", "21:00", "2026-07-07 21:00:00"},
		{"2026-07-06", "2026-07-06", "2026-07-06 23:59:59"},
		{"3h", "1h", "2026-07-08 09:30:00"},
	} {
		start, _ := when.Start(c[0], now)
		if got, err := when.End(c[1], start, now); err != nil || got.Format(time.DateTime) != c[2] {
			t.Errorf("from %q, %q is %v, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
}

func TestWhatIsNoTimeIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"07/06/2026": "year first", "7/6 21:00": "year first",
		"": "such as 2h", "2": "such as", "25:00": "such as", "2 months": "such as", "5ms": "such as", "2026-02-30": "such as", "noonish": "such as", "m1": "such as",
	} {
		if got, err := when.Start(text, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
}
