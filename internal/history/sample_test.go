package history_test

import (
	"fmt"
	"testing"

	"hcd/internal/history"
)

func TestMergingKeepsApartTwoHCsOfOneName(t *testing.T) {
	reading := func(name string, units int) history.Reading { return history.Reading{Name: name, Units: units} }
	twin := func(units int) history.Reading { return history.Reading{Name: "twin", Twin: 2, Units: units} }
	merged := history.Worst([]history.Sample{
		{HCs: []history.Reading{reading("other", 5), reading("twin", 10)}},
		{HCs: []history.Reading{reading("other", 6), reading("twin", 9), twin(70)}},
		{HCs: []history.Reading{twin(60), reading("twin", 11)}},
	})
	got := ""
	for _, hc := range merged.HCs {
		got += fmt.Sprintf("%s:%d ", hc.Name, hc.Units)
	}
	if got != "other:6 twin:11 twin:70 " {
		t.Error(got)
	}
}
