package present

import (
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/history"
)

// MaxGap is the most missing snapshots, on either side, that a view time may claim.
const MaxGap = 4

// RewindDepth returns how many snapshots back a rewind within limit can read.
func RewindDepth(c pace.Cadence, limit time.Duration) uint64 {
	return min(uint64(limit/c.Interval())+MaxGap+3, history.Window)
}

// Bound returns g, given with the input for a tick, as it counts if it may look
// back no further than limit.
func Bound(g core.ViewTime, tick uint64, c pace.Cadence, limit time.Duration) core.ViewTime {
	if g == (core.ViewTime{}) || limit <= 0 {
		return core.ViewTime{}
	}
	limit = min(limit, (history.Window-MaxGap-3)*c.Interval())
	whole, fraction := c.Rate.Split(limit)
	now := tick * core.Subticks
	earliest := now - min(now-1, whole*core.Subticks+uint64(fraction*core.Subticks))
	if g.At < earliest || g.At > now {
		return core.ViewTime{At: min(max(g.At, earliest), now)}
	}
	g.Behind, g.Ahead = min(g.Behind, MaxGap), min(g.Ahead, MaxGap)
	return g
}

// A Rewinder answers Seen. Its result depends on nothing but the lanes for
// Everyone, the present world and the view time, so a replay can repeat it.
type Rewinder struct {
	interpolator *Interpolator
	own          *Simulated
	carriage     carriage
	predicting   bool

	// The call in progress, and the filters that read it.
	world   *schema.World
	player  core.Player
	steered core.Filter
	keep    func(table int, id core.ID, m core.Meta) bool
}

// NewRewinder returns a rewinder for a match with or without prediction.
func NewRewinder(store *history.Store, like *schema.World, predicting bool) *Rewinder {
	r := &Rewinder{interpolator: NewInterpolator(store, like), predicting: predicting}
	r.interpolator.PublicOnly()
	r.own, r.steered, r.keep = NewSimulated(like, r.ownsOrPredicts, r.visible), r.isSteered, r.drawnFromPast
	r.carriage = carriage{Canvas: r.interpolator.Canvas, past: r.interpolator, ahead: r.own.World}
	return r
}

// BySnapshots has rows come and go at snapshots and not at their own ticks, as in replays of format 1.
func (r *Rewinder) BySnapshots() { r.interpolator.bySnapshots = true }

// Rewind returns w, which may be in the middle of a step, as p saw it. The result
// is valid until the next call.
func (r *Rewinder) Rewind(w *schema.World, p core.Player, viewTime core.ViewTime) *schema.World {
	s, own := r.interpolator, r.own.World
	r.world, r.player = w, p
	r.own.Reset()
	r.own.Take(w)
	s.Share(w)
	s.Show(Frame{ViewTime: viewTime, Over: Tween{own, own, 1}, Steered: r.steered, Keep: r.keep})
	for k := range own.Tables {
		for t, i := &s.Tables[k], 0; len(own.Tables[k].IDs) > 0 && i < len(t.IDs); i++ {
			if predicted(t.Marks[i]) {
				t.Conceal(t.Row(i), t.Metas[i].Owner == p)
			}
		}
	}
	for _, rider := range r.carriage.riders() {
		s.cover(rider.row.table, rider.row.index, r.carriage.carried(rider, viewTime))
	}
	return s.World
}

func (r *Rewinder) visible(table int, _ core.ID, m core.Meta, row any) bool {
	return r.world.Plan.Tables[table].Shows(row, m, r.world, r.player)
}

func (r *Rewinder) isSteered(table int, _ core.ID, m core.Meta, row any) bool {
	return !r.predicting && m.Owner != r.player || Steered(r.world, r.player, table, m, row)
}

func (r *Rewinder) ownsOrPredicts(table int, _ core.ID, m core.Meta, row any) bool {
	switch t := r.world.Plan.Tables[table]; {
	case t.Tag.Has(schema.Server):
		return false
	case m.Owner == r.player:
		return true
	case !r.predicting || t.Tag.Has(schema.Owner):
		return false
	default:
		return t.Tag.Has(schema.Predict) || t.PredictedBy != nil && t.PredictedBy(row, r.world, r.player)
	}
}

// drawnFromPast leaves out a row that has teleported since, and one that was predicted but is gone.
func (r *Rewinder) drawnFromPast(table int, id core.ID, then core.Meta) bool {
	t := &r.world.Tables[table]
	if r.predicting && t.Tag.Has(schema.Predict) {
		return false
	}
	i := t.Find(id)
	return i < 0 || t.Metas[i].Warps == then.Warps
}
