package history

import (
	"log/slog"
	"syscall"
	"testing"
)

// On Windows, a full disk keeps Bolt from mapping a file that doubles. Here a flag that no file takes does the same.
func TestAFileThatLosesItsMappingIsOpenedAgain(t *testing.T) {
	s := Open(t.TempDir(), DefaultConfig(), slog.New(slog.DiscardHandler))
	defer s.Close()
	large := map[string][]byte{"a": make([]byte, 1<<20)}
	s.file.db.MmapFlags = syscall.MAP_HUGETLB
	if err := s.Write("large", large, nil); err == nil {
		t.Fatal("the file was mapped")
	}
	if err := s.Write("large", large, nil); err != nil {
		t.Fatalf("with room again: %v", err)
	}
	if values, err := s.Values("large"); err != nil || len(values) != 1 || s.Problem() != "" {
		t.Errorf("%d values, %v; the problem is %q", len(values), err, s.Problem())
	}
}
