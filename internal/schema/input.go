package schema

import (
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
	b.role, b.prefix = InputRole, t.Name()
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
