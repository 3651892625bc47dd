package history

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// A Version is a row's image at some time. Its last word is the row's core.Meta.
type Version struct {
	Words []int64
	Tail  []byte
}

// Meta returns the version's owner and teleport count.
func (v Version) Meta() core.Meta { return core.MetaOf(v.Words[len(v.Words)-1]) }

// Pack makes v, whose memory it reuses, the image in a lane of the ith row of a table.
func (v *Version) Pack(l *Lane, t *schema.Rows, i int) {
	v.Words = slices.Grow(v.Words[:0], l.width)[:l.width]
	v.Tail = l.Form.Pack(v.Words, v.Tail[:0], t.Row(i))
	v.Words[l.width-1] = t.Metas[i].Word()
}

// Recent is for how many snapshots, up to its Last, a row knows its places outright.
const Recent = 8

// RecentPlace is Place for a snapshot that is not before the lane's floor, and less than
// Recent before Last.
func (r *Row) RecentPlace(snapshot uint64) Place { return r.recent[min(snapshot, r.Last)%Recent] }

// Place returns the place of the version that held at a snapshot, or of the oldest that
// is kept. The row must not be Empty.
func (r *Row) Place(snapshot uint64) Place {
	snapshot = max(snapshot, r.lane.floor)
	if snapshot+Recent > r.Last {
		return r.RecentPlace(snapshot)
	}
	at, before := r.recent[(r.Last+1)%Recent], r.lane.before
	for begun := r.changed & (1<<(r.Last-snapshot) - 1) >> (Recent - 1); begun != 0; begun &= begun - 1 {
		at = before[at]
	}
	return at
}

// Version returns the version at Place.
func (r *Row) Version(snapshot uint64) Version {
	at := r.Place(snapshot)
	return Version{r.lane.Words(at), r.lane.Tail(at)}
}

// Since returns the snapshot at which that version began, or 0 for one that is both
// very old and replaced.
func (r *Row) Since(snapshot uint64) uint64 {
	snapshot = min(max(snapshot, r.lane.floor), r.Last)
	if begun := r.changed >> (r.Last - snapshot); begun != 0 {
		return snapshot - uint64(bits.TrailingZeros64(begun))
	}
	return 0
}

// Push makes v the row's version from the open snapshot on, which is after Last, unless
// it is the same as the newest.
func (r *Row) Push(snapshot uint64, v Version) {
	p, old := &r.lane.pool, r.recent[r.Last%Recent]
	if r.Empty() || !slices.Equal(p.Words(old), v.Words) || !bytes.Equal(p.Tail(old), v.Tail) {
		r.Renew(snapshot, v)
	}
}

// Renew is like Push, but begins a version even if nothing has changed.
func (r *Row) Renew(snapshot uint64, v Version) {
	p := &r.lane.pool
	if len(p.before) == 0 {
		p.take()
	}
	copy(p.Words(p.next), v.Words)
	if p.tailed {
		p.setTail(v.Tail, r)
	}
	switch {
	case r.Empty():
		for i := range r.recent {
			r.recent[i] = p.next
		}
		r.changed, r.Last, p.before[p.next] = 1, snapshot, p.next
		p.take()
	case r.Last+1 != snapshot || p.ahead == 0:
		p.commit(r, snapshot)
	default:
		p.succeed(r, r.recent[r.Last%Recent], snapshot)
	}
}

// Revise is a quicker Push for a row that is not Empty, in a lane that is Plain.
func (r *Row) Revise(snapshot uint64, words *Narrow) {
	p := &r.lane.pool
	at := r.recent[r.Last%Recent]
	old, draft, differs := p.Narrow(at), p.Narrow(p.next), int64(0)
	for i, word := range words[:p.width] {
		draft[i], differs = word, differs|(word^old[i])
	}
	switch {
	case differs == 0:
	case r.Last+1 != snapshot || p.ahead == 0:
		p.commit(r, snapshot)
	default:
		p.succeed(r, at, snapshot)
	}
}

// succeed is what commit comes to if the row's version at old began a snapshot ago, and a
// place is ahead. It is small enough to be inlined.
func (p *pool) succeed(r *Row, old Place, snapshot uint64) {
	p.ending.add(old)
	p.before[p.next] = old
	r.changed, r.Last, r.recent[snapshot%Recent] = 2*r.changed+1, snapshot, p.next
	p.takeAhead()
}

// commit makes what is in the next place the row's newest version.
func (p *pool) commit(r *Row, snapshot uint64) {
	r.Wake()
	old := r.recent[r.Last%Recent]
	for age := range min(snapshot-r.Last, Recent) {
		r.recent[(snapshot-age)%Recent] = old
	}
	r.changed, r.Last, r.recent[snapshot%Recent] = r.changed<<(snapshot-r.Last)|1, snapshot, p.next
	p.before[p.next] = old
	p.ending.add(old)
	p.take()
}
