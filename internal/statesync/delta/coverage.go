package delta

import (
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// coverage records which keys a client holds of each recent snapshot. Most are held whole
// or not at all, which takes a bit.
type coverage struct {
	latest      uint64              // the snapshot that bit 0 of the masks stands for
	whole, part uint64              // a snapshot is in one of them at most
	ranges      *[coverSpan][]Range // by snapshot, for those in part: in order, and not touching
}

const coverSpan = history.Window + 2

var everything = []Range{{Hi: endKey}}

// bit returns a snapshot's bit in the masks, which is none if it is too old or too new.
func (c *coverage) bit(snapshot uint64) uint64 { return 1 << (c.latest - snapshot) }

func (c *coverage) of(snapshot uint64) []Range {
	switch bit := c.bit(snapshot); {
	case c.whole&bit != 0:
		return everything
	case c.part&bit != 0:
		return c.ranges[snapshot%coverSpan]
	}
	return nil
}

func (c *coverage) add(snapshot uint64, r Range) {
	if n := snapshot - c.latest; snapshot > c.latest {
		c.latest, c.whole, c.part = snapshot, c.whole<<n, c.part<<n
	}
	bit := c.bit(snapshot) &^ c.whole
	if bit == 0 || r == (Range{Hi: endKey}) {
		c.whole, c.part = c.whole|bit, c.part&^bit
		return
	}
	if c.ranges == nil {
		c.ranges = new([coverSpan][]Range)
	}
	ranges := &c.ranges[snapshot%coverSpan]
	if c.part&bit == 0 {
		c.part, *ranges = c.part|bit, (*ranges)[:0]
	}
	*ranges = unite(*ranges, r)
}

func unite(ranges []Range, r Range) []Range {
	i := 0
	for i < len(ranges) && ranges[i].Hi.less(r.Lo) {
		i++
	}
	j := i
	for ; j < len(ranges) && !r.Hi.less(ranges[j].Lo); j++ {
		r.Lo = minKey(r.Lo, ranges[j].Lo)
		if r.Hi.less(ranges[j].Hi) {
			r.Hi = ranges[j].Hi
		}
	}
	return core.Insert(slices.Delete(ranges, i, j), i, r)
}

func (c *coverage) set(src *coverage) {
	c.whole, c.part, c.latest = src.whole, 0, src.latest
	for part := src.part; part != 0; part &= part - 1 {
		snapshot := src.latest - uint64(bits.TrailingZeros64(part))
		for _, r := range src.of(snapshot) {
			c.add(snapshot, r)
		}
	}
}

// at reports whether a snapshot covers a key, and the next key at which that changes.
func (c *coverage) at(snapshot uint64, k Key) (covered bool, until Key) {
	for _, r := range c.of(snapshot) {
		if k.less(r.Lo) {
			return false, r.Lo
		}
		if k.less(r.Hi) {
			return true, r.Hi
		}
	}
	return false, endKey
}

// covering returns a mask of the snapshots that cover a key.
func (c *coverage) covering(k Key) uint64 {
	mask := c.whole
	for part := c.part; part != 0; part &= part - 1 {
		if covered, _ := c.at(c.latest-uint64(bits.TrailingZeros64(part)), k); covered {
			mask |= history.Newest(part)
		}
	}
	return mask
}

func (c *coverage) holds(snapshot uint64, r Range) bool {
	covered, until := c.at(snapshot, r.Lo)
	return covered && !until.less(r.Hi)
}

func (c *coverage) overlaps(snapshot uint64, r Range) bool {
	covered, until := c.at(snapshot, r.Lo)
	return covered || until.less(r.Hi)
}

// newest returns a mask of the last two snapshots, up to depth before now, that
// cover a key, and the key up to which they stay the last two. If deep is set, the
// mask also has the older ones that cover all of that.
func (c *coverage) newest(now uint64, depth int, from Key, deep bool) (mask uint64, until Key) {
	until = endKey
	recent := history.Within(uint64(depth))
	if c.part&recent == 0 && now >= c.latest {
		mask = c.whole << (now - c.latest) & recent &^ 1
		if older := mask & (mask - 1); !deep {
			mask &^= older & (older - 1)
		}
		return mask, until
	}
	for age, found := 1, 0; age <= depth && (found < 2 || deep); age++ {
		covered, change := c.at(now-uint64(age), from)
		if found < 2 {
			until = minKey(until, change)
		}
		if covered && !change.less(until) {
			mask |= 1 << age
			found++
		}
	}
	return mask, until
}
