package physics

import (
	"cmp"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

const defaultPredictRange = 4

// PredictedBy is the hook with which a player predicts the bodies within [Space.PredictRange] of its own.
func (b *Body) PredictedBy(s *Space, p sim.Player) bool {
	within := b.reach + cmp.Or(s.PredictRange, defaultPredictRange)
	for _, own := range s.Bodies.Owned(p) {
		if d, r := own.Pos.Sub(b.Pos), within+own.reach; d.Dot(d) <= r*r {
			return true
		}
	}
	return false
}

// PredictedBy is the hook with which a player predicts the contacts of the bodies that it predicts.
func (c *Contact) PredictedBy(s *Space, p sim.Player) bool { return s.predicts(p, c.BodyA, c.BodyB) }

// PredictedBy is the hook with which a player predicts the joints of the bodies that it predicts.
func (j *Joint) PredictedBy(s *Space, p sim.Player) bool { return s.predicts(p, j.A, j.B) }

// predicts reports whether p predicts what passes between two bodies. A long floor or lift
// is near everyone, so a body that does not yield counts only if the other does not either.
func (s *Space) predicts(p sim.Player, a, b sim.ID) bool {
	var yields, near [2]bool
	for i, id := range [...]sim.ID{a, b} {
		if body := rows(&s.Bodies).Look(core.ID(id)); body != nil {
			yields[i], near[i] = body.yields(), body.PredictedBy(s, p)
		}
	}
	return near[0] && (yields[0] || !yields[1]) || near[1] && (yields[1] || !yields[0])
}
