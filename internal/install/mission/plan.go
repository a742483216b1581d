package mission

import (
	"fmt"
	"io"
	"slices"
)

// A plan is what a command will do.
type plan struct {
	store   store
	files   tree // The mission's, as they are now.
	kind    kind
	release tree // The scripts that belong in this kind of mission.

	inGame    []change // Named by their paths.
	inMission []change // Named as in the tree.
	edited    []string // Scripts whose changes would lose someone's work.
	notes     []string
}

// changes has the game's first, since the DLL is the likeliest to fail.
func (p *plan) changes() []change { return slices.Concat(p.inGame, p.inMission) }

// writes returns the changes as they are made on disk.
func (p *plan) writes() ([]change, error) {
	if len(p.inMission) == 0 {
		return p.inGame, nil
	}
	writes, err := p.store.writes(p.inMission)
	return slices.Concat(p.inGame, writes), err
}

// set plans to give a file of the mission the content, or to remove it for nil.
func (p *plan) set(name string, content []byte, reason, detail string) {
	old, exists := p.files[key(name)]
	if exists {
		name = old.name
	}
	p.inMission = append(p.inMission, change{name: name, before: old.content, after: content, reason: reason, detail: detail})
}

func (p *plan) notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

func (p *plan) printNotes(out io.Writer) {
	for _, note := range p.notes {
		fmt.Fprintln(out, "note:", note)
	}
}
