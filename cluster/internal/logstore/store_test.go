package logstore

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/raft"
)

const storedEntries = 40

// filledStore returns the file of a store that has a term and a log.
func filledStore(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), File)
	s, err := Open(path, func() {})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	_ = s.SetUint64([]byte("CurrentTerm"), 7)
	for index := range uint64(storedEntries) {
		if err := s.StoreLog(&raft.Log{Index: index + 1, Term: 7, Data: entryData(index + 1)}); err != nil {
			t.Fatal(err)
		}
	}
	return path
}

func entryData(index uint64) []byte { return fmt.Appendf(nil, "entry %d.%300s", index, "") }

// wholeOrDamaged fails if a store of these bytes opens with anything but what filledStore put in.
func wholeOrDamaged(t *testing.T, data []byte, harm string) (damaged bool) {
	t.Helper()
	path := filepath.Join(t.TempDir(), File)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Open(path, func() {})
	if errors.Is(err, ErrDamaged) {
		return true
	} else if err != nil {
		t.Fatalf("%s: %v", harm, err)
	}
	defer s.Close()
	if term, err := s.GetUint64([]byte("CurrentTerm")); term != 7 {
		t.Errorf("%s: the term is %d (%v)", harm, term, err)
	}
	for index := uint64(1); index <= storedEntries; index++ {
		var entry raft.Log
		if err := s.GetLog(index, &entry); err != nil || !bytes.Equal(entry.Data, entryData(index)) {
			t.Fatalf("%s: entry %d is %.20q (%v)", harm, index, entry.Data, err)
		}
	}
	return false
}

func TestStoreOpensWholeOrNotAtAll(t *testing.T) {
	sound, _ := os.ReadFile(filledStore(t))
	flipped := func(at int) []byte {
		data := bytes.Clone(sound)
		data[at] ^= 1
		return data
	}
	page := os.Getpagesize()
	for harm, data := range map[string][]byte{
		"first meta page":  flipped(70),
		"second meta page": flipped(page + 70),
		"cut in two pages": sound[:2*page],
		"cut in a page":    sound[:100],
		"an old entry":     bytes.ReplaceAll(sound, []byte("entry 2."), []byte("entry 3.")),
		"the term's name":  bytes.ReplaceAll(sound, []byte("CurrentTerm"), []byte("CurrentTerN")),
	} {
		if !wholeOrDamaged(t, data, harm) {
			t.Errorf("%s: the damage went unseen", harm)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		at := random.IntN(len(sound))
		wholeOrDamaged(t, flipped(at), fmt.Sprint("a bit of byte ", at))
		data := bytes.Clone(sound)
		clear(data[at/page*page:][:page])
		wholeOrDamaged(t, data, fmt.Sprint("zeroed page ", at/page))
	}
}

func TestDamageInUseStopsTheMachineWithoutAPanic(t *testing.T) {
	path, fenced := filledStore(t), false
	s, err := Open(path, func() { fenced = true })
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	// Past the store's own checksum, as a failing disk would do it.
	if err := s.bolt.StoreLog(&raft.Log{Index: 5, Data: []byte("noise")}); err != nil {
		t.Fatal(err)
	}
	var entry raft.Log
	if err := s.GetLog(5, &entry); err != nil || entry.Type != raft.LogNoop || !fenced {
		t.Errorf("got %+v, %v; fenced: %v", entry, err, fenced)
	}
	app := new(notebook)
	machine := FSM{app, s}
	if _, refused := machine.Apply(&raft.Log{Data: []byte("later")}).(error); !refused || len(*app) > 0 {
		t.Error("an entry after the damaged one was applied")
	}
	if _, err := machine.Snapshot(); err == nil || !strings.Contains(err.Error(), "entry 5") {
		t.Errorf("the snapshot got %v", err)
	}
}

// notebook is a Machine that keeps the last entry.
type notebook []byte

func (b *notebook) Apply(entry []byte) []byte  { *b = entry; return nil }
func (b *notebook) Snapshot() ([]byte, error)  { return *b, nil }
func (b *notebook) Restore(state []byte) error { *b = state; return nil }
