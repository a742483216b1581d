package cluster

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	problemStore     = "store"
	problemIdentity  = "identity"
	problemSnapshots = "snapshots"
	problemNetwork   = "network"
	problemJoin      = "join " // and the address

	// mentionKept outlasts a round of rejoining, which mentions a lasting problem again.
	mentionKept = 6 * time.Second
)

// problems holds what is wrong with this node now, and logs each once.
type problems struct {
	log     *slog.Logger
	mu      sync.Mutex
	current map[string]problem
}

type problem struct {
	text  string
	until time.Time // zero if it lasts until cleared
}

func (ps *problems) set(key, text string) { ps.put(key, problem{text: text}) }

// mention sets a problem that passes unless it is mentioned again.
func (ps *problems) mention(key, text string) {
	ps.put(key, problem{text, time.Now().Add(mentionKept)})
}

func (ps *problems) put(key string, p problem) {
	if ps.get(key) == "" {
		ps.log.Warn(p.text)
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.current[key] = p
}

// clear ends every problem whose key begins with prefix.
func (ps *problems) clear(prefix string) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	maps.DeleteFunc(ps.current, func(key string, _ problem) bool { return strings.HasPrefix(key, prefix) })
}

func (ps *problems) get(key string) string {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.expire()
	return ps.current[key].text
}

func (ps *problems) list() []string {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.expire()
	texts := []string{}
	for _, key := range slices.Sorted(maps.Keys(ps.current)) {
		texts = append(texts, ps.current[key].text)
	}
	return texts
}

func (ps *problems) expire() {
	maps.DeleteFunc(ps.current, func(_ string, p problem) bool { return !p.until.IsZero() && time.Now().After(p.until) })
}
