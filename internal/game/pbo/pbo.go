// Package pbo reads and writes the games' archives. An archive that is read and written again keeps every byte.
//
// A PBO is a list of properties, a list of entries, the entries' data in that order, and a checksum.
package pbo

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The values of an entry's packing.
const (
	plain      = 0
	compressed = 0x43707273 // "Cprs"
	properties = 0x56657273 // "Vers": no file, but the start of the properties
)

// trailerSize is a zero byte and a SHA-1.
const trailerSize = 1 + sha1.Size

var errCut = errors.New("it ends too early, as after an upload that was cut off")

// An Archive is a PBO in memory.
type Archive struct {
	// head holds the properties, and end is the empty entry that ends the list. Both are as they were read.
	head, end []byte
	entries   []entry
	// noChecksum is for packers that write none, or only zeros. Then trailer is what they wrote.
	noChecksum bool
	trailer    []byte
}

type entry struct {
	name string
	numbers
	stored []byte
}

// numbers follow each name in the list. OriginalSize may be 0 in an entry that is not compressed.
type numbers struct {
	Packing, OriginalSize, Reserved, Time, StoredSize uint32
}

// New returns an empty archive, which the game mounts at the path prefix.
func New(prefix string) *Archive {
	head := entry{numbers: numbers{Packing: properties}}.appendHeader(nil)
	head = append(head, "prefix\x00"+prefix+"\x00\x00"...)
	return &Archive{head: head, end: entry{}.appendHeader(nil)}
}

// Read reads a whole archive, and says why if any part of it is damaged. The result shares memory with data.
func Read(data []byte) (*Archive, error) {
	a := &Archive{}
	rest, err := a.readLists(data)
	if err != nil {
		return nil, err
	}
	for i, e := range a.entries {
		if uint64(e.StoredSize) > uint64(len(rest)) {
			return nil, errCut
		}
		a.entries[i].stored = rest[:e.StoredSize]
		rest = rest[e.StoredSize:]
	}

	switch {
	case len(rest) == 0 || bytes.Equal(rest, make([]byte, trailerSize)):
		a.noChecksum = true
		a.trailer = rest
	case len(rest) < trailerSize:
		return nil, errCut
	case !bytes.Equal(rest, trailerOf(data[:len(data)-len(rest)])):
		return nil, errors.New("its checksum does not match its content")
	}
	for _, e := range a.entries {
		if _, err := e.content(); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// readLists reads the properties and the entries' headers, and returns what follows them.
func (a *Archive) readLists(data []byte) (rest []byte, err error) {
	first, rest, err := readHeader(data)
	if err == nil && first.name == "" && first.Packing == properties {
		rest, err = skipProperties(rest)
		if err != nil {
			return nil, err
		}
		a.head = data[:len(data)-len(rest)]
	}
	rest = data[len(a.head):]
	for {
		e, after, err := readHeader(rest)
		if err != nil {
			return nil, err
		}
		if e.name == "" {
			a.end = rest[:len(rest)-len(after)]
			return after, nil
		}
		if e.Packing != plain && e.Packing != compressed {
			return nil, errors.New("it is encrypted, or is no PBO")
		}
		a.entries = append(a.entries, e)
		rest = after
	}
}

func readHeader(data []byte) (e entry, rest []byte, err error) {
	name, rest, _ := bytes.Cut(data, []byte{0})
	size, err := binary.Decode(rest, binary.LittleEndian, &e.numbers)
	if err != nil {
		return entry{}, nil, errCut
	}
	e.name = string(name)
	return e, rest[size:], nil
}

// skipProperties skips pairs of a key and a value, up to an empty key.
func skipProperties(data []byte) ([]byte, error) {
	for {
		key, rest, found := bytes.Cut(data, []byte{0})
		if !found {
			return nil, errCut
		}
		if len(key) == 0 {
			return rest, nil
		}
		_, data, _ = bytes.Cut(rest, []byte{0})
	}
}

func (e entry) appendHeader(data []byte) []byte {
	data = append(data, e.name+"\x00"...)
	data, _ = binary.Append(data, binary.LittleEndian, e.numbers) // It fails only for a type of no fixed size.
	return data
}

func trailerOf(body []byte) []byte {
	sum := sha1.Sum(body)
	return append([]byte{0}, sum[:]...)
}

func (e entry) content() ([]byte, error) {
	if e.Packing == plain {
		return e.stored, nil
	}
	content, err := decompress(e.stored, int(e.OriginalSize))
	switch {
	case err == nil:
		return content, nil
	case e.OriginalSize == e.StoredSize: // Some packers mark small files as compressed, yet store them as they are.
		return e.stored, nil
	}
	return nil, fmt.Errorf("its entry %q cannot be unpacked: %w", e.name, err)
}

// Names returns the entries' names, which have backslashes, in their order.
func (a *Archive) Names() []string {
	names := make([]string, len(a.entries))
	for i, e := range a.entries {
		names[i] = e.name
	}
	return names
}

// index ignores letter case, as the game does.
func (a *Archive) index(name string) int {
	return slices.IndexFunc(a.entries, func(e entry) bool { return strings.EqualFold(e.name, name) })
}

// Get returns an entry's content, unpacked.
func (a *Archive) Get(name string) (content []byte, found bool) {
	i := a.index(name)
	if i < 0 {
		return nil, false
	}
	content, _ = a.entries[i].content() // Read has tried each.
	return content, true
}

// Set gives an entry new content, which is not compressed. The entry keeps its place and its time. A new one goes last.
func (a *Archive) Set(name string, content []byte) {
	size := uint32(len(content))
	i := a.index(name)
	if i < 0 {
		a.entries = append(a.entries, entry{name: name, numbers: numbers{OriginalSize: size, StoredSize: size}, stored: content})
		return
	}
	e := &a.entries[i]
	if e.Packing == compressed || e.OriginalSize != 0 && e.OriginalSize == e.StoredSize {
		e.OriginalSize = size
	}
	e.Packing = plain
	e.StoredSize = size
	e.stored = content
}

// Remove removes an entry, if it is there.
func (a *Archive) Remove(name string) {
	if i := a.index(name); i >= 0 {
		a.entries = slices.Delete(a.entries, i, i+1)
	}
}

// Bytes returns the archive as a file.
func (a *Archive) Bytes() []byte {
	data := slices.Clone(a.head)
	for _, e := range a.entries {
		data = e.appendHeader(data)
	}
	data = append(data, a.end...)
	for _, e := range a.entries {
		data = append(data, e.stored...)
	}
	if a.noChecksum {
		return append(data, a.trailer...)
	}
	return append(data, trailerOf(data)...)
}
