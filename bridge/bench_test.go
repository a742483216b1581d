package bridge

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"

	"hcd/delegation"
	"hcd/internal/protocol/literal"
)

// BenchmarkAnswer times calls without the network, for profiling. bench/run has the whole path.
func BenchmarkAnswer(b *testing.B) {
	for _, size := range []struct{ hcs, groups int }{{2, 50}, {16, 62}} {
		fleet := new(loneFleet)
		fleet.tracker = delegation.NewTracker(delegation.DefaultConfig(), "alpha", rand.New(rand.NewPCG(1, 1)), fleet.clock.Now())
		c := client{server: &Server{Fleet: fleet, Log: slog.New(slog.DiscardHandler)}}
		var roster, groups []any
		for i := range size.hcs {
			roster = append(roster, []any{3 + i, fmt.Sprint("HC-", i), true})
		}
		for i := range size.groups {
			groups = append(groups, []any{fmt.Sprint("group-", i), 6})
		}
		c.answer(nil, literal.Array("roster", "match-1", roster))
		for _, request := range [][]any{
			{"beat", "match-1", 3, 1, 46, groups},
			{"peek", "match-1", "town", "Chernogorsk", []int{8, 12, 5, 3}},
		} {
			b.Run(fmt.Sprintf("%s/%d HCs", request[0], size.hcs), func(b *testing.B) {
				b.ReportAllocs()
				line, reply := literal.Array(request...), []byte{}
				for b.Loop() {
					reply = c.answer(reply[:0], line)
				}
				if !strings.HasPrefix(string(reply), `["ok"`) {
					b.Fatalf("got %s", reply)
				}
			})
		}
	}
}
