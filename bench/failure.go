package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// trials times a failure in hcd and in a peer, each on a new cluster of three.
// The two run at once, since they spend the time waiting for their timers.
func (b *bench) trials(count int, peer system, trial func(*cluster) (time.Duration, error)) (ours, theirs latency, err error) {
	var times [2]samples
	err = b.with(3, []system{hcd{}, peer}, func(clusters []*cluster) error {
		var both errgroup.Group
		for i, c := range clusters {
			both.Go(func() error {
				for range count {
					// The random part keeps failures out of step with the timers.
					if err := b.sleep(time.Second + rand.N(time.Second)); err != nil {
						return err
					}
					took, err := trial(c)
					if err != nil {
						return err
					}
					times[i] = append(times[i], took)
				}
				return nil
			})
		}
		return both.Wait()
	})
	if err != nil {
		return 0, 0, err
	}
	return times[0].median(), times[1].median(), nil
}

func (b *bench) failover() error {
	ours, theirs, err := b.trials(7, etcd{}, func(c *cluster) (time.Duration, error) {
		leader, followers, err := b.roles(c)
		if err != nil {
			return 0, err
		}
		start := time.Now()
		leader.kill()
		written, err := b.firstWrite(c, followers[0])
		return written.Sub(start), errors.Join(err, leader.start())
	})
	if err == nil {
		compare(b, "the next write after the leader is killed, median of 7", ours, "etcd", theirs, 1)
	}
	return err
}

// firstWrite starts a write every 20 ms and returns when the first is committed,
// so that no system is charged for a time-out of the client's choosing.
func (b *bench) firstWrite(c *cluster, n *node) (written time.Time, err error) {
	var attempts sync.WaitGroup
	defer attempts.Wait()
	ctx, cancel := context.WithCancel(b.ctx)
	defer cancel()
	var first sync.Once
	err = b.until(c.String()+" takes a write", func() bool {
		attempts.Go(func() {
			if c.write(ctx, n) == nil {
				first.Do(func() { written = time.Now(); cancel() })
			}
		})
		return ctx.Err() != nil
	})
	return written, errors.Join(err, b.ctx.Err())
}

// gossiper is a system whose nodes watch each other.
type gossiper interface {
	seesAlive(ctx context.Context, n, other *node) (bool, error)
}

// detect freezes a process, which like a dead host neither answers nor hangs up.
func (b *bench) detect() error {
	ours, theirs, err := b.trials(5, consul{}, func(c *cluster) (time.Duration, error) {
		leader, followers, err := b.roles(c)
		if err != nil {
			return 0, err
		}
		victim := followers[0]
		seen := func(alive bool) func() bool {
			return func() bool {
				for _, n := range []*node{leader, followers[1]} {
					if sees, err := c.system.(gossiper).seesAlive(b.ctx, n, victim); err != nil || sees != alive {
						return false
					}
				}
				return true
			}
		}
		start := time.Now()
		if err := victim.process().Suspend(); err != nil {
			return 0, err
		}
		err = b.until(victim.name+" is seen to be dead", seen(false))
		took := time.Since(start)
		return took, errors.Join(err, victim.process().Resume(), b.until(victim.name+" is back", seen(true)))
	})
	if err == nil {
		compare(b, "a dead host seen by both others, median of 5", ours, "Consul", theirs, 0.5)
	}
	return err
}
