package logstore

import "testing"

func TestOnlyWhatRaftCannotMendDiverges(t *testing.T) {
	leader := History{Stamps: []Stamp{{5, 1, 50}, {6, 1, 60}, {7, 3, 70}}}
	for name, c := range map[string]struct {
		follower History
		want     uint64
	}{
		"empty":                           {History{}, 0},
		"behind the leader's log":         {History{[]Stamp{{2, 1, 20}}, 2}, 0},
		"a snapshot in common":            {History{[]Stamp{{6, 1, 0}}, 6}, 0},
		"an uncommitted tail":             {History{[]Stamp{{6, 1, 60}, {7, 2, 71}, {8, 2, 80}}, 6}, 0},
		"a committed entry that was lost": {History{[]Stamp{{6, 1, 60}, {7, 2, 71}}, 7}, 7},
		"a snapshot past the leader":      {History{[]Stamp{{600, 2, 0}}, 600}, 600},
		"a term that was used twice":      {History{[]Stamp{{6, 1, 60}, {7, 3, 71}}, 0}, 7},
	} {
		if got := c.follower.Diverges(leader); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
