package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const retryEvery = 20 * time.Millisecond

var errNotLeader = errors.New("it is not the leader")

// Apply commits an entry through the leader, wherever that is, and returns the
// state machine's result. It gives up after Timing.WriteTimeout and says why.
func (n *Node) Apply(ctx context.Context, entry []byte) ([]byte, error) {
	return n.callLeader(ctx, callApply, entry)
}

// callLeader tries until a leader has carried the call out.
func (n *Node) callLeader(ctx context.Context, call string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, n.config.Timing.WriteTimeout)
	defer cancel()
	var last error
	for {
		changed := n.changes.next()
		wait := n.config.Timing.WriteTimeout
		leader := n.raftStatus().Leader
		disk := n.problems.get(problemStore)
		if running := n.consensus.Load(); disk != "" && (leader == "" || running != nil && running.store.Hanging()) {
			return nil, uncertain(disk, last)
		} else if leader != "" {
			result, err := n.callWhileLeader(ctx, leader, call, body)
			if err == nil {
				return result, nil
			}
			last = err
			wait = retryEvery
		}
		if !n.awaitChange(ctx, changed, wait) {
			return nil, n.explain(last)
		}
	}
}

// callWhileLeader makes one attempt. A frozen leader never hangs up, so the
// attempt also ends when the lead passes to another.
func (n *Node) callWhileLeader(ctx context.Context, leader, call string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var result []byte
	done := make(chan error, 1)
	go func() {
		var err error
		if leader == n.dataDir.Identity().ID {
			result, err = n.answer(call, body)
		} else if p, alive := n.alive()[leader]; alive {
			result, err = n.call(ctx, p, call, body)
		} else {
			err = errors.New("the leader is down")
		}
		done <- err
	}()
	for changed := n.changes.next(); ctx.Err() == nil && n.raftStatus().Leader == leader; changed = n.changes.next() {
		select {
		case err := <-done:
			return result, err
		case <-changed:
		case <-ctx.Done():
		}
	}
	return nil, errors.New("the leader did not answer")
}

func (n *Node) applyHere(entry []byte) ([]byte, error) {
	running := n.consensus.Load()
	if running == nil {
		return nil, errNotLeader
	}
	// Without this, a leader that has just lost its followers would log the
	// entry, report a failure, and then commit it after all when they return.
	if err := running.verifyLeader(n.ctx, n.dataDir.Identity().ID); err != nil {
		return nil, err
	}
	applied := running.raft.Apply(entry, callTimeout)
	if err := running.await(n.ctx, applied); err != nil {
		return nil, err
	}
	if err, failed := applied.Response().(error); failed {
		return nil, err
	}
	return applied.Response().([]byte), nil
}

// explain says why a write failed. last is the last attempt's error, if there was one.
func (n *Node) explain(last error) error {
	status := n.Status()
	var voters int
	var missing []string
	for _, member := range status.Nodes {
		switch {
		case !member.Voter:
			continue
		case member.State != StateAlive:
			missing = append(missing, member.Name+" is down")
		case member.Degraded:
			missing = append(missing, "the disk of "+member.Name+" is failing or full")
		}
		voters++
	}
	var cause string
	switch {
	case status.Quorum:
		cause = fmt.Sprintf("no commit within %v (%v)", n.config.Timing.WriteTimeout, last)
	case voters == 0:
		cause = "no quorum: this node has not been taken into a fleet yet"
	case len(missing) == 0:
		cause = "no quorum: the voting nodes cannot reach each other's --raft port, or have not elected a leader yet"
	default:
		cause = fmt.Sprintf("no quorum: a write needs %d of %d voting nodes, and %s", voters/2+1, voters, strings.Join(missing, ", "))
	}
	return uncertain(cause, last)
}

// uncertain says so if an attempt was made, since that may have reached the log.
func uncertain(cause string, last error) error {
	if last != nil {
		cause += "; the write may yet take effect"
	}
	return errors.New(cause)
}
