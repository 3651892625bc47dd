package schema

import (
	"math/rand/v2"
	"reflect"
)

// Input is the plan of a game's input, which engines handle as one word for each
// field: its rounded form if it has a step, and otherwise its raw form.
type Input struct {
	*Layout
	Form    *Form
	Neutral []int64 // the zero input
	Presses []int   // the words tagged press
}

func (b builder) buildInput(t reflect.Type) {
	b.role, b.prefix = inputRole, t.Name()
	l := b.build(site{typ: t})
	if len(l.Seqs) > 0 {
		b.fail(l.Seqs[0].Path, "an input is sent in every tick and holds only booleans and numbers: send this in a command")
	}
	if len(l.Scalars) > MaxInputFields {
		b.fail("", "it has %d fields: keep %d at most, and send the rest in commands", len(l.Scalars), MaxInputFields)
	}
	if *b.err != nil {
		return
	}
	in := &Input{Layout: l, Form: l.Form(0, false), Neutral: make([]int64, len(l.Scalars))}
	in.Pack(in.Neutral, l.New())
	for i, s := range l.Scalars {
		if s.Tag.Has(Press) {
			in.Presses = append(in.Presses, i)
		}
	}
	b.plan.Input = in
}

// Pack brings the input at r within bounds, and packs it.
func (in *Input) Pack(words []int64, r Ref) {
	in.Sanitize(r)
	in.Form.Pack(words, nil, r)
}

// Clamp brings words within bounds, and reports whether it had to. It leaves
// presses alone, since they travel as counters.
func (in *Input) Clamp(words []int64) (changed bool) {
	for i, s := range in.Scalars {
		w := words[i]
		switch {
		case s.Tag.Has(Press):
		case s.Tag.Has(Step):
			words[i] = min(max(w, s.qlo), s.qhi)
		default:
			words[i] = s.clamp(w)
		}
		changed = changed || words[i] != w
	}
	return changed
}

// Relax makes words neutral, except for the fields tagged hold.
func (in *Input) Relax(words []int64) {
	for i, s := range in.Scalars {
		if !s.Tag.Has(Hold) {
			words[i] = in.Neutral[i]
		}
	}
}

// Release makes every press false.
func (in *Input) Release(words []int64) {
	for _, i := range in.Presses {
		words[i] = 0
	}
}

// Censor makes neutral the fields that other players may not see.
func (in *Input) Censor(words []int64) {
	for i, s := range in.Scalars {
		if s.Tag.Has(Owner | Server) {
			words[i] = in.Neutral[i]
		}
	}
}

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
