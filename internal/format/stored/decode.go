package stored

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// ErrMalformed says that bytes are not what the format allows.
var ErrMalformed = errors.New("the contents are malformed")

// A row may take far more room in memory than in a file, since the file need not
// have all its fields. Reading stops beyond so much memory, and so much for each byte.
const (
	freeMemory    = 256 << 20
	memoryPerByte = 64
)

// A Source is a state to read, and what is needed to make sense of it.
type Source struct {
	*Reader
	Shape *Shape        // that it was written with
	Tick  uint64        // that it is the state after
	Base  *schema.World // that it was written against, or nil
}

// ReadWorld overwrites w, whose shape is s, row by row. Fields are matched by
// name: what src lacks becomes zero, what w lacks is dropped, and numbers are
// converted and clamped. After an error, w is of no use.
func (s *Shape) ReadWorld(w *schema.World, src Source) error {
	d := newDecoder(src)
	d.world = w
	for k := range w.Tables {
		if t := &w.Tables[k]; t.Single {
			t.Clear(t.Row(0))
		} else {
			t.Store.Resize(0)
		}
	}
	if err := d.read(s, w.Tables[0].Row(0)); err != nil {
		return err
	}
	return w.Settle(src.Tick)
}

// ReadValue undoes AppendValue, into the zero value at dst.
func (s *Shape) ReadValue(dst schema.Ref, r *Reader) error {
	return newDecoder(Source{Reader: r, Shape: s}).read(s, dst)
}

type decoder struct {
	Source
	world   *schema.World
	memory  int64 // that may still be taken
	err     error
	dropped bool // a field or an element has had no place to go
}

func newDecoder(src Source) *decoder {
	return &decoder{Source: src, memory: freeMemory + memoryPerByte*int64(src.Left())}
}

func (d *decoder) read(to *Shape, r schema.Ref) error {
	d.value(d.Shape, to, r)
	if d.err == nil && d.Failed() {
		return ErrMalformed
	}
	return d.err
}

func (d *decoder) failf(format string, args ...any) {
	if !d.Failed() {
		d.err = fmt.Errorf(format, args...)
		d.Fail()
	}
}

// spend accounts for n values of a layout, and reports whether there is room.
func (d *decoder) spend(to *Shape, l *schema.Layout, n int) bool {
	d.memory -= int64(n) * int64(l.Size())
	if d.memory < 0 {
		d.failf("%s would take memory out of all proportion to the file", to.path)
	}
	return !d.Failed()
}

// value reads a value of shape from. It puts it in the value at r, which must be
// zero there, or skips it if to is nil.
func (d *decoder) value(from, to *Shape, r schema.Ref) {
	if to != nil && from.kind != to.kind && (!from.kind.scalar() || !to.kind.scalar()) && (!from.kind.list() || !to.kind.list()) {
		d.failf("%s was %s and is now %s: give the new field another name", to.path, kindNames[from.kind], kindNames[to.kind])
		return
	}
	switch from.kind {
	case structKind:
		d.fields(from, to, r)
	case arrayKind, sliceKind:
		d.list(from, to, r)
	case tableKind:
		d.table(from, to)
	case stringKind:
		if text := d.Bytes(d.Count(d.Left())); to != nil {
			*to.seq.Text(r) = string(text)
		}
	default:
		if word := d.Uint(); to != nil {
			to.scalar.Store(r, to.convert(from.kind, word))
		}
	}
}

func (d *decoder) fields(from, to *Shape, r schema.Ref) {
	if len(from.parts) == 0 {
		d.UpTo(0)
	}
	var rest []*Shape
	if to != nil {
		rest = to.parts
	}
	for _, p := range from.parts {
		for len(rest) > 0 && rest[0].name < p.name {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].name == p.name {
			d.value(p, rest[0], r)
			rest = rest[1:]
		} else {
			d.dropped = true
			d.value(p, nil, r)
		}
		if d.Failed() {
			return
		}
	}
}

func (d *decoder) list(from, to *Shape, r schema.Ref) {
	n, kept := from.length, 0
	if from.kind == sliceKind {
		n = d.Count(d.Left())
	}
	switch {
	case to == nil:
	case to.kind == arrayKind:
		kept = min(n, to.length)
	case d.spend(to, to.seq.Elem, min(n, to.seq.Max)):
		kept = min(n, to.seq.Max)
		to.seq.Resize(r, kept)
		for i := range kept {
			to.seq.Elem.Clear(to.seq.Index(r, i))
		}
	}
	for i := 0; i < n && !d.Failed(); i++ {
		if i < kept {
			elem, at := to.index(r, i)
			d.value(from.parts[0], elem, at)
		} else {
			d.dropped = true
			d.value(from.parts[0], nil, r)
		}
	}
}

func (d *decoder) table(from, to *Shape) {
	var id core.ID
	for i, n := 0, d.Count(core.MaxRows); i < n && !d.Failed(); i++ {
		last := id
		id += core.ID(d.Uint())
		head := d.UpTo(1<<(32+ownerShift) - 1)
		if birth, _, _ := id.Split(); id <= last || birth > d.Tick || head&sameBit != 0 && to == nil {
			d.Fail()
		}
		if to == nil {
			d.value(from.parts[0], nil, schema.Ref{})
		} else if t := &d.world.Tables[to.table]; d.spend(to, t.Layout, 1) {
			t.Store.Resize(i + 1) // row by row, so that memory follows the bytes that are really there
			t.IDs[i], t.Metas[i] = id, core.Meta{Owner: core.Player(head >> ownerShift), Warps: uint8(head >> warpsShift)}
			d.row(from, to, i, head&sameBit != 0)
		}
	}
}

func (d *decoder) row(from, to *Shape, i int, same bool) {
	t := &d.world.Tables[to.table]
	if !same {
		t.Clear(t.Row(i))
		d.value(from.parts[0], to.parts[0], t.Row(i))
	} else if was := baseRow(d.Base, to.table, t.IDs[i]); was.Nil() {
		d.Fail()
	} else {
		t.Assign(t.Row(i), was)
	}
}

// convert returns the raw form, still to be clamped, that comes nearest to a word
// that was written for a scalar of some kind.
func (s *Shape) convert(from kind, word uint64) int64 {
	signed := int64(word>>1) ^ -int64(word&1)
	var v float64
	switch from {
	case float32Kind:
		v = float64(math.Float32frombits(bits.ReverseBytes32(uint32(word))))
	case float64Kind:
		v = math.Float64frombits(bits.ReverseBytes64(word))
	case fixedKind:
		if s.kind == fixedKind {
			return signed
		}
		v = fixed.Num(signed).Float()
	case intKind:
		switch s.kind {
		case intKind:
			return signed
		case uintKind:
			return max(signed, 0)
		}
		v = float64(signed)
	default:
		switch s.kind {
		case intKind:
			return int64(min(word, math.MaxInt64))
		case uintKind:
			return unsigned(s.scalar.Kind, word)
		}
		v = float64(word)
	}
	if s.kind == boolKind && v != 0 {
		return 1
	}
	return s.scalar.Raw(v)
}

// unsigned returns v as a raw form of an unsigned kind, where it must not pass for
// a negative number unless the kind is 64 bits wide.
func unsigned(k schema.Kind, v uint64) int64 {
	if k == schema.Uint64 || k == schema.Uint {
		return int64(v)
	}
	return int64(min(v, math.MaxInt64))
}
