package history

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
)

// A Store holds the lanes of a match.
type Store struct {
	Plan    *schema.Plan
	Cadence pace.Cadence
	Lanes   []*Lane
	// Group is the number of lanes, from the first, that are not for Everyone.
	Group int
	// Slots are all the rows that have been made, in use or not, by Slot.
	Slots []*Row

	words []int64
	stale core.RowSet
	image Version
	added []*Row
}

// NewStore returns an empty store, for a match with or without prediction.
func NewStore(plan *schema.Plan, cadence pace.Cadence, predicting bool) *Store {
	s := &Store{Plan: plan, Cadence: cadence}
	add := func(a Audience, hidden schema.Flags, exact bool, wants func(*schema.Table) bool) {
		for k, t := range plan.Tables {
			if !t.Tag.Has(hidden) && wants(t) {
				form := t.Form(hidden, exact)
				secret := t.VisibleTo != nil || plan.Sight != nil && t.Dimensions() > 0 ||
					a == Owner && (t.Tag.Has(schema.Owner) || form.MaxBytes != t.Form(hidden|schema.Owner, exact).MaxBytes)
				l := newLane(a, k, form, secret)
				l.Interpolated = !t.Single && (!exact || a == Predictors && t.Tag.Has(schema.Predict)) // by spectators
				s.Lanes = append(s.Lanes, l)
			}
		}
	}
	const private = schema.Owner | schema.Server
	byAll := func(t *schema.Table) bool { return predicting && t.Tag.Has(schema.Predict) }
	add(Owner, schema.Server, predicting, func(t *schema.Table) bool { return !t.Single })
	add(Predictors, private, true, func(t *schema.Table) bool { return byAll(t) || predicting && (t.PredictedBy != nil || t.Carries) })
	if slices.ContainsFunc(s.Lanes, func(l *Lane) bool { return l.Audience == Predictors }) {
		s.Lanes = append(s.Lanes, newLane(Inputs, -1, plan.Input.Form, false))
	}
	s.Group = len(s.Lanes)
	add(Everyone, private, false, func(t *schema.Table) bool {
		// A carrier that all predict is not sent in this lane, but Seen needs its past.
		return (!byAll(t) || t.Carries) && (!t.Single || len(t.Scalars)+len(t.Seqs) > 0)
	})
	return s
}

// NewRow returns an empty row for a lane, to be added to it with Merge.
func (s *Store) NewRow(l *Lane, id core.ID, snapshot uint64) *Row {
	if len(l.spareRows) == 0 {
		s.allocRows(l)
	}
	r := l.spareRows[len(l.spareRows)-1]
	l.spareRows = l.spareRows[:len(l.spareRows)-1]
	*r = Row{ID: id, At: snapshot, Slot: r.Slot, lane: l}
	return r
}

// allocRows makes spare rows in a batch, so that neighbours lie together in memory.
func (s *Store) allocRows(l *Lane) {
	n := min(l.made+2, 256)
	l.made += n
	rows := make([]Row, n)
	for i := range rows {
		rows[i].Slot = int32(len(s.Slots))
		s.Slots, l.spareRows = append(s.Slots, &rows[i]), append(l.spareRows, &rows[n-1-i])
	}
}
