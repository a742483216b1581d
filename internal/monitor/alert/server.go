package alert

import (
	"fmt"
	"math"
	"strings"
	"time"

	"hcd/delegation"
	"hcd/internal/replica"
)

// slowness says whether the game server is slow. Like an HC's, it changes only
// once the reports have disagreed with it for delegation.slow_after.
type slowness struct {
	on bool
	// turning is when the reports began to disagree; zero while they agree.
	turning time.Time
	// reason is that of the latest slow report.
	reason string
}

// watchServer goes by an old report only if that shows lag, since scripts that run very late report seldom.
func (j *Judge) watchServer(now time.Time, status replica.Status) {
	s := &j.serverSlow
	if status.Phase != delegation.PhaseRunning || !status.Server.Reported || status.Server.Stale && !j.rules.Lagging(status.Server.Lag) {
		*s = slowness{}
		return
	}
	reason := j.whyServerIsSlow(status.Server)
	if reason != "" {
		s.reason = reason
	}
	if s.on == (reason != "") {
		s.turning = time.Time{}
		return
	}
	if s.turning.IsZero() {
		s.turning = now.Add(-duration(status.Server.ReportAge))
	}
	if now.Sub(s.turning) >= j.rules.SlowAfter {
		s.on, s.turning = !s.on, time.Time{}
	}
}

// whyServerIsSlow returns "" for a report that is within the limits.
func (j *Judge) whyServerIsSlow(server delegation.Server) string {
	var reasons []string
	if server.FPS < j.config.ServerSlowBelowFPS {
		reasons = append(reasons, fmt.Sprintf("it fell to %v fps", math.Round(server.FPS*10)/10))
	}
	if j.rules.Lagging(server.Lag) {
		reasons = append(reasons, fmt.Sprintf("its scripts ran %v s late", math.Round(server.Lag)))
	}
	return strings.Join(reasons, ", and ")
}
