package mission

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"strings"
)

// receiptName lists each installed script's digest. That tells another release's script,
// which may be replaced, from one that somebody edited or added.
const receiptName = scriptFolder + "/installed.txt"

func readScripts(scripts fs.FS) (tree, error) {
	release := tree{}
	return release, release.addFolder(scripts, scriptFolder)
}

// withUnixLineEnds undoes what Git may do at checkout.
func (f file) withUnixLineEnds() []byte {
	return bytes.ReplaceAll(f.content, []byte("\r\n"), []byte("\n"))
}

func (f file) receiptLine() string {
	return fmt.Sprintf("%x%s", sha256.Sum256(f.withUnixLineEnds()), receiptLineEnd(f.name))
}

func receiptLineEnd(name string) string {
	return "  " + strings.TrimPrefix(key(name), scriptFolder+"/") + "\n"
}

// An origin says where a file in hcd's folder came from.
type origin int

const (
	thisRelease origin = iota
	otherRelease
	edited  // hcd installed a file of that name, but not this content.
	foreign // hcd never installed it.
)

func (p *plan) receipt() string { return string(p.files[receiptName].withUnixLineEnds()) }

func (p *plan) originOf(found file) origin {
	shipped, isShipped := p.release[key(found.name)]
	switch {
	case isShipped && shipped.receiptLine() == found.receiptLine():
		return thisRelease
	case strings.Contains(p.receipt(), found.receiptLine()), isShipped && len(found.content) == 0: // A power cut may leave it empty.
		return otherRelease
	case isShipped, strings.Contains(p.receipt(), receiptLineEnd(found.name)):
		return edited
	}
	return foreign
}

// installed returns the files in hcd's folder, but for the receipt.
func (p *plan) installed() []file {
	var files []file
	for _, name := range p.files.keys() {
		if isScriptOfHcd(name) && name != receiptName {
			files = append(files, p.files[name])
		}
	}
	return files
}

func (p *plan) addScripts() {
	var receipt string
	for _, name := range p.release.keys() {
		want := p.release[name]
		receipt += want.receiptLine()
		found, exists := p.files[name]
		switch {
		case !exists:
			p.set(want.name, want.content, "missing", "")
		case p.originOf(found) == edited:
			p.edited = append(p.edited, found.name)
			p.set(name, want.content, "edited", "")
		case p.originOf(found) == otherRelease:
			p.set(name, want.content, "from another release", "")
		}
	}
	for _, found := range p.installed() {
		if !p.release.has(found.name) && p.originOf(found) == otherRelease {
			p.set(found.name, nil, "left from another release", "")
		}
	}
	if p.receipt() != receipt {
		p.set(receiptName, []byte(receipt), "missing or out of date", "")
	}
}

func (p *plan) removeScripts(force bool) {
	for _, found := range p.installed() {
		switch origin := p.originOf(found); {
		case origin == foreign:
			p.notef("%s is kept, since hcd did not install it", found.name)
		case origin == edited && !force:
			p.notef("%s is kept, since it was edited", found.name)
		default:
			p.set(found.name, nil, "", "")
		}
	}
	// The receipt goes last, so that an interrupted run can be repeated.
	if p.files.has(receiptName) {
		p.set(receiptName, nil, "", "")
	}
}
