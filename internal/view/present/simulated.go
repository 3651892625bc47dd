package present

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// Simulated is a copy of the part of a world that one player's client runs ahead: the rows that it
// predicts, and all that they ride.
type Simulated struct {
	*Canvas

	predicts Chooser
	visible  core.Filter
	carriers schema.Carriers
	found    schema.Carriers
	cursors  []core.Cursor // by table
	rows     core.RowSet   // scratch
}

// A Chooser adds some rows of a table of w to a set, or makes it All. They need not be there.
type Chooser func(rows *core.RowSet, w *schema.World, table int)

// NewSimulated returns an empty part. predicts chooses its rows, and for one table always or never all.
// visible, if it is set, says which others may be their carriers.
func NewSimulated(like *schema.World, predicts Chooser, visible core.Filter) *Simulated {
	return &Simulated{
		Canvas: NewCanvas(like), predicts: predicts, visible: visible,
		carriers: schema.Carriers{}, found: schema.Carriers{}, cursors: make([]core.Cursor, len(like.Tables)),
	}
}

// Reset forgets the carriers, which otherwise stay from one Take to the next.
func (s *Simulated) Reset() { clear(s.carriers) }

// Take copies from w, which may be in the middle of a step, and reports whether that needed a
// carrier that it did not have.
func (s *Simulated) Take(w *schema.World) (boarded bool) {
	s.takeTables(w)
	if !w.Plan.Riding {
		return false
	}
	clear(s.found)
	for k := range s.Tables {
		for i := 0; len(s.Tables[k].Rides) > 0 && i < len(s.Tables[k].IDs); i++ {
			s.found.Add(w, k, s.Tables[k].Row(i), s.visible)
		}
	}
	for key := range s.found {
		s.carriers[key], boarded = true, boarded || s.Tables[key.Table].Find(key.ID) < 0
	}
	if boarded {
		s.takeTables(w)
	}
	return boarded
}

func (s *Simulated) takeTables(w *schema.World) {
	for k := range s.Tables {
		t, src, changed := &s.Tables[k], &w.Tables[k], &s.stale
		changed.Reset()
		s.cursors[k].Advance(changed, src.Index)
		changed.Sort()
		ids, within := s.choose(w, k, changed)
		ids = slices.DeleteFunc(ids, func(id core.ID) bool { return !src.Has(id) })
		t.Store.Align(within, ids)
		i := 0
		for _, id := range ids {
			i, _ = core.Seek(t.IDs, i, id)
			if t.Marks[i].Revision == 0 || changed.Has(id) {
				row, meta := src.Peek(id)
				s.put(t, i, row, meta)
			}
		}
		t.Commit()
	}
}

var everyRow = core.RowSet{All: true}

// choose returns, in order, the rows of table k that belong in the part, of those within a set.
// Where the whole table does, that set is the rows that have changed.
func (s *Simulated) choose(w *schema.World, k int, changed *core.RowSet) (ids []core.ID, within *core.RowSet) {
	rows := &s.rows
	rows.Reset()
	s.predicts(rows, w, k)
	switch {
	case rows.All && changed.All:
		rows.IDs = w.Tables[k].AppendIDs(rows.IDs[:0])
		return rows.IDs, changed
	case rows.All:
		rows.IDs = append(rows.IDs[:0], changed.IDs...)
		return rows.IDs, changed
	case w.Tables[k].Carries:
		for key := range s.carriers {
			if key.Table == k {
				rows.Add(key.ID)
			}
		}
	}
	rows.Sort()
	return rows.IDs, &everyRow
}

// Steered reports whether a row of w that p simulates only as a carrier belongs to another
// player. p can only guess where that one is going, so it draws the row interpolated.
func Steered(w *schema.World, p core.Player, table int, m core.Meta, row any) bool {
	t := w.Plan.Tables[table]
	return m.Owner != 0 && m.Owner != p && !t.Tag.Has(schema.Predict) && (t.PredictedBy == nil || !t.PredictedBy(row, w, p))
}
