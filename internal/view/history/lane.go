package history

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// An Audience says to whom a lane carries its table's rows.
type Audience uint8

// The audiences. Lanes come in this order, so that what a client predicts, which
// is all but the last, leads each snapshot.
const (
	Owner      Audience = iota // with the owner's fields; exact if there is prediction
	Predictors                 // exact, to those who predict a row that is not theirs
	Inputs                     // no table: the last inputs of such rows' owners, by player
	Everyone                   // rounded, to be interpolated
)

// A Lane holds one table's rows in one form.
type Lane struct {
	Audience Audience
	Table    int // in the plan; -1 for Inputs
	Form     *schema.Form
	Secret   bool   // it holds what some client may not see
	Rows     []*Row // in ID order, with some that are no longer present; call CatchUp before reading one's masks
	// Interpolated says that some client draws a table's rows from this lane, and not by prediction.
	Interpolated bool
	// Captured is the table as of the last snapshot, on a server.
	Captured Captured
	// Coverage returns the newest snapshot that has come, and a mask, as a row's, of those that told of an ID.
	Coverage func(id core.ID) (latest, mask uint64)

	pool
	index     core.Index  // the rows' IDs, and a journal of those that come, go, wake and fall asleep
	awake     core.Bitset // by position
	sleepers  int
	sleepHash uint64 // the sum of theirs
	nextSleep uint64 // the snapshot at which to look for more
	spareRows []*Row
	made      int
	intervals *[Window + 2]interval // by snapshot; nil until a row comes or goes
	places    []int                 // scratch
	ids       []core.ID             // scratch
}

func newLane(a Audience, table int, form *schema.Form, secret bool) *Lane {
	l := &Lane{Audience: a, Table: table, Form: form, Secret: secret, pool: pool{width: len(form.Fields) + 1, tailed: form.Sections() > 0}}
	l.index.Journal, l.Coverage = core.NewJournal(0), l.Captured.coverage
	return l
}

// IDs returns those of Rows.
func (l *Lane) IDs() []core.ID { return l.index.IDs }

// Width returns the number of words in the lane's versions.
func (l *Lane) Width() int { return l.width }

// Plain reports whether the lane's versions are Narrow, and have no sequences.
func (l *Lane) Plain() bool { return l.width <= len(Narrow{}) && !l.tailed }

// Find returns the row with an ID, caught up, or nil.
func (l *Lane) Find(id core.ID) *Row {
	i, ok := l.Search(id)
	if !ok {
		return nil
	}
	l.Rows[i].CatchUp()
	return l.Rows[i]
}

// Search returns the position of the row with an ID, or where it would go.
func (l *Lane) Search(id core.ID) (int, bool) { return core.Seek(l.index.IDs, 0, id) }

// Prune recycles the rows that are gone, which is asked of those that are not
// present in their last snapshot.
func (l *Lane) Prune(gone func(*Row) bool) {
	l.places = l.places[:0]
	for i := range l.awake.From(0) {
		if r := l.Rows[i]; r.Present&1 == 0 && gone(r) {
			l.places, l.spareRows = append(l.places, i), append(l.spareRows, r)
			l.index.Note(r.ID)
			if !r.Empty() {
				l.release(r.RecentPlace(r.Last))
			}
		}
	}
	l.awake.DeleteAt(l.places)
	l.Rows, l.index.IDs = core.DeleteAt(l.Rows, l.places), core.DeleteAt(l.index.IDs, l.places)
}

// Merge adds rows that are in ID order and not in the lane.
func (l *Lane) Merge(added []*Row) {
	l.places, l.ids = l.places[:0], l.ids[:0]
	i := 0
	for n, r := range added {
		i, _ = core.Seek(l.index.IDs, i, r.ID)
		l.places, l.ids = append(l.places, i+n), append(l.ids, r.ID)
		l.index.Note(r.ID)
	}
	l.Rows, l.index.IDs = core.InsertAt(l.Rows, l.places, added), core.InsertAt(l.index.IDs, l.places, l.ids)
	l.awake.Grow(len(l.Rows))
	l.awake.InsertAt(l.places)
}
