//go:build linux

package faults

import (
	"slices"
	"syscall"
	"time"

	"hcd/internal/sim"
)

// fault breaks the fleet for a while, and has mended the cause when it returns.
type fault struct {
	name string
	// least is the smallest fleet that can suffer it.
	least  int
	strike func(*fleet)
}

var faults = []fault{
	{"kill -9", 1, (*fleet).kill},
	{"SIGSTOP", 1, (*fleet).freeze},
	{"partition", 2, (*fleet).partition},
	{"one-way partition", 2, (*fleet).deafen},
	{"flapping partition", 2, (*fleet).flap},
	{"20% loss", 2, (*fleet).lose},
	{"no UDP", 2, (*fleet).blockUDP},
	{"full disk", 1, (*fleet).fillDisks},
	{"truncated store", 1, (*fleet).truncateStore},
	{"damaged store", 1, (*fleet).damageStore},
	{"store damaged in use", 3, (*fleet).rotStore},
	{"damaged file", 1, (*fleet).damageFile},
	{"hanging disk", 1, (*fleet).hangDisks},
	{"copied folder", 1, (*fleet).startCopy},
	{"restored folder", 3, (*fleet).restoreData},
	{"wiped node", 1, (*fleet).wipe},
	{"new addresses", 1, (*fleet).renumber},
	{"rolling restart", 1, (*fleet).roll},
}

// suffer plays rounds, taking the faults in shuffled turns, until something is found.
func (f *fleet) suffer(rounds int, kinds []fault) {
	kinds = slices.DeleteFunc(slices.Clone(kinds), func(kind fault) bool { return len(f.hosts) < kind.least })
	if rounds == 0 {
		rounds = len(kinds)
	}
	for round := 0; round < rounds && len(kinds) > 0 && f.sound(); round++ {
		if round%len(kinds) == 0 {
			f.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		}
		kind := kinds[round%len(kinds)]
		f.note("round %d: %s", round+1, kind.name)
		kind.strike(f)
		f.note("healed")
		took := f.agree()
		f.note("waited %v for agreement", took.Round(time.Millisecond))
		f.count(func(t *tally) { t.heals = append(t.heals, took) })
		time.Sleep(3 * probeEvery) // or a node that is struck again at once would hardly be probed
	}
}

func (f *fleet) note(format string, values ...any) {
	f.t.Helper()
	f.t.Logf(time.Now().Format("15:04:05.000 ")+format, values...)
}

// victims returns from one to most hosts. Half the time the leader is put first.
func (f *fleet) victims(most int) []*host {
	hosts := slices.Clone(f.hosts)
	f.random.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	if f.random.IntN(2) == 0 {
		i := slices.Index(hosts, f.leader())
		hosts[0], hosts[i] = hosts[i], hosts[0]
	}
	hosts = hosts[:1+f.random.IntN(most)]
	f.note("striking %v", hosts)
	return hosts
}

func (f *fleet) duration() time.Duration {
	return time.Second + time.Duration(f.random.Float64()*float64(f.longest-time.Second))
}

// hold lets a fault last a while, in the middle of which something happens in the game.
func (f *fleet) hold() {
	half := f.duration() / 2
	time.Sleep(half)
	f.churn()
	time.Sleep(half)
}

// churn changes an HC or starts a new match. The last HC is frozen each time,
// so that there is mostly a silent one, and the first is left to work.
func (f *fleet) churn() {
	switch i, draw := 1+f.random.IntN(hcCount-2), f.random.IntN(8); {
	case draw == 0:
		f.match.Restart()
	case f.match.HCs()[i].State != sim.Running:
		f.match.Reconnect(i)
	default:
		f.match.Set(i, []sim.State{sim.Frozen, sim.Crashed, sim.Dropped}[draw%3])
	}
	f.match.Set(hcCount-1, sim.Frozen)
	f.match.Order("team", sim.Group{Size: 10, Life: time.Minute})
}

func stop(signal syscall.Signal, hosts ...*host) {
	for _, h := range hosts {
		h.signal(signal)
	}
	for _, h := range hosts {
		h.wait()
	}
}

func (f *fleet) kill() {
	victims := f.victims(len(f.hosts))
	stop(syscall.SIGKILL, victims...)
	f.hold()
	start(victims...)
}

func (f *fleet) freeze() {
	victims := f.victims(len(f.hosts))
	for _, h := range victims {
		h.signal(syscall.SIGSTOP)
	}
	f.hold()
	for _, h := range victims {
		h.signal(syscall.SIGCONT)
		h.awaitAnswer()
	}
}

// block keeps the listeners from hearing the speakers.
func block(listeners, speakers []*host) {
	var matches []string
	for _, h := range speakers {
		matches = append(matches, "ip saddr "+h.address)
	}
	for _, h := range listeners {
		h.drop(matches...)
	}
}

func (f *fleet) split(side []*host) {
	block(side, f.besides(side...))
	block(f.besides(side...), side)
}

func (f *fleet) reconnect() { block(f.hosts, nil) }

func (f *fleet) partition() {
	f.split(f.victims(len(f.hosts) - 1))
	f.hold()
	f.reconnect()
}

func (f *fleet) deafen() {
	side := f.victims(len(f.hosts) - 1)
	if f.random.IntN(2) == 0 {
		side = f.besides(side...)
	}
	block(side, f.besides(side...))
	f.hold()
	f.reconnect()
}

func (f *fleet) flap() {
	side := f.victims(len(f.hosts) - 1)
	f.churn()
	// Each spell is drawn around the time-outs of Raft and of gossip.
	for left := f.duration(); left > 0; {
		down, up := time.Duration(100+f.random.IntN(1500))*time.Millisecond, time.Duration(100+f.random.IntN(700))*time.Millisecond
		f.split(side)
		time.Sleep(down)
		f.reconnect()
		time.Sleep(up)
		left -= down + up
	}
}

func (f *fleet) lose() {
	for _, h := range f.hosts {
		h.drop("numgen random mod 100 < 20")
	}
	f.hold()
	f.reconnect()
}

func (f *fleet) blockUDP() {
	for _, h := range f.victims(len(f.hosts)) {
		h.drop("meta l4proto udp")
	}
	f.hold()
	f.reconnect()
}

func (f *fleet) renumber() { f.move(f.victims(len(f.hosts))) }

// move restarts hosts on new addresses. The others are told nothing.
func (f *fleet) move(hosts []*host) {
	stop(syscall.SIGKILL, hosts...)
	for _, h := range hosts {
		h.address = f.lan.lease(h.namespace)
	}
	f.hold()
	start(hosts...)
}

func (f *fleet) roll() {
	f.churn()
	for _, i := range f.random.Perm(len(f.hosts)) {
		h := f.hosts[i]
		if stop(syscall.SIGTERM, h); !h.agent.ProcessState.Success() {
			f.find(checkRunning, "%s stopped with %v", h, h.agent.ProcessState)
		}
		start(h)
	}
}
