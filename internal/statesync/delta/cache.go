package delta

import "slices"

// A codeCache holds, by row slot, the short codes of a snapshot for one model and one pair
// of baselines. Clients with like round trips share a cache.
type codeCache struct {
	key      codeKey
	snapshot uint64
	ratio    int64
	codes    []shortCode
	coded    []uint64 // a bit for each slot that was coded when a client asked for it
	asked    []int    // by lane: how many rows clients have asked for, or wholeLane
}

const (
	// maxCaches bounds an encoder's memory. Clients beyond them are coded a little slower.
	maxCaches = 16
	wholeLane = -1
	batchSize = 256
)

// codeCache returns the cache for rows with both of two baselines, or nil.
func (e *Encoder) codeCache(m *Model, a ages) *codeCache {
	for i := 0; a.before != 0 && i < len(e.caches); i++ {
		switch p, key := &e.caches[i], (codeKey{m.serial, a}); {
		case p.snapshot != e.snapshot:
			slots := len(e.store.Slots)
			p.snapshot, p.key, p.ratio = e.snapshot, key, ratioOf(e.store.Cadence, e.snapshot, a)
			p.codes = slices.Grow(p.codes[:0], slots)[:slots]
			p.coded, p.asked = zeros(p.coded, slots/64+1), zeros(p.asked, len(e.store.Lanes))
			return p
		case p.key == key:
			return p
		}
	}
	return nil
}

func zeros[E uint8 | uint64 | int | int64](s []E, n int) []E {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// fill sees that a cache has the codes of some of a lane's entries.
//
// Clients that each see a part of a lane ask for its rows in no order, and each row then
// costs many misses of the processor's cache. Once they have asked for enough, it is cheaper to code
// them all in the order in which they are stored.
func (e *Encoder) fill(p *codeCache, m *laneModel, lane int, entries []entry) {
	l := e.store.Lanes[lane]
	if p.asked[lane] == wholeLane {
		return
	}
	p.asked[lane] += len(entries)
	if p.asked[lane] > len(l.Rows)/8 {
		p.asked[lane] = wholeLane
		e.short.code(p, l, m, l.Rows)
		return
	}
	e.rows = e.rows[:0]
	for i := range entries {
		if slot := uint(entries[i].slot); entries[i].state == send && p.coded[slot/64]>>(slot%64)&1 == 0 {
			p.coded[slot/64] |= 1 << (slot % 64)
			e.rows = append(e.rows, e.store.Slots[slot])
		}
	}
	e.short.code(p, l, m, e.rows)
}

// gather returns the codes, with their indexes, of those of up to batchSize entries that
// did not hit their guess, and last a long one with the index after them all. An entry
// that is not simply sent against the cache's baselines gets a long code, as do all if
// p is nil. steady are the slots of the first entries, if those are steady. The codes are
// valid until the next call.
func (e *Encoder) gather(p *codeCache, entries []entry, steady []int32) []shortCode {
	var codes []shortCode
	both := ^uint64(0)
	out, n, from := &e.batch, uint(0), 0
	if p != nil {
		codes, both, from = p.codes, 1<<p.key.ages.last|1<<p.key.ages.before, min(len(entries), len(steady))
	}
	for i, slot := range steady[:from] {
		c := codes[slot]
		out[n%batchSize] = c.at(i)
		n += uint(-c >> 63)
	}
	for i := from; i < len(entries); i++ {
		x, c := &entries[i], long
		if slot := uint(x.slot); x.state == send && x.known&both == both && slot < uint(len(codes)) {
			c = codes[slot]
		}
		out[n%batchSize] = c.at(i)
		n += uint(-c >> 63)
	}
	out[n] = long.at(len(entries))
	return out[:n+1]
}
