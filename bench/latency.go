package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"hcd/internal/protocol/client"
	"hcd/internal/protocol/literal"
	"hcd/internal/sim"
)

const (
	burst = 20
	// rest keeps what a system does after its burst out of the next one's times.
	rest = 50 * time.Millisecond
)

// contender is a call to time.
type contender struct {
	call func() error
	// after, if set, runs after each burst, untimed.
	after func() error
	times samples
}

// cold returns the time of the first call of each burst, which finds its server asleep.
func (c *contender) cold() (times samples) {
	for calls := range slices.Chunk(c.times, burst) {
		times = append(times, calls[0])
	}
	return times
}

// race gives the contenders a burst each, round after round in a new order, so
// that whatever else the machine does falls on all alike.
func (b *bench) race(length time.Duration, contenders ...*contender) error {
	for end := time.Now().Add(length); time.Now().Before(end); {
		for _, i := range rand.Perm(len(contenders)) {
			c := contenders[i]
			for range burst {
				start := time.Now()
				if err := c.call(); err != nil {
					return err
				}
				c.times = append(c.times, time.Since(start))
			}
			if c.after != nil {
				if err := c.after(); err != nil {
					return err
				}
			}
			if err := b.sleep(rest); err != nil {
				return err
			}
		}
	}
	return nil
}

// newMatch has the game server call the last node, and the HCs beat to the others, if there are any.
func newMatch(c *cluster, plan sim.Plan, hcs int) *sim.Match {
	config := sim.Config{Plan: plan, Server: c.last().bridge}
	for i := range hcs {
		config.HCs = append(config.HCs, c.nodes[i%max(1, len(c.nodes)-1)].bridge)
	}
	return sim.New(config)
}

// play runs a match in real time until stop is called.
func (b *bench) play(match *sim.Match) (stop func()) {
	ctx, cancel := context.WithCancel(b.ctx)
	done := make(chan struct{})
	go func() { match.Run(ctx); match.Close(); close(done) }()
	return func() { cancel(); <-done }
}

// picker picks in a running match that holds a steady number of units.
type picker struct {
	contender
	request string
	stop    func()
}

func (b *bench) startPicker(c *cluster, hcs, units int) (*picker, error) {
	const size = 6
	var plan sim.Plan
	for range units / size {
		plan = append(plan, sim.Order{At: time.Second, Kind: "town", Groups: []sim.Group{{Size: size, Life: time.Hour}}})
	}
	conn, err := client.Dial(c.last().bridge)
	if err != nil {
		return nil, err
	}
	match := newMatch(c, plan, hcs)
	match.Step(3 * time.Second)
	stopMatch := b.play(match)
	p := &picker{request: literal.Array("pick", match.ID(), "team", "bench", []int{1}), stop: func() { stopMatch(); conn.Close() }}

	var replies []string
	p.call = func() error {
		reply, err := conn.Call(p.request)
		replies = append(replies, reply)
		return err
	}
	// Each group lives just long enough to be reported, which settles its reservation.
	p.after = func() error {
		for _, reply := range replies {
			var owner int
			if _, err := fmt.Sscanf(reply, `["ok",[%d]]`, &owner); err != nil {
				return fmt.Errorf("a pick got %s", reply)
			}
			match.Create([]int{owner}, sim.Group{Size: 1, Life: 1100 * time.Millisecond})
		}
		replies = replies[:0]
		return nil
	}
	return p, nil
}

func (b *bench) pick() error {
	return b.with(3, []system{hcd{}, etcd{}, consul{}}, func(clusters []*cluster) error {
		pick, err := b.startPicker(clusters[0], 2, 600)
		if err != nil {
			return err
		}
		defer pick.stop()
		conn, stopEcho, err := b.startEcho()
		if err != nil {
			return err
		}
		defer stopEcho()
		echo := &contender{call: func() error { _, err := conn.Call(pick.request); return err }}
		etcdRead := &contender{call: func() error { return etcd{}.read(b.ctx, clusters[1].last()) }}
		consulRead := &contender{call: func() error { return consul{}.read(b.ctx, clusters[2].last()) }}
		if err := b.race(25*time.Second, &pick.contender, echo, etcdRead, consulRead); err != nil {
			return err
		}
		compare(b, "a pick, median", pick.times.median(), "a bare line echo", echo.times.median(), 1.2)
		compare(b, "the first pick after a pause, median", pick.cold().median(), "a bare line echo", echo.cold().median(), noTarget)
		p99 := pick.times.quantile(0.99)
		b.rows = append(b.rows, row{
			what: "a pick, 99th percentile", hcd: p99.String(), beside: "a bare line echo: " + echo.times.quantile(0.99).String(),
			target: "< 1 ms", met: verdict(p99 < latency(time.Millisecond)),
		})
		compare(b, "a pick, median", pick.times.median(), "etcd's local read", etcdRead.times.median(), 1.0/3)
		compare(b, "a pick, median", pick.times.median(), "Consul's local read", consulRead.times.median(), 1.0/3)
		return nil
	})
}

// racePicks races the usual match, on one fleet, against one that prepare has set up on another.
func (b *bench) racePicks(what, beside string, prepare func(*cluster) (*picker, error)) error {
	return b.with(3, []system{hcd{}, hcd{}}, func(clusters []*cluster) error {
		usual, err := b.startPicker(clusters[0], 2, 600)
		if err != nil {
			return err
		}
		defer usual.stop()
		other, err := prepare(clusters[1])
		if err != nil {
			return err
		}
		defer other.stop()
		if err := b.race(10*time.Second, &usual.contender, &other.contender); err != nil {
			return err
		}
		compare(b, what, other.times.median(), beside, usual.times.median(), 1.2)
		return nil
	})
}

func (b *bench) scale() error {
	return b.racePicks("a pick with 16 HCs and 6,000 units", "2 HCs and 600", func(c *cluster) (*picker, error) {
		return b.startPicker(c, 16, 6000)
	})
}

func (b *bench) leaderless() error {
	return b.racePicks("a pick with no leader", "with one", func(c *cluster) (*picker, error) {
		c.nodes[0].kill()
		c.nodes[1].kill()
		if err := b.until("the last node has no leader", func() bool {
			status, err := hcd{}.status(b.ctx, c.last())
			return err == nil && status.Leader == ""
		}); err != nil {
			return nil, err
		}
		// The HCs beat to the one node that is left.
		return b.startPicker(&cluster{nodes: c.nodes[2:]}, 2, 600)
	})
}

func (b *bench) write() error {
	return b.with(3, []system{hcd{}, etcd{}}, func(clusters []*cluster) error {
		var onLeader, onFollower []*contender
		for _, c := range clusters {
			leader, followers, err := b.roles(c)
			if err != nil {
				return err
			}
			onLeader = append(onLeader, &contender{call: func() error { return c.write(b.ctx, leader) }})
			onFollower = append(onFollower, &contender{call: func() error { return c.write(b.ctx, followers[0]) }})
		}
		if err := b.race(10*time.Second, slices.Concat(onLeader, onFollower)...); err != nil {
			return err
		}
		report := func(what string, writes []*contender) {
			ours := writes[0].times.median()
			b.rows = append(b.rows, row{
				what: what, hcd: ours.String(), beside: "etcd: " + writes[1].times.median().String(),
				target: "< 50 ms", met: verdict(ours < latency(50*time.Millisecond)),
			})
		}
		report("an operator's write to the leader, median", onLeader)
		report("an operator's write to a follower, median", onFollower)
		return nil
	})
}
