package sqf_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"testing"
	"time"

	"hcd/bridge/sqf"
	"hcd/bridge/sqf/internal/sqftest"
	"hcd/internal/supervisor"
)

// supervisedMatch has one player, and a supervisor that reports to the node as the real one does.
type supervisedMatch struct {
	*match
	player *sqftest.Machine
	status supervisor.ServerStatus
	// shown has each title on the player's screen, after the whole minutes of the match so far.
	shown []string
}

func newSupervisedMatch(t *testing.T, scripts fs.FS) *supervisedMatch {
	m := &supervisedMatch{match: freshMatch(t, startDaemon(t), missionWith(t, scripts), 1, 0)}
	m.status = supervisor.ServerStatus{PID: 100, State: supervisor.ServerRunning}
	m.player = m.join(sqftest.Player, 9, m.human("WEST", "Ann", 9))
	m.player.Extension = nil
	return m
}

func (m *supervisedMatch) restartIn(left time.Duration) {
	m.status.RestartBy = m.daemon.clock.Now().Add(left)
}

func (m *supervisedMatch) playFor(length time.Duration) {
	const reportEvery = 5 * time.Second
	for range length / reportEvery {
		m.report()
		m.Run(reportEvery.Seconds())
		for _, title := range m.player.Titles {
			m.shown = append(m.shown, fmt.Sprintf("%.0f: %s", m.Time()/60, title))
		}
		m.player.Titles = nil
	}
}

func (m *supervisedMatch) report() {
	body, err := json.Marshal(supervisor.Report{ID: "a", Server: &m.status})
	if err != nil {
		m.t.Fatal(err)
	}
	response, err := http.Post("http://"+m.daemon.HTTP+"/v1/supervisor", "application/json", bytes.NewReader(body))
	if err != nil {
		m.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		m.t.Fatal(response.Status)
	}
	m.daemon.Monitor.Snapshot() // the node takes one each second of real time
}

func (m *supervisedMatch) wantShown(want ...string) {
	m.t.Helper()
	if !slices.Equal(m.shown, want) {
		m.t.Errorf("the player saw %q, want %q", m.shown, want)
	}
}

func TestPlayersAreWarnedOfAPlannedRestart(t *testing.T) {
	t.Parallel()
	for name, scripts := range map[string]fs.FS{"WASP": sqf.WASP, "any mission": sqf.AnyMission} {
		t.Run(name, func(t *testing.T) {
			m := newSupervisedMatch(t, scripts)
			m.restartIn(18 * time.Minute)
			m.playFor(18 * time.Minute)
			m.status.State = supervisor.ServerEndingHCs
			m.restartIn(24 * time.Hour)
			m.playFor(30 * time.Second)
			m.wantShown("3: The server restarts in 15 minutes.", "13: The server restarts in 5 minutes.", "17: The server restarts in 1 minute.")
			if len(m.player.Chat) != 3 {
				t.Errorf("the chat has %q", m.player.Chat)
			}
		})
	}
}

func TestPlayersHearOfARestartThatIsNearOrCancelledOrAtOnce(t *testing.T) {
	t.Parallel()
	m := newSupervisedMatch(t, sqf.WASP)
	m.playFor(time.Minute)
	m.restartIn(3 * time.Minute)
	m.playFor(time.Minute)
	// Only tomorrow's is left.
	m.restartIn(24 * time.Hour)
	m.playFor(2 * time.Minute)
	m.status.State = supervisor.ServerEndingHCs
	m.playFor(15 * time.Second)
	m.wantShown("1: The server restarts in 3 minutes.", "2: The server's restart is cancelled.", "4: The server restarts now.")
}
