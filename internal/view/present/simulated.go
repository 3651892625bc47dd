package present

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// Simulated is the part of a world that one player's client runs ahead: the rows that it
// predicts, and all that they ride.
type Simulated struct {
	// World is a fork.
	*schema.World

	predicts, visible, either core.Filter
	carriers                  schema.Carriers
	found                     schema.Carriers
}

// NewSimulated returns an empty part. predicts chooses its rows, and visible, if it is set,
// says which others may be their carriers.
func NewSimulated(like *schema.World, predicts, visible core.Filter) *Simulated {
	s := &Simulated{World: like.Sibling(), predicts: predicts, visible: visible, carriers: schema.Carriers{}, found: schema.Carriers{}}
	s.either = func(k int, id core.ID, m core.Meta, row any) bool {
		return len(s.carriers) > 0 && s.carriers[schema.RowKey{Table: k, ID: id}] || predicts(k, id, m, row)
	}
	return s
}

// Reset forgets the carriers, which otherwise stay from one Take to the next.
func (s *Simulated) Reset() { clear(s.carriers) }

// Take forks w, and reports whether that needed a carrier that it did not have.
func (s *Simulated) Take(w *schema.World) (boarded bool) {
	s.Fork(w, s.either)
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
		s.Fork(w, s.either)
	}
	return boarded
}

// Steered reports whether a row of w that p simulates only as a carrier belongs to another
// player. p can only guess where that one is going, so it draws the row interpolated.
func Steered(w *schema.World, p core.Player, table int, m core.Meta, row any) bool {
	t := w.Plan.Tables[table]
	return m.Owner != 0 && m.Owner != p && !t.Tag.Has(schema.Predict) && (t.PredictedBy == nil || !t.PredictedBy(row, w, p))
}
