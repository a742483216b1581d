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

// printReasons says what is wrong with each file that would change.
func (p *plan) printReasons(out io.Writer) {
	for _, c := range p.changes() {
		fmt.Fprintf(out, "%s: %s\n", c.name, c.reason)
	}
	p.printNotes(out)
}

// carryOut makes the changes and lists them. It ends with the sentence idle if there are none, and else with done.
func (p *plan) carryOut(out io.Writer, dryRun bool, idle, done string) error {
	writes, err := p.writes()
	switch {
	case err != nil:
		return err
	case len(writes) == 0:
		done = idle
	case dryRun:
		done = "Dry run: nothing was changed."
	default:
		if err := applyAll(writes, change.apply); err != nil {
			return err
		}
	}
	for _, c := range p.changes() {
		fmt.Fprintln(out, c)
	}
	p.printNotes(out)
	fmt.Fprintln(out, done)
	return nil
}
