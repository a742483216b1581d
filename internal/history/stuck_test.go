package history

import (
	"log/slog"
	"reflect"
	"testing"
	"time"

	"hcd/watchdog/groups"
)

func TestStuckEpisodesAreKeptUntilTheyAreDropped(t *testing.T) {
	h := Open(t.TempDir(), DefaultConfig(), slog.New(slog.DiscardHandler))
	defer h.Close()
	at := time.Unix(1e9, 0).UTC()
	episodes := []groups.Episode{{Found: at, Node: "alpha"}, {Found: at, Node: "bravo"}, {Found: at.Add(1), Node: "alpha"}}
	if err := h.SaveStuck(episodes, episodes[:1], []groups.World{{Size: 1}}); err != nil {
		t.Fatal(err)
	}
	if got, worlds, err := h.LoadStuck(); err != nil || !reflect.DeepEqual(got, episodes[1:]) || len(worlds) != 1 {
		t.Errorf("got %v, %v, %v", got, worlds, err)
	}
}
