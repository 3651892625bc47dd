package stored

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/entrain/entrain/internal/schema"
)

// A kind is a type as files know it. The values are in files.
type kind uint8

const (
	structKind kind = iota
	boolKind
	intKind
	uintKind
	float32Kind
	float64Kind
	fixedKind
	stringKind
	arrayKind
	sliceKind
	tableKind
)

var kindNames = [...]string{
	"a struct", "a bool", "an integer", "an unsigned integer", "a float32", "a float64", "a fixed.Num",
	"a string", "an array", "a slice", "a table",
}

func (k kind) scalar() bool { return k >= boolKind && k <= fixedKind }
func (k kind) list() bool   { return k == arrayKind || k == sliceKind }

// maxDepth bounds how deeply the shapes of a file nest.
const maxDepth = 100

// A Shape describes a type. One that was made from a plan also knows where each
// part lies in memory; one that was read from a file does not.
type Shape struct {
	kind   kind
	name   string   // as a struct's field
	note   string   // an integer's width, and tags
	length int      // an array's
	parts  []*Shape // the fields, or the element; every element, if the plan has them apart

	path   string // for errors
	scalar *schema.Scalar
	seq    *schema.Seq
	table  int
	rows   []*Shape // of a world: those of its tables' rows, by their place in the plan
}

// Append appends the shape itself.
func (s *Shape) Append(b []byte) []byte {
	b = AppendBlob(append(b, byte(s.kind)), s.note)
	switch s.kind {
	case structKind:
		b = AppendUint(b, len(s.parts))
		for _, p := range s.parts {
			b = p.Append(AppendBlob(b, p.name))
		}
	case arrayKind:
		return s.parts[0].Append(AppendUint(b, s.length))
	case sliceKind, tableKind:
		return s.parts[0].Append(b)
	}
	return b
}

// Shape undoes Shape.Append.
func (r *Reader) Shape() *Shape { return r.shape(0) }

func (r *Reader) shape(depth int) *Shape {
	if depth > maxDepth {
		r.Fail()
	}
	s := &Shape{kind: kind(r.UpTo(uint64(tableKind))), note: r.Text()}
	switch s.kind {
	case structKind:
		for n := r.Count(r.Left()); n > 0 && !r.Failed(); n-- {
			name := r.Text()
			p := r.shape(depth + 1)
			p.name, s.parts = name, append(s.parts, p)
		}
	case arrayKind:
		s.length = int(r.UpTo(1 << 30))
		if s.length == 0 {
			r.Fail()
		}
		fallthrough
	case sliceKind, tableKind:
		s.parts = []*Shape{r.shape(depth + 1)}
	}
	return s
}

// Change returns the first way in which s, a shape of the running game, is not
// exactly what a file says that it was, or "".
func (s *Shape) Change(was *Shape) string {
	if s.kind != was.kind || s.note != was.note || s.length != was.length {
		return fmt.Sprintf("%s was %s and is now %s", s.path, was.describe(), s.describe())
	}
	if s.kind != structKind {
		if len(s.parts) == 0 {
			return ""
		}
		return s.parts[0].Change(was.parts[0])
	}
	for i, p := range s.parts {
		switch {
		case i < len(was.parts) && was.parts[i].name == p.name:
			if change := p.Change(was.parts[i]); change != "" {
				return change
			}
		case i >= len(was.parts) || was.field(p.name) == nil:
			return p.path + " is new"
		case s.field(was.parts[i].name) == nil:
			return fmt.Sprintf("%s no longer has %q", s.path, was.parts[i].name)
		default:
			return p.path + " has moved"
		}
	}
	if len(was.parts) > len(s.parts) {
		return fmt.Sprintf("%s no longer has %q", s.path, was.parts[len(s.parts)].name)
	}
	return ""
}

func (s *Shape) field(name string) *Shape {
	if i := slices.IndexFunc(s.parts, func(p *Shape) bool { return p.name == name }); i >= 0 {
		return s.parts[i]
	}
	return nil
}

func (s *Shape) describe() string {
	text := kindNames[s.kind]
	if s.kind == arrayKind {
		text += " of " + strconv.Itoa(s.length)
	}
	if s.note != "" {
		text += " " + strconv.Quote(s.note)
	}
	return text
}
