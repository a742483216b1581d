package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/raft"

	"hcd/cluster/internal/logstore"
)

// followerHistory is a follower's answer to callHistory.
type followerHistory struct {
	logstore.History
	Term   uint64 `json:"term"`
	Voters int    `json:"voters"`
}

// compareLogs runs before a leader first speaks to a run of a follower.
// Raft trusts every disk never to go back in time, and would build on a log that differs.
func (t *retryTransport) compareLogs(id raft.ServerID, term uint64) error {
	p, alive := t.node.alive()[string(id)]
	if !alive {
		return errors.New("it is down")
	} else if t.follower(id, term).compared == p.node.Name {
		return nil
	}
	ctx, cancel := context.WithTimeout(t.node.ctx, callTimeout)
	defer cancel()
	reply, err := t.node.call(ctx, p, callHistory, []byte(t.node.dataDir.Identity().ID))
	var theirs followerHistory
	if err == nil {
		err = json.Unmarshal(reply, &theirs)
	}
	if err != nil || theirs.Term > term { // with a later term, Raft itself ends this leader's
		return err
	}
	if index := theirs.Diverges(t.store.History(0)); index > 0 {
		const cause = "its log differs from that of node %s at entry %d: was a data directory put back from a copy?"
		if running := t.node.consensus.Load(); running == nil {
			return errRaftStopped
		} else if theirs.Voters > 1 && len(running.voters()) == 1 {
			// This is a copy from before the fleet grew, and nobody else has elected it.
			return errors.Join(errNotLeader, t.node.discardLog(fmt.Sprintf(cause, p.Name, index)))
		}
		why := fmt.Sprintf(cause, t.node.config.Name, index)
		t.node.log.Warn("node " + p.Name + " must start over, since " + why)
		_, err := t.node.call(ctx, p, callStartOver, []byte(why))
		return errors.Join(errors.New(why), err)
	}
	t.note(id, term, func(f *follower) { f.compared = p.node.Name })
	return nil
}

var errRaftStopped = errors.New("its store is not working")

// history answers the leader's callHistory.
func (n *Node) history(leader string) ([]byte, error) {
	running := n.consensus.Load()
	if running == nil || running.store.Failed.Err() != nil {
		return nil, errRaftStopped
	}
	committed := running.raft.CommitIndex()
	voters := running.voters()
	if len(voters) == 1 && string(voters[0]) == leader {
		committed = running.raft.LastIndex() // a sole voter sends only what it has committed
	}
	return json.Marshal(followerHistory{running.store.History(committed), running.raft.CurrentTerm(), len(voters)})
}

// discardLog has the store set aside as a damaged one is.
func (n *Node) discardLog(why string) error {
	running := n.consensus.Load()
	if running == nil {
		return errRaftStopped
	}
	n.problems.mention("diverged", "this node takes the leader's log in place of its own, since "+why)
	running.store.MarkDamaged(why)
	return nil
}
