// Package history keeps the recent versions of rows, as images, for state sync.
// A row stores a version only when it changes, so a row at rest costs one image
// however many snapshots are kept, and once it has fallen asleep no time. Server and client hold the same structures,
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
	ID core.ID
	// At is the snapshot that bit 0 of the masks stands for; bit i is i before it.
	// Bit 63 sums up all that is older.
	At uint64
	// A snapshot that told of the row's ID has a bit in Present or Absent. One that
	// also gave its value has a bit in Known.
	Present, Absent, Known uint64
	// Last is the snapshot of the newest version.
	Last uint64
	// Slot is a small number that no other row of the store has.
	Slot int32

	asleep  bool
	recent  [Recent]Place // by snapshot, up to Last
	changed uint64        // bit i is set if a version began i snapshots before Last
	hash    uint64        // of its version, while it is asleep
	lane    *Lane
}

// Newest returns the bit of the newest snapshot in a mask, or 0.
func Newest(mask uint64) uint64 { return mask & -mask }

// Within returns the mask of a snapshot and so many before it.
func Within(age uint64) uint64 { return 2<<age - 1 }

// Advance makes bit 0 of the masks stand for a snapshot that is not before At.
func (r *Row) Advance(snapshot uint64) {
	if !r.step(snapshot, 0) {
		r.leap(snapshot)
	}
}

// Follow notes that the row is present and known in a snapshot, if that is the one after
// At and nothing stands in the way. Otherwise it reports false, and Record must do it.
func (r *Row) Follow(snapshot uint64) bool { return r.step(snapshot, 1) }

// step is a plain shift, unless bit 63 would be lost with nothing to replace it.
func (r *Row) step(snapshot, bit uint64) bool {
	if r.At+1 != snapshot || (r.Present|r.Absent)>>62 == 2 {
		return false
	}
	r.At, r.Present, r.Absent, r.Known = snapshot, r.Present*2+bit, r.Absent*2, r.Known*2+bit
	return true
}

func (r *Row) leap(snapshot uint64) {
	n := snapshot - r.At
	// The newest of what falls off the end moves to bit 63.
	keep := 63 - min(n, 63)
	old := (r.Present | r.Absent) >> keep
	newest := Newest(old) << keep
	shift := func(mask uint64) uint64 { return mask<<n&^(1<<63) | min(mask&newest, 1)<<63 }
	r.At, r.Present, r.Absent, r.Known = snapshot, shift(r.Present), shift(r.Absent), shift(r.Known)
}

// Empty reports whether the row has no version yet.
func (r *Row) Empty() bool { return r.changed == 0 }

// Samples returns, in the manner of Known, the snapshots whose value is held.
func (r *Row) Samples() uint64 {
	if r.Empty() {
		return 0
	}
	return r.Known | r.changed<<(r.At-r.Last) | 1<<min(r.At-r.Last, 63)
}

// Has reports whether the row was present in a recent snapshot, and its value there
// is held.
func (r *Row) Has(snapshot uint64) bool { return r.Present&r.Samples()>>(r.At-snapshot)&1 != 0 }

// LastPresent returns the newest snapshot, up to a recent one, that the row is known to be in, or 0.
func (r *Row) LastPresent(snapshot uint64) uint64 {
	snapshot = min(snapshot, r.At)
	if present := r.Present >> (r.At - snapshot); present != 0 {
		return snapshot - min(snapshot, uint64(bits.TrailingZeros64(present)))
	}
	return 0
}

// Record notes that a row is present in the open snapshot, which is after Last, with
// the value v.
func (r *Row) Record(snapshot uint64, v Version) {
	r.stay(snapshot)
	r.Push(snapshot, v)
}

// stay is Record for the value that the row has.
func (r *Row) stay(snapshot uint64) {
	r.CatchUp()
	r.Advance(snapshot)
	r.Present, r.Known = r.Present|1, r.Known|1
}

// Miss notes that a row is absent from a snapshot.
func (r *Row) Miss(snapshot uint64) {
	r.Wake()
	r.Advance(snapshot)
	r.Absent |= 1
}
