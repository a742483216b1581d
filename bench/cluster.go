package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"hcd/internal/freeport"
)

// system is hcd or one of its peers. Each runs with its shipped settings but
// for names, addresses and folders.
type system interface {
	fmt.Stringer
	command(n *node, all []*node) ([]string, error)
	// leads reports whether n is the leader of a cluster that has all its voters.
	leads(ctx context.Context, n *node, voters int) bool
	// write returns once a small change is committed.
	write(ctx context.Context, n *node) error
}

// node is one process.
type node struct {
	name, dir string
	// api is where clients call, and only hcd has a bridge.
	api, raft, gossip, bridge string

	command []string
	cmd     *exec.Cmd
}

func (b *bench) newNode(name string) (*node, error) {
	addresses, err := freeport.Addresses(4)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(b.dir, name)
	return &node{name: name, dir: dir, api: addresses[0], raft: addresses[1], gossip: addresses[2], bridge: addresses[3]}, err
}

func (n *node) start() error {
	log, err := os.Create(n.dir + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(n.command[0], n.command[1:]...)
	// No variable of the user's may change a setting.
	cmd.Env = []string{"HOME=" + n.dir}
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	n.cmd = cmd
	return nil
}

func (n *node) process() *process.Process { return &process.Process{Pid: int32(n.cmd.Process.Pid)} }

func (n *node) kill() {
	if n.cmd != nil {
		_ = n.cmd.Process.Kill()
		_ = n.cmd.Wait()
		n.cmd = nil
	}
}

func (n *node) lastWords() string {
	log, _ := os.ReadFile(n.dir + ".log")
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return n.name + ": " + strings.Join(lines[max(0, len(lines)-5):], "\n")
}

type cluster struct {
	system
	nodes []*node
}

// with runs a measurement on a new cluster of each system, and then stops them.
func (b *bench) with(size int, systems []system, measure func([]*cluster) error) error {
	var clusters []*cluster
	for _, s := range systems {
		c := &cluster{system: s}
		defer c.stop()
		if err := b.start(c, size); err != nil {
			return err
		}
		clusters = append(clusters, c)
	}
	for _, c := range clusters {
		if _, _, err := b.roles(c); err != nil {
			return err
		}
	}
	return measure(clusters)
}

func (b *bench) start(c *cluster, size int) (err error) {
	for i := range size {
		n, err := b.newNode(fmt.Sprintf("%s%d", c, i+1))
		if err != nil {
			return err
		}
		c.nodes = append(c.nodes, n)
	}
	for _, n := range c.nodes {
		n.command, err = c.command(n, c.nodes)
		if err != nil {
			return err
		}
		if err := n.start(); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) last() *node { return c.nodes[len(c.nodes)-1] }

func (c *cluster) stop() {
	for _, n := range c.nodes {
		n.kill()
	}
}

// roles waits until the cluster is whole and takes a write on every node.
func (b *bench) roles(c *cluster) (leader *node, followers []*node, err error) {
	err = b.until(c.String()+" has a leader", func() bool {
		ctx, cancel := context.WithTimeout(b.ctx, 2*time.Second)
		defer cancel()
		leader = nil
		followers = nil
		for _, n := range c.nodes {
			if c.leads(ctx, n, len(c.nodes)) {
				leader = n
			} else {
				followers = append(followers, n)
			}
		}
		return leader != nil && !slices.ContainsFunc(c.nodes, func(n *node) bool { return c.write(ctx, n) != nil })
	})
	for _, n := range c.nodes {
		if err != nil && b.ctx.Err() == nil {
			err = errors.Join(err, errors.New(n.lastWords()))
		}
	}
	return leader, followers, err
}
