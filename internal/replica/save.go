package replica

import (
	"errors"
	"fmt"
	"time"

	"hcd/registry"
)

// saver is the core's state for saving.
type saver struct {
	// saving says that a save has been under way since savingSince.
	saving      bool
	savingSince int
	saveFault   error
	// stored is what the checkpoint holds, or will once that save is done, and
	// onDisk the settings that it is known to hold.
	stored savedVersion
	onDisk settingsID

	saves throttle
}

// savedVersion differs whenever the checkpoint would.
type savedVersion struct {
	known    bool
	settings settingsID
	// revision covers what must last, and stamp and inputs the rest, such as when each HC was last heard.
	revision uint64
	stamp    registry.Stamp
	inputs   uint64
}

const (
	// refreshEvery bounds how much older than they are the ages can seem after a crash.
	refreshEvery = 5 * ticksPerSecond
	// stuckAfter is how long a save may take before that is a problem.
	stuckAfter = 5 * ticksPerSecond
)

func newSaver() saver { return saver{saves: throttle{period: 2 * ticksPerSecond, burst: 8}} }

// nextSave returns what is due for the disk, or nil.
func (c *core) nextSave(now time.Time) *files {
	if c.saving || c.saveFault != nil && c.ticks-c.savingSince < ticksPerSecond {
		return nil
	}
	record := c.tracker.LastRecord(now)
	current := savedVersion{c.settingsKnown, idOf(c.tracker.Settings()), c.tracker.Revision(), record.Stamp, c.tracker.Taken()}
	// An operator waits for the settings, so they are never held back.
	urgent := current.known != c.stored.known || current.settings != c.stored.settings
	outdated := current != c.stored
	changed := current.revision != c.stored.revision || c.journal.needsSaving() ||
		outdated && (c.stopping || c.ticks-c.savingSince >= refreshEvery)
	if !urgent && (!changed || !c.allow(&c.saves, sizeOf(record)+c.tracker.Uncovered())) {
		return nil
	}
	var job files
	job.events, job.replaceEvents = c.journal.takeUnsaved()
	if outdated {
		job.checkpoint = &checkpoint{Settings: c.knownSettings(), Match: record, Inputs: c.tracker.Inputs(now, "", 0)}
	}
	c.saving = true
	c.savingSince = c.ticks
	c.stored = current
	return &job
}

// saved answers the save that ready asked for.
func (c *core) saved(err error) {
	c.saving = false
	c.saveFault = err
	if errors.Is(err, errEventsFile) {
		c.journal.mustRewrite = true
	}
	if err != nil {
		c.stored = savedVersion{}
	} else if c.stored.known && c.stored.settings != c.onDisk {
		c.onDisk = c.stored.settings
		c.next.Saved = new(c.onDisk)
	}
}

func (c *core) saveProblems() []string {
	switch waited := c.ticks - c.savingSince; {
	case c.saving && waited >= stuckAfter:
		return []string{fmt.Sprintf("the disk hangs: a write of the checkpoint has not finished in %d s", waited/ticksPerSecond)}
	case c.saveFault != nil:
		return []string{fmt.Sprint("cannot write the checkpoint to the disk: ", c.saveFault)}
	}
	return nil
}
