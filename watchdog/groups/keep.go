package groups

import (
	"context"
	"slices"
	"time"
)

// Run shares and saves what is new until ctx ends, and then saves once more.
func (m *Monitor) Run(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for stopping := false; !stopping; {
		select {
		case <-ctx.Done():
			stopping = true
		case <-ticker.C:
		}
		m.atlasMu.Lock()
		m.collect()
		m.share()
		m.save()
		m.atlasMu.Unlock()
	}
}

// collect brings the atlas up to date with the disk, this node's surveys and the other nodes.
func (m *Monitor) collect() {
	if !m.loaded {
		episodes, worlds, err := m.store.LoadStuck()
		m.loaded = err == nil // the store tells of its own faults
		for _, e := range episodes {
			m.atlas.add(e)
		}
		for _, w := range slices.Concat(worlds, m.unsaved.worlds) { // what is not yet saved is newer
			m.atlas.describe(w)
		}
	}
	m.mu.Lock()
	own := m.news
	m.news = news{}
	m.mu.Unlock()

	var last time.Time // a survey's episodes share one time, and each needs its own
	for i := range own.episodes {
		e := &own.episodes[i]
		if e.Found.Before(last) {
			e.Found = last
		}
		for m.atlas.has(*e) {
			e.Found = e.Found.Add(time.Nanosecond)
		}
		last = e.Found
		m.learn(news{episodes: own.episodes[i : i+1]})
	}
	m.learn(news{worlds: own.worlds})
	m.sharing.add(own)
	m.learn(m.othersNews())
	m.dropped = latest(append(m.dropped, m.atlas.trim()...), MaxEpisodes)
}

func (m *Monitor) learn(n news) {
	for _, e := range n.episodes {
		if m.atlas.add(e) {
			m.unsaved.episodes = latest(append(m.unsaved.episodes, e), MaxEpisodes)
		}
	}
	for _, w := range n.worlds {
		if m.atlas.describe(w) {
			others := slices.DeleteFunc(m.unsaved.worlds, func(old World) bool { return key(old.Name) == key(w.Name) })
			m.unsaved.worlds = append(others, w)
		}
	}
}

func latest[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }

func (m *Monitor) save() {
	if len(m.unsaved.episodes)+len(m.unsaved.worlds) == 0 {
		return
	}
	if err := m.store.SaveStuck(m.unsaved.episodes, m.dropped, m.unsaved.worlds); err != nil {
		m.warnings.Do(func() {
			m.log.Warn("cannot save where groups got stuck; hcd keeps it in memory and will try again", "error", err)
		})
		return
	}
	m.unsaved, m.dropped = news{}, nil
}
