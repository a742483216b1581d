package history

import (
	"fmt"
	"log/slog"
	"testing"
)

func TestABucketsValuesAreKeptUntilTheyAreRemoved(t *testing.T) {
	h := Open(t.TempDir(), DefaultConfig(), slog.New(slog.DiscardHandler))
	defer h.Close()
	put := map[string][]byte{"a": []byte("1"), "b": []byte("2"), "c": []byte("3")}
	if err := h.Write("letters", put, []string{"a"}); err != nil {
		t.Fatal(err)
	}
	for bucket, want := range map[string]string{"letters": "[2 3]", "unused": "[]"} {
		if got, err := h.Values(bucket); err != nil || fmt.Sprintf("%s", got) != want {
			t.Errorf("%s: got %s, %v", bucket, got, err)
		}
	}
}
