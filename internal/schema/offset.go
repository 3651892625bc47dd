package schema

import (
	"bytes"
	"math"
	"slices"
	"unsafe"
)

// An Offset is how far from its true value a row is being drawn. It covers the
// fields that blend, outside sequences. Absorb fills it.
type Offset struct {
	numbers []float64
	lerps   []uint64  // a lerpOffset for each field with a Lerp method
	last    []float64 // the numbers' true values, as Brake last had them
}

// A lerpOffset is a field's value as it was drawn, its true value then, and room for two more.
type lerpOffset struct{ drawn, truth, now, target Ref }

// offsetIn splits the field's offset off the front of some words.
func (f *lerp) offsetIn(words []uint64) (o lerpOffset, rest []uint64) {
	n := f.words()
	at := func(i int) Ref { return Ref{unsafe.Pointer(&words[i*n])} }
	return lerpOffset{at(0), at(1), at(2), at(3)}, words[4*n:]
}

func (f *lerp) words() int { return int(f.size)/8 + 1 }

func (f *lerp) same(a, b Ref) bool { return bytes.Equal(a.bytes(f.size), b.bytes(f.size)) }

// Absorb makes o the offset by which after looks like before, and reports whether they differ.
func (l *Layout) Absorb(o *Offset, before, after Ref) (differ bool) {
	o.numbers, o.lerps, o.last = o.numbers[:0], o.lerps[:0], o.last[:0]
	for _, s := range l.smooth {
		d := s.arc(s.Float(s.Load(after)), s.Float(s.Load(before)))
		o.numbers, differ = append(o.numbers, d), differ || d != 0
	}
	for i := range l.lerps {
		hook, start := &l.lerps[i], len(o.lerps)
		o.lerps = slices.Grow(o.lerps, 4*hook.words())[:start+4*hook.words()]
		field, _ := hook.offsetIn(o.lerps[start:])
		was, is := before.add(hook.offset), after.add(hook.offset)
		copy(field.truth.bytes(hook.size), is.bytes(hook.size))
		copy(field.drawn.bytes(hook.size), is.bytes(hook.size))
		if !hook.same(was, is) {
			// Going there by Lerp gives it in its nearest form, such as a quaternion's sign.
			hook.call(field.drawn.p, is.p, was.p, 1)
			differ = true
		}
	}
	return differ
}

// Shift moves the value at r by weight, from 0 to 1, of an offset.
func (l *Layout) Shift(r Ref, o *Offset, weight float64) {
	for i, s := range l.smooth {
		if d := o.numbers[i]; d != 0 {
			v := s.Float(s.Load(r))
			s.Store(r, s.settle(v+d*weight, v, v))
		}
	}
	rest := o.lerps
	for i := range l.lerps {
		var field lerpOffset
		field, rest = l.lerps[i].offsetIn(rest)
		l.lerps[i].shift(r, field, weight)
	}
}

// shift blends the field toward the value that was drawn. That value is first moved on by as much
// as the true one has since, or it would hold the field back by far more than it was wrong.
func (f *lerp) shift(r Ref, o lerpOffset, weight float64) {
	if f.same(o.drawn, o.truth) {
		return
	}
	field := r.add(f.offset)
	f.call(o.now.p, o.truth.p, field.p, 1) // its nearest form
	copy(o.target.bytes(f.size), o.drawn.bytes(f.size))
	for _, s := range f.numbers {
		at := s.offset - f.offset
		in := func(value Ref) float64 { return s.Float(load(s.Kind, value.add(at).p)) }
		store(s.Kind, o.target.add(at).p, s.clamp(s.Raw(in(o.drawn)+in(o.now)-in(o.truth))))
	}
	f.call(field.p, field.p, o.target.p, weight)
}

// Brake is for an offset that has the value at r drawn ahead of itself, and is called in each
// frame before Shift. If the value slows, so that it would no longer cover weight of the offset
// in so many frames, the offset gives way, by up to a share of the value's last move.
func (l *Layout) Brake(r Ref, o *Offset, weight, frames, share float64) {
	for i, s := range l.smooth {
		v := s.Float(s.Load(r))
		if len(o.last) == i {
			o.last = append(o.last, v)
		}
		move, ahead := s.arc(o.last[i], v), o.numbers[i]*weight
		if excess := math.Abs(ahead) - math.Abs(move)*frames; ahead*move > 0 && excess > 0 {
			o.numbers[i] -= math.Copysign(min(excess, math.Abs(move)*share), ahead) / weight
		}
		o.last[i] = v
	}
}
