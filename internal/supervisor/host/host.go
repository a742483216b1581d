// Package host runs a supervisor.Machine: it talks to the node, looks at this
// host's processes, and starts and ends them.
package host

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"time"

	"hcd/internal/supervisor"
	"hcd/registry"
)

const (
	// scanEvery is how soon a process that nothing else points to is noticed, such as a second copy.
	scanEvery = 15 * time.Second
	// followUp is the pause after a step that changed something.
	followUp = 50 * time.Millisecond
	// nodePatience is how long the node may take to answer.
	nodePatience = 3 * time.Second
	// maxEvents is how many events wait for a node that is down.
	maxEvents = 32
)

// Node sends a report to the supervisor's node, and returns its answer.
type Node func(context.Context, supervisor.Report) (supervisor.Facts, error)

type runner struct {
	config  supervisor.Config
	store   *Store
	node    Node
	log     *slog.Logger
	machine *supervisor.Machine
	hcs     map[string]*tracked

	report    supervisor.Report
	hold      string
	nextScan  time.Time
	lastEvent uint64
	saveFault error
}

// Run keeps the HCs running until ctx ends, and leaves them running then.
// If the store is read-only, it only logs what it would do.
func Run(ctx context.Context, config supervisor.Config, store *Store, node Node, log *slog.Logger) error {
	memory, err := store.load(log)
	if err != nil {
		return err
	}
	r := &runner{config: config, store: store, node: node, log: log, hcs: map[string]*tracked{}}
	r.machine = supervisor.New(config, memory, time.Now())
	r.machine.DryRun = store.readOnly()
	for _, hc := range config.Targets() {
		if hc.IsServer() {
			continue
		}
		r.hcs[hc.Name] = &tracked{Target: hc, output: store.outputPath(hc.Name)}
	}
	// The first report names the HCs, and claims nothing about them.
	r.report = supervisor.Report{ID: store.id, DryRun: store.readOnly(), RosterWithin: config.RosterWithin, HCs: r.machine.Report().HCs}
	for started := time.Now(); ; {
		r.report.Age = time.Since(started)
		facts := r.ask(ctx)
		if ctx.Err() != nil {
			return nil
		} else if facts.Rival != "" {
			return fmt.Errorf("this node already has a supervisor (%s): stop that one first", facts.Rival)
		}
		switch {
		case r.step(facts):
			sleep(ctx, followUp)
		case !r.allWell():
			sleep(ctx, max(followUp, min(time.Second, config.KillAfter/4, config.JoinWithin/4)))
		default:
			// Asking the node is most of the work, and while all is well every other second will do.
			if sleep(ctx, time.Second); r.allWell() {
				sleep(ctx, time.Second)
			}
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (r *runner) allWell() bool {
	for _, hc := range r.report.HCs {
		games := r.hcs[hc.Name].games
		if hc.State != supervisor.Running || hc.Reason != "" || len(games) != 1 || !alive(games[0].Process) {
			return false
		}
	}
	return true
}

func (r *runner) ask(ctx context.Context) supervisor.Facts {
	ctx, cancel := context.WithTimeout(ctx, nodePatience)
	defer cancel()
	facts, err := r.node(ctx, r.report)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return supervisor.Facts{Hold: "the node does not answer: " + cause}
	}
	r.report.Events = nil
	return facts
}

// step reports whether there is news, for the machine or for the node.
func (r *runner) step(facts supervisor.Facts) (news bool) {
	local, err := r.look()
	if err != nil {
		facts.Hold = "this host's processes cannot be listed: " + err.Error()
	}
	if facts.Hold != r.hold {
		if r.hold = facts.Hold; r.hold == "" {
			r.log.Info("the match is running, so HCs may be started and ended")
		} else {
			r.log.Info("nothing is started or ended while " + r.hold)
		}
	}
	actions, events := r.machine.Step(time.Now(), facts, local)
	// Before the actions: a supervisor that dies in between must know that it may have started an HC.
	r.save()
	for _, action := range actions {
		news = r.do(action) || news
	}
	for _, event := range events {
		r.tell(event)
	}
	return r.update() || news || len(events) > 0
}

// look checks the known processes, and now and then all of them.
func (r *runner) look() (map[string]supervisor.Local, error) {
	var games []Process
	var err error
	scan := !time.Now().Before(r.nextScan)
	for name, hc := range r.hcs {
		changed := hc.check()
		scan = scan || changed || len(hc.games) == 0 && r.machine.Memory().HCs[name].Trying
	}
	if scan {
		games, err = Find(r.config.Targets())
		r.nextScan = time.Now().Add(min(scanEvery, r.config.KillAfter/4))
	}
	local := make(map[string]supervisor.Local, len(r.hcs))
	for name, hc := range r.hcs {
		if scan && err == nil {
			hc.adopt(games)
		}
		if scan && !r.store.readOnly() {
			hc.tidyOutput()
		}
		local[name] = hc.local(scan && err == nil)
	}
	if err != nil {
		r.nextScan = time.Time{}
	}
	return local, err
}

// save goes on after a fault: HCs that stay down would be worse than a memory that is lost.
func (r *runner) save() {
	err := r.store.save(r.machine.Memory())
	if err != nil && r.saveFault == nil {
		r.log.Warn("the supervisor's state cannot be saved", "error", err)
	}
	r.saveFault = err
}

// do reports whether the next step should follow at once.
func (r *runner) do(action supervisor.Action) bool {
	hc := r.hcs[action.HC.Name]
	switch action.Verb {
	case supervisor.Scan:
		r.nextScan = time.Time{}
		return r.hold == ""
	case supervisor.Start:
		r.log.Info("running "+hc.Command(), "hc", hc.Name)
		hc.start()
		return true
	case supervisor.End:
		first := hc.ended != action.Process
		hc.ended, hc.endError = action.Process, words(end(action.Process))
		return first
	case supervisor.Tune:
		if hc.tuneError = words(tune(action.Process, hc.CPUs, hc.Priority)); hc.tuneError != "" {
			r.log.Warn(hc.tuneError, "hc", hc.Name)
		}
	}
	return false
}

func words(err error) string {
	if err == nil {
		return ""
	}
	return strings.ReplaceAll(err.Error(), "\n", "; ")
}

func (r *runner) tell(event registry.Event) {
	r.log.Info(event.Text, "event", event.Kind)
	// The time keeps the numbers rising across a restart.
	r.lastEvent = max(r.lastEvent+1, uint64(event.Time.UnixMicro()))
	event.Number = r.lastEvent
	r.report.Events = append(r.report.Events[max(0, len(r.report.Events)+1-maxEvents):], event)
}

// update brings the report up to date, and says whether that changed it.
func (r *runner) update() (changed bool) {
	next := r.machine.Report()
	for i, hc := range next.HCs {
		if !reflect.DeepEqual(hc, r.report.HCs[i]) {
			changed = true
			r.log.Info(strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", hc.Name, hc.State, hc.Reason), ": "), "pid", hc.PID)
		}
	}
	changed = changed || !reflect.DeepEqual(next.Outcomes, r.report.Outcomes)
	r.report.HCs, r.report.Outcomes = next.HCs, next.Outcomes
	return changed
}
