package schema

import (
	"math"
	"slices"
	"unsafe"
)

// Blend sets the fields of dst that blend to f of the way from a to b, and leaves
// the others. An f above 1 extrapolates. dst may be a or b.
func (l *Layout) Blend(dst, a, b Ref, f float64) {
	for _, s := range l.smooth {
		from, to := s.Load(a), s.Load(b)
		if from != to {
			x, y := s.Float(from), s.Float(to)
			to = s.settle(x+float64(s.arc(x, y)*f), min(x, y), max(x, y))
		}
		s.Store(dst, to)
	}
	for _, hook := range l.lerps {
		from, to := a.add(hook.offset), b.add(hook.offset)
		if slices.Equal(from.bytes(hook.size), to.bytes(hook.size)) {
			copy(dst.add(hook.offset).bytes(hook.size), to.bytes(hook.size))
		} else {
			hook.call(dst.add(hook.offset).p, from.p, to.p, min(f, 1))
		}
	}
	for _, q := range l.Seqs {
		// Growing keeps the meaning of a place, as in a snake's body. A removal seldom does.
		if q.Elem.blends && q.Len(a) <= q.Len(b) {
			for i := range min(q.Len(dst), q.Len(a)) {
				q.Elem.Blend(q.Index(dst, i), q.Index(a, i), q.Index(b, i), f)
			}
		}
	}
}

// settle returns the raw form of v. An angle is first brought into the turn that
// lo and hi lie in: the one that starts at zero, or the one around zero.
func (s *Scalar) settle(v, lo, hi float64) int64 {
	if turn := s.Tag.Wrap; s.Tag.Has(Wrap) {
		start := 0.0
		if lo < 0 || s.Tag.Min < 0 {
			start = -turn / 2
		}
		if lo >= start && hi <= start+turn {
			if !s.Kind.float() && s.Kind != Fixed {
				v = math.Round(v)
			}
			v -= float64(turn * math.Floor((v-start)/turn))
		}
	}
	return s.Raw(v)
}

// An Offset is how far from its true value a row is being drawn. It covers the
// fields that blend, outside sequences. The zero value is no offset.
type Offset struct {
	numbers []float64
	held    []uint64 // for each field with a Lerp method, how it was drawn
}

// Reset makes o no offset.
func (o *Offset) Reset() { o.numbers, o.held = o.numbers[:0], o.held[:0] }

// Absorb changes o so that after, shifted by all of it, looks as before did when
// shifted by weight of it. It reports whether any offset remains.
func (l *Layout) Absorb(o *Offset, weight float64, before, after Ref) (remains bool) {
	if len(o.numbers)+len(o.held) == 0 {
		weight = 0
		o.numbers = append(o.numbers, make([]float64, len(l.smooth))...)
		for _, hook := range l.lerps {
			o.held = append(o.held, make([]uint64, hook.words())...)
		}
	}
	for i, s := range l.smooth {
		o.numbers[i] = s.arc(s.Float(s.Load(after)), s.Float(s.Load(before))+o.numbers[i]*weight)
		remains = remains || o.numbers[i] != 0
	}
	rest := o.held
	for _, hook := range l.lerps {
		held, was := Ref{unsafe.Pointer(&rest[0])}, before.add(hook.offset)
		if weight > 0 {
			hook.call(held.p, was.p, held.p, weight)
		} else {
			copy(held.bytes(hook.size), was.bytes(hook.size))
		}
		remains = remains || !slices.Equal(held.bytes(hook.size), after.add(hook.offset).bytes(hook.size))
		rest = rest[hook.words():]
	}
	return remains
}

func (f lerp) words() int { return int(f.size)/8 + 1 }

// Shift moves the value at r by weight, from 0 to 1, of an offset that Absorb filled.
func (l *Layout) Shift(r Ref, o *Offset, weight float64) {
	for i, s := range l.smooth {
		if d := o.numbers[i]; d != 0 {
			v := s.Float(s.Load(r))
			s.Store(r, s.settle(v+d*weight, v, v))
		}
	}
	rest := o.held
	for _, hook := range l.lerps {
		field := r.add(hook.offset)
		hook.call(field.p, field.p, unsafe.Pointer(&rest[0]), weight)
		rest = rest[hook.words():]
	}
}
