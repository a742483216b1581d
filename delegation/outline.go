package delegation

// Outline is the little that a game's call needs to know of the match. It costs far less than a View.
type Outline struct {
	// Node is the name of the node that made the outline.
	Node  string
	Match string // empty before the first roster
	World string
	Ended bool
	// MayAct is false if the fleet is, or may be, in observe mode, where hcd changes nothing in the game.
	MayAct bool
	// HCs holds the name of each HC in the roster, by its owner.
	HCs map[int]string
}

// Outline returns the outline of the match as it stands.
func (t *Tracker) Outline() Outline {
	outline := Outline{
		Node: t.node, Match: t.match.ID, World: t.match.Facts.World,
		Ended: t.match.Ending != nil, MayAct: !t.settings.Observe,
		HCs: make(map[int]string, len(t.hcs)),
	}
	for _, h := range t.hcs {
		outline.HCs[h.Owner] = h.Name
	}
	return outline
}
