package replica

import (
	"math/rand/v2"
	"testing"
	"time"

	"hcd/delegation"
	"hcd/registry"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// playing returns a core that knows its settings, and writes match m1 with the HCs A and B.
func playing(t testing.TB, name string) *core {
	c := newCore(name, delegation.DefaultConfig(), rand.New(rand.NewPCG(1, 2)), epoch, files{})
	c.adoptSettings(registry.Settings{})
	if err := c.roster(epoch, "m1", []delegation.Member{{Owner: 4, Name: "A", Alive: true}, {Owner: 5, Name: "B", Alive: true}}); err != nil {
		t.Fatal(err)
	}
	return c
}
