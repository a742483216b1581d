package mission

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	scriptFolder = "hcd"

	// receiptName lists each installed script's digest. That tells another release's script,
	// which may be replaced, from one that somebody edited or added.
	receiptName = "installed.txt"
)

// A file is one of the scripts, in the release or in a mission.
type file struct {
	name    string // Below the script folder, with slashes.
	content []byte
}

// digest ignores line ends, which Git may change at checkout.
func (f file) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(f.content, []byte("\r\n"), []byte("\n"))))
}

func (f file) receiptLine() string { return f.digest() + "  " + strings.ToLower(f.name) + "\n" }

// A tree is a folder's content. Files are keyed by their names in lower case.
type tree struct {
	files   map[string]file
	folders []string // Parents first.
}

func readTree(root fs.FS) (tree, error) {
	t := tree{files: map[string]file{}}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			t.folders = append(t.folders, name)
			return nil
		}
		content, err := fs.ReadFile(root, name)
		t.files[strings.ToLower(name)] = file{name, append([]byte{}, content...)}
		return err
	})
	return t, err
}

func (t tree) sorted() []string { return slices.Sorted(maps.Keys(t.files)) }

func (t tree) receipt() file {
	var lines []byte
	for _, key := range t.sorted() {
		lines = append(lines, t.files[key].receiptLine()...)
	}
	return file{receiptName, lines}
}

// A comparison sets a mission's script folder beside the release's scripts.
type comparison struct {
	dir            string
	found, release tree
	receipt        string // The mission's.
}

func (s source) compare(scripts fs.FS) (c comparison, err error) {
	c.dir = s.scriptDir
	if c.release, err = readTree(scripts); err != nil {
		return c, err
	}
	info, err := os.Lstat(c.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err == nil && !info.IsDir() {
		return c, fmt.Errorf("%s is a file or a link, and hcd needs that name for its folder: move it away", c.dir)
	}
	if c.found, err = readTree(os.DirFS(c.dir)); err != nil {
		return c, fmt.Errorf("reading %s: %w", c.dir, err)
	}
	c.receipt = strings.ReplaceAll(string(c.found.files[receiptName].content), "\r\n", "\n")
	return c, nil
}

// untouched says that the file is just as some release installed it, or empty, as a power cut may leave it.
func (c comparison) untouched(key string) bool {
	found := c.found.files[key]
	shipped, ok := c.release.files[key]
	return ok && (len(found.content) == 0 || shipped.digest() == found.digest()) || strings.Contains(c.receipt, found.receiptLine())
}

// edited says that hcd installed a file of that name, but not this content.
func (c comparison) edited(key string) bool {
	_, shipped := c.release.files[key]
	return !c.untouched(key) && (shipped || strings.Contains(c.receipt, "  "+key+"\n"))
}

func shown(f file) string { return path.Join(scriptFolder, f.name) }

// set plans to give the named file the content, or to remove it for nil.
func (c comparison) set(p *plan, name string, content []byte, reason string) error {
	target, err := spelt(filepath.Join(c.dir, name))
	p.changes = append(p.changes, change{
		path: target, name: shown(file{name: name}), reason: reason,
		before: c.found.files[strings.ToLower(name)].content, after: content,
	})
	return err
}

func (c comparison) tidyFolders(p *plan) {
	for _, name := range c.found.folders {
		p.folders = append(p.folders, filepath.Join(c.dir, name))
	}
}

func (s source) addScripts(p *plan, scripts fs.FS) error {
	c, err := s.compare(scripts)
	if err != nil {
		return err
	}
	for _, key := range c.release.sorted() {
		want := c.release.files[key]
		found, exists := c.found.files[key]
		switch {
		case !exists:
			err = errors.Join(err, c.set(p, want.name, want.content, "missing"))
		case c.edited(key):
			p.edited = append(p.edited, shown(found))
			err = errors.Join(err, c.set(p, found.name, want.content, "edited"))
		case found.digest() != want.digest():
			err = errors.Join(err, c.set(p, found.name, want.content, "from another release"))
		}
	}
	for _, key := range c.found.sorted() {
		if _, shipped := c.release.files[key]; !shipped && c.untouched(key) {
			err = errors.Join(err, c.set(p, c.found.files[key].name, nil, "left from another release"))
			c.tidyFolders(p)
		}
	}
	if receipt := c.release.receipt(); c.receipt != string(receipt.content) {
		err = errors.Join(err, c.set(p, receipt.name, receipt.content, "missing or out of date"))
	}
	return err
}

func (s source) removeScripts(p *plan, scripts fs.FS, force bool) error {
	c, err := s.compare(scripts)
	if err != nil {
		return err
	}
	for _, key := range c.found.sorted() {
		switch found := c.found.files[key]; {
		case key == receiptName: // Last, so that an interrupted run can be repeated.
		case c.untouched(key) || force && c.edited(key):
			err = errors.Join(err, c.set(p, found.name, nil, ""))
		case c.edited(key):
			p.notef("%s is kept, since it was edited", shown(found))
		default:
			p.notef("%s is kept, since hcd did not install it", shown(found))
		}
	}
	if receipt, ok := c.found.files[receiptName]; ok {
		err = errors.Join(err, c.set(p, receipt.name, nil, ""))
	}
	c.tidyFolders(p)
	return err
}
