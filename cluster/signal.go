package cluster

import (
	"context"
	"sync"
	"time"
)

// signal wakes all who wait for it. Its zero value is ready to use.
type signal struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// next returns a channel that the next notify closes.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

func (s *signal) notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}

// awaitChange waits for changed, but no longer than d, and reports whether ctx and the node are still live.
func (n *Node) awaitChange(ctx context.Context, changed <-chan struct{}, d time.Duration) bool {
	select {
	case <-changed:
	case <-time.After(d):
	case <-ctx.Done():
	case <-n.ctx.Done():
	}
	return ctx.Err() == nil && n.ctx.Err() == nil
}
