package vet

import (
	"go/types"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/vet/lower"
)

// A table is one of the world's, as the walk found it.
type table struct {
	row types.Type
	at  place
	counts
}

// rides notes a field with that tag, to be checked once all tables are known. It returns the tag.
func (w *walk) rides(t types.Type, at place) schema.Flags {
	if lower.IsTypeParam(t) || lower.Named(t, lower.Sim, "ID") != nil {
		at.counts.rides = append(at.counts.rides, at)
	} else {
		w.fail(at, "tag rides does not apply to %s: make the field a sim.ID", typeName(t))
	}
	return schema.Rides
}

// checkRides checks that each rides tag names a table, and that there is a way to carry its rider.
// The tables' paths start with that of the world.
func (w *walk) checkRides(world place) {
	var names []string
	for _, t := range w.tables {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(t.at.path, world.path+"."), "[]"))
	}
	for i, t := range w.tables {
		var carriers []table
		for _, at := range t.rides {
			switch k, hidden := schema.FindCarrier(names, names[i], at.tag.Carrier), at.tag.Flags&^t.at.tag.Flags&(schema.Owner|schema.Server); {
			case hidden != 0:
				w.fail(at, schema.HiddenRide, hidden)
			case k < 0:
				w.fail(at, schema.NoCarrier, at.tag.Carrier, strings.Join(names, ", "))
			case w.tables[k].at.tag.Has(schema.Server) && !t.at.tag.Has(schema.Server):
				w.fail(at, schema.ServerCarrier, at.tag.Carrier)
			default:
				carriers = append(carriers, w.tables[k])
			}
		}
		if len(t.rides) > 0 && len(carriers) == len(t.rides) {
			w.checkCarry(t, carriers)
		}
	}
}

// checkCarry checks a table against the carrier of each of its rides.
func (w *walk) checkCarry(t table, carriers []table) {
	carry, unplaced := method(t.row, "Carry"), schema.NoWayToCarry
	fits := func(c table) bool { return carry != nil && carries(carry, c.row) }
	if carry != nil {
		at := t.at
		at.pos, unplaced = w.blame(carry, at), schema.CarryIsTaken
		switch used := slices.IndexFunc(carriers, fits); {
		case used >= 0 && types.NewMethodSet(t.row).Lookup(nil, "Carry") != nil:
			w.fail(at, schema.CarryByValue, typeName(t.row), typeName(carriers[used].row))
			return
		case used < 0 && !slices.ContainsFunc(carriers, func(c table) bool { return lower.IsTypeParam(c.row) }):
			w.fail(at, schema.CarryMisfit, typeName(t.row), typeName(carriers[0].row))
			return
		}
		w.hooks = append(w.hooks, lower.Hook{Method: carry})
	}
	for i, c := range carriers {
		if !fits(c) && !t.generic && !c.generic && (t.positions == 0 || t.positions != c.positions) {
			w.fail(t.rides[i], unplaced, typeName(t.row), t.positions, typeName(c.row), c.positions)
		}
	}
}

// carries reports whether a Carry method is for a carrier.
func carries(carry *types.Func, carrier types.Type) bool {
	sig, row := carry.Signature(), types.NewPointer(carrier)
	return sig.Results().Len() == 0 && sig.Params().Len() == 2 &&
		types.Identical(sig.Params().At(0).Type(), row) && types.Identical(sig.Params().At(1).Type(), row)
}
