package delta

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// stretches is how many parts the test cuts the keys into.
const stretches = 6

func stretchKey(i int) Key {
	if i == stretches {
		return endKey
	}
	return Key{Lane: i / 2, ID: core.ID(i % 2 * 100)}
}

// A ledger says which stretches of each snapshot have arrived.
type ledger map[uint64][stretches]bool

// newest is coverage.newest, the slow way.
func (l ledger) newest(now uint64, floor, from int, deep bool) (mask uint64, until int) {
	end := func(age int) int { // of the stretches that are as the first is
		held, i := l[now-uint64(age)], from
		for i < stretches && held[i] == held[from] {
			i++
		}
		return i
	}
	until, found := stretches, 0
	for age := 1; age <= floor; age++ {
		if found < 2 {
			until = min(until, end(age))
		}
		if l[now-uint64(age)][from] && end(age) >= until && (deep || found < 2) {
			mask, found = mask|1<<age, found+1
		}
	}
	return mask, until
}

func TestCoverageOffersExactlyWhatHasArrived(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		var c, copied coverage
		want, now := ledger{}, uint64(1000)
		for range 2000 {
			now += r.Uint64N(2)
			if r.IntN(200) == 0 {
				now += r.Uint64N(100)
			}
			snapshot, lo, hi := now-1-r.Uint64N(1<<r.IntN(8)), 0, stretches
			if r.Uint64N(40) < seed {
				lo = r.IntN(stretches)
				hi = lo + 1 + r.IntN(stretches-lo)
			}
			c.add(snapshot, Range{stretchKey(lo), stretchKey(hi)})
			held := want[snapshot]
			for i := lo; i < hi; i++ {
				held[i] = true
			}
			want[snapshot] = held

			copied.set(&c)
			floor, from, deep := r.IntN(history.Window+1), r.IntN(stretches), r.IntN(2) == 0
			wantMask, wantUntil := want.newest(now, floor, from, deep)
			for _, c := range []*coverage{&c, &copied} {
				if mask, until := c.newest(now, floor, stretchKey(from), deep); mask != wantMask || until != stretchKey(wantUntil) {
					t.Fatalf("seed %d, snapshot %d: got %b up to %v, want %b up to %v", seed, now, mask, until, wantMask, stretchKey(wantUntil))
				}
			}
		}
	}
}
