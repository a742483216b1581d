package demo

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hcd/internal/api"
	"hcd/internal/freeport"
)

// node is an agent in a child process.
type node struct {
	api.Client
	name, bridge, gossip string

	process *os.Process
	exited  chan struct{}
	// log may be read once exited is closed.
	log bytes.Buffer
}

// launch starts an agent that keeps all it has in dir, and heeds none of the user's settings.
func launch(command []string, dir, name string, join []*node) (*node, error) {
	addresses, err := freeport.Addresses(4)
	if err != nil {
		return nil, err
	}
	settings := filepath.Join(dir, name+".yaml")
	if err := os.WriteFile(settings, []byte("name: "+name+"\n"), 0o600); err != nil {
		return nil, err
	}
	n := &node{Client: api.Client{Address: addresses[0]}, name: name, bridge: addresses[1], gossip: addresses[2], exited: make(chan struct{})}
	cmd := exec.Command(command[0], slices.Concat(command[1:], []string{
		"--config", settings, "--data-dir", filepath.Join(dir, name),
		"--http", n.Address, "--bridge", n.bridge, "--gossip", n.gossip, "--raft", addresses[3],
	})...)
	for _, peer := range join {
		cmd.Args = append(cmd.Args, "--join", peer.gossip)
	}
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(strings.ToUpper(variable), "HCD_") })
	cmd.Stdout, cmd.Stderr = &n.log, &n.log
	// The pipe closes when this process ends, however it does, and the agent then stops.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	n.process = cmd.Process
	go func() { _ = cmd.Wait(); close(n.exited) }()
	return n, nil
}

// await waits until the node has a leader and that many voters.
func (n *node) await(ctx context.Context, voters int) (api.Status, error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		status, err := n.Status(ctx)
		if err == nil && status.Leader != "" && countVoters(status) == voters {
			return status, nil
		}
		select {
		case <-n.exited:
			return status, fmt.Errorf("node %s stopped:\n%s", n.name, &n.log)
		case <-ctx.Done():
			return status, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
	n.kill()
	return api.Status{}, fmt.Errorf("node %s found no fleet in %v:\n%s", n.name, patience, &n.log)
}

func countVoters(status api.Status) (voters int) {
	for _, member := range status.Nodes {
		if member.Voter {
			voters++
		}
	}
	return voters
}

func (n *node) kill() {
	_ = n.process.Kill()
	<-n.exited
}
