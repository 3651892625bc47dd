package stored

import (
	"slices"
	"strconv"
	"strings"

	"github.com/entrain/entrain/internal/schema"
)

// scalars gives the kind in a file, and the note, of each kind of scalar.
var scalars = [...]struct {
	kind kind
	note string
}{
	schema.Bool: {kind: boolKind}, schema.Fixed: {kind: fixedKind},
	schema.Float32: {kind: float32Kind}, schema.Float64: {kind: float64Kind},
	schema.Int8: {intKind, "int8"}, schema.Int16: {intKind, "int16"}, schema.Int32: {intKind, "int32"},
	schema.Int64: {intKind, "int64"}, schema.Int: {intKind, "int"},
	schema.Uint8: {uintKind, "uint8"}, schema.Uint16: {uintKind, "uint16"}, schema.Uint32: {uintKind, "uint32"},
	schema.Uint64: {uintKind, "uint64"}, schema.Uint: {uintKind, "uint"},
}

// WorldShape returns the shape of a plan's world.
func WorldShape(plan *schema.Plan) *Shape {
	root := &Shape{rows: make([]*Shape, len(plan.Tables))}
	for k, t := range plan.Tables {
		if t.Single {
			root.add(t.Layout)
			continue
		}
		s := root.at(t.Name)
		s.kind, s.table, s.parts = tableKind, k, []*Shape{new(Shape).add(t.Layout)}
		root.rows[k] = s.parts[0]
		s.note = note("", schema.Tag{Flags: t.Tag.Flags & (schema.Owner | schema.Server | schema.Predict)})
	}
	return root.locate("World")
}

// InputShape returns a struct with a field for each word of a plan's input, in
// order, named by its path.
func InputShape(plan *schema.Plan) *Shape {
	root := &Shape{}
	for _, s := range plan.Input.Scalars {
		root.parts = append(root.parts, (&Shape{name: s.Path}).bind(s))
	}
	return root.locate("Input")
}

// CommandShapes returns a struct with a field for each type of command, admin
// commands included, in the plan's order.
func CommandShapes(plan *schema.Plan) *Shape {
	root := &Shape{}
	for _, m := range plan.Messages {
		if m.Use != schema.Event {
			root.parts = append(root.parts, (&Shape{name: m.Name}).add(m.Layout))
		}
	}
	return root.locate("Commands")
}

// Part returns the ith field of a struct.
func (s *Shape) Part(i int) *Shape { return s.parts[i] }

// Len returns the number of a struct's fields.
func (s *Shape) Len() int { return len(s.parts) }

// add puts together again, under s, the structs and arrays that l has dissolved.
func (s *Shape) add(l *schema.Layout) *Shape {
	for _, scalar := range l.Scalars {
		s.at(scalar.Path).bind(scalar)
	}
	for _, q := range l.Seqs {
		p := s.at(q.Path)
		p.seq = q
		if q.Kind != schema.Array {
			p.note = "max=" + strconv.Itoa(q.Max)
		}
		switch q.Kind {
		case schema.String:
			p.kind = stringKind
		case schema.Slice:
			p.kind, p.parts = sliceKind, []*Shape{new(Shape).add(q.Elem)}
		case schema.Array:
			p.kind, p.parts, p.length = arrayKind, []*Shape{new(Shape).add(q.Elem)}, q.Max
		}
	}
	return s
}

func (s *Shape) bind(scalar *schema.Scalar) *Shape {
	known := scalars[scalar.Kind]
	s.kind, s.note, s.scalar = known.kind, note(known.note, scalar.Tag), scalar
	return s
}

// at returns the part of s at a path such as "Guns[2].Ammo", and makes it if need
// be. It keeps a struct's fields sorted by name.
func (s *Shape) at(path string) *Shape {
	path = strings.TrimPrefix(path, ".")
	if path == "" {
		return s
	}
	if path[0] == '[' {
		digits, rest, _ := strings.Cut(path[1:], "]")
		i, _ := strconv.Atoi(digits)
		for s.kind = arrayKind; s.length <= i; s.length++ {
			s.parts = append(s.parts, &Shape{})
		}
		return s.parts[i].at(rest)
	}
	name := path[:strings.IndexAny(path+".", ".[")]
	i, ok := slices.BinarySearchFunc(s.parts, name, func(p *Shape, name string) int { return strings.Compare(p.name, name) })
	if !ok {
		s.parts = slices.Insert(s.parts, i, &Shape{name: name})
	}
	return s.parts[i].at(path[len(name):])
}

// locate gives s and all its parts their paths.
func (s *Shape) locate(path string) *Shape {
	s.path = path
	for _, p := range s.parts {
		if s.kind == structKind {
			p.locate(path + "." + p.name)
		} else {
			p.locate(path + "[]")
		}
	}
	return s
}

// note returns a type's name, if any, and then the tags that bear on what a step does.
func note(typ string, t schema.Tag) string {
	terms := strings.Fields(typ)
	for _, n := range [...]struct {
		flag  schema.Flags
		value float64
	}{{schema.Step, t.Step}, {schema.Min, t.Min}, {schema.Max, t.Max}, {schema.Wrap, t.Wrap}} {
		if t.Has(n.flag) {
			terms = append(terms, n.flag.String()+"="+strconv.FormatFloat(n.value, 'g', -1, 64))
		}
	}
	for _, f := range [...]schema.Flags{schema.Smooth, schema.Snap, schema.Owner, schema.Server, schema.Predict, schema.Press} {
		if t.Has(f) {
			terms = append(terms, f.String())
		}
	}
	if t.Has(schema.Rides) {
		terms = append(terms, "rides="+t.Carrier)
	}
	return strings.Join(terms, ",")
}

// len returns the length of the array or slice in the value at r.
func (s *Shape) len(r schema.Ref) int {
	if s.seq == nil {
		return s.length
	}
	return s.seq.Len(r)
}

// index returns the shape of an element of the array or slice in the value at r,
// and the value that this shape's places count from.
func (s *Shape) index(r schema.Ref, i int) (*Shape, schema.Ref) {
	if s.seq == nil {
		return s.parts[i], r
	}
	return s.parts[0], s.seq.Index(r, i)
}
