package sim

import (
	"math/bits"

	"github.com/entrain/entrain/internal/core"
)

// Rand is a random stream that starts afresh in each tick, so that a draw more
// or less in one tick does not disturb the next. Its results are the same on
// every platform and in every release. Get one from a [Tick].
type Rand core.Rand

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 { return core.Next((*core.Rand)(r)) }

// IntN returns a uniform number in [0, n). It panics unless n is positive.
func (r *Rand) IntN(n int) int {
	if n <= 0 {
		panic("sim: IntN needs a positive bound")
	}
	bound := uint64(n)
	for {
		// Rejecting the first 2^64 mod n low halves leaves no bias.
		if hi, lo := bits.Mul64(r.Uint64(), bound); lo >= bound || lo >= -bound%bound {
			return int(hi)
		}
	}
}

// Float64 returns a uniform number in [0, 1).
func (r *Rand) Float64() float64 {
	return float64(float64(r.Uint64()>>11) / (1 << 53)) // the conversion keeps a caller's sum from fusing
}

// Shuffle puts n things in uniformly random order by calling swap.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	for i := n - 1; i > 0; i-- {
		swap(i, r.IntN(i+1))
	}
}
