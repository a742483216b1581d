package health

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/delegation"
	"hcd/internal/english"
	"hcd/internal/game"
	"hcd/internal/supervisor"
	"hcd/registry"
)

// gameSymptoms lists the trouble of the game server and its HCs. When the server
// fails its HCs seem to fail too, so its trouble hides theirs.
func (j *Judge) gameSymptoms(o Observation, expected []ExpectedHC) []symptom {
	if down, isDown := j.serverDown(o); isDown {
		return []symptom{down}
	}
	switch {
	case j.mayBeRestarting(o):
		return nil
	case o.Unscripted():
		return slices.Concat(j.queryQuiet(o), j.processSymptoms(o))
	case o.Phase == delegation.PhaseWaiting, j.serverIdles(o):
		return j.givenUp(o)
	case o.Phase == delegation.PhaseEnded:
		return slices.Concat(j.noNextMatch(o), j.givenUp(o))
	}

	age := duration(o.RosterAge)
	if j.serverLoads(o) {
		return j.givenUp(o)
	}
	quiet := j.serverQuiet(o, o.ago(o.RosterAge), "the game server has sent no roster for "+english.Duration(age))
	if age >= j.Config.QuietAfter {
		return append([]symptom{quiet}, j.givenUp(o)...)
	}
	// When HCs fall silent along with the server, it is shown early: nobody should look only at the HCs.
	cause := j.noHC(o)
	if o.Stale && o.LiveHCs() == 0 && o.countIn(registry.StateSilent) > 0 {
		quiet.doubtful = true
		cause = []symptom{quiet}
	}
	return slices.Concat(cause, j.serverSlow(o), j.hcSymptoms(o), j.givenUp(o), j.tooFew(o, expected), j.missionSymptoms(o))
}

// serverLoads reports whether the rosters have stopped because the server loads a mission, as after an admin's #restart.
func (j *Judge) serverLoads(o Observation) bool {
	return o.Stale && j.query.loading.After(o.ago(o.RosterAge)) && duration(o.RosterAge) < j.Config.RestartGrace
}

// serverIdles reports whether the rosters have stopped because the last player has left. The next one's mission has time to load.
func (j *Judge) serverIdles(o Observation) bool {
	return o.Stale && j.query.idle.After(o.ago(o.RosterAge)) && o.Now.Sub(j.query.idle) < j.Config.RestartGrace
}

// watchedServer returns what the game server's supervisor says, if that is current.
func (o Observation) watchedServer() *supervisor.ServerStatus {
	if o.SupervisedServer == nil || o.SupervisedServer.Stale {
		return nil
	}
	return o.SupervisedServer
}

func (o Observation) queryShowsMission() bool {
	server := o.watchedServer()
	return server != nil && server.Query != nil && server.Query.Playing
}

// Unscripted reports whether the supervised server runs a mission without hcd's scripts. The view is then of an older run.
func (o Observation) Unscripted() bool {
	return o.SupervisedServer != nil && o.SupervisedServer.Unscripted && (o.Phase == delegation.PhaseWaiting || o.Stale)
}

// firstReportWithin is how soon after a node's start a supervisor that runs has reported.
const firstReportWithin = 5 * time.Second

// outage returns the restart that is under way. A supervisor that has stopped in the middle of one is believed for a while.
func (j *Judge) outage(o Observation) *supervisor.Outage {
	own, found := j.serverSupervisor(o)
	if !found || own.Age == nil || duration(*own.Age) >= j.Config.RestartGrace {
		return nil
	}
	return o.SupervisedServer.Outage
}

// mayBeRestarting also holds on a node that has only just started, and so has not heard the supervisor yet.
func (j *Judge) mayBeRestarting(o Observation) bool {
	within := firstReportWithin
	if o.ago(o.RosterAge).Before(j.started) {
		within = j.Config.JoinGrace // after a boot, the supervisor and its games wait for their user to log on
	}
	own, found := j.serverSupervisor(o)
	return j.outage(o) != nil || found && own.Age == nil && o.Now.Sub(j.started) < within
}

func (j *Judge) serverSupervisor(o Observation) (supervisor.Supervisor, bool) {
	return find(o.Supervisors, func(s supervisor.Supervisor) bool {
		return o.SupervisedServer != nil && s.Node == o.SupervisedServer.Node
	})
}

func (j *Judge) serverDown(o Observation) (down symptom, isDown bool) {
	server := o.SupervisedServer
	switch outage := j.outage(o); {
	case outage != nil && !outage.Planned:
		down.Incident = Incident{Kind: ServerDown, Since: outage.Since, Text: "the game server is down: " + causeOf(outage)}
		if outage.Crash == nil && (server.State == supervisor.ServerEndingHCs || server.State == supervisor.ServerEnding) {
			down.grace = j.Config.Grace // its log may yet name a crash
		}
	case o.watchedServer() == nil:
		return down, false
	case server.State == supervisor.ServerGivenUp:
		down.Incident = Incident{Kind: ServerDown, Text: "the game server is down: " + server.Reason}
	case j.missed(o.Now, server.LastOutage):
		down.Incident = Incident{Kind: ServerDown, Since: server.LastOutage.Since, Text: "the game server was down: " + causeOf(server.LastOutage)}
	default:
		return down, false
	}
	return down, true
}

// missed reports whether an outage was over before it could be recorded, as when the agent was down.
func (j *Judge) missed(now time.Time, outage *supervisor.Outage) bool {
	if outage == nil || outage.Planned || outage.Until.After(now) || now.Sub(outage.Until) >= remembered/2 {
		return false
	}
	since := outage.Since
	if since.After(outage.Until) { // a clock was set back during it
		since = outage.Until.Add(-time.Second)
	}
	return !j.covers(Incident{Kind: ServerDown, Since: since})
}

func causeOf(outage *supervisor.Outage) string {
	crash := outage.Crash
	if crash == nil {
		return outage.Cause
	}
	return outage.Cause + "; its log shows the crash " + crash.Code + when(crash.Module != "", " in "+crash.Module)
}

func (j *Judge) serverQuiet(o Observation, since time.Time, text string) symptom {
	heard := o.isAlive(o.Writer)
	switch {
	case !heard:
		text += "; its node " + o.Writer + " is down"
	case o.Stale && o.queryShowsMission() && j.query.loading.After(o.ago(o.RosterAge)):
		text += "; its Steam query shows that another mission has begun, which may lack hcd's scripts"
	}
	quiet := j.symptom(Incident{Kind: ServerQuiet, Since: latest(since, j.query.idle), Text: text})
	// A node that is cut off from the server's node cannot tell. It reports the lost quorum instead.
	quiet.doubtful = !heard && !o.Quorum
	return quiet
}

func (j *Judge) noNextMatch(o Observation) []symptom {
	age := duration(o.EndedAge)
	if age < j.Config.RestartGrace {
		return nil
	}
	return []symptom{j.serverQuiet(o, o.ago(o.EndedAge), "the match ended "+english.Duration(age)+" ago, and no new one has begun")}
}

// queryLog holds when the supervised server last answered its Steam query, and when that last showed it with no mission playing, and idle.
type queryLog struct {
	pid      int
	answered time.Time
	loading  time.Time
	idle     time.Time
}

func (q *queryLog) watch(o Observation) {
	server := o.watchedServer()
	if server == nil {
		return
	}
	if server.PID != q.pid {
		*q = queryLog{pid: server.PID}
	}
	if server.Query != nil {
		q.answered = o.Now
		if !server.Query.Playing {
			q.loading = o.Now
		}
		if server.Query.Idle {
			q.idle = o.Now
		}
	}
}

// queryQuiet waits as long as a load may take, since a server that loads a mission may not answer.
func (j *Judge) queryQuiet(o Observation) []symptom {
	age := o.Now.Sub(j.query.answered)
	if o.watchedServer() == nil || j.query.answered.IsZero() || age < j.Config.RestartGrace {
		return nil
	}
	text := "the game server runs, but has not answered its Steam query for " + english.Duration(age)
	return []symptom{j.symptom(Incident{Kind: ServerQuiet, Since: j.query.answered, Text: text})}
}

// serverSlow begins and ends once the reports have said so for delegation.slow_after, as for an HC.
func (j *Judge) serverSlow(o Observation) []symptom {
	// An old report counts only if it shows lag, since scripts that run very late report seldom.
	if !o.Server.Reported || o.Server.Stale && !j.Rules.Lagging(o.Server.Lag) {
		return nil
	}
	pace := j.paces.of[game.ServerOwner]
	_, isSlow := j.episodes[subject{kind: ServerSlow}]
	if o.Now.Sub(pace.turned) >= j.Rules.SlowAfter {
		isSlow = pace.poor
	}
	if !isSlow {
		return nil
	}
	text := "the game server is slow: " + j.whyServerIsSlow(o.Server) + when(!pace.poor, "it is recovering") +
		when(o.Server.Stale, " (its last report is "+english.Duration(duration(o.Server.ReportAge))+" old)")
	slow := j.symptom(Incident{Kind: ServerSlow, Since: pace.lastGood, Text: text})
	slow.doubtful = o.Stale && o.Server.Stale || !pace.poor // it may rather have stopped, or be well again
	return []symptom{slow}
}

// missionSymptoms lists what a current roster says is wrong with the mission.
func (j *Judge) missionSymptoms(o Observation) (symptoms []symptom) {
	if o.Stale {
		return nil
	}
	limit := o.Game.GroupLimit()
	capAt := j.Config.GroupCapIn(o.Game)
	for _, side := range slices.Sorted(maps.Keys(o.Groups)) {
		if groups := o.Groups[side]; groups >= capAt {
			text := fmt.Sprintf("side %s has %d of its %d groups; at the limit it gets no new AI", side, groups, limit)
			symptoms = append(symptoms, j.symptom(Incident{Kind: GroupCap, Name: side, Text: text}))
		}
	}
	for _, check := range o.Checks {
		failure := Incident{Kind: CheckFailed, Name: check.Name, Text: "the scripts' check " + check.Name}
		switch {
		case check.State == registry.CheckFailed:
			failure.Text += " has failed" + when(check.Detail != "", ": "+check.Detail)
		case check.State == registry.CheckWaiting && j.isOpen(failure):
			// Each match checks afresh, so a check that always fails would be told in each.
			failure.Text += " has failed before, and has not passed in this match yet"
		default:
			continue
		}
		symptoms = append(symptoms, symptom{Incident: failure})
	}
	return symptoms
}

// people says how many are playing. After a match's end the last count stands, since people stay for the next.
func (j *Judge) people(o Observation) *int {
	scripted := o.Phase != delegation.PhaseWaiting && !o.Unscripted()
	server := o.watchedServer()
	switch {
	case scripted && !o.Stale && duration(o.RosterAge) < j.Config.QuietAfter && o.Players != nil:
		if server != nil && server.Query != nil {
			return new(max(*o.Players, len(server.Query.Names))) // only the query sees those in the lobby
		}
		return o.Players
	case server != nil && server.PID == 0 && server.Outage != nil:
		return new(0)
	case server != nil && server.Query != nil:
		return new(server.Query.People)
	case !scripted || o.Phase != delegation.PhaseEnded:
		return nil
	case duration(o.EndedAge) >= j.Config.RestartGrace:
		return new(0)
	default:
		return o.Players
	}
}
