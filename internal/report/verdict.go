package report

import (
	"fmt"
	"maps"
	"slices"

	"hcd/internal/english"
	"hcd/internal/history"
)

// Verdict says whether a match in observe mode gives grounds for switching on.
type Verdict struct {
	history.Observed
	// Timeouts counts, by call, those that the scripts got no answer to.
	Timeouts map[string]int `json:"timeouts,omitempty"`
	// Hooks says which of the adapter's hooks were attached.
	Hooks map[string]bool `json:"hooks,omitempty"`
	Ready bool            `json:"ready"`
	// Reasons says why not.
	Reasons []string `json:"reasons"`
}

// verdict does not weigh how often the two agreed: hcd is there to choose differently.
func (m match) verdict(hcs []HC) *Verdict {
	if m.Observed.Groups == 0 && !m.ObserveMode {
		return nil
	}
	v := &Verdict{Observed: m.Observed, Timeouts: m.Timeouts, Hooks: m.Hooks, Reasons: []string{}}
	because := func(format string, values ...any) { v.Reasons = append(v.Reasons, fmt.Sprintf(format, values...)) }
	for _, hook := range slices.Sorted(maps.Keys(m.Hooks)) {
		if !m.Hooks[hook] {
			because("the hook %s was not attached, so the mission's work may pass hcd by", hook)
		}
	}
	if v.Groups == 0 {
		because("the scripts told of no group: they may be old (run `hcd mission install` again), or the mission sent none")
	} else if v.Groups < m.ReadyAfterGroups {
		because("only %s went by, and a verdict needs %d: let it watch for longer", english.Count(v.Groups, "group"), m.ReadyAfterGroups)
	}
	if late := m.Timeouts["pick"] + m.Timeouts["peek"]; late*100 > v.Groups {
		because("%s timed out, which is over 1 for each 100 groups: `hcd doctor` may say why", english.Count(late, "pick"))
	}
	if v.Unplaced*10 > v.Groups {
		because("hcd had no HC for %d of the %d groups, though the mission had one", v.Unplaced, v.Groups)
	}
	if len(hcs) == 0 {
		because("hcd saw no HC")
	}
	for _, hc := range hcs {
		if hc.FPSMin == nil {
			because("%s never reported, so hcd would send it nothing", hcName(hc.Name))
		}
	}
	v.Ready = len(v.Reasons) == 0
	return v
}
