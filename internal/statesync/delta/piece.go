// Package delta is state sync's codec. A [Sender] on the server turns what one
// client should see into pieces that each fit a packet and decode alone; that
// client's [Receiver] turns them into the same rows.
//
// Rows are ordered by key: lane, then ID. A piece covers a range of keys, in
// segments. A segment names the earlier snapshots that the client is known to hold
// for its whole range. The newest of them gives both sides one list of rows, so
// the operations need no IDs, and each row is coded as its distance from a guess
// made from the last two of them that held its value.
//
//	piece:    model (2 bits), depth (Uint: how many snapshots back the sender may
//	          still look), first key, and segments, each after a 1 bit but the first
//	segment:  baselines (a mask of depth bits), the key it ends before, and
//	          1 bit that says whether there are operations
//
// An operation is a symbol in the code of the lane that it is in:
//
//	0-255     the next row, with this mask of fields that missed their guess
//	run       so many rows hit their guess: most are at rest
//	defer     so many rows are still there, but their values wait
//	remove    so many rows are gone
//	extra     the next row, whose owner, teleports or sequences changed too
//	fresh     the next row, which has no baseline
//	oversize  the next row, against a version that went by the reliable stream
//	add       an ID that is not in the list, and then defer, fresh or oversize
//	lane      the rest of this lane hit their guess; move on by so many lanes
//	end       the rest of the segment hit their guess
package delta

import (
	mathbits "math/bits"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// The operations that are not masks. A run's symbol holds its length in bits.
const (
	opDefer = opRun + runClasses + iota
	opRemove
	opExtra
	opFresh
	opOversize
	opAdd
	opLane
	opEnd
	opCount

	opRun      = 1 << maskWidth
	runClasses = 24
)

// A Key is a place in the order of a snapshot's rows.
type Key struct {
	Lane int
	ID   core.ID
}

// endKey comes after every row.
var endKey = Key{Lane: 1 << 16}

func (k Key) less(o Key) bool { return k.Lane < o.Lane || k.Lane == o.Lane && k.ID < o.ID }

func minKey(a, b Key) Key {
	if b.less(a) {
		return b
	}
	return a
}

// A Range is the keys from Lo up to, but not including, Hi.
type Range struct{ Lo, Hi Key }

// writeKey writes one bit if k is the usual key for its place.
func writeKey(w *bits.Writer, k, usual Key, tick uint64) {
	if w.Flag(k != usual) {
		w.Uint(uint64(k.Lane))
		writeID(w, k.ID, 0, tick)
	}
}

func readKey(r *bits.Reader, usual Key, lanes int, tick uint64) Key {
	if !r.Flag() {
		return usual
	}
	return Key{r.Count(lanes - 1), readID(r, 0, tick)}
}

// writeID writes an ID that is not below last, in a snapshot of the given tick.
func writeID(w *bits.Writer, id, last core.ID, tick uint64) {
	if w.Flag(id-last < 1<<14) {
		w.Wide(uint64(id - last))
		return
	}
	birth, seat, place := id.Split()
	if w.Flag(birth > tick/2) {
		birth = tick - birth
	}
	w.Wide(birth)
	w.Wide(uint64(seat))
	w.Wide(uint64(place))
}

func readID(r *bits.Reader, last core.ID, tick uint64) core.ID {
	if r.Flag() {
		return last + core.ID(r.Wide())
	}
	recent, birth := r.Flag(), r.Wide()
	if recent {
		birth = tick - birth
	}
	return core.NewID(birth, r.Within(r.Wide(), core.MaxSeats), r.Within(r.Wide(), 1<<27-1))
}

// plainMask is the longest mask of baselines that is written bit for bit. A longer
// one is written as the lengths of its runs of zeros and ones, by turns.
const plainMask = 12

// writeBaselines writes a mask whose bit i stands for i snapshots ago, up to depth.
func writeBaselines(w *bits.Writer, mask uint64, depth int) {
	mask >>= 1
	if depth <= plainMask {
		w.Write(mask, uint(depth))
		return
	}
	for left := depth; left > 0; mask = ^mask {
		n := min(mathbits.TrailingZeros64(mask), left)
		w.Uint(uint64(n))
		mask, left = mask>>n, left-n
	}
}

func readBaselines(r *bits.Reader, depth int) (mask uint64) {
	if depth <= plainMask {
		return r.Read(uint(depth)) << 1
	}
	for at, ones := 0, false; at < depth && !r.Failed(); ones = !ones {
		n := r.Count(depth - at)
		if ones {
			mask |= (1<<n - 1) << (at + 1)
		}
		at += n
	}
	return mask
}

// listed reports whether a row is in a segment's list, which is that of its newest baseline.
func listed(present, baselines uint64) bool { return present&history.Newest(baselines) != 0 }

// ages are how many snapshots back a row's two baselines lie, newest first, or 0.
type ages struct{ last, before uint8 }

// agesIn returns the two newest snapshots of a mask.
func agesIn(mask uint64) ages {
	return ages{uint8(mathbits.TrailingZeros64(mask) & 63), uint8(mathbits.TrailingZeros64(mask&(mask-1)) & 63)}
}

// resting reports whether a row is as it was in its baselines, which it must have.
func (a ages) resting(r *history.Row, snapshot uint64) bool {
	return r.Last+uint64(max(a.last, a.before)) <= snapshot
}
