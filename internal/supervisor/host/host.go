// Package host runs a supervisor.Machine: it talks to the node, looks at this
// host's processes, starts and ends them, runs hooks and archives logs.
package host

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"hcd/internal/supervisor"
)

const (
	// scanEvery is how soon a process that nothing else points to is noticed, such as a second copy.
	scanEvery = 15 * time.Second
	// followUp is the pause after a step that changed something.
	followUp = 50 * time.Millisecond
	// glance is how often the known processes are checked, and how often a restart of the server takes a step.
	glance = 250 * time.Millisecond
	// coarseClock is how far the time of a file or a process may lag behind the clock.
	coarseClock = time.Second
	// nodePatience is how long the node may take to answer.
	nodePatience = 3 * time.Second
)

// Node sends a report to the supervisor's node, and returns its answer.
type Node func(context.Context, supervisor.Report) (supervisor.Facts, error)

type runner struct {
	config  supervisor.Config
	store   *Store
	node    Node
	log     *slog.Logger
	machine *supervisor.Machine
	targets map[string]*tracked
	// server is nil unless it is supervised here.
	server *serverWatch
	// ports are those that were learned of HCs whose entries lack one.
	ports map[string]int

	started   time.Time
	outbox    outbox
	nextScan  time.Time
	saveFault error
	// logged has the last line about each subject, so that only changes are logged.
	logged map[string]string
}

// Run keeps the games running until ctx ends, and leaves them running then.
// If the store is read-only, it only logs what it would do.
func Run(ctx context.Context, config supervisor.Config, store *Store, node Node, log *slog.Logger) error {
	state, err := store.load(log)
	if err != nil {
		return err
	}
	r := &runner{config: config, store: store, node: node, log: log, started: time.Now(), targets: map[string]*tracked{}, logged: map[string]string{}}
	r.resume(state)
	for {
		facts := r.ask(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if facts.Rival != "" {
			return fmt.Errorf("this node already has a supervisor (%s): stop that one first", facts.Rival)
		}
		if r.step(ctx, facts) {
			r.sleep(ctx, followUp)
		} else {
			r.sleep(ctx, r.pause(facts))
		}
	}
}

func (r *runner) resume(state stateFile) {
	r.machine = supervisor.New(r.config, state.Memory, time.Now())
	r.machine.DryRun = r.store.readOnly()
	r.ports = map[string]int{}
	for _, target := range r.config.Targets() {
		if port := state.Ports[target.Name]; port != 0 && r.config.LacksPort(target.Name) {
			r.ports[target.Name] = port
		}
		t := newTracked(target, r.store)
		r.targets[target.Name] = t
		for verb, process := range state.Commands[target.Name] {
			if c := t.commands[verb]; c != nil && !r.store.readOnly() {
				c.resume(process)
			}
		}
		if target.IsServer() {
			r.server = newServerWatch(t, r.config.Server, state.hostState, r.machine.Memory().Server.Process)
		}
	}
}

// pause is the time until the next step, if there is no news. Asking the node is most of the work.
func (r *runner) pause(facts supervisor.Facts) time.Duration {
	isUnwell := func(hc supervisor.Supervised) bool { return hc.State != supervisor.Running || hc.Reason != "" }
	switch {
	case facts.Server != nil && facts.Server.State.IsStep():
		return glance
	case facts.Server != nil || r.server != nil || slices.ContainsFunc(r.machine.Report().HCs, isUnwell):
		return max(followUp, min(time.Second, r.config.KillAfter/4, r.config.JoinWithin/4))
	}
	return 2 * time.Second
}

// sleep returns early when a game ends.
func (r *runner) sleep(ctx context.Context, length time.Duration) {
	targets := slices.Collect(maps.Values(r.targets))
	for left := length; left > 0; left -= glance {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(left, glance)):
		}
		if slices.ContainsFunc(targets, (*tracked).hasLostGame) {
			return
		}
	}
}

func (r *runner) ask(ctx context.Context) supervisor.Facts {
	ctx, cancel := context.WithTimeout(ctx, nodePatience)
	defer cancel()
	report := r.machine.Report()
	report.ID = r.store.id
	report.Age = time.Since(r.started)
	report.Events = r.outbox.next()
	facts, err := r.node(ctx, report)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return supervisor.Facts{Away: true, Hold: "the node does not answer: " + cause}
	}
	r.outbox.drop(len(report.Events))
	return facts
}

// step reports whether there is news, for the machine or for the node.
func (r *runner) step(ctx context.Context, facts supervisor.Facts) (news bool) {
	local, err := r.look(ctx, facts)
	if err != nil {
		facts = supervisor.Facts{Away: true, Hold: "this host's processes cannot be listed: " + err.Error()}
	}
	actions, events := r.machine.Step(time.Now(), facts, local)
	// Before the actions: a supervisor that dies among them must know that it may have started a game.
	r.save()
	for _, action := range actions {
		if r.do(action) && err == nil {
			news = true
		}
	}
	for _, event := range events {
		r.log.Info(event.Text, "event", event.Kind)
		r.outbox.add(event)
	}
	return r.logStates() || news || len(r.outbox.events) > 0 && !facts.Away
}

// look checks the known processes, and now and then all of them.
func (r *runner) look(ctx context.Context, facts supervisor.Facts) (local map[string]supervisor.Local, err error) {
	scan := !time.Now().Before(r.nextScan)
	for _, t := range r.targets {
		changed := t.check(r.config.StartLimit(t.Target), r.log)
		scan = scan || changed || len(t.games) == 0 && r.isStarting(t)
	}
	if scan {
		err = r.scan(facts)
	}
	local = map[string]supervisor.Local{}
	for name, t := range r.targets {
		seen := t.local(scan && err == nil, r.isStarting(t))
		if t.IsServer() {
			r.server.look(ctx, &seen)
		}
		local[name] = seen
	}
	return local, err
}

func (r *runner) isStarting(t *tracked) bool {
	if t.IsServer() {
		return r.machine.Memory().Server.Trying
	}
	return r.machine.Memory().HCs[t.Name].Trying
}

func (r *runner) scan(facts supervisor.Facts) error {
	targets := r.config.Targets()
	games, err := list(func(p Process) bool { return slices.ContainsFunc(targets, p.runsProgramOf) })
	if err != nil {
		return err
	}
	r.nextScan = time.Now().Add(min(scanEvery, r.config.KillAfter/4))
	for _, t := range r.targets {
		if r.config.LacksPort(t.Name) {
			r.learnPort(t, games, facts.HCs[t.Name])
		}
		t.adopt(games)
		for _, c := range t.commands {
			if !r.store.readOnly() {
				c.tidyOutput()
			}
		}
	}
	return nil
}

// learnPort takes an HC's port from the first process that is evidently its own: the one that it had before,
// or the only one of its name while it is being started or reports. Any other may be that of another server.
func (r *runner) learnPort(t *tracked, games []Process, health supervisor.Health) {
	record := r.machine.Memory().HCs[t.Name]
	namesakes := slices.DeleteFunc(slices.Clone(games), func(p Process) bool { return !p.runsProgramOf(t.Target) || p.name() != t.Name })
	reports := health.Reported && health.ReportAge < r.config.RosterWithin
	if !record.Trying {
		t.strangers = namesakes
	}
	for _, p := range namesakes {
		wasThere := slices.ContainsFunc(t.strangers, func(stranger Process) bool { return stranger.Process == p.Process })
		isNew := record.Trying && !wasThere && p.Started.After(record.StartedAt.Add(-coarseClock))
		if r.ports[t.Name] == 0 && (p.Process == record.Process || isNew || reports && len(namesakes) == 1) {
			r.ports[t.Name] = p.port()
		}
	}
	t.Port = cmp.Or(r.ports[t.Name], t.Port)
}

// save goes on after a fault: games that stay down would be worse than a memory that is lost.
func (r *runner) save() {
	state := hostState{Ports: r.ports, Commands: map[string]map[supervisor.Verb]supervisor.Process{}}
	for name, t := range r.targets {
		state.Commands[name] = map[supervisor.Verb]supervisor.Process{}
		for verb, c := range t.commands {
			if c.launch.Running {
				state.Commands[name][verb] = c.process
			}
		}
	}
	if r.server != nil {
		state.Log = r.server.log.path
	}
	err := r.store.save(r.machine.Memory(), state)
	if err != nil && r.saveFault == nil {
		r.log.Warn("the supervisor's state cannot be saved", "error", err)
	}
	r.saveFault = err
}

// do reports whether the next step should follow at once.
func (r *runner) do(action supervisor.Action) bool {
	t := r.targets[action.Target.Name]
	switch action.Verb {
	case supervisor.Scan:
		r.nextScan = time.Time{}
	case supervisor.Start, supervisor.BeforeStart, supervisor.AfterStart:
		r.run(t, action.Verb)
	case supervisor.End:
		first := t.ended != action.Process
		t.ended = action.Process
		t.endError = words(end(action.Process))
		return first
	case supervisor.Tune:
		t.tuneError = words(tune(action.Process, t.CPUs, t.Priority))
		if t.tuneError != "" {
			r.log.Warn(t.tuneError, "for", t.String())
		}
	case supervisor.Archive:
		if err := r.server.log.archive(); err != nil {
			r.log.Warn("the game server's log cannot be archived", "error", err)
		}
	}
	return true
}

func (r *runner) run(t *tracked, verb supervisor.Verb) {
	c := t.commands[verb]
	switch {
	case verb == supervisor.AfterStart && c.launch.Running:
		_ = end(c.process) // it may stay for as long as its game, but copies must not pile up
	case verb == supervisor.Start && t.IsServer():
		r.server.log.begin(time.Now())
	}
	r.log.Info("running "+t.Hide(strings.Join(c.entry.Start, " ")), "for", t.String())
	c.run()
	r.save()
	t.warnOfHook(verb, r.log)
}

func words(err error) string {
	if err == nil {
		return ""
	}
	return strings.ReplaceAll(err.Error(), "\n", "; ")
}

// logStates logs what has changed, and reports whether anything has.
func (r *runner) logStates() (changed bool) {
	say := func(subject, line string, pid int) {
		if key := fmt.Sprint(line, pid); r.logged[subject] != key {
			r.logged[subject] = key
			r.log.Info(strings.TrimSuffix(line, ": "), "pid", pid)
			changed = true
		}
	}
	report := r.machine.Report()
	if server := report.Server; server != nil {
		say("server", fmt.Sprintf("the game server is %s: %s", server.State, server.Reason), server.PID)
	}
	for _, hc := range report.HCs {
		say("hc "+hc.Name, fmt.Sprintf("%s is %s: %s", hc.Name, hc.State, hc.Reason), hc.PID)
	}
	if hold := r.machine.Hold(); hold != r.logged["hold"] && len(report.HCs) > 0 {
		r.logged["hold"] = hold
		if hold == "" {
			r.log.Info("HCs may be started and ended")
		} else {
			r.log.Info("no HC is started or judged while " + hold)
		}
	}
	return changed
}
