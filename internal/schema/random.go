package schema

import "math/rand/v2"

// Randomize fills the value at r with random contents within bounds. Numbers
// without bounds stay small, and zero and both ends of a range come up often.
func (l *Layout) Randomize(r Ref, rng *rand.Rand) {
	for _, s := range l.Scalars {
		s.Store(r, s.random(rng))
	}
	for _, q := range l.Seqs {
		n := q.Max
		if q.Kind != Array {
			n = rng.IntN(min(q.Max, 8) + 1)
		}
		if q.Kind == String {
			*q.Text(r) = "abcdefghijklmnop"[rng.IntN(8):][:n]
			continue
		}
		q.Resize(r, n)
		for i := range n {
			q.Elem.Randomize(q.Index(r, i), rng)
		}
	}
}

func (s *Scalar) random(rng *rand.Rand) int64 {
	const usual = 256
	lo, hi := s.Float(s.lo), s.Float(s.hi)
	if !s.Tag.Has(Min) {
		lo = max(lo, min(hi, 0)-usual)
	}
	if !s.Tag.Has(Max) {
		hi = min(hi, max(lo, 0)+max(usual, s.Tag.Wrap))
	}
	switch rng.IntN(8) {
	case 0:
		return 0
	case 1:
		return s.Raw(lo)
	case 2:
		return s.Raw(hi)
	}
	f := float64(rng.Float64())
	return s.Raw(float64(lo*(1-f)) + float64(hi*f))
}
