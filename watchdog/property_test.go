package watchdog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"
)

// puppet is a unit that reacts to orders as the engine does, and remembers what they left behind.
type puppet struct {
	Unit
	away          bool // not in the group
	fsmOff, held  bool // held: stopped by the watchdog
	ordered       bool // since its latest recovery began
	mode          Mode
	lastAutomatic time.Duration
}

// chaos is a random world with an unpunctual game, which checks each order as it takes it.
type chaos struct {
	t       *testing.T
	config  Config
	random  *rand.Rand
	player  Player
	puppets map[string]*puppet
	ids     []string
	time    time.Duration // as the game last printed it
	seen    map[string]int
}

func (c *chaos) oneIn(n int) bool { return c.random.IntN(n) == 0 }

func (c *chaos) disturb() {
	p := c.puppets[c.ids[c.random.IntN(len(c.ids))]]
	switch c.random.IntN(40) {
	case 0:
		p.Command = "STOP"
	case 1:
		p.Driver = false
	case 2:
		p.CanMove = false
	case 3:
		p.away = true
	case 4:
		p.Local = false
	case 5:
		p.Fault = "odd"
	case 6:
		p.Vehicle = ""
	case 7:
		p.Alive = p.Alive && !c.oneIn(4)
	case 8:
		c.player = Player{Alive: !c.oneIn(4), Leader: !c.oneIn(4), Vehicle: p.Vehicle}
	case 9, 10:
		p.Position[0] += 8 * c.random.Float64()
	case 11:
		p.Destination = []Position{{0, 0, 1e9}, {0, 0.5, 0}, {50000, 50000, 0}, {1010, 1000, 0}}[c.random.IntN(4)]
	case 12, 13, 14:
		c.player = Player{Alive: true, Leader: true}
	case 15, 16, 17, 18, 19, 20:
		if p.Alive && !p.held {
			p.Unit, p.away = truck(p.ID), false
		}
	}
}

func (c *chaos) view(now time.Duration) View {
	printed, _ := strconv.ParseFloat(fmt.Sprintf("%.6g", float32(now.Seconds())), 64)
	c.time = seconds(printed)
	view := View{Session: "s", Time: c.time, Player: c.player}
	for _, id := range c.ids {
		if p := c.puppets[id]; !p.away {
			view.Units = append(view.Units, p.Unit)
		}
	}
	return view
}

func (c *chaos) require(ok bool, p *puppet, fault string) {
	c.t.Helper()
	if !ok {
		c.t.Fatalf("at %v: %s: %+v", c.time, fault, *p)
	}
}

func (c *chaos) obey(reply Reply) {
	for _, r := range reply.Started {
		p := c.puppets[r.Unit]
		c.require(!p.held, p, "a recovery began between doStop and doMove")
		p.mode = r.Mode
		p.ordered = false
		c.seen[string(r.Mode)]++
		if r.Mode == Automatic {
			c.require(p.lastAutomatic == 0 || c.time-p.lastAutomatic >= c.config.Cooldown, p, "two automatic recoveries within the cooldown")
			p.lastAutomatic = c.time
		}
	}
	for _, command := range reply.Commands {
		for _, id := range command.Units {
			c.take(c.puppets[id], command)
		}
	}
	for _, notice := range reply.Notices {
		c.seen[notice.Name]++
		if notice.Name == "recovered" {
			p := c.puppets[notice.Value.(string)]
			c.require(p.ordered, p, "called recovered without orders")
		}
	}
}

func (c *chaos) take(p *puppet, command Command) {
	c.seen[command.Name]++
	if command.Name == "enableAI" && command.Argument == "FSM" {
		p.fsmOff = false
		return
	}
	if !p.held {
		c.require(p.Command != "STOP", p, command.Name+" for a stopped unit")
		c.require(p.Vehicle == "" || p.Driver && p.Vehicle != c.player.Vehicle, p, command.Name+" for a passenger or the player's crew")
		c.require(p.Alive && p.CanMove && !p.away, p, command.Name+" for a unit out of reach")
	}
	switch command.Name {
	case "disableAI":
		p.fsmOff = true
	case "doStop":
		p.held, p.Command, p.Destination = true, "STOP", p.Position
	case "doFollow":
		c.require(p.mode == Manual && p.Vehicle != "", p, "phase 3 in automatic mode or for infantry")
		p.Command, p.Destination = "", Position{900, 900, 0}
	case "doMove":
		p.held, p.ordered, p.Command, p.Destination = false, true, "MOVE", command.Argument.(Position)
		c.require(c.config.IsDestination(p.Destination), p, "an invalid destination")
		c.require(p.Destination != p.Position, p, "sent to where our doStop left it")
	}
}

func (c *chaos) play() {
	dog := New(c.config)
	now := []time.Duration{0, 9900 * time.Second, 99900 * time.Second, 30 * time.Hour}[c.random.IntN(4)]
	room := []int{4000, 500, 1}[c.random.IntN(3)]
	const wild = 400
	for call := 0; ; call++ {
		if call < wild {
			c.disturb()
		} else {
			c.player.Leader = false // no more recoveries begin
		}
		reply, err := dog.Watch(Call{View: c.view(now), Pressed: c.oneIn(25), Room: room, Random: c.random.Float64})
		if err != nil || reply.Wait < 0 || reply.Wait > c.config.StartDelay+c.config.Tick || call > 10*wild {
			c.t.Fatalf("call %d: wait %v, error %v", call, reply.Wait, err)
		}
		c.obey(reply)
		if call >= wild && len(dog.sessions[0].running) == 0 {
			break
		}
		switch c.random.IntN(10) {
		case 0: // repeated
		case 1: // early
			now += time.Duration(c.random.Float64() * float64(reply.Wait))
		case 2: // late
			now += reply.Wait + seconds(30*c.random.Float64())
		default:
			now += reply.Wait
		}
	}
	for _, p := range c.puppets {
		c.require(!p.Alive || !p.fsmOff && !p.held, p, "left stopped or with its FSM disabled")
	}
}

func TestRandomWorlds(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(300) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			c := chaos{
				t: t, config: DefaultConfig(), random: rand.New(rand.NewPCG(seed, 0)), seen: seen,
				player: Player{Alive: true, Leader: true}, puppets: map[string]*puppet{},
			}
			for i := range 1 + c.random.IntN(8) {
				id := strconv.Itoa(i)
				c.ids, c.puppets[id] = append(c.ids, id), &puppet{Unit: []Unit{soldier(id), truck(id)}[i%2]}
			}
			c.play()
		})
	}
	rare := func(what string) bool { return seen[what] < 100 }
	if slices.ContainsFunc([]string{"automatic", "manual", "doStop", "doFollow", "recovered", "failed", "cooldown"}, rare) {
		t.Errorf("the worlds are too tame to prove much: %v", seen)
	}
}
