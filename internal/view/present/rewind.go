package present

import (
	"slices"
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

// Bound returns vt, given with the input for a tick, as it counts if it may look
// back no further than limit.
func Bound(vt core.ViewTime, tick uint64, c pace.Cadence, limit time.Duration) core.ViewTime {
	if vt == (core.ViewTime{}) || limit <= 0 {
		return core.ViewTime{}
	}
	limit = min(limit, (history.Window-MaxGap-3)*c.Interval())
	whole, fraction := c.Rate.Split(limit)
	now := tick * core.Subticks
	earliest := now - min(now-1, whole*core.Subticks+uint64(fraction*core.Subticks))
	if vt.At < earliest || vt.At > now {
		return core.ViewTime{At: min(max(vt.At, earliest), now)}
	}
	vt.Behind, vt.Ahead = min(vt.Behind, MaxGap), min(vt.Ahead, MaxGap)
	return vt
}

// A Survey knows which rows a player was sent. It is package interest's, which a client so need not link.
type Survey interface {
	// Limits reports whether Sight limits a table.
	Limits(table int) bool
	// Add adds to an empty set, in order, the rows of such a table that p had in sight in either of two snapshots.
	Add(rows *core.RowSet, table int, p core.Player, first, second uint64)
}

// A Rewinder answers Seen. Its result depends on nothing but the lanes for Everyone, the survey,
// the present world and the view time, so a replay can repeat it.
type Rewinder struct {
	interpolator *Interpolator
	survey       Survey
	own          *Simulated
	carriage     carriage
	predicting   bool
	cursors      []core.Cursor // by table of the world

	// The call in progress, and the frame whose filters read it.
	world  *schema.World
	player core.Player
	frame  Frame
	sent   core.RowSet // of the table being drawn
}

// NewRewinder returns a rewinder for a match with or without prediction. With a survey it shows
// only the rows that were in the player's sight. A client's store has no others.
func NewRewinder(store *history.Store, survey Survey, like *schema.World, predicting bool) *Rewinder {
	r := &Rewinder{interpolator: NewInterpolator(store, like), survey: survey, predicting: predicting, cursors: make([]core.Cursor, len(like.Tables))}
	r.interpolator.publicOnly()
	r.own = NewSimulated(like, r.ownsOrPredicts, r.visible)
	r.frame = Frame{Over: Tween{r.own.World, r.own.World, 1}, Steered: r.isSteered, keep: r.drawnFromPast, scope: r.scope}
	r.carriage = carriage{Canvas: r.interpolator.Canvas, past: r.interpolator, ahead: r.own.World}
	return r
}

// BySnapshots has rows come and go at snapshots and not at their own ticks, as in replays of format 1.
func (r *Rewinder) BySnapshots() { r.interpolator.bySnapshots = true }

// Rewind returns w, which may be in the middle of a step, as p saw it. The result
// is valid until the next call.
func (r *Rewinder) Rewind(w *schema.World, p core.Player, viewTime core.ViewTime) *schema.World {
	s := r.interpolator
	r.world, r.player, r.frame.ViewTime = w, p, viewTime
	w.Reattach()
	r.own.Reset()
	r.own.Take(w)
	s.Share(w)
	s.Show(r.frame)
	r.conceal()
	for _, rider := range r.carriage.riders() {
		s.cover(rider.row.table, rider.row.index, r.carriage.carried(rider, viewTime))
	}
	return s.World
}

// conceal hides in the rows of the present what the player is not sent.
func (r *Rewinder) conceal() {
	s := r.interpolator
	for k := range s.Tables {
		t, own := &s.Tables[k], r.own.Tables[k].IDs
		for n := 0; t.Hides() && n < len(own); n++ {
			if i := t.Find(own[n]); i >= 0 && predicted(t.Marks[i]) {
				t.Conceal(t.Row(i), t.Metas[i].Owner == r.player)
				s.touch(t, i)
			}
		}
	}
}

func (r *Rewinder) visible(table int, _ core.ID, m core.Meta, row any) bool {
	return r.world.Plan.Tables[table].Shows(row, m, r.world, r.player)
}

func (r *Rewinder) isSteered(table int, _ core.ID, m core.Meta, row any) bool {
	return !r.predicting && m.Owner != r.player || Steered(r.world, r.player, table, m, row)
}

func (r *Rewinder) ownsOrPredicts(rows *core.RowSet, w *schema.World, table int) {
	switch t := &w.Tables[table]; {
	case t.Tag.Has(schema.Server):
	case r.predicting && t.Tag.Has(schema.Predict):
		rows.All = true
	case r.predicting && t.PredictedBy != nil && !t.Tag.Has(schema.Owner):
		rows.IDs = slices.DeleteFunc(t.AppendIDs(rows.IDs), func(id core.ID) bool {
			row, m := t.Store.Peek(id)
			return m.Owner != r.player && !t.PredictedBy(row, w, r.player)
		})
	default:
		rows.IDs = t.AppendOwned(rows.IDs, r.player)
	}
}

// scope adds the rows that may have teleported to those of a table that are to be drawn anew. If
// sight limits the table, it makes them the rows that the player was sent, and those that must go.
func (r *Rewinder) scope(table int, rows *core.RowSet) {
	t := &r.world.Tables[table]
	r.sent.Reset()
	switch {
	case r.predicting && t.Tag.Has(schema.Predict):
	case r.survey == nil || !r.survey.Limits(table):
		r.sent.All = true
		r.cursors[table].Advance(rows, t.Index)
	default:
		m := r.interpolator.pass.moment
		r.survey.Add(&r.sent, table, r.player, m.from, m.to)
		r.sent.Add(r.own.Tables[table].IDs...)
		r.sent.Sort()
		rows.IDs, rows.All = core.Union(rows.IDs[:0], r.sent.IDs, r.interpolator.Tables[table].IDs), false
	}
}

// drawnFromPast leaves out a row that was not sent, one that has teleported since, and one that was predicted but is gone.
func (r *Rewinder) drawnFromPast(table int, id core.ID, then core.Meta) bool {
	t := &r.world.Tables[table]
	i := t.Find(id)
	return r.sent.Has(id) && (i < 0 || t.Metas[i].Warps == then.Warps)
}
