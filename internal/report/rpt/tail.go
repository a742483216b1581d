package rpt

import (
	"io"
	"os"
	"path/filepath"

	"hcd/registry"
)

// LastRun reads the last run of a log that is finished.
func LastRun(path string) (registry.Run, error) {
	t := NewTail(path, nil)
	err := t.Update()
	t.lines.flush()
	t.reader.endError()
	return t.Run(), err
}

// Tail follows the latest run of a log that grows. Its memory is bounded, whatever the log's size.
type Tail struct {
	path     string
	previous *registry.Run

	reader  *Reader
	lines   *splitter
	decoder io.Writer
	// offset is how much has been read, and landmarks the parts of it by which the file is known again.
	offset    int64
	landmarks string
}

// NewTail returns a Tail that has read nothing yet. Script errors are new if the run before did not have
// them: the one before it in the same file, or else previous, which may be nil.
func NewTail(path string, previous *registry.Run) *Tail {
	t := &Tail{path: path, previous: previous}
	t.startOver()
	return t
}

func (t *Tail) startOver() {
	t.reader = &Reader{lastRPTRun: t.previous}
	t.reader.beginLog(filepath.Base(t.path))
	t.lines = &splitter{take: t.reader.line}
	t.decoder = decoding(t.lines)
	t.offset = 0
	t.landmarks = ""
}

// Update reads what was added since the last call, or all of a file that has been replaced.
// It keeps no file open, since Windows could not move it then.
func (t *Tail) Update() error {
	file, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if landmarks(file, t.offset) != t.landmarks {
		t.startOver()
	}
	if _, err := file.Seek(t.offset, io.SeekStart); err != nil {
		return err
	}
	added, err := io.Copy(t.decoder, file)
	t.offset += added
	t.landmarks = landmarks(file, t.offset)
	return err
}

// landmarks returns the first and the last bytes before an offset. The first have the time of the file's first run.
func landmarks(file *os.File, offset int64) string {
	const size = 16 << 10
	part := make([]byte, min(offset, size))
	count, _ := file.ReadAt(part, 0) // a short read differs from the last one, which is all that matters
	first := string(part[:count])
	count, _ = file.ReadAt(part, offset-int64(len(part)))
	return first + string(part[:count])
}

// Run returns the latest run as far as it has been read.
func (t *Tail) Run() registry.Run { return t.reader.snapshot(t.reader.run.errors.inRun) }

// QueryPort returns the Steam query port that the latest run has logged, or 0.
func (t *Tail) QueryPort() int { return t.reader.run.queryPort }
