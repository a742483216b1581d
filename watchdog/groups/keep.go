package groups

import (
	"context"
	"errors"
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
		m.load()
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

// load leaves it to the store to tell of its own faults.
func (m *Monitor) load() {
	episodes, episodesErr := readBucket[Episode](m.store, episodeBucket)
	worlds, worldsErr := readBucket[World](m.store, worldBucket)
	m.loaded = episodesErr == nil && worldsErr == nil
	for _, e := range episodes {
		m.atlas.add(e)
	}
	for _, w := range slices.Concat(worlds, m.unsaved.worlds) { // what is not yet saved is newer
		m.atlas.describe(w)
	}
}

func (m *Monitor) learn(n news) {
	for _, e := range n.episodes {
		if m.atlas.add(e) {
			m.unsaved.episodes = latest(append(m.unsaved.episodes, e), MaxEpisodes)
		}
	}
	for _, w := range n.worlds {
		if m.atlas.describe(w) {
			others := slices.DeleteFunc(m.unsaved.worlds, func(old World) bool { return worldKey(old.Name) == worldKey(w.Name) })
			m.unsaved.worlds = append(others, w)
		}
	}
}

func latest[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }

func (m *Monitor) save() {
	if len(m.unsaved.episodes)+len(m.unsaved.worlds) == 0 {
		return
	}
	err := errors.Join(
		writeBucket(m.store, worldBucket, m.unsaved.worlds, nil),
		writeBucket(m.store, episodeBucket, m.unsaved.episodes, m.dropped),
	)
	if err != nil {
		m.warnings.Do(func() {
			m.log.Warn("cannot save where groups got stuck; hcd keeps it in memory and will try again", "error", err)
		})
		return
	}
	m.unsaved = news{}
	m.dropped = nil
}
