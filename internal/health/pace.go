package health

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/internal/game"
	"hcd/registry"
)

// paces dates the reports of one match's games, so that an incident can be dated by them.
type paces struct {
	match string
	// of goes by owner.
	of map[int]pace
}

// pace holds the times of one game's reports.
type pace struct {
	first time.Time
	last  time.Time
	// poor says that the last report shows low fps or lag. Since turned, all reports have agreed on that.
	poor     bool
	turned   time.Time
	lastGood time.Time
}

func (p paces) note(owner int, reported time.Time, poor bool) {
	next, known := p.of[owner]
	if !known {
		next = pace{first: reported, turned: reported, lastGood: reported}
	}
	if poor != next.poor {
		next.turned = reported
	}
	if !poor {
		next.lastGood = reported
	}
	next.last = reported
	next.poor = poor
	p.of[owner] = next
}

func (j *Judge) watchPaces(o Observation) {
	if j.paces.of == nil || j.paces.match != o.Match {
		j.paces = paces{match: o.Match, of: map[int]pace{}}
	}
	maps.DeleteFunc(j.paces.of, func(_ int, p pace) bool { return o.Now.Sub(p.last) > time.Hour })
	if o.Server.Reported {
		j.paces.note(game.ServerOwner, o.ago(o.Server.ReportAge), j.whyServerIsSlow(o.Server) != "")
	}
	for _, hc := range o.HCs {
		needed := j.Rules.SlowBelowFPS
		if hc.State == registry.StateSlow {
			needed = j.Rules.SlowUntilFPS
		}
		if hc.Reported {
			j.paces.note(hc.Owner, o.ago(hc.ReportAge), hc.FPS < needed || j.Rules.Lagging(hc.Lag))
		}
	}
}

// whyServerIsSlow returns "" for a report that is within the limits.
func (j *Judge) whyServerIsSlow(server delegation.Server) string {
	var reasons []string
	if server.FPS < j.Config.ServerSlowBelowFPS {
		reasons = append(reasons, fmt.Sprintf("it fell to %v fps", math.Round(server.FPS*10)/10))
	}
	if j.Rules.Lagging(server.Lag) {
		reasons = append(reasons, fmt.Sprintf("its scripts ran %v s late", math.Round(server.Lag)))
	}
	return strings.Join(reasons, ", and ")
}
