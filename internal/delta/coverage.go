package delta

import (
	"slices"

	"github.com/entrain/entrain/internal/history"
)

// coverage records which keys a client holds of each recent snapshot.
type coverage [history.Window + 2]struct {
	snapshot uint64
	ranges   []Range // in order, and not touching
	whole    bool    // as most are; ranges is then not used
}

var everything = []Range{{Hi: endKey}}

func (c *coverage) of(snapshot uint64) []Range {
	switch s := &c[snapshot%uint64(len(c))]; {
	case s.snapshot != snapshot:
		return nil
	case s.whole:
		return everything
	default:
		return s.ranges
	}
}

func (c *coverage) add(snapshot uint64, r Range) {
	s := &c[snapshot%uint64(len(c))]
	if s.snapshot > snapshot {
		return
	}
	if s.snapshot < snapshot {
		s.snapshot, s.ranges, s.whole = snapshot, s.ranges[:0], false
	}
	if s.whole = s.whole || r == everything[0]; s.whole {
		return
	}
	i := 0
	for i < len(s.ranges) && s.ranges[i].Hi.less(r.Lo) {
		i++
	}
	j := i
	for ; j < len(s.ranges) && !r.Hi.less(s.ranges[j].Lo); j++ {
		if r.Lo = minKey(r.Lo, s.ranges[j].Lo); r.Hi.less(s.ranges[j].Hi) {
			r.Hi = s.ranges[j].Hi
		}
	}
	s.ranges = slices.Insert(slices.Delete(s.ranges, i, j), i, r)
}

func (c *coverage) set(src *coverage) {
	for i := range c {
		c[i].snapshot, c[i].whole, c[i].ranges = src[i].snapshot, src[i].whole, append(c[i].ranges[:0], src[i].ranges...)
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

func (c *coverage) holds(snapshot uint64, r Range) bool {
	covered, until := c.at(snapshot, r.Lo)
	return covered && !until.less(r.Hi)
}

func (c *coverage) overlaps(snapshot uint64, r Range) bool {
	covered, until := c.at(snapshot, r.Lo)
	return covered || until.less(r.Hi)
}

// newest returns a mask of the last two snapshots, up to floor before now, that
// cover a key, and the key up to which they stay the last two. If deep is set, the
// mask also has the older ones that cover all of that.
func (c *coverage) newest(now uint64, floor int, from Key, deep bool) (mask uint64, until Key) {
	until = endKey
	for age, found := 1, 0; age <= floor && (found < 2 || deep); age++ {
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
