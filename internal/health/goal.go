package health

import (
	"fmt"

	"hcd/delegation"
	"hcd/internal/english"
)

// Goal is what `hcd wait` waits for. All of it must hold at once.
type Goal struct {
	// Match wants a running match, HCs that many live HCs in it, and Empty that no people play.
	Match bool
	HCs   int
	Empty bool
}

// Obstacle says why the goal is not reached, or returns "". It takes no old figure for a current one.
func (g Goal) Obstacle(s Snapshot) string {
	if g.Match || g.HCs > 0 {
		if obstacle := s.whyNoMatchRuns(); obstacle != "" {
			return obstacle
		}
	}
	switch {
	case g.HCs > 0 && s.Unscripted():
		return "the mission does not have hcd's scripts, so no HC reports; add them with `hcd mission install`"
	case s.LiveHCs() < g.HCs:
		return fmt.Sprintf("%d of %d HCs are live", s.LiveHCs(), g.HCs)
	case !g.Empty:
		return ""
	case s.People == nil && s.whyNoMatchRuns() != "":
		return s.whyNoMatchRuns()
	case s.People == nil:
		return "the mission does not report its players; bring its scripts up to date with `hcd mission install`"
	case *s.People == 0:
		return ""
	case s.Phase == delegation.PhaseEnded && s.Stale:
		return fmt.Sprintf("people were playing when the match ended, and may be waiting for the next: %d", *s.People)
	default:
		return fmt.Sprintf("people are playing: %d", *s.People)
	}
}

func (s Snapshot) whyNoMatchRuns() string {
	switch {
	case s.Unscripted():
		return when(!s.queryShowsMission(), "the game server's Steam query shows no mission playing")
	case s.Phase == delegation.PhaseWaiting:
		return "no game server has called yet"
	case s.Phase == delegation.PhaseEnded:
		return "the match has ended, and the next has not begun"
	case s.Stale || s.Incidents.Has(ServerQuiet):
		return "the game server has sent no roster for " + english.Duration(duration(s.RosterAge))
	default:
		return ""
	}
}
