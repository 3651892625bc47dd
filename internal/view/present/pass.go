package present

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
)

// A pass draws one table of one frame. It goes, in ID order, through the rows that may have to be
// drawn anew, and finds each on the canvas, in the frame's Over and in the lanes.
type pass struct {
	*Interpolator
	frame  *Frame
	moment moment
	k      int
	table  *schema.Rows
	over   *schema.Rows // nil without an Over
	redraw *core.RowSet // the rows of that which the canvas may not show as they are

	lanes                 []laneWalk // those that have rows
	shown, ahead, earlier int        // positions on the canvas, and in Over's To and From

	rows   core.RowSet // to look at
	edits  core.RowSet // those that come or go
	coming []core.ID
	unions [2][]core.ID // scratch
	bytes  []byte       // scratch
}

// A laneWalk is a position in a lane.
type laneWalk struct {
	*history.Lane
	at int
}

// A part is where one row comes from: a bracket, or else a position in Over.
type part struct {
	bracket
	over int
}

// draw makes table k show the frame.
func (p *pass) draw(k int) {
	p.begin(k)
	p.visit(p.candidates())
	if len(p.edits.IDs) > 0 {
		p.table.Store.Align(&p.edits, p.coming)
		p.visit(p.coming)
	}
}

// visit draws those of some rows that are on the canvas, and lists the ones that are to come or go.
func (p *pass) visit(ids []core.ID) {
	p.shown, p.ahead, p.earlier = 0, 0, 0
	for n := range p.lanes {
		p.lanes[n].at = 0
	}
	for ; len(ids) > 0; ids = ids[1:] {
		ids = ids[p.stretch(ids):]
		if len(ids) == 0 {
			break
		}
		id := ids[0]
		i, shown := core.Seek(p.table.IDs, p.shown, id)
		p.shown = i
		var src part
		switch there := p.find(&src, id, i, shown); {
		case there == unchanged:
		case there == present && shown:
			p.show(i, &src)
		case there == present && p.frame.Bridge != nil && p.awaitsCarrier(p.k, src.a, p.moment):
		case there == present:
			p.coming = append(p.coming, id)
			p.edits.Add(id)
		case shown:
			p.edits.Add(id)
		}
	}
}

func (p *pass) begin(k int) {
	p.k, p.table, p.over, p.lanes, p.coming = k, &p.Tables[k], nil, p.lanes[:0], p.coming[:0]
	p.edits.Reset()
	p.rows.Reset()
	p.table.Pending(&p.rows)
	if over := p.frame.Over; over.To != nil {
		p.over, p.redraw = &over.To.Tables[k], p.outdated(k, over)
		p.turnTo(k, over)
	} else {
		p.table.Commit()
	}
	p.addOver(&p.wasOver[k])
	p.rows.All = p.rows.All || p.overless != (p.over == nil)
	for n, l := range p.sources[k] {
		l.AddAwake(&p.rows, &p.sources[k][n].cursor, len(p.table.IDs)/8)
		if len(l.Rows) > 0 {
			p.lanes = append(p.lanes, laneWalk{Lane: l.Lane})
		}
	}
}

// addOver adds to rows those that Over may have otherwise than in the last frame, when it had the rows of was.
// Where Over is a small part of the table, that is simply all that it has or had.
func (p *pass) addOver(was *core.RowSet) {
	if p.over != nil && len(p.over.IDs) > len(p.table.IDs)/8 {
		p.rows.Merge(p.redraw)
		p.rows.All = p.rows.All || p.table.Carries // a hook says whether each is steered
		was.All = true
		return
	}
	p.rows.Merge(was)
	was.Reset()
	if p.over != nil {
		was.Add(p.over.IDs...)
		p.rows.Merge(was)
	}
}

// candidates returns, in order, the rows that the pass must look at.
func (p *pass) candidates() []core.ID {
	rows := &p.rows
	if p.frame.scope != nil {
		p.frame.scope(p.k, rows)
	}
	if p.over == nil && len(p.lanes) > 1 { // a row in two lanes is drawn from the one that came last
		for _, l := range p.lanes[:len(p.lanes)-1] {
			rows.Add(l.IDs()...)
		}
	}
	if !rows.All {
		rows.Sort()
		return rows.IDs
	}
	all := p.table.IDs
	unite := func(more []core.ID) {
		if len(more) > 0 && !slices.Equal(all, more) {
			p.unions[0], p.unions[1] = core.Union(p.unions[1][:0], all, more), p.unions[0]
			all = p.unions[0]
		}
	}
	if p.over != nil {
		unite(p.over.IDs)
	}
	for _, l := range p.lanes {
		unite(l.IDs())
	}
	return all
}

// A presence says what a frame has of a row.
type presence uint8

const (
	missing presence = iota
	present
	unchanged // present, and as the canvas shows it
)

// find sets src to where the frame has a row from. If it is shown, it is the ith on the canvas.
func (p *pass) find(src *part, id core.ID, i int, shown bool) presence {
	f, inOver := p.frame, false
	if p.over != nil {
		p.ahead, inOver = core.Seek(p.over.IDs, p.ahead, id)
		src.over = p.ahead
	}
	if inOver && (f.Steered == nil || !p.table.Carries || !f.Steered(p.k, id, p.over.Metas[p.ahead], p.over.Store.At(p.ahead))) {
		if shown && p.table.Marks[i].Revision != 0 && predicted(p.table.Marks[i]) && !p.redraw.Has(id) {
			return unchanged
		}
		return present
	}
	there, grouped := p.gather(&src.bracket, id)
	switch {
	case inOver && !there:
		src.bracket = bracket{}
	case !there || grouped && !inOver || f.keep != nil && !f.keep(p.k, id, src.meta()):
		return missing
	}
	return present
}

// gather sets br from the row with an ID in each lane, and reports whether it is there at the moment.
// It also reports whether its fate is for Over to say, since it was last known in the group.
func (p *pass) gather(br *bracket, id core.ID) (there, grouped bool) {
	var lastGrouped, lastPublic uint64
	for n := range p.lanes {
		l := &p.lanes[n]
		var found bool
		l.at, found = core.Seek(l.IDs(), l.at, id)
		if !found {
			continue
		}
		r := l.Rows[l.at]
		r.CatchUp()
		br.include(l.Lane, r, p.moment)
		if l.Audience == history.Everyone {
			lastPublic = r.LastPresent(p.frame.Known)
		} else {
			lastGrouped = max(lastGrouped, r.LastPresent(p.frame.Known))
		}
	}
	return p.complete(br, p.moment), p.over != nil && lastGrouped != 0 && lastGrouped >= lastPublic
}

func (p *pass) show(i int, src *part) {
	if src.a.row != nil {
		p.showPast(p.k, i, &src.bracket, p.frame)
	} else {
		p.showOver(p.k, i, p.frame.Over.row(p.k, src.over, &p.earlier, p.scratch[p.k][0]), p.over.Metas[src.over], p.frame.Bridge)
	}
}
