package schema

import (
	"reflect"
	"slices"
	"strings"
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

// What can be wrong with a ride, as formats. Package vet reports the same faults in source code.
const (
	NoCarrier     = "the world has no table %s to ride: name one of %s"
	ServerCarrier = "no client is sent the table %s: remove its server tag, or this rides tag"
	HiddenRide    = "tag rides is inside a field tagged %s, which hides the carrier from those who draw the row: move it out of that field"
	CarryByValue  = "%s has a Carry method with a value receiver, which cannot move the row: write (r *%[1]s) Carry(from, to *%s)"
	CarryMisfit   = "%s has a Carry method of another shape: write (r *%[1]s) Carry(from, to *%s), or rename it"
	NoWayToCarry  = positionsDiffer + ": tag the same one to three coordinates in both, or write (r *%[1]s) Carry(from, to *%[3]s)"
	CarryIsTaken  = positionsDiffer + ", and the Carry method is for another table: tag the same one to three coordinates in both"

	positionsDiffer = "%s has %d numbers tagged position and its carrier %s has %d"
)

// FindCarrier returns the place, among the paths of a world's tables, of the one that a rides tag names, or -1.
// It looks in the struct that holds the rider's table, and then in each struct around that.
func FindCarrier(tables []string, rider, carrier string) int {
	for {
		rider = rider[:max(0, strings.LastIndexByte(rider, '.'))]
		if k := slices.Index(tables, join(rider, carrier)); k >= 0 || rider == "" {
			return k
		}
	}
}

// linkRides finds the table that each rides tag names, and how it carries.
func (b *builder) linkRides() {
	var names []string
	for _, t := range b.plan.Tables {
		if !t.Single {
			names = append(names, t.Name)
		}
	}
	singles := len(b.plan.Tables) - len(names)
	for _, t := range b.plan.Tables {
		for _, s := range t.Scalars {
			if !s.Tag.Has(Rides) {
				continue
			}
			k := singles + FindCarrier(names, t.Name, s.Tag.Carrier)
			switch path, hidden := join(t.Name+"[]", s.Path), s.Tag.Flags&^t.Tag.Flags&(Owner|Server); {
			case hidden != 0:
				b.fail(path, HiddenRide, hidden)
			case k < singles:
				b.fail(path, NoCarrier, s.Tag.Carrier, strings.Join(names, ", "))
			case b.plan.Tables[k].Tag.Has(Server) && !t.Tag.Has(Server):
				b.fail(path, ServerCarrier, s.Tag.Carrier)
			default:
				t.Rides, b.plan.Tables[k].Carries, b.plan.Riding = append(t.Rides, Ride{Table: k, field: s}), true, true
			}
		}
		if len(t.Rides) > 0 {
			b.bindRides(t)
		}
	}
}

// bindRides gives each of a table's rides its way to carry: the row's Carry method if it is
// for that carrier, or else their positions. It refuses a Carry method that is for none.
func (b *builder) bindRides(t *Table) {
	method, hooked := reflect.PointerTo(t.typ).MethodByName("Carry")
	fits := func(r Ride) bool {
		f, row := method.Type, reflect.PointerTo(b.plan.Tables[r.Table].typ)
		return hooked && f.NumIn() == 3 && f.In(1) == row && f.In(2) == row && f.NumOut() == 0
	}
	used := slices.IndexFunc(t.Rides, fits)
	if _, byValue := t.typ.MethodByName("Carry"); hooked && used < 0 {
		b.fail(t.Name+"[]", CarryMisfit, t.typ, b.plan.Tables[t.Rides[0].Table].typ)
	} else if byValue {
		b.fail(t.Name+"[]", CarryByValue, t.typ, b.plan.Tables[t.Rides[used].Table].typ)
	}
	unplaced := NoWayToCarry
	if hooked {
		unplaced = CarryIsTaken
	}
	for i := range t.Rides {
		r := &t.Rides[i]
		carrier := b.plan.Tables[r.Table]
		if fits(*r) {
			r.carry = bindCarry(method.Func)
		} else {
			r.carry = carryByPosition(t.Layout, carrier.Layout)
		}
		if r.carry == nil {
			b.fail(join(t.Name+"[]", r.field.Path), unplaced, t.typ, len(t.position), carrier.typ, len(carrier.position))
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
		if carrier, meta := w.Tables[key.Table].Store.Peek(key.ID); carrier != nil && (keep == nil || keep(key.Table, key.ID, meta, carrier)) {
			c[key] = true
			c.Add(w, key.Table, Ref{reflect.ValueOf(carrier).UnsafePointer()}, keep)
		}
	}
}
