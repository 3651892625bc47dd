package schema

import (
	"math"
	"slices"
)

// Blend sets the fields of dst that blend to f of the way from a to b, and leaves
// the others. An f above 1 extrapolates. dst may be a or b.
func (l *Layout) Blend(dst, a, b Ref, f float64) {
	for _, s := range l.smooth {
		s.Store(dst, s.between(s.Load(a), s.Load(b), f))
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

// between returns the raw value that lies f of the way from one to another, before any clamping.
func (s *Scalar) between(from, to int64, f float64) int64 {
	if from == to {
		return to
	}
	x, y := s.Float(from), s.Float(to)
	if !s.Tag.Has(Wrap) {
		return s.Raw(x + float64((y-x)*f))
	}
	return s.settle(x+float64(s.arc(x, y)*f), min(x, y), max(x, y))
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
