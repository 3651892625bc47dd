package schema

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/entrain/entrain/internal/core"
)

// A Ride is a row's field that holds the ID of its carrier.
type Ride struct {
	// Table is the carrier's, in the plan.
	Table int

	field *Scalar
	carry func(rider, from, to unsafe.Pointer)
}

// Carrier returns the ID that the row at rider holds, which is 0 if it does not ride.
func (r *Ride) Carrier(rider Ref) core.ID { return core.ID(r.field.Load(rider)) }

// Carry moves the row at rider as its carrier moves from one value to another.
func (r *Ride) Carry(rider, from, to Ref) { r.carry(rider.p, from.p, to.p) }

// linkRides finds the table that each rides tag names, and how it carries.
func (b *builder) linkRides() {
	for _, t := range b.plan.Tables {
		if !slices.ContainsFunc(t.Scalars, func(s *Scalar) bool { return s.Tag.Has(Rides) }) {
			continue
		}
		method, hooked := reflect.PointerTo(t.typ).MethodByName("Carry")
		_, byValue := t.typ.MethodByName("Carry")
		fits := func(carrier *Table) bool {
			row := reflect.PointerTo(carrier.typ)
			f := method.Type
			return hooked && !byValue && f.NumIn() == 3 && f.In(1) == row && f.In(2) == row && f.NumOut() == 0
		}
		used := false
		for _, s := range t.Scalars {
			k := slices.IndexFunc(b.plan.Tables, func(c *Table) bool { return !c.Single && c.Name == s.Tag.Carrier })
			switch path := join(t.Name+"[]", s.Path); {
			case !s.Tag.Has(Rides):
			case k < 0:
				b.fail(path, "the world has no table %s to ride: name one of its tables", s.Tag.Carrier)
			case b.plan.Tables[k].Tag.Has(Server):
				b.fail(path, "no client is sent the table %s: remove its server tag, or this rides tag", s.Tag.Carrier)
			case fits(b.plan.Tables[k]):
				used = true
				b.addRide(t, Ride{k, s, bindCarry(method.Func)})
			default:
				b.addRide(t, Ride{k, s, carryByPosition(t.Layout, b.plan.Tables[k].Layout)})
			}
		}
		b.checkRides(t, hooked && !used)
	}
}

func (b *builder) addRide(t *Table, r Ride) {
	t.Rides, b.plan.Tables[r.Table].Carries, b.plan.Riding = append(t.Rides, r), true, true
}

// checkRides refuses a Carry method that fits no carrier, and a ride with no way to carry.
func (b *builder) checkRides(t *Table, misfit bool) {
	for _, r := range t.Rides {
		carrier := b.plan.Tables[r.Table]
		if misfit {
			b.fail(t.Name+"[]", "%s has a Carry method of another shape: write (r *%[1]s) Carry(from, to *%s), or rename it", t.typ, carrier.typ)
		}
		if r.carry == nil {
			b.fail(join(t.Name+"[]", r.field.Path), "%s and %s have no positions of one size to carry by: tag as many numbers of each position, or write a Carry method", t.typ, carrier.typ)
		}
	}
}

// bindCarry returns a way to call a method that takes three pointers, without the allocations of reflection.
func bindCarry(method reflect.Value) (call func(rider, from, to unsafe.Pointer)) {
	reflect.NewAt(method.Type(), unsafe.Pointer(&call)).Elem().Set(method)
	return call
}

// carryByPosition returns a way to add a carrier's move to its rider's position, or nil if they do not match.
func carryByPosition(rider, carrier *Layout) func(rider, from, to unsafe.Pointer) {
	if len(rider.position) == 0 || len(rider.position) != len(carrier.position) {
		return nil
	}
	return func(row, from, to unsafe.Pointer) {
		for i, s := range rider.position {
			c := carrier.position[i]
			if d := c.arc(c.Float(c.Load(Ref{from})), c.Float(c.Load(Ref{to}))); d != 0 {
				v := s.Float(s.Load(Ref{row}))
				s.Store(Ref{row}, s.settle(v+d, v, v))
			}
		}
	}
}

// A RowKey names a row of a world.
type RowKey struct {
	Table int
	ID    core.ID
}

// Carriers is a set of rows that others ride.
type Carriers map[RowKey]bool

// Add adds what a row of table k rides, and what that rides in turn. It stops at a row that
// is missing, or that keep refuses if it is set. w may be in the middle of a step.
func (c Carriers) Add(w *World, k int, row Ref, keep core.Filter) {
	for _, ride := range w.Tables[k].Rides {
		key := RowKey{ride.Table, ride.Carrier(row)}
		if key.ID == 0 || c[key] {
			continue
		}
		if carrier, meta := w.Tables[key.Table].Store.Get(key.ID); carrier != nil && (keep == nil || keep(key.Table, key.ID, meta, carrier)) {
			c[key] = true
			c.Add(w, key.Table, Ref{reflect.ValueOf(carrier).UnsafePointer()}, keep)
		}
	}
}
