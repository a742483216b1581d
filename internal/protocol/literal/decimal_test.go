package literal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestADecimalReadsAsParseFloatHasIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		text := strconv.FormatFloat(random.Float64()*math.Pow10(random.IntN(20)-4), 'f', random.IntN(18), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, err := Parse("[" + text + "]"); err != nil || got[0] != want {
			t.Fatalf("%s reads as %v, %v", text, got, err)
		}
	}
}
