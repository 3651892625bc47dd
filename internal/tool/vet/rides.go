package vet

import (
	"go/types"
	"slices"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/vet/lower"
)

// A table is one of the world's, as the walk found it.
type table struct {
	name string
	row  types.Type
	at   place
	counts
}

// rides notes a field with that tag, to be checked once all tables are known. It returns the tag.
func (w *walk) rides(t types.Type, at place) schema.Flags {
	if _, generic := types.Unalias(t).(*types.TypeParam); generic || lower.Named(t, lower.Sim, "ID") != nil {
		at.counts.rides = append(at.counts.rides, at)
	} else {
		w.fail(at, "tag rides does not apply to %s: make the field a sim.ID", typeName(t))
	}
	return schema.Rides
}

// checkRides checks that each rides tag names a table, and that there is a way to carry its rider.
func (w *walk) checkRides() {
	for _, t := range w.tables {
		carry, used := method(t.row, "Carry"), false
		var last *table // of its carriers
		for _, at := range t.rides {
			k := slices.IndexFunc(w.tables, func(c table) bool { return c.name == at.tag.Carrier })
			if k < 0 {
				w.fail(at, "the world has no table %s to ride: name one of its tables", at.tag.Carrier)
				continue
			}
			last = &w.tables[k]
			switch {
			case last.at.tag.Has(schema.Server):
				w.fail(at, "no client is sent the table %s: remove its server tag, or this rides tag", last.name)
			case carries(t.row, carry, last.row):
				used = true
			case (t.positions == 0 || t.positions != last.positions) && (carry == nil || len(t.rides) > 1):
				w.fail(at, "%s and %s have no positions of one size to carry by: tag as many numbers of each position, or write a Carry method",
					typeName(t.row), typeName(last.row))
			}
		}
		if used {
			w.hooks = append(w.hooks, carry)
		} else if carry != nil && last != nil {
			t.at.pos = w.blame(carry, t.at)
			w.fail(t.at, "%s has a Carry method of another shape: write (r *%[1]s) Carry(from, to *%s), or rename it", typeName(t.row), typeName(last.row))
		}
	}
}

// carries reports whether a rider's Carry method, which may be nil, is for a carrier.
func carries(rider types.Type, carry *types.Func, carrier types.Type) bool {
	if carry == nil || types.NewMethodSet(rider).Lookup(nil, "Carry") != nil {
		return false
	}
	sig, row := carry.Signature(), types.NewPointer(carrier)
	return sig.Results().Len() == 0 && sig.Params().Len() == 2 &&
		types.Identical(sig.Params().At(0).Type(), row) && types.Identical(sig.Params().At(1).Type(), row)
}
