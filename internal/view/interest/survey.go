package interest

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// A Survey keeps, for recent snapshots, each player's sight and where the rows were. A server
// chooses from it what to send, and Seen what was sent. Its answers depend only on the worlds and
// members that it was given, so a replay gets the same ones.
type Survey struct {
	sights  []sights // by snapshot
	latest  uint64
	atlases []*atlas // by table; nil for one that Sight does not limit
	radii   []float64
	ids     [2][]core.ID
}

// sights are those of one snapshot.
type sights struct {
	snapshot uint64
	players  []core.Player // in order
	balls    []sim.Sight
}

// NewSurvey returns a survey that reaches so many snapshots back from the latest.
func NewSurvey(plan *schema.Plan, depth uint64) *Survey {
	s := &Survey{atlases: make([]*atlas, len(plan.Tables))}
	if plan.Sight == nil {
		return s
	}
	s.sights = make([]sights, depth+2)
	for k, t := range plan.Tables {
		if t.Dimensions() > 0 && !t.Tag.Has(schema.Owner|schema.Server) {
			s.atlases[k] = &atlas{charts: make([]chart, len(s.sights))}
		}
	}
	return s
}

// Limits reports whether Sight limits a table.
func (s *Survey) Limits(table int) bool { return s.atlases[table] != nil }

// Take adds a snapshot, after the last, with the sights of the members and, if asked, that of spectators.
func (s *Survey) Take(w *schema.World, members []core.Member, spectators bool, snapshot uint64) {
	if s.sights == nil {
		return
	}
	now := &s.sights[snapshot%uint64(len(s.sights))]
	s.latest, now.snapshot, now.players, now.balls, s.radii = snapshot, snapshot, now.players[:0], now.balls[:0], s.radii[:0]
	if spectators {
		now.players = append(now.players, 0)
	}
	for _, m := range members {
		now.players = append(now.players, m.Player)
	}
	for _, p := range now.players {
		ball := w.Plan.Sight(w, p)
		now.balls = append(now.balls, ball)
		if ball.Radius > 0 {
			s.radii = append(s.radii, ball.Radius)
		}
	}
	slices.Sort(s.radii)
	for k, a := range s.atlases {
		if a != nil && len(s.radii) > 0 {
			a.update(&w.Tables[k], snapshot, s.radii[len(s.radii)/2])
		}
	}
}

// sight returns p's in a snapshot, and whether it had one that reaches anything.
func (s *Survey) sight(p core.Player, snapshot uint64) (sim.Sight, bool) {
	then := &s.sights[snapshot%uint64(len(s.sights))]
	if i, ok := slices.BinarySearch(then.players, p); ok && then.snapshot == snapshot {
		return then.balls[i], then.balls[i].Radius > 0
	}
	return sim.Sight{}, false
}

// Hits returns the rows of a limited table within the margin of p's sight in the latest snapshot, which w
// must still be. They are in order, and valid until the next call.
func (s *Survey) Hits(w *schema.World, table int, p core.Player) []Hit {
	if ball, ok := s.sight(p, s.latest); ok {
		return s.atlases[table].positions(&w.Tables[table], ball)
	}
	return nil
}

// Add adds to an empty set the rows of a limited table that were within the margin of p's sight in either
// of two snapshots. One that has yet to be taken stands for the latest.
func (s *Survey) Add(rows *core.RowSet, table int, p core.Player, first, second uint64) {
	for n, snapshot := range [...]uint64{min(first, s.latest), min(second, s.latest)} {
		s.ids[n] = s.ids[n][:0]
		if ball, ok := s.sight(p, snapshot); ok {
			a := s.atlases[table]
			for _, row := range a.search(&a.charts[snapshot%uint64(len(a.charts))], ball) {
				s.ids[n] = append(s.ids[n], row.id)
			}
		}
	}
	rows.IDs = core.Union(rows.IDs, s.ids[0], s.ids[1])
}
