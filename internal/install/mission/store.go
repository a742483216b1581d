package mission

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hcd/internal/game/pbo"
)

// maxPBO bounds the memory that a packed mission takes. Every player downloads it, so real ones are far smaller.
const maxPBO = 512 << 20

// A store is where a mission's files are kept.
type store interface {
	read() (tree, error)
	// writes turns changes of the tree into changes of files on disk. It fails if they must not be made.
	writes([]change) ([]change, error)
	// nextStep says how the operator puts a changed mission to use.
	nextStep() string
}

// A folder is a mission that is not packed.
type folder string

func (f folder) read() (tree, error) {
	files := tree{}
	return files, files.addFolder(os.DirFS(string(f)), ".")
}

func (f folder) writes(changes []change) ([]change, error) {
	var writes []change
	for _, c := range changes {
		path, err := spelt(filepath.Join(string(f), c.name))
		if err != nil {
			return nil, err
		}
		writes = append(writes, change{name: path, root: string(f), before: c.before, after: c.after})
	}
	return writes, nil
}

func (folder) nextStep() string { return "Pack the mission as usual, and restart it." }

// packed is a mission in a PBO.
type packed struct {
	path    string
	content []byte
	archive *pbo.Archive
	// entries has each entry's own name, by its key in the tree.
	entries map[string]string
}

func (p *packed) read() (files tree, err error) {
	p.content, err = os.ReadFile(p.path)
	if err != nil {
		return nil, err
	}
	p.archive, err = pbo.Read(p.content)
	if err != nil {
		return nil, fmt.Errorf("it is damaged, and was left as it is: %w; pack or copy it again", err)
	}
	files = tree{}
	p.entries = map[string]string{}
	for _, entry := range p.archive.Names() {
		name := strings.ReplaceAll(entry, `\`, "/")
		p.entries[key(name)] = entry
		err := files.add(name, func() ([]byte, error) {
			content, _ := p.archive.Get(entry)
			return content, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (p *packed) writes(changes []change) ([]change, error) {
	if signature := p.signature(); signature != "" {
		return nil, fmt.Errorf("%s is signed by %s, and any change would break that signature, so nothing was changed; "+
			"run this on the mission's folder, then pack and sign it again", p.path, signature)
	}
	if inUse(p.path) {
		return nil, errInUse(p.path)
	}
	for _, c := range changes {
		entry, exists := p.entries[key(c.name)]
		if !exists {
			entry = strings.ReplaceAll(c.name, "/", `\`)
		}
		if c.after == nil {
			p.archive.Remove(entry)
		} else {
			p.archive.Set(entry, c.after)
		}
	}
	return []change{{name: p.path, before: p.content, after: p.archive.Bytes()}}, nil
}

func errInUse(path string) error {
	return fmt.Errorf("%s is in use, so nothing was changed: %s. Or run this command from supervisor.server.before_start", path, stopAdvice)
}

// signature returns the name of a file NAME.pbo.KEY.bisign beside the PBO, or "".
func (p *packed) signature() string {
	entries, _ := os.ReadDir(filepath.Dir(p.path))
	for _, entry := range entries {
		if strings.HasPrefix(key(entry.Name()), key(filepath.Base(p.path))+".") && hasExtension(entry.Name(), ".bisign") {
			return entry.Name()
		}
	}
	return ""
}

func (*packed) nextStep() string { return "The server uses it from its next start." }
