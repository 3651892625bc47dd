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
	own          *schema.World
	predicting   bool

	// The call in progress, and the filters that read it.
	world  *schema.World
	player core.Player
	isOwn  core.Filter
	keep   func(table int, id core.ID, m core.Meta) bool
}

// NewRewinder returns a rewinder for a match with or without prediction.
func NewRewinder(store *history.Store, like *schema.World, predicting bool) *Rewinder {
	r := &Rewinder{interpolator: NewInterpolator(store, like), own: like.Sibling(), predicting: predicting}
	r.interpolator.PublicOnly()
	r.isOwn, r.keep = r.ownsOrPredicts, r.unwarped
	return r
}

// Rewind returns w, which may be in the middle of a step, as p saw it. The result
// is valid until the next call.
func (r *Rewinder) Rewind(w *schema.World, p core.Player, viewTime core.ViewTime) *schema.World {
	r.world, r.player = w, p
	r.own.Fork(w, r.isOwn)
	r.interpolator.Show(Frame{ViewTime: viewTime, Over: Tween{r.own, r.own, 1}, Keep: r.keep})
	for k := range r.own.Tables {
		for t, i := &r.interpolator.Tables[k], 0; len(r.own.Tables[k].IDs) > 0 && i < len(t.IDs); i++ {
			if t.Marks[i].Source == fromOver {
				t.Conceal(t.Row(i), t.Metas[i].Owner == p)
			}
		}
	}
	return r.interpolator.World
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

func (r *Rewinder) unwarped(table int, id core.ID, then core.Meta) bool {
	t := &r.world.Tables[table]
	i := t.Find(id)
	return i < 0 || t.Metas[i].Warps == then.Warps
}
