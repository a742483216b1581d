package cluster

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

// retryTransport repeats a leader's message until its follower answers. Raft would
// back off instead, and leave a follower that returns waiting for up to 10 s.
type retryTransport struct {
	*raft.NetworkTransport
	raft atomic.Pointer[raft.Raft]
}

func (t *retryTransport) AppendEntries(id raft.ServerID, address raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	for {
		err := t.NetworkTransport.AppendEntries(id, address, request, response)
		if err == nil || !t.leads(request.Term, raft.Server{ID: id, Address: address}) {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (t *retryTransport) leads(term uint64, follower raft.Server) bool {
	r := t.raft.Load()
	return r != nil && !t.IsShutdown() && r.State() == raft.Leader && r.CurrentTerm() == term &&
		slices.ContainsFunc(r.GetConfiguration().Configuration().Servers, func(s raft.Server) bool {
			return s.ID == follower.ID && s.Address == follower.Address
		})
}
