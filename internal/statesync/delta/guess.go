package delta

import (
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/history"
)

// A basis is what a row's guess is made from.
type basis struct {
	last, before []int64
	tail         []byte
	ratio        int64 // the time since last, over that from before to last, times ratioOne
}

const ratioOne = 256

func ratioOf(c pace.Cadence, snapshot uint64, a ages) int64 {
	if a.before == 0 {
		return 0
	}
	last := c.Tick(snapshot - uint64(a.last))
	return int64((c.Tick(snapshot) - last) * ratioOne / (last - c.Tick(snapshot-uint64(a.before))))
}

// A ratioCache works out a basis's ratio, and remembers the last since rows share it.
type ratioCache struct {
	snapshot uint64
	ages     ages
	ratio    int64
}

// basis sets b to a row's basis in a snapshot.
func (c *ratioCache) basis(b *basis, cadence pace.Cadence, r *history.Row, snapshot uint64, a ages) {
	if c.snapshot != snapshot || c.ages != a {
		c.snapshot, c.ages, c.ratio = snapshot, a, ratioOf(cadence, snapshot, a)
	}
	last := r.Version(snapshot - uint64(a.last))
	b.last, b.before, b.tail, b.ratio = last.Words, last.Words, last.Tail, c.ratio
	if a.before != 0 {
		b.before = r.Version(snapshot - uint64(a.before)).Words
	}
}

// still returns the basis that guesses no change from v.
func still(v history.Version) basis { return basis{v.Words, v.Words, v.Tail, 0} }

// guess returns the guess for field i. Overflow is harmless: both sides wrap alike.
func (b *basis) guess(i int, gain int64) int64 {
	return extrapolate(b.last[i], b.before[i], b.ratio*gain)
}

func extrapolate(last, before, factor int64) int64 {
	const scaleBits = 10 // of ratioOne * maxGain
	return last + ((last-before)*factor+1<<(scaleBits-1))>>scaleBits
}
