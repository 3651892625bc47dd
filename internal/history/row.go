// Package history keeps the recent versions of rows, as images, for state sync.
// A row stores a version only when it changes, so a row at rest costs one image
// however many snapshots are kept. Server and client hold the same structures,
// and so can code against the same baselines and draw the same moments.
package history

import (
	"math/bits"

	"github.com/entrain/entrain/internal/core"
)

// Window is how many snapshots back a baseline or a sample may lie.
const Window = 62

// A Row is the recent past of one row in one lane.
type Row struct {
	ID   core.ID
	Slot int32 // on a server, a small number that no other row of the store has
	// At is the snapshot that bit 0 of the masks stands for; bit i is i before it.
	// Bit 63 sums up all that is older.
	At uint64
	// A snapshot that told of the row's ID has a bit in Present or Absent. One that
	// also gave its value has a bit in Known.
	Present, Absent, Known uint64
	// Last is the snapshot of the newest version.
	Last uint64

	changed uint64 // bit i is set if a version began i snapshots before Last
	width   int    // words in a version
	head    int    // the newest version's place in the ring
	count   int    // versions held
	size    int    // of the ring: a power of two
	words   []int64
	tails   [][]byte // nil in a lane without sequences
}

// A Version is a row's image at some time. Its last word is the row's core.Meta.
type Version struct {
	Words []int64
	Tail  []byte
}

// Meta returns the version's owner and teleport count.
func (v Version) Meta() core.Meta { return core.MetaOf(v.Words[len(v.Words)-1]) }

// Advance makes bit 0 of the masks stand for a snapshot that is not before At.
func (r *Row) Advance(snapshot uint64) {
	n := snapshot - r.At
	r.At = snapshot
	if n == 1 && (r.Present|r.Absent)>>62&1 != 0 || n == 0 {
		r.Present, r.Absent, r.Known = r.Present<<n, r.Absent<<n, r.Known<<n
		return
	}
	// The newest of what falls off the end moves to bit 63.
	keep := 63 - min(n, 63)
	old := (r.Present | r.Absent) >> keep
	newest := old & -old << keep
	shift := func(mask uint64) uint64 { return mask<<n&^(1<<63) | min(mask&newest, 1)<<63 }
	r.Present, r.Absent, r.Known = shift(r.Present), shift(r.Absent), shift(r.Known)
}

// Empty reports whether the row has no version yet.
func (r *Row) Empty() bool { return r.count == 0 }

// Samples returns, in the manner of Known, the snapshots whose value is held.
func (r *Row) Samples() uint64 {
	if r.count == 0 {
		return 0
	}
	return r.Known | r.changed<<(r.At-r.Last) | 1<<min(r.At-r.Last, 63)
}

// Depth returns how many versions are newer than the one that held at a
// snapshot. For a snapshot before all that is kept, it counts to the oldest.
func (r *Row) Depth(snapshot uint64) int {
	if snapshot >= r.Last {
		return 0
	}
	return min(bits.OnesCount64(r.changed&(1<<(r.Last-snapshot)-1)), r.count-1)
}

// Words returns the words of the version at a depth.
func (r *Row) Words(depth int) []int64 {
	i := (r.head - depth) & (r.size - 1) * r.width
	return r.words[i : i+r.width]
}

// Tail returns the tail of the version at a depth.
func (r *Row) Tail(depth int) []byte {
	if r.tails == nil {
		return nil
	}
	return r.tails[(r.head-depth)&(r.size-1)]
}

// Version returns the version that held at a snapshot. The row must not be Empty.
func (r *Row) Version(snapshot uint64) Version {
	depth := r.Depth(snapshot)
	return Version{r.Words(depth), r.Tail(depth)}
}

// Since returns the snapshot at which the version at a depth began, or 0 if that
// was too long before Last to tell.
func (r *Row) Since(depth int) uint64 {
	mask := r.changed
	for ; depth > 0; depth-- {
		mask &= mask - 1
	}
	if mask == 0 {
		return 0
	}
	return r.Last - uint64(bits.TrailingZeros64(mask))
}

// Push copies v in as the version from a snapshot after Last on. It may let go of
// the versions that had ended by the snapshot floor.
func (r *Row) Push(snapshot, floor uint64, v Version) {
	keep := 0
	if r.count > 0 {
		keep = r.Depth(max(floor, snapshot-min(snapshot, Window))) + 1
	}
	if keep >= r.size {
		r.grow(keep)
	}
	r.changed = r.changed<<(snapshot-r.Last) | 1
	r.Last, r.head, r.count = snapshot, (r.head+1)&(r.size-1), min(r.count+1, r.size)
	words := r.Words(0)
	for i, w := range v.Words { // faster than copy for the few that most rows have
		words[i] = w
	}
	if r.tails != nil {
		r.tails[r.head] = append(r.tails[r.head][:0], v.Tail...)
	}
}

// grow doubles the ring, which holds n versions.
func (r *Row) grow(n int) {
	size := max(1, 2*r.size)
	words := make([]int64, size*r.width)
	var tails [][]byte
	if r.tails != nil {
		tails = make([][]byte, size)
	}
	for depth := range n {
		copy(words[(n-1-depth)*r.width:], r.Words(depth))
		if tails != nil {
			tails[n-1-depth] = r.Tail(depth)
		}
	}
	r.words, r.tails, r.size, r.head = words, tails, size, n-1
}
