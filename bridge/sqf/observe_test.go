package sqf_test

import (
	"strings"
	"testing"

	"hcd/internal/config"
	"hcd/registry"
)

func (m *match) mode(mode string) {
	m.daemon.change(registry.Change{Action: registry.ActionMode, Mode: mode})
}

func TestTheFallbackMissionIsNotTakenForObserveMode(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t, withFallback("mission"), func(s *config.Config) {
		town := s.Delegation.Kinds["town"]
		town.Fallback = "local"
		s.Delegation.Kinds["town"] = town
	}), 1)
	m.delegate("town", 3)
	m.Run(4)
	m.handOver(`[4] call standin_town`, 0.5)
	m.disconnect(m.hcs[0])
	m.Run(120)
	m.wantLoad(map[int]int{2: 7})
	wantLogged(t, m.server, 1, "took over")
}

func TestWorkIsSentAgainThoughANewNodeHasHeardNoHC(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.hcs[0].Frozen = true
	m.handOver(`[4] call standin_town`, 1)
	m.daemon.stop()
	m.daemon.settings.DataDir = t.TempDir()
	m.daemon.start()
	m.Run(300)
	m.wantLoad(map[int]int{2: 4})
}

func TestOneDeclinedPeekIsNotTakenForObserveMode(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Frozen = true
	m.handOver(`[4] call standin_town`, 1)
	intercept(m.server, func(request string, ask func() string) string {
		if strings.HasPrefix(request, `["peek"`) && m.daemon.Agent != nil {
			return `["none","mission"]`
		}
		return ask()
	})
	m.Run(18)
	m.daemon.stop()
	m.Run(300)
	m.wantLoad(map[int]int{5: 4})
}

func TestTakingOverGoesOnWhenTheModeIsOnAgain(t *testing.T) {
	t.Parallel()
	for _, why := range []string{"unsure", "observe"} {
		t.Run(why, func(t *testing.T) {
			m := steeredMatch(t)
			m.handOver(`[3] call standin_town`, 5)
			unsure := why == "unsure"
			intercept(m.server, func(request string, ask func() string) string {
				if unsure && strings.HasPrefix(request, `["peek"`) {
					return `["none","mission"]`
				}
				return ask()
			})
			if !unsure {
				m.mode("observe")
			}
			m.disconnect(m.hcs[0])
			m.Run(15)
			unsure = false
			m.mode("on")
			m.Run(300)
			wantLogged(t, m.server, 1, "took over")
		})
	}
}

func TestASecondCopyIsRemovedInObserveModeToo(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.hcs[0].Call(`standin_pace = 1`)
	m.handOver(`_cargo = ["Truck"]; [6] call standin_town`, 7)
	m.hcs[0].Crash()
	m.Run(70)
	wantLogged(t, m.server, 1, "sent to owner 5")
	m.mode("observe")
	m.disconnect(m.hcs[0])
	m.Run(30)
	m.wantLoad(map[int]int{5: 6})
	m.mode("on")
	m.Run(200)
	m.wantLoad(map[int]int{5: 6})
	if n := len(m.vehicles("Truck")); n != 1 {
		t.Errorf("%d trucks", n)
	}
}

func TestInObserveModeNothingIsSentAgainOrTakenOver(t *testing.T) {
	t.Parallel()
	m := steeredMatch(t)
	m.delegate("town", 3)
	m.Run(4)
	m.handOver(`[4] call standin_town`, 0.5)
	m.mode("observe")
	m.disconnect(m.hcs[0])
	m.Run(75)
	m.wantLoad(map[int]int{2: 3})
	wantValue(t, m.server, "standin_driven", "[]")
}

func TestObserveModeIsSeenWithNoHCLeft(t *testing.T) {
	t.Parallel()
	m := startMatch(t, startDaemon(t), 1)
	m.delegate("town", 3)
	m.Run(4)
	m.handOver(`[4] call standin_town`, 0.5)
	m.mode("observe")
	m.disconnect(m.hcs[0])
	m.Run(75)
	m.wantLoad(map[int]int{2: 3})
	wantValue(t, m.server, "standin_driven", "[]")
}
