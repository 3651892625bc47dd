package schema

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// An array within both of these limits, such as a car's wheels, dissolves into scalars, to be guessed
// and coded one by one. Any other is coded by what changed in it.
const maxUnrolledLength, maxUnrolledScalars = 16, MaxInputFields

// A builder flattens one type into a Layout.
type builder struct {
	plan   *Plan
	role   Role
	prefix string // the path to the type, for errors
	layout *Layout
	open   []reflect.Type // the slice elements being built, to catch recursion
	around []site         // the structs that the site lies in, outermost first
	nested bool           // within a slice or an array
	inLerp bool
	err    *error // the first fault
}

// A site is one place in the type being built.
type site struct {
	typ    reflect.Type
	path   string
	offset uintptr
	tag    Tag
	length int // the max that a string or slice inherits from a slice around it
}

func (b *builder) fail(path, format string, args ...any) {
	if *b.err == nil {
		*b.err = fmt.Errorf("%s: %s", join(b.prefix, path), fmt.Sprintf(format, args...))
	}
}

// build returns the layout of the type at a site, whose path it takes as given.
func (b builder) build(at site) *Layout {
	b.layout = &Layout{typ: at.typ, size: at.typ.Size(), flat: b.role != WorldRole || b.nested}
	b.prefix = join(b.prefix, at.path)
	at.path, at.offset = "", 0
	b.add(at)
	b.layout.finish()
	if n := len(b.layout.position); n > 3 {
		b.fail("", "%d numbers are tagged position: tag one to three", n)
	}
	return b.layout
}

// add adds what is at a site, and returns the tags that found something to apply to.
func (b *builder) add(at site) Flags {
	if IsTable(at.typ) {
		return b.addTable(at)
	}
	if IsScratch(at.typ) {
		b.addScratch(at)
		return 0
	}
	if !b.inLerp && b.addLerp(at) {
		b.inLerp = true
		defer func() { b.inLerp = false }()
	}
	if kind, ok := kindOf(at.typ); ok {
		return b.addScalar(at, kind)
	}
	switch at.typ.Kind() {
	case reflect.Struct:
		return b.addStruct(at)
	case reflect.Array:
		return b.addArray(at)
	case reflect.Slice, reflect.String:
		return b.addList(at)
	}
	b.fail(at.path, "%s cannot be sent or copied: %s", at.typ, Advice(at.typ.Kind()))
	return 0
}

// IsTable reports whether t is a sim.Table.
func IsTable(t reflect.Type) bool { return fromSim(t, "Table[") }

func fromSim(t reflect.Type, prefix string) bool {
	return t.PkgPath() == reflect.TypeFor[sim.ID]().PkgPath() && strings.HasPrefix(t.Name(), prefix)
}

// holdsTable reports whether t is a table, or a struct with one at any depth.
func holdsTable(t reflect.Type) bool {
	found := IsTable(t)
	for i := 0; !found && t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		found = holdsTable(t.Field(i).Type)
	}
	return found
}

var scalarKinds = map[reflect.Kind]Kind{
	reflect.Bool: Bool, reflect.Float32: Float32, reflect.Float64: Float64,
	reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64, reflect.Int: Int,
	reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64, reflect.Uint: Uint,
}

func kindOf(t reflect.Type) (Kind, bool) {
	if t == reflect.TypeFor[fixed.Num]() {
		return Fixed, true
	}
	k, ok := scalarKinds[t.Kind()]
	return k, ok
}

func (b *builder) addStruct(at site) (used Flags) {
	if at.typ.PkgPath() == "time" {
		b.fail(at.path, "%s cannot be state: count ticks, from Tick.Number", at.typ)
	}
	outer := b.around
	b.around = append(slices.Clip(outer), at)
	for i := range at.typ.NumField() {
		f := at.typ.Field(i)
		if f.Name == "_" {
			continue
		}
		inner := site{f.Type, join(at.path, f.Name), at.offset + f.Offset, Tag{}, at.length}
		own, err := FieldTag(f.Tag)
		if err != nil {
			b.fail(inner.path, "%v", err)
		}
		if own.Flags != 0 && IsScratch(f.Type) {
			b.fail(inner.path, TaggedScratch)
		}
		tables := holdsTable(f.Type)
		if err := b.role.Check(own, tables, b.nested); err != nil {
			b.fail(inner.path, "%v", err)
		}
		if own.Has(Static) {
			if reachesScratch(f.Type, map[reflect.Type]bool{}) {
				b.fail(inner.path, StaticScratch)
			}
			b.plan.statics = append(b.plan.statics, static{f.Type, inner.offset})
			continue
		}
		if own.Has(Rides) && f.Type != reflect.TypeFor[sim.ID]() {
			b.fail(inner.path, "tag rides does not apply to %s: make the field a sim.ID", f.Type)
		}
		inner.tag = b.role.Inherit(own, at.tag, tables)
		applied := b.add(inner)
		if idle := own.Flags &^ applied; idle != 0 {
			b.fail(inner.path, "tag %s does not apply to %s: remove it", idle, f.Type)
		}
		used |= applied
	}
	b.around = outer
	return used
}

func (b *builder) addScalar(at site, kind Kind) Flags {
	s := &Scalar{Path: at.path, Kind: kind, Tag: at.tag, offset: at.offset, lo: kinds[kind].lo, hi: kinds[kind].hi}
	b.layout.Scalars = append(b.layout.Scalars, s)
	if kind == Bool {
		s.Tag = Tag{Flags: s.Tag.Flags & (Universal | Press)}
		return Universal | Press
	}
	s.Tag.Flags &^= Press
	if s.whole() {
		s.Tag = s.Tag.OnInteger()
	}
	s.inLerp = b.inLerp
	s.blends = !b.inLerp && !s.Tag.Has(Snap) && (kind.float() || kind == Fixed || s.Tag.Has(Smooth|Wrap))
	if err := s.bound(); err != "" {
		b.fail(at.path, "%s", err)
	}
	return Universal | Numeric | Position | Rides
}

func (s *Scalar) whole() bool { return !s.Kind.float() && s.Kind != Fixed }

// bound sets the scalar's bounds from its tag, or says what is wrong with them.
func (s *Scalar) bound() (fault string) {
	for _, f := range [...]Flags{Step, Min, Max} {
		if v := *s.Tag.value(f); s.Tag.Has(f) && s.whole() && v != math.Trunc(v) {
			return fmt.Sprintf("%s=%v is not a whole number: change it, or the field to a float or fixed.Num", f, v)
		}
	}
	lo, hi := s.Float(s.lo), s.Float(s.hi)
	if s.Tag.Has(Min) && s.Tag.Min > hi || s.Tag.Has(Max) && s.Tag.Max < lo || s.Tag.Has(Min) && s.Tag.Has(Max) && s.Tag.Min > s.Tag.Max {
		return "its tags, with those around it, allow no value: widen min and max, or the type"
	}
	if s.Tag.Has(Min) {
		s.lo = s.clamp(s.Raw(s.Tag.Min))
	}
	if s.Tag.Has(Max) {
		s.hi = s.clamp(s.Raw(s.Tag.Max))
	}
	if s.Tag.Has(Step) {
		s.qlo, s.qhi = nearest(math.Floor(s.steps(s.Float(s.lo)))), nearest(math.Ceil(s.steps(s.Float(s.hi))))
	}
	return ""
}

func (b *builder) addArray(at site) (used Flags) {
	n, elem := at.typ.Len(), at.typ.Elem()
	if weight(at.typ) > maxUnrolledScalars || n > maxUnrolledLength && b.role != InputRole {
		return b.addSeq(at, &Seq{Kind: Array, Max: n}, site{typ: elem, tag: at.tag, length: at.length})
	}
	was := b.nested
	b.nested = true
	for i := range n {
		path := at.path + "[" + strconv.Itoa(i) + "]"
		used |= b.add(site{elem, path, at.offset + uintptr(i)*elem.Size(), at.tag, at.length})
	}
	b.nested = was
	return used
}

// weight returns how many fields a type would dissolve into, or a large number.
func weight(t reflect.Type) int {
	const large = 1 << 15
	switch t.Kind() {
	case reflect.Array:
		return min(large, min(large, t.Len())*max(1, weight(t.Elem())))
	case reflect.Struct:
		n := 0
		for i := range t.NumField() {
			n = min(large, n+weight(t.Field(i).Type))
		}
		return n
	}
	return 1
}

func (b *builder) addList(at site) Flags {
	q, elem := &Seq{Kind: String, Max: at.length}, site{typ: reflect.TypeFor[byte]()}
	if at.tag.Has(Max) {
		q.Max = int(nearest(max(-1, min(at.tag.Max, MaxValueBytes+1))))
	}
	if q.Max <= 0 || at.tag.Has(Max) && at.tag.Max != math.Trunc(at.tag.Max) {
		b.fail(at.path, `%s needs a greatest length: tag it net:"max=N", with a whole N above zero`, at.typ)
	}
	if at.typ.Kind() == reflect.String {
		return b.addSeq(at, q, elem)&Universal | Max
	}
	q.Kind, elem = Slice, site{typ: at.typ.Elem(), tag: at.tag, length: q.Max}
	elem.tag.Flags &^= Min | Max
	elem.tag.Min, elem.tag.Max = 0, 0
	return b.addSeq(at, q, elem)&^Min | Max
}

func (b *builder) addSeq(at site, q *Seq, elem site) (used Flags) {
	if slices.Contains(b.open, elem.typ) {
		b.fail(at.path, "%s contains itself: put the nodes in a table or one slice, and link them by ID or index", elem.typ)
		return 0
	}
	inner := *b
	inner.open, inner.nested = append(slices.Clip(b.open), elem.typ), true
	inner.prefix = join(b.prefix, at.path+"[]")
	inner.layout = &Layout{typ: elem.typ, size: elem.typ.Size(), flat: true}
	used = inner.add(elem)
	inner.layout.finish()
	if len(inner.layout.position) > 0 {
		b.fail(at.path, "a position cannot be inside a slice or long array: tag one to three numbers of the row itself")
	}
	q.Path, q.Tag, q.Elem, q.offset, q.serial = at.path, at.tag, inner.layout, at.offset, b.plan.seqs
	b.plan.seqs++
	b.layout.Seqs = append(b.layout.Seqs, q)
	return used | Universal
}
