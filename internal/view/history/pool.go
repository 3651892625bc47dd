package history

import (
	"bytes"
	"math/bits"
)

// A Place is where a version is kept. Two versions that are both kept have different places.
type Place int32

// A Narrow is the words of a version that has few, followed by whatever lies after them.
// Its length is fixed, so that the quick paths for such rows check no bounds.
type Narrow = [MaxNarrow + 1]int64

// MaxNarrow is the most fields that a Narrow holds.
const MaxNarrow = 8

// NarrowAt returns the Narrow that begins at words[i], which must have room for it.
func NarrowAt(words []int64, i int) *Narrow {
	return (*Narrow)(words[i : i+len(Narrow{}) : i+len(Narrow{})])
}

// A pool keeps the versions of one lane, each until the floor has passed its end. It
// hands its places out in order, round and round, so that the versions of one snapshot
// lie in the order of their rows, and a pass over them reads memory straight through.
type pool struct {
	width  int     // the words of a version
	words  []int64 // by place
	before []Place // by place: the row's previous version
	tailed bool
	// A row's versions share a tail for as long as it stays the same. The newest of them owns its memory.
	tails      [][]byte // by place
	owned      []bool   // likewise
	spareTails [][]byte

	next  Place    // for the next version
	ahead uint64   // the free places in next's block, after it
	free  placeSet // the others
	spare int      // how many those are

	floor  uint64
	open   uint64              // the snapshot that versions are replaced in
	ending placeSet            // those versions
	ended  [Window + 2][]block // by snapshot: those that were replaced while it was open before
	lists  [][]block           // empty ones, for reuse
}

// A block is one word of a placeSet.
type block struct {
	index int
	mask  uint64
}

// A placeSet has a bit for each place, by block.
type placeSet []uint64

func (s placeSet) add(at Place) { s[uint32(at)/blockSize] |= 1 << (uint32(at) % blockSize) }

// blockSize is the places that one mask covers.
const blockSize = 64

// Words returns the words of the version at a place.
func (p *pool) Words(at Place) []int64 {
	from := int(at) * p.width
	return p.words[from : from+p.width : from+p.width]
}

// Narrow is Words for a lane whose versions have at most MaxNarrow fields.
func (p *pool) Narrow(at Place) *Narrow { return NarrowAt(p.words, int(at)*p.width) }

// Tail returns the tail of the version at a place, which is nil in a lane without sequences.
func (p *pool) Tail(at Place) []byte {
	if !p.tailed {
		return nil
	}
	return p.tails[at]
}

// setTail gives the next place a tail, which is that of the row's previous version if it has the same.
func (p *pool) setTail(tail []byte, r *Row) {
	if p.owned[p.next] {
		p.spareTails = append(p.spareTails, p.tails[p.next])
	}
	p.owned[p.next] = true
	if old := r.RecentPlace(r.Last); !r.Empty() && bytes.Equal(p.tails[old], tail) {
		p.tails[p.next], p.owned[old] = p.tails[old], false
		return
	}
	var spare []byte
	if n := len(p.spareTails); n > 0 {
		spare, p.spareTails = p.spareTails[n-1], p.spareTails[:n-1]
	}
	p.tails[p.next] = append(spare[:0], tail...)
}

// Floor returns the oldest snapshot whose versions are kept.
func (p *pool) Floor() uint64 { return p.floor }

// Open readies the lane for versions from a snapshot, and lets go of those that had
// ended by the snapshot floor.
func (p *pool) Open(snapshot, floor uint64) {
	const ring = uint64(len(p.ended))
	floor = max(floor, p.floor, snapshot-min(snapshot, Window))
	if floor == p.floor && snapshot == p.open {
		return
	}
	p.shelve(&p.ended[p.open%ring])
	for t := p.floor; t <= min(floor, p.floor+ring); t++ {
		if ended := &p.ended[t%ring]; *ended != nil {
			p.releaseAll(*ended)
			p.lists, *ended = append(p.lists, (*ended)[:0]), nil
		}
	}
	p.floor, p.open = floor, max(snapshot, floor)
}

// shelve moves the versions that are ending to a list.
func (p *pool) shelve(list *[]block) {
	for index, mask := range p.ending {
		if mask == 0 {
			continue
		}
		if n := len(p.lists); *list == nil && n > 0 {
			*list, p.lists = p.lists[n-1], p.lists[:n-1]
		} else if *list == nil {
			*list = make([]block, 0, min(len(p.ending), 256))
		}
		*list, p.ending[index] = append(*list, block{index, mask}), 0
	}
}

func (p *pool) release(at Place) {
	p.free.add(at)
	p.spare++
}

func (p *pool) releaseAll(blocks []block) {
	for _, b := range blocks {
		p.free[b.index] |= b.mask
		p.spare += bits.OnesCount64(b.mask)
	}
}

// take gives up next, and finds another.
func (p *pool) take() {
	if p.ahead == 0 {
		p.nextBlock()
	}
	p.takeAhead()
}

func (p *pool) takeAhead() {
	p.next, p.ahead = p.next&^(blockSize-1)|Place(bits.TrailingZeros64(p.ahead)), p.ahead&(p.ahead-1)
}

func (p *pool) nextBlock() {
	// With an eighth free, a search is short.
	if p.spare <= len(p.before)/8 {
		p.grow()
	}
	index := int(p.next / blockSize)
	for p.ahead == 0 {
		index = (index + 1) % len(p.free)
		p.ahead, p.free[index] = p.free[index], 0
	}
	p.next, p.spare = Place(index*blockSize), p.spare-bits.OnesCount64(p.ahead)
}

// grow doubles a small pool, so that one for a few wide rows stays small, and adds a
// quarter to a large one.
func (p *pool) grow() {
	from := len(p.before)
	n := from + max(min(from, blockSize), from/4, 4)
	p.words, p.before = extend(p.words, n*p.width+MaxNarrow), extend(p.before, n)
	blocks := (n + blockSize - 1) / blockSize
	p.free, p.ending = extend(p.free, blocks), extend(p.ending, blocks)
	if p.tailed {
		p.tails, p.owned = extend(p.tails, n), extend(p.owned, n)
	}
	for at := from; at < n; at++ {
		p.release(Place(at))
	}
}

// extend returns s with a length of n, and no room to spare.
func extend[E any](s []E, n int) []E { return append(make([]E, 0, n), s...)[:n] }
