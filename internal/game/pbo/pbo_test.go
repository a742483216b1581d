package pbo

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// squeezed is three spaces from before the start, "ab", and six bytes from two back; then their sum.
const (
	squeezed   = "\x06" + "\x05\x00" + "ab" + "\x02\x03" + "\x6c\x03\x00\x00"
	unsqueezed = "   abababab"
)

func sample() []byte {
	a := New("my\\mission")
	a.Set("Init.sqf", []byte("start;"))
	a.entries = append(a.entries,
		entry{name: `a\packed.sqf`, numbers: numbers{Packing: compressed, OriginalSize: 11, Time: 7, StoredSize: 11}, stored: []byte(squeezed)},
		entry{name: "marked.sqf", numbers: numbers{Packing: compressed, OriginalSize: 5, StoredSize: 5}, stored: []byte("small")},
		entry{name: "unsized.sqf", numbers: numbers{Reserved: 1, Time: 9, StoredSize: 3}, stored: []byte("old")},
	)
	return a.Bytes()
}

func read(t *testing.T, data []byte) *Archive {
	t.Helper()
	a, err := Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestReadsEachKindOfEntry(t *testing.T) {
	a := read(t, sample())
	for name, want := range map[string]string{"INIT.SQF": "start;", `a\packed.sqf`: unsqueezed, "marked.sqf": "small", "unsized.sqf": "old"} {
		if got, _ := a.Get(name); string(got) != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestUndoneChangesGiveBackTheFile(t *testing.T) {
	whole := sample()
	body := whole[:len(whole)-trailerSize]
	for kind, original := range map[string][]byte{
		"with a checksum": whole,
		"with none":       body,
		"with zeros":      slices.Concat(body, make([]byte, trailerSize)),
		"no properties":   body[len(read(t, whole).head):],
	} {
		a := read(t, original)
		a.Set("init.sqf", []byte("longer than before"))
		a.Set("unsized.sqf", []byte("longer than before"))
		a.Set(`hcd\new.sqf`, []byte("new"))
		a = read(t, a.Bytes())
		a.Set("init.sqf", []byte("start;"))
		a.Set("unsized.sqf", []byte("old"))
		a.Remove(`hcd\new.sqf`)
		if got := a.Bytes(); !bytes.Equal(got, original) {
			t.Errorf("%s: %q, want %q", kind, got, original)
		}
	}
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	whole := sample()
	for i := range whole {
		// A file that ends just before its checksum is whole: some packers write none.
		if _, err := Read(whole[:i]); err == nil && i != len(whole)-trailerSize {
			t.Errorf("the first %d bytes were accepted", i)
		}
		changed := slices.Clone(whole)
		changed[i] ^= 0x40
		if _, err := Read(changed); err == nil {
			t.Errorf("a change of byte %d was accepted", i)
		}
	}
}

func TestDamagedCompressionIsNamed(t *testing.T) {
	for stored, size := range map[string]uint32{squeezed[:9]: 11, strings.Replace(squeezed, "ab", "ac", 1) + " ": 11, squeezed: 1 << 31} {
		a := New("")
		a.entries = []entry{{name: "x.sqf", numbers: numbers{Packing: compressed, OriginalSize: size, StoredSize: uint32(len(stored))}, stored: []byte(stored)}}
		if _, err := Read(a.Bytes()); err == nil || !strings.Contains(err.Error(), `"x.sqf" cannot be unpacked`) {
			t.Errorf("%q: %v", stored, err)
		}
	}
}

func FuzzWhatIsReadIsWrittenBackUnchanged(f *testing.F) {
	whole := sample()
	f.Add(whole)
	f.Add(whole[:len(whole)-trailerSize]) // Without a checksum, changes reach the entries.
	f.Fuzz(func(t *testing.T, data []byte) {
		if a, err := Read(data); err == nil && !bytes.Equal(a.Bytes(), data) {
			t.Errorf("%q came back as %q", data, a.Bytes())
		}
	})
}
