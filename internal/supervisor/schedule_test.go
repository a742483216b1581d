package supervisor

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestATimeThatIsSkippedOrRepeatedIsServedOnce(t *testing.T) {
	for _, c := range []struct{ zone, from, slot, want string }{
		{"Europe/Berlin", "2030-03-30", "02:30", "Sat 02:30, Sun 03:30, Mon 02:30"},
		{"Europe/Berlin", "2030-10-26", "02:30", "Sat 02:30, Sun 02:30, Mon 02:30"},
		{"America/New_York", "2030-03-09", "02:30", "Sat 02:30, Sun 03:30, Mon 02:30"},
		{"America/New_York", "2030-11-02", "01:30", "Sat 01:30, Sun 01:30, Mon 01:30"},
		{"America/Santiago", "2030-09-07", "00:30", "Sat 00:30, Sun 01:30, Mon 00:30"},
		{"UTC", "2030-01-01", "Sunday 12:00", "Sun 12:00, Sun 12:00, Sun 12:00"},
	} {
		zone, _ := time.LoadLocation(c.zone)
		at, _ := time.ParseInLocation(time.DateOnly, c.from, zone)
		slot, err := ParseSlot(c.slot)
		var served []string
		for range 3 {
			at = Schedule{slot}.next(at)
			served = append(served, at.Format("Mon 15:04"))
		}
		if got := strings.Join(served, ", "); err != nil || got != c.want {
			t.Errorf("%+v: %s, %v", c, got, err)
		}
	}
}
