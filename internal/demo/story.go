package demo

import (
	"fmt"
	"slices"
	"strings"

	"hcd/delegation"
	"hcd/internal/english"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/internal/report"
	"hcd/internal/sim/program"
	"hcd/registry"
)

// victim is the HC that freezes.
const victim = "HC-2"

func (d *demo) tell() {
	d.print("hcd runs a whole box here. The game server and its %s are stand-ins, each a process of its own.", english.Count(len(hcNames), "HC"))
	d.print("Their checks and fps are made up, their match runs fast, and hcd waits for seconds where it would wait for minutes.")
	d.print("\nWatch it at http://%s", d.agent.HTTP)

	d.title("The box starts")
	d.awaitBox("")
	d.title("AI is placed")
	d.showAI(d.awaitAI())
	d.showAI(d.playTo(0.35))
	d.title("An HC freezes")
	d.freezeHC()
	d.showAI(d.playTo(0.7))
	d.title("The game server crashes")
	match := d.crashServer()
	d.showAI(d.playTo(1))
	d.title("What `hcd report` says of the match that crashed")
	d.showReport(match)
}

// awaitBox follows the start of the match after that one, until hcd places its AI.
func (d *demo) awaitBox(last string) {
	s := d.await("the mission runs", func(s health.Snapshot) bool {
		server := s.SupervisedServer
		return server != nil && server.PID != 0 && len(s.Checks) > 0 && s.Match != last
	})
	if d.err != nil {
		return
	}
	d.say("the supervisor has started the game server, as process %d. Its mission runs, and hcd only watches until its checks pass", s.SupervisedServer.PID)
	d.await("the HCs report", allReport)
	d.say("the supervisor has started %s, and they report", strings.Join(hcNames, ", "))
	s = d.await("the checks pass", func(s health.Snapshot) bool { return len(s.Placing) > 0 })
	d.say("the scripts' %s have passed, so hcd places these kinds of AI: %s", english.Count(len(s.Checks), "check"), strings.Join(s.Placing, ", "))
}

func allReport(s health.Snapshot) bool {
	return len(s.HCs) == len(hcNames) && !slices.ContainsFunc(s.HCs, func(hc delegation.HC) bool { return !hc.Reported || !hc.Drained && hc.State != registry.StateLive })
}

func (d *demo) awaitAI() health.Snapshot {
	return d.await("each HC holds AI", func(s health.Snapshot) bool {
		return allReport(s) && !slices.ContainsFunc(s.HCs, func(hc delegation.HC) bool { return hc.Units == 0 && !hc.Drained })
	})
}

func (d *demo) freezeHC() {
	match := d.awaitAI().Match
	d.games.Set(victim, func(o *program.Orders) { o.Freeze = true })
	d.say("%s freezes. Its process lives on, and the game still lists it", victim)
	s := d.await("the freeze shows", func(s health.Snapshot) bool { return hcNamed(s, victim).State != registry.StateLive })
	frozen := hcNamed(s, victim)
	d.say("%s has stopped reporting, with %s, so new AI goes to the others", victim, english.Count(frozen.Units, "unit"))
	s = d.await("its AI is on the server", func(s health.Snapshot) bool {
		return hcNamed(s, victim).Owner != frozen.Owner && s.Server.Units > 0 || s.Match != match
	})
	if s.Match != match {
		return // a visitor has restarted the server from the page
	}
	d.say("the supervisor has ended it. Its AI fell to the game server, which holds %s at %.0f fps", english.Count(s.Server.Units, "unit"), s.Server.FPS)
	d.await("it is back", allReport)
	d.say("the supervisor has started it again, and it reports")
	d.awaitAllClear()
}

// crashServer returns the match that it cuts short.
func (d *demo) crashServer() (match string) {
	before := d.awaitAI()
	d.games.Set(program.Server, func(o *program.Orders) { o.Crash = true })
	d.say("the server's process ends with an access violation. The HCs stay up, and would never join again")
	d.await("the server is started again", func(s health.Snapshot) bool {
		return s.SupervisedServer.PID != 0 && s.SupervisedServer.PID != before.SupervisedServer.PID
	})
	d.say("the supervisor has ended the HCs, and archived the server's log")
	d.awaitBox(before.Match)
	d.awaitAllClear()
	d.awaitAI()
	return before.Match
}

func (d *demo) awaitAllClear() {
	s := d.await("the all-clear comes", func(s health.Snapshot) bool { return d.openAlerts == 0 && s.Summary.Level == health.Well })
	d.say("the status says: %s", s.Summary.Text)
}

func (d *demo) showAlert(alert notify.Alert) {
	if alert.Kind == notify.Resolved {
		d.openAlerts--
		d.say("ALL CLEAR  %s", alert.Text)
		return
	}
	d.openAlerts++
	d.say("ALERT  %s", alert.Text)
}

func (d *demo) showAI(s health.Snapshot) {
	total := s.Server.Units
	var parts []string
	for _, name := range hcNames {
		hc := hcNamed(s, name)
		total += hc.Units
		parts = append(parts, fmt.Sprintf("%s has %d at %.0f fps", name, hc.Units, hc.FPS))
	}
	d.say("%d AI: %s, the server has %d at %.0f fps", total, strings.Join(parts, ", "), s.Server.Units, s.Server.FPS)
}

func (d *demo) showReport(match string) {
	if d.err != nil {
		return
	}
	recording, err := d.agent.History.Recording(match)
	d.err = err
	for _, finding := range report.New(recording).Findings {
		d.print("  %s", finding.Text)
		if finding.Kind == report.WorkLost {
			d.print("  (That work went to %s as it froze. The stand-in sends nothing again, but hcd's scripts in a real mission do.)", victim)
		}
	}
}

func hcNamed(s health.Snapshot, name string) delegation.HC {
	for _, hc := range slices.Backward(s.HCs) {
		if hc.Name == name {
			return hc
		}
	}
	return delegation.HC{}
}
