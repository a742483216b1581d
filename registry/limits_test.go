package registry

import (
	"fmt"
	"strings"
	"testing"
)

func TestNamesWithASettingAreLimited(t *testing.T) {
	full := Settings{Version: 1, Drained: map[string]bool{}}
	for i := range maxNames {
		full.Drained[fmt.Sprint("HC-", i)] = true
	}
	var r Registry
	got := apply(t, &r, Entry{Settings: full, Change: &Change{ID: "a", Action: "drain", Name: "one more"}})
	if !strings.Contains(got.Refusal, "1024 names already") || len(got.Settings.Drained) != maxNames {
		t.Errorf("got %q with %d names", got.Refusal, len(got.Settings.Drained))
	}
	apply(t, &r, Entry{Change: &Change{ID: "b", Action: "undrain", Name: "HC-0"}})
	if got := apply(t, &r, Entry{Change: &Change{ID: "c", Action: "drain", Name: "one more"}}); got.Refusal != "" {
		t.Error(got.Refusal)
	}
}
