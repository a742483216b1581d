// Package wholefile writes the files that commands make, whole or not at all.
package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/natefinch/atomic"
)

// Write replaces a file in one step, so a failure leaves the earlier one as it was.
// It also removes the part that a killed write of the same file has left.
// A new file gets perm, and an earlier one keeps its own.
func Write(path string, content []byte, perm fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, perm) // such as /dev/stdout
	} else if err == nil {
		perm = info.Mode().Perm()
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	removeParts(path)
	if err := replace(path, content, perm); err != nil {
		if failed, named := errors.AsType[*fs.PathError](err); named {
			err = failed.Err // the part's name would only confuse
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// WriteHTML is Write for --html. It replaces only an HTML file: a slip could name the log that is being read.
func WriteHTML(path string, content []byte) error {
	extension := strings.ToLower(filepath.Ext(path))
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && extension != ".html" && extension != ".htm" {
		return fmt.Errorf("--html would overwrite %s: give a new file, or one that ends in .html", path)
	}
	return Write(path, content, 0o666)
}

func replace(path string, content []byte, perm fs.FileMode) error {
	part, err := os.OpenFile(fmt.Sprintf("%s.%d.part", path, rand.Uint32()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	_, err = part.Write(content)
	if err := errors.Join(err, part.Sync(), part.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(part.Name(), path)
}

var partName = regexp.MustCompile(`^(.*)\.\d+\.part$`)

func removeParts(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if found := partName.FindStringSubmatch(entry.Name()); found != nil && found[1] == filepath.Base(path) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}
