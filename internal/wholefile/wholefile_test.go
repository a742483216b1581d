package wholefile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hcd/internal/wholefile"
)

func TestAWriteRemovesOnlyItsOwnLeftovers(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a[1].zip", "a[1].zip.123.part", "a[1].zip.old.part", "b.zip.123.part"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(dir, "a[1].zip")
	if err := wholefile.Write(path, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	left, _ := os.ReadDir(dir)
	if got := fmt.Sprint(left); string(content) != "new" || got != "[- a[1].zip - a[1].zip.old.part - b.zip.123.part]" {
		t.Errorf("the file has %q, and the folder %s", content, got)
	}
}

func TestAFailureNamesTheFileAndNotItsPart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "report.html")
	err := wholefile.Write(path, nil, 0o600)
	if err == nil || !strings.Contains(err.Error(), path+": ") || strings.Contains(err.Error(), ".part") {
		t.Errorf("got %v", err)
	}
}
