package cluster

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"hcd/cluster/internal/logstore"
)

// retryTransport carries a leader's messages, and keeps track of how each follower answers.
type retryTransport struct {
	*raft.NetworkTransport
	node   *Node
	store  *logstore.Store
	closed <-chan struct{}
	raft   atomic.Pointer[raft.Raft]

	mu        sync.Mutex
	followers map[raft.ServerID]follower
}

// follower is what a leader has learned of another node in one term.
type follower struct {
	term uint64
	// confirmed is when the latest message that it accepted was sent.
	confirmed time.Time
	// compared is the gossip name of the run whose log was found to fit the leader's.
	compared string
	// committed is the commit index that it was last told.
	committed uint64
	// behind says why it lacks entries, if it does.
	behind string
}

// note changes what is known of a follower, and returns it.
func (t *retryTransport) note(id raft.ServerID, term uint64, change func(*follower)) follower {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := t.followers[id]
	if f.term != term {
		f = follower{term: term}
	}
	change(&f)
	if term >= t.followers[id].term {
		t.followers[id] = f
	}
	return f
}

func (t *retryTransport) follower(id raft.ServerID, term uint64) follower {
	return t.note(id, term, func(*follower) {})
}

// AppendEntries repeats a message until its follower answers. Raft would back
// off instead, and leave a follower that returns waiting for up to 10 s.
func (t *retryTransport) AppendEntries(id raft.ServerID, address raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	heartbeat := request.PrevLogEntry == 0 && len(request.Entries) == 0
	if !heartbeat {
		t.holdIfIdle(id, request)
	}
	for {
		err := t.compareLogs(id, request.Term)
		sent := time.Now()
		if err == nil {
			err = t.NetworkTransport.AppendEntries(id, address, request, response)
		}
		t.note(id, request.Term, func(f *follower) {
			if err == nil && response.Success && sent.After(f.confirmed) {
				f.confirmed = sent
			}
			if !heartbeat {
				f.behind = t.whyBehind(request, response, err)
				f.committed = 0
			}
			if !heartbeat && f.behind == "" {
				f.committed = request.LeaderCommitIndex
			}
		})
		if err == nil || !t.leads(request.Term, raft.Server{ID: id, Address: address}) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// holdIfIdle holds back a message that tells nothing new, until there is more to follow it.
func (t *retryTransport) holdIfIdle(id raft.ServerID, request *raft.AppendEntriesRequest) {
	last, grown := t.store.Growth()
	if last == request.PrevLogEntry && last == t.follower(id, request.Term).committed {
		select {
		case <-grown:
		case <-t.node.changes.next():
		case <-t.closed:
		case <-time.After(4 * time.Second):
		}
	}
}

func (t *retryTransport) whyBehind(request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse, err error) string {
	switch r := t.raft.Load(); {
	case err != nil:
		return err.Error()
	case !response.Success:
		return "it has yet to accept the leader's entries"
	case r != nil && request.PrevLogEntry+uint64(len(request.Entries))+maxLag < r.LastIndex():
		return "the link to it is slow"
	}
	return ""
}

func (t *retryTransport) InstallSnapshot(id raft.ServerID, address raft.ServerAddress, request *raft.InstallSnapshotRequest, response *raft.InstallSnapshotResponse, data io.Reader) error {
	t.note(id, request.Term, func(f *follower) { f.behind = "it has yet to receive a snapshot" })
	if err := t.compareLogs(id, request.Term); err != nil {
		return err
	}
	return t.NetworkTransport.InstallSnapshot(id, address, request, response, data)
}

func (t *retryTransport) leads(term uint64, follower raft.Server) bool {
	r := t.raft.Load()
	return r != nil && !t.IsShutdown() && r.State() == raft.Leader && r.CurrentTerm() == term &&
		slices.ContainsFunc(r.GetConfiguration().Configuration().Servers, func(s raft.Server) bool {
			return s.ID == follower.ID && s.Address == follower.Address
		})
}

// verifyLeader returns once a majority of the voters has confirmed this leader
// anew. Raft's own VerifyLeader counts the nodes that have no vote too.
func (c *consensus) verifyLeader(ctx context.Context, self string) error {
	for began := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		if err := c.await(ctx, c.raft.VerifyLeader()); err != nil {
			return err
		}
		voters := c.voters()
		votes := 0
		for _, id := range voters {
			if string(id) == self || !c.transport.follower(id, c.raft.CurrentTerm()).confirmed.Before(began) {
				votes++
			}
		}
		if votes > len(voters)/2 {
			return nil
		}
	}
}
