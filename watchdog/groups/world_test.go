package groups

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestAGridIsWorkedOutFromItsEdges(t *testing.T) {
	for name, c := range map[string]struct {
		x, y [2]Edge
		want string // of [9110, 8810]
	}{
		"from the top":       {[2]Edge{{100, "001153"}, {200, "002153"}}, [2]Edge{{60, "000152"}, {160, "000151"}}, "091065"},
		"from the bottom":    {[2]Edge{{100, "001000"}, {200, "002000"}}, [2]Edge{{100, "000001"}, {200, "000002"}}, "091088"},
		"through zero":       {[2]Edge{{50, "999000"}, {150, "000000"}}, [2]Edge{{100, "998000"}, {200, "998999"}}, "089913"},
		"in kilometres":      {[2]Edge{{1000, "0100"}, {2000, "0200"}}, [2]Edge{{1000, "0001"}, {2000, "0002"}}, "0908"},
		"with letters":       {[2]Edge{{128, "Ab00"}, {256, "Ac00"}}, [2]Edge{{128, "Aa01"}, {256, "Aa02"}}, ""},
		"that skips numbers": {[2]Edge{{100, "001000"}, {200, "003000"}}, [2]Edge{{100, "000001"}, {200, "000002"}}, ""},
		"with no width":      {[2]Edge{{100, "001000"}, {100, "002000"}}, [2]Edge{{100, "000001"}, {200, "000002"}}, ""},
		"that is not told":   {},
	} {
		if got := (World{Grid: NewGrid(c.x, c.y)}).place(Position{9110, 8810}).Grid; got != c.want {
			t.Errorf("a grid %s: got %q, want %q", name, got, c.want)
		}
	}
}

func episodeAt(second int, x float64, vehicle string) Episode {
	return Episode{Found: time.Unix(int64(second), 0), Match: "m", World: "Isle", Group: fmt.Sprint(second % 3), Position: Position{x, 500}, Vehicle: vehicle}
}

func TestAMatchsSummaryNamesItsSpots(t *testing.T) {
	var a atlas
	a.describe(World{Name: "isle", Towns: []Town{{"Far", [2]float64{9000, 9000}}, {"Near", [2]float64{1040, 800}}}})
	for i, x := range []float64{5000, 1000, 1080, 1040, 1141} {
		a.add(episodeAt(i, x, []string{"", "Ural", "BTR", "BTR", "Ural"}[i]))
	}
	want := []string{
		"3 groups got stuck, 5 times in all.",
		"3 times at [1040, 500], 300 m from Near: BTR (2), Ural (1).",
		"1 time at [1141, 500], 317 m from Near: Ural (1).",
		"1 time at [5000, 500], 3971 m from Near: on foot (1).",
	}
	if got := a.summary("m", 100).Lines(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if other := a.summary("another", 100); other != nil {
		t.Errorf("a match with no episode has %+v", other)
	}
}

func TestEveryNodeGetsTheSameSpotsFromTheLatestEpisodes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	episodes := make([]Episode, MaxEpisodes+50)
	for i := range episodes {
		episodes[i] = episodeAt(i, random.Float64()*2000, "")
	}
	quiet := Episode{World: "Utes"} // older than all
	var inOrder, late atlas
	inOrder.add(quiet)
	late.add(quiet)
	for _, e := range episodes {
		inOrder.add(e)
	}
	for _, e := range slices.Concat(episodes[:9000], episodes[9100:], episodes[8900:9100], episodes[:100]) {
		late.add(e)
	}
	if dropped := append(inOrder.trim(), late.trim()...); len(dropped) != 2*51 || !late.has(quiet) || late.has(episodes[50]) {
		t.Errorf("%d are dropped", len(dropped))
	}
	if got, want := late.chart("Isle", 100), inOrder.chart("Isle", 100); want.Episodes != MaxEpisodes-1 || want.Size != 2000 || !reflect.DeepEqual(got, want) {
		t.Errorf("%d and %d episodes, %d and %d spots, size %v", got.Episodes, want.Episodes, len(got.Spots), len(want.Spots), want.Size)
	}
}
