// Package demo plays a simulated match against three real nodes, breaks things,
// and tells what happened.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"hcd/internal/api"
	"hcd/internal/sim"
)

const (
	matchLength = time.Hour
	// patience is how long the nodes get for anything, on however busy a machine.
	patience = time.Minute
)

// Config describes a run.
type Config struct {
	// Agent is the command that runs a node until its input closes, without flags.
	Agent []string
	// HC is the command that runs PlayHC with its first argument.
	HC []string
	// Duration is the real time that the match should take.
	Duration time.Duration
	Seed     uint64
	Out      io.Writer
}

type demo struct {
	Config
	ctx context.Context
	// nodes holds those that are up. The game server calls the last.
	nodes   []*node
	match   *sim.Match
	traffic *traffic
	began   time.Time
	picks   []sim.Pick
}

// Run plays the demo, and leaves no process or file behind.
func Run(ctx context.Context, config Config) (err error) {
	dir, err := os.MkdirTemp("", "hcd-demo-")
	if err != nil {
		return err
	}
	d := &demo{Config: config, ctx: ctx}
	defer func() {
		if ctx.Err() != nil {
			err = errors.New("the demo was interrupted")
		}
		for _, n := range d.nodes {
			n.kill()
		}
		if left := os.RemoveAll(dir); left != nil {
			err = errors.Join(err, left)
		} else {
			fmt.Fprintln(d.Out, "\nThe nodes are stopped and their data is removed.")
		}
	}()
	if err := d.startFleet(dir); err != nil {
		return err
	}
	d.startMatch()
	defer d.match.Close()
	stopSupervisor, err := d.superviseVictim(dir)
	if err != nil {
		return err
	}
	defer stopSupervisor()
	for _, scene := range []func() error{d.activateTowns, d.crashHC, d.killLeader, d.freeTruck, d.showSpots, d.compare} {
		if err := scene(); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) startFleet(dir string) error {
	fmt.Fprintln(d.Out, "Starting three hcd nodes on loopback, each a process of its own.")
	for _, name := range []string{"alpha", "bravo", "charlie"} {
		n, err := launch(d.Agent, dir, name, d.nodes)
		if err != nil {
			return err
		}
		d.nodes = append(d.nodes, n)
		voters := 1
		if len(d.nodes) == 3 {
			voters = 3
		}
		if _, err := n.await(d.ctx, voters); err != nil {
			return err
		}
		fmt.Fprintf(d.Out, "  %-8s bridge %s, API http://%s\n", n.name, n.bridge, n.Address)
	}
	return nil
}

func (d *demo) startMatch() {
	fmt.Fprintf(d.Out, "A simulated game server and four HCs play an hour's match over the bridge, in %v (--seed %d).\n", d.Duration, d.Seed)
	fmt.Fprintln(d.Out, "The clock on the left is the match's. Times in ms are real.")
	d.began, d.traffic = time.Now(), newTraffic(d.Seed)
	d.match = sim.New(sim.Config{
		// The plan is longer than the match, which runs on while a scene waits for the nodes.
		Plan: sim.NewPlan(d.Seed, 24*matchLength), Seed: d.Seed, World: world,
		Server: "server", HCs: []string{"alpha", "alpha", "bravo", "bravo"}, Dial: d.dial,
		OnPick: func(pick sim.Pick) { d.picks = append(d.picks, pick) },
	})
}

func (d *demo) server() *node { return d.nodes[len(d.nodes)-1] }

func (d *demo) find(name string) int {
	return slices.IndexFunc(d.nodes, func(n *node) bool { return n.name == name })
}

// dial spares a game the dead node's port, which Windows takes seconds to refuse.
func (d *demo) dial(name string) (net.Conn, error) {
	if name == "server" {
		name = d.server().name
	}
	i := d.find(name)
	if i < 0 {
		return nil, fmt.Errorf("node %s is down", name)
	}
	return net.Dial("tcp", d.nodes[i].bridge)
}

// play moves the match on, no faster than its share of Duration.
func (d *demo) play(length time.Duration) error {
	for ; length > 0 && d.ctx.Err() == nil; length -= time.Second {
		d.match.Step(min(length, time.Second))
		d.traffic.survey(d)
		share := float64(d.match.Time()) / float64(matchLength)
		select {
		case <-time.After(time.Until(d.began.Add(time.Duration(share * float64(d.Duration))))):
		case <-d.ctx.Done():
		}
	}
	return d.ctx.Err()
}

func (d *demo) playTo(mark time.Duration) error { return d.play(mark - d.match.Time()) }

// playUntil plays on until every node's status is as wanted, and returns the
// game server's node's, with the real time that it took.
func (d *demo) playUntil(what string, wanted func(api.Status) bool) (status api.Status, took time.Duration, err error) {
	start := time.Now()
	for _, n := range d.nodes {
		for {
			if status, err = n.Status(d.ctx); err != nil || wanted(status) {
				break
			}
			if time.Since(start) > patience {
				return status, 0, fmt.Errorf("node %s did not see %s in %v", n.name, what, patience)
			}
			if err = d.play(100 * time.Millisecond); err != nil {
				break
			}
			// However fast the match runs, the nodes need real time.
			time.Sleep(2 * time.Millisecond)
		}
		if err != nil {
			return status, 0, err
		}
	}
	return status, time.Since(start), nil
}

func (d *demo) title(text string) { fmt.Fprintf(d.Out, "\n%s\n", text) }

func (d *demo) say(format string, values ...any) { d.sayAt(d.match.Time(), format, values...) }

func (d *demo) sayAt(at time.Duration, format string, values ...any) {
	fmt.Fprintf(d.Out, "  %02d:%02d  %s\n", int(at.Minutes()), int(at.Seconds())%60, fmt.Sprintf(format, values...))
}
