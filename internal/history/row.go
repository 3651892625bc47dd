// Package history keeps the recent versions of rows, as images, for state sync.
// A row stores a version only when it changes, so a row at rest costs one image
// however many snapshots are kept. Server and client hold the same structures,
// and so can code against the same baselines and draw the same moments.
package history

import "github.com/entrain/entrain/internal/core"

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

	offset  int32  // of the newest version, in the slab of Last
	changed uint64 // bit i is set if a version began i snapshots before Last
	lane    *Lane
	base    *Version // the newest version whose slab has been let go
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
	// One step is a plain shift unless bit 63 would be lost with nothing to replace it.
	if snapshot-r.At != 1 || (r.Present|r.Absent)>>62 == 2 {
		r.leap(snapshot)
		return
	}
	r.At++
	r.Present <<= 1
	r.Absent <<= 1
	r.Known <<= 1
}

func (r *Row) leap(snapshot uint64) {
	n := snapshot - r.At
	// The newest of what falls off the end moves to bit 63.
	keep := 63 - min(n, 63)
	old := (r.Present | r.Absent) >> keep
	newest := old & -old << keep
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

// Version returns the version that held at a snapshot, or the oldest that is kept.
// The row must not be Empty.
func (r *Row) Version(snapshot uint64) Version {
	p := r.Newest().Back(r, snapshot)
	return Version{p.Words(r), p.Tail(r)}
}

// Since returns the snapshot at which that version began, or for one that is both
// very old and replaced, some snapshot before any other.
func (r *Row) Since(snapshot uint64) uint64 { return r.Newest().Back(r, snapshot).since }

// Record notes that a row is present in the open snapshot, which is after Last, with
// the value v.
func (r *Row) Record(snapshot uint64, v Version) {
	r.Advance(snapshot)
	r.Present, r.Known = r.Present|1, r.Known|1
	r.Push(snapshot, v)
}

// Miss notes that a row is absent from a snapshot.
func (r *Row) Miss(snapshot uint64) {
	r.Advance(snapshot)
	r.Absent |= 1
}
