package supervisor_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hcd/cluster"
	"hcd/delegation"
	"hcd/internal/game/steam"
	"hcd/internal/health"
	"hcd/internal/health/notify"
	"hcd/internal/supervisor"
	"hcd/internal/supervisor/node"
	"hcd/registry"
)

// tick is the time between two rosters, and between two steps of everything else.
const tick = 2 * time.Second

// process is a simulated game server or HC.
type process struct {
	supervisor.Process
	born time.Time
	// loaded is when its mission runs, or when it joins.
	loaded time.Time
	frozen bool

	// An HC joins one server, and never another.
	server *process
	owner  int

	// The rest is for a server.
	behaviour
	match   string
	endedAt time.Time
	crash   *registry.Crash
}

// behaviour is how a server differs from a healthy one with hcd's scripts.
type behaviour struct {
	noScripts bool
	noQuery   bool
	// idle is a server without -autoInit, and hangs one that never gives a sign of life.
	idle  bool
	hangs bool
	// answersFrozen is a Steam library that repeats its last answer.
	answersFrozen bool
	unkillable    bool
	// mission is what its query calls the mission.
	mission string
}

// slot holds the processes of one target.
type slot struct {
	supervisor.Target
	processes []*process
	launch    supervisor.Launch
	hook      supervisor.Launch
	hookEnds  time.Time
	hookError string
}

// host has a supervisor, which is nil while it is stopped.
type host struct {
	name     string
	config   supervisor.Config
	machine  *supervisor.Machine
	report   supervisor.Report
	stored   []byte
	slots    []*slot
	note     []byte
	noteTime time.Time
}

// box is a game server with two HCs beside it and two on another host. The supervisors'
// machines, the tracker of the match, the judge and the outbox of alerts are the real ones.
type box struct {
	t     testing.TB
	now   time.Time
	hosts []*host
	// server is the first slot of the first host.
	server *slot
	hcs    []*slot

	// next is how the coming servers behave.
	next      behaviour
	people    int
	loadTime  func() time.Duration
	hookTime  time.Duration
	hookError string
	portFree  time.Time
	lastRun   *registry.Run
	lastID    int
	timers    map[int64][]func()

	agentDown bool
	tracker   *delegation.Tracker
	view      delegation.View
	settings  registry.Settings
	judge     health.Judge
	outbox    notify.Outbox
	snapshot  health.Snapshot
	events    []registry.Event
	// judged counts the events that the judge has heard.
	judged int
	alerts []notify.Alert

	// onAction sees each action before it is done.
	onAction func(supervisor.Verb, *slot)
}

func newBox(t testing.TB, start time.Time, change func(*supervisor.Server)) *box {
	b := &box{t: t, now: start, lastID: 2, timers: map[int64][]func(){}, hookTime: 4 * time.Second}
	b.loadTime = func() time.Duration { return 3 * time.Minute }
	b.tracker = delegation.NewTracker(delegation.DefaultConfig(), "box", rand.New(rand.NewPCG(1, 1)), start)
	b.settings.Supervisors = map[string][]string{"box": {"A", "B"}, "other": {"C", "D"}}
	b.settings.ServerNode = "box"
	for _, name := range []string{"box", "other"} {
		h := &host{name: name, config: supervisor.DefaultConfig(), stored: []byte("{}")}
		if name == "box" {
			h.config.Server = supervisor.NewServer(supervisor.Entry{Start: []string{"server"}, BeforeStart: []string{"hook"}})
			if change != nil {
				change(h.config.Server)
			}
		}
		for _, hc := range b.settings.Supervisors[name] {
			h.config.HCs = append(h.config.HCs, supervisor.HC{Name: hc, Entry: supervisor.Entry{Start: []string{"game", "-name=" + hc}}})
		}
		for _, target := range h.config.Targets() {
			h.slots = append(h.slots, &slot{Target: target})
		}
		b.hosts = append(b.hosts, h)
		b.startSupervisor(h)
	}
	b.server = b.hosts[0].slots[0]
	b.hcs = slices.Concat(b.hosts[0].slots[1:], b.hosts[1].slots)
	b.startAgent()
	return b
}

func (b *box) after(d time.Duration, do func()) {
	at := b.now.Add(max(d, tick).Truncate(tick)).Unix()
	b.timers[at] = append(b.timers[at], do)
}

// stopSupervisor keeps only what would be on disk.
func (b *box) stopSupervisor(h *host) {
	h.stored, _ = json.Marshal(h.machine.Memory())
	h.machine = nil
	for _, s := range h.slots {
		s.launch = supervisor.Launch{Running: s.launch.Running}
	}
}

func (b *box) startSupervisor(h *host) {
	var memory supervisor.Memory
	if err := json.Unmarshal(h.stored, &memory); err != nil {
		b.t.Fatal(err)
	}
	h.machine = supervisor.New(h.config, memory, b.now)
	h.report = h.machine.Report()
}

// startAgent keeps the events and the match, as the data folder does.
func (b *box) startAgent() {
	b.agentDown = false
	b.judge = health.Judge{Config: health.DefaultConfig(), Rules: delegation.DefaultConfig()}
	b.outbox = notify.Outbox{Config: health.DefaultConfig()}
	b.judged = 0
	for _, h := range b.hosts {
		h.note = nil
	}
}

func (b *box) order(within time.Duration, cancel bool) {
	b.settings.ServerOrder = registry.ServerOrder{ID: fmt.Sprint(b.now), Time: b.now, Within: within, Cancel: cancel}
}

func (b *box) spawn(s *slot) *process {
	b.lastID++
	p := &process{Process: supervisor.Process{PID: 100 + b.lastID%89, Born: uint64(b.lastID)}, born: b.now, loaded: b.now.Add(time.Minute)}
	if s.IsServer() {
		p.behaviour = b.next
		p.loaded = b.now.Add(b.loadTime())
	}
	s.processes = append(s.processes, p)
	return p
}

func (b *box) kill(s *slot, p *process) {
	if !slices.Contains(s.processes, p) {
		return
	}
	if s.processes[0] == p && s.launch.Running {
		s.launch = supervisor.Launch{Exited: true}
	}
	s.processes = slices.DeleteFunc(s.processes, func(other *process) bool { return other == p })
	if s.IsServer() {
		b.lastRun = &registry.Run{Crash: p.crash}
	}
}

// running returns the server that has the port, or nil.
func (b *box) running() *process {
	if len(b.server.processes) == 0 {
		return nil
	}
	return b.server.processes[0]
}

func (b *box) crash() {
	b.running().crash = &registry.Crash{Code: "C0000005", Module: "HiveExt.dll"}
	b.kill(b.server, b.running())
}

// reload is an admin's #restart or change of mission, or the next match.
func (b *box) reload() {
	server := b.running()
	server.loaded = b.now.Add(b.loadTime())
	server.match = ""
	server.endedAt = time.Time{}
}

func (b *box) changeMission(name string, noScripts bool) {
	b.reload()
	b.running().mission = name
	b.running().noScripts = noScripts
}

func (b *box) endMatch() {
	server := b.running()
	server.endedAt = b.now
	b.tracker.End(b.now, server.match, "WEST")
	b.after(30*time.Second, func() {
		if b.running() == server {
			b.reload()
		}
	})
}

func (b *box) isLoaded(server *process) bool {
	return server != nil && !server.hangs && !b.now.Before(server.loaded)
}

func (b *box) isPlaying() bool {
	server := b.running()
	return b.isLoaded(server) && server.match != "" && server.endedAt.IsZero()
}

func (b *box) works(s *slot) bool {
	return len(s.processes) > 0 && s.processes[0].server == b.running() && s.processes[0].owner != 0 && !s.processes[0].frozen
}

// everythingWorks holds while a mission is played with all four HCs.
func (b *box) everythingWorks() bool {
	return b.isPlaying() && !b.running().frozen && !slices.ContainsFunc(b.hcs, func(s *slot) bool { return !b.works(s) })
}

func (b *box) run(length time.Duration) {
	for end := b.now.Add(length); b.now.Before(end); {
		b.step()
	}
}

func (b *box) step() {
	b.now = b.now.Add(tick)
	for _, do := range b.timers[b.now.Unix()] {
		do()
	}
	delete(b.timers, b.now.Unix())
	b.play()
	if !b.agentDown {
		b.observe()
	}
	for _, h := range b.hosts {
		if h.machine != nil {
			b.supervise(h)
		}
	}
}

func (b *box) play() {
	if s := b.server; s.hook.Running && !b.now.Before(s.hookEnds) {
		s.hook = supervisor.Launch{Exited: true, Error: s.hookError}
	}
	server := b.running()
	if !b.isLoaded(server) || server.frozen {
		return
	}
	var members []delegation.Member
	for _, s := range b.hcs {
		for _, p := range s.processes[:min(1, len(s.processes))] {
			if p.server == nil && !p.frozen && !b.now.Before(p.loaded) {
				b.lastID++
				p.server = server
				p.owner = b.lastID
			}
			if p.server == server {
				members = append(members, delegation.Member{Owner: p.owner, Name: s.Name, Alive: true})
			}
		}
	}
	if server.match == "" && (!server.idle || len(members)+b.people > 0) {
		server.match = fmt.Sprint("m", b.now.Unix())
	}
	if !b.isPlaying() || server.noScripts || b.agentDown || b.tracker.Roster(b.now, server.match, members) != nil {
		return
	}
	b.tracker.Describe(server.match, registry.Facts{Players: new(b.people)}, nil)
	for _, s := range b.hcs {
		if b.works(s) {
			report := registry.Report{Sequence: b.now.Unix(), FPS: 46, Groups: map[string]int{}}
			_, _ = b.tracker.Report(b.now, delegation.ReceivedReport{Match: server.match, Owner: s.processes[0].owner, Report: report})
		}
	}
}

func (b *box) answer() *steam.Answer {
	server := b.running()
	if server == nil || server.noQuery || server.hangs || server.frozen && !server.answersFrozen {
		return nil
	}
	answer := &steam.Answer{Mission: server.mission, State: steam.Playing, Listed: true, Names: slices.Repeat([]string{"Player"}, b.people)}
	switch {
	case !b.isLoaded(server):
		answer.State = steam.Loading
	case !server.endedAt.IsZero():
		answer.State = steam.Debriefing
	case server.match == "":
		answer.State = steam.NoMission
	}
	for _, s := range b.hcs {
		if len(s.processes) > 0 && s.processes[0].server == server {
			answer.Names = append(answer.Names, s.Name)
		}
	}
	return answer
}

// observe is the agent's part of a tick.
func (b *box) observe() {
	b.view = b.tracker.View(b.now)
	b.events = append(b.events, b.tracker.TakeEvents()...)
	b.tracker.PruneInputs()
	var notes []registry.Note
	for _, h := range b.hosts {
		if h.note != nil {
			notes = append(notes, registry.Note{Node: h.name, Age: b.now.Sub(h.noteTime), Value: h.note})
		}
	}
	fleet := cluster.Status{Node: "box", Quorum: true, Nodes: []cluster.Member{{Name: "box", State: cluster.StateAlive, Alerts: true}}}
	seen := health.Observation{Now: b.now, View: b.view, Status: fleet, Settings: b.settings, Overview: node.Overview(notes, b.settings)}
	news := b.events[b.judged:]
	b.judged = len(b.events)
	snapshot, recorded := b.judge.Review(seen, news)
	alerts, told := b.outbox.Review(snapshot, news)
	b.snapshot = snapshot
	b.alerts = append(b.alerts, alerts...)
	b.events = append(append(b.events, recorded...), told...)
}

// supervise is one turn of a host's loop.
func (b *box) supervise(h *host) {
	facts := supervisor.Facts{Away: true, Hold: "the node does not answer"}
	if !b.agentDown {
		facts = supervisor.FactsOf(b.now, b.view, b.settings, b.snapshot.Overview, h.report)
	}
	local := map[string]supervisor.Local{}
	for _, s := range h.slots {
		local[s.Name] = b.look(s)
	}
	actions, events := h.machine.Step(b.now, facts, local)
	b.events = append(b.events, events...)
	for _, action := range actions {
		b.do(h.slots[slices.IndexFunc(h.slots, func(s *slot) bool { return s.Name == action.Target.Name })], action)
	}
	h.report = h.machine.Report()
	h.note, _ = json.Marshal(node.Note{HCs: h.report.HCs, Server: h.report.Server})
	h.noteTime = b.now
}

func (b *box) look(s *slot) supervisor.Local {
	local := supervisor.Local{Scanned: true, Launch: s.launch, Hook: s.hook}
	for _, p := range s.processes {
		local.Processes = append(local.Processes, p.Process)
	}
	if len(s.processes) > 0 {
		local.Age = b.now.Sub(s.processes[0].born)
		local.AutoInit = !s.processes[0].idle
	}
	if s.IsServer() {
		local.Answer = b.answer()
		local.Run = b.lastRun
		local.PortBusy = len(s.processes) == 0 && b.now.Before(b.portFree)
	}
	return local
}

func (b *box) do(s *slot, action supervisor.Action) {
	if b.onAction != nil {
		b.onAction(action.Verb, s)
	}
	switch action.Verb {
	case supervisor.Start:
		s.launch = supervisor.Launch{Running: true}
		b.spawn(s)
	case supervisor.BeforeStart:
		s.hook = supervisor.Launch{Running: true}
		s.hookEnds = b.now.Add(b.hookTime)
		s.hookError = b.hookError
	case supervisor.Archive:
		b.lastRun = nil
	case supervisor.End:
		if i := slices.IndexFunc(s.processes, func(p *process) bool { return p.Process == action.Process }); i >= 0 && !s.processes[i].unkillable {
			b.kill(s, s.processes[i])
		}
	}
}

// status is what the server's supervisor says, or the zero value while that is stopped.
func (b *box) status() supervisor.ServerStatus {
	if b.hosts[0].machine == nil {
		return supervisor.ServerStatus{}
	}
	return *b.hosts[0].report.Server
}

// takeAlerts returns the kinds of those sent since the last call, apart from all-clears and those about a stopped supervisor.
func (b *box) takeAlerts() (kinds []string) {
	for _, alert := range b.alerts {
		if kind := string(alert.Kind); alert.Kind != notify.Resolved && kind != string(health.SupervisorStopped) {
			kinds = append(kinds, kind)
		}
	}
	b.alerts = nil
	return kinds
}
