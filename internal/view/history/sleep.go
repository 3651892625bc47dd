package history

import (
	"math/bits"

	"github.com/entrain/entrain/internal/core"
)

// A row falls asleep once it has been present, with one value, since before its lane's floor. It
// is then the same in every baseline and at every moment that can be drawn, so nothing visits it.
// Its masks fall behind, and are made up from the lane's Coverage when someone needs them.

// sleepEvery is how many snapshots pass between two searches for such rows.
const sleepEvery = 8

// Asleep reports whether the row is.
func (r *Row) Asleep() bool { return r.asleep }

// CatchUp brings the masks of a sleeping row up to date.
func (r *Row) CatchUp() {
	if r.asleep {
		r.catchUp()
	}
}

func (r *Row) catchUp() {
	if latest, covered := r.lane.Coverage(r.ID); latest >= r.At {
		covered &= Within(latest - r.At)
		r.Advance(latest)
		r.Present, r.Known = r.Present|covered, r.Known|covered
	}
}

// Wake readies a row, which may be asleep, for a snapshot to say something else of it.
func (r *Row) Wake() {
	if r.asleep {
		r.wake()
	}
}

func (r *Row) wake() {
	l := r.lane
	r.catchUp()
	r.asleep, l.sleepers, l.sleepHash = false, l.sleepers-1, l.sleepHash-r.hash
	i, _ := l.Search(r.ID)
	l.awake.Add(i)
	l.index.Note(r.ID)
}

// Close is called after a snapshot, or a piece of one. It puts rows to sleep.
func (l *Lane) Close(snapshot uint64) {
	if snapshot >= l.nextSleep {
		l.nextSleep = snapshot + sleepEvery
		for i := range l.awake.From(0) {
			if r := l.Rows[i]; r.Last < l.floor && r.rests() {
				l.sleep(i, r)
			}
		}
	}
	l.index.Commit()
}

// rests reports whether every snapshot that told of the row gave its newest value, back to one that is
// not after the floor and not the value's first, so that nothing extrapolates from an earlier value.
func (r *Row) rests() bool {
	latest, covered := r.lane.Coverage(r.ID)
	age := r.At - r.lane.floor
	if r.At > latest || age > Window || r.Empty() {
		return false
	}
	covered >>= latest - r.At
	first := Newest((r.Present | r.Absent) >> age << age)
	span := 2*first - 1
	return first != 0 && uint64(bits.TrailingZeros64(first)) < r.At-r.Last && (r.Present|r.Absent|covered)&span&^r.Known == 0
}

func (l *Lane) sleep(i int, r *Row) {
	if l.Audience != Everyone {
		r.hash = r.Hash(r.Last)
	}
	r.asleep, l.sleepers, l.sleepHash = true, l.sleepers+1, l.sleepHash+r.hash
	l.awake.Remove(i)
	l.index.Note(r.ID)
}

// NextAwake returns the first position, from a given one on, of a row that is awake, or else the number of rows.
func (l *Lane) NextAwake(from int) int {
	if i := l.awake.Next(from); i >= 0 {
		return i
	}
	return len(l.Rows)
}

// Awake yields the rows that are not asleep, in order.
func (l *Lane) Awake(yield func(*Row) bool) {
	for i := l.awake.Next(0); i >= 0 && yield(l.Rows[i]); {
		i = l.awake.Next(i + 1)
	}
}

// Sparse reports whether so many rows are asleep that it pays to visit the others one by one.
func (l *Lane) Sparse() bool { return l.sleepers > len(l.Rows)/8*7 }

// AddAwake adds to s the rows that have not been asleep ever since a cursor's last call, or makes it All if more than so many are awake.
func (l *Lane) AddAwake(s *core.RowSet, c *core.Cursor, most int) {
	s.All = s.All || len(l.Rows)-l.sleepers > most
	c.Advance(s, &l.index)
	for i := l.awake.Next(0); i >= 0 && !s.All; i = l.awake.Next(i + 1) {
		s.Add(l.index.IDs[i])
	}
}
