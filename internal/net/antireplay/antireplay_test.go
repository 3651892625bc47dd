package antireplay

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestWindowAgreesWithASet(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, start := range []int64{0, 1 << 31, math.MaxUint32 - 300_000} {
		var w Window
		seen, highest := map[int64]bool{}, int64(-1)
		for range 50_000 {
			n := max(highest, start) + r.Int64N(1200) - 1190
			if r.IntN(500) == 0 {
				n += r.Int64N(5000)
			}
			n = min(max(n, 0), math.MaxUint32)
			want := !seen[n] && n > highest-windowSize
			if w.Fresh(uint64(n)) != want {
				t.Fatalf("Fresh(%d) = %v with %d the highest", n, !want, highest)
			}
			if want {
				if w.Mark(uint64(n)) != (n > highest) {
					t.Fatalf("Mark(%d) is wrong with %d the highest", n, highest)
				}
				seen[n], highest = true, max(highest, n)
			}
		}
	}
}
