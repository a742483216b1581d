package history

// adopt adds to a file's index what was recorded while that file could not be opened.
// That knew none of the file's positions and numbers, so it gets an era of its own, and new numbers.
func (m *memory) adopt(held memory) {
	if held.at == 0 {
		return
	}
	later := positionOf(m.at.era()+1, 0)
	byNumber := map[uint64]*record{}
	for _, match := range held.matches {
		byNumber[match.number] = m.adoptMatch(*match, later)
	}
	place := func(at position, number uint64) (position, uint64) {
		match := byNumber[number]
		if match == nil {
			return at + later, 0
		}
		match.Last, match.unsaved = max(match.Last, at+later), true
		return at + later, match.number
	}
	for _, r := range held.rows {
		r.at, r.match = place(r.at, r.match)
		m.rows = append(m.rows, r)
	}
	for _, event := range held.events {
		if m.isNews(event.Event.Event) {
			event.at, event.match = place(event.at, event.match)
			m.events = append(m.events, event)
		}
	}
	if held.current != nil {
		m.current, m.sampler = byNumber[held.current.number], held.sampler
	}
	m.at = held.at + later
}

// adoptMatch returns the index's record of a held match. Of one that the file has too, it takes only how that went on.
func (m *memory) adoptMatch(held record, later position) *record {
	stored := m.byID[held.ID] != nil
	match := m.match(held.ID, held.Started)
	if !stored {
		held.number, held.First, held.Last = match.number, held.First+later, held.Last+later
		*match = held
	} else if held.State != "" && match.State != Ended {
		match.State, match.Result, match.Seconds = held.State, held.Result, max(match.Seconds, held.Seconds)
		match.Picks, match.seen, match.age, match.unsaved = max(match.Picks, held.Picks), held.seen, held.age, true
	}
	return match
}
