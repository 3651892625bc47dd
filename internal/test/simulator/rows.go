package simulator

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

// checkRows checks all that the client holds of its latest snapshot: each row is one
// that the server had then and that the player may see, and has the server's value.
func (v *viewer) checkRows() {
	store, latest := v.state.Received()
	if latest == 0 {
		return
	}
	m := v.moment(latest)
	if m == nil {
		v.failf("has the snapshot %d, which is not one that it could be sent", latest)
		return
	}
	for _, l := range store.Lanes {
		for _, row := range l.Rows {
			if row.Asleep() {
				v.run.counts[sleepingRows]++
				caughtUp := *row // so that the engine meets it as it is
				row = &caughtUp
				row.CatchUp()
			}
			if row.At != latest || row.Present&1 == 0 {
				continue
			}
			if !v.expect(m, l, row.ID) {
				v.failf("was sent %s in snapshot %d, where it is hidden or not there", v.describe(l, row.ID), latest)
			} else if row.Known&1 != 0 {
				got, want := row.Version(latest), v.scratch
				v.run.counts[rowsChecked]++
				if !same(got, want) {
					v.failf("decoded %s in snapshot %d as %.300s, and the server had %.300s", v.describe(l, row.ID), latest, fmt.Sprint(got), fmt.Sprint(want))
				}
			}
		}
	}
}

func same(a, b history.Version) bool {
	return slices.Equal(a.Words, b.Words) && bytes.Equal(a.Tail, b.Tail)
}

func (v *viewer) describe(l *history.Lane, id core.ID) string {
	if l.Table < 0 {
		return fmt.Sprintf("the input of player %d", id)
	}
	return fmt.Sprintf("%s[%d] (audience %d)", v.run.plan.Tables[l.Table].Name, id, l.Audience)
}

// expect reports whether the player may be sent a row in a lane, and sets scratch to its image.
func (v *viewer) expect(m *moment, l *history.Lane, id core.ID) bool {
	image, input := &v.scratch, v.run.plan.Input
	if l.Table < 0 {
		i, ok := m.turn.Find(core.Player(id))
		if ok {
			image.Words, image.Tail = append(append(image.Words[:0], m.turn.Input(i)...), 0), image.Tail[:0]
			for k, s := range input.Scalars {
				if s.Tag.Has(schema.Owner | schema.Server | schema.Press) {
					image.Words[k] = input.Neutral[k]
				}
			}
		}
		return ok
	}
	t := &m.world.Tables[l.Table]
	i := t.Find(id)
	if i < 0 || !v.run.entitled(m.world, l, i, v.player(), sightMargin*1.000001) {
		return false
	}
	image.Words = slices.Grow(image.Words[:0], l.Width())[:l.Width()]
	image.Tail = l.Form.Pack(image.Words, image.Tail[:0], t.Row(i))
	image.Words[l.Width()-1] = t.Metas[i].Word()
	return true
}

// entitled reports whether p is to have the ith row of a lane's table in that lane,
// if its sight reaches so many times its radius.
func (r *run) entitled(w *schema.World, l *history.Lane, i int, p core.Player, reach float64) bool {
	t := &w.Tables[l.Table]
	if own := p != 0 && t.Metas[i].Owner == p; own || l.Audience == history.Owner {
		return own && l.Audience == history.Owner
	}
	name := t.Name
	if t.Single && len(t.Scalars) > 0 {
		name, _, _ = strings.Cut(t.Scalars[0].Path, ".")
	}
	a := r.game.model.row(w, name, sim.ID(t.IDs[i]), sim.Player(p))
	switch {
	case r.match.Mode == wire.Delayed:
		return a.drawn <= reach
	case l.Audience == history.Predictors:
		return a.predicted <= reach
	}
	return !a.byAll && min(a.drawn, a.predicted) <= reach
}

// missingRow names a row that the player is to have in its latest snapshot, and has had
// no value of since a snapshot. Rows that were not there for it then do not count.
func (v *viewer) missingRow(since uint64) string {
	store, latest := v.state.Received()
	m, p := v.moment(latest), v.player()
	for _, l := range store.Lanes {
		for i := 0; l.Table >= 0 && i < len(m.world.Tables[l.Table].IDs); i++ {
			id := m.world.Tables[l.Table].IDs[i]
			if birth, _, _ := id.Split(); birth > v.run.cadence.Tick(since) || !v.run.entitled(m.world, l, i, p, 0.999999) {
				continue
			}
			if row := l.Find(id); row == nil || row.At < since || row.Known&(2<<min(row.At-since, 63)-1) == 0 && !v.current(m, l, row) {
				return v.describe(l, id)
			}
		}
	}
	return ""
}

// current reports whether the client takes a row to be there, and holds the value that it
// has at a moment. That can be so with no snapshot having given it, if it came by the stream.
func (v *viewer) current(m *moment, l *history.Lane, row *history.Row) bool {
	told := row.Present | row.Absent
	return history.Newest(told)&row.Present != 0 && !row.Empty() && v.expect(m, l, row.ID) && same(row.Version(row.At), v.scratch)
}
