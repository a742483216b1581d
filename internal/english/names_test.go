package english

import (
	"slices"
	"testing"
)

func TestNamesAreOrderedByTheirNumbers(t *testing.T) {
	want := []string{"", "2", "10", "alpha", "HC", "HC-02", "HC-2", "hc-3", "HC-10", "HC-10b", "HC-99999999999999999999999", "Zulu"}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, CompareNames)
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
