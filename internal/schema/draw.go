package schema

import (
	"bytes"
	"math/bits"
	"unsafe"
)

// These are the fast paths for drawing from images. They give the same values as Unpack and Blend,
// but work in the row that is shown, and say whether it has changed.

// Redraw is Unpack, over a value that the form has been unpacked to before. scratch is working memory.
func (f *Form) Redraw(r Ref, words []int64, tail []byte, scratch *[]byte) (changed bool) {
	differs := redraw(r, f.drawn, words)
	if len(f.seqs) > 0 {
		differs |= f.redrawSeqs(r, tail, scratch)
	}
	return differs != 0
}

// Reblend is Redraw, but sets the fields that blend to a fraction of the way from one image's words to
// another's. The layout must be one that BlendsNumbersOnly.
func (f *Form) Reblend(r Ref, words []int64, tail []byte, scratch *[]byte, a, b []int64, fraction float64) (changed bool) {
	differs := f.redrawSeqs(r, tail, scratch) | redraw(r, f.drawn[f.blending:], words)
	for i := range f.blending {
		s := &f.drawn[i]
		switch p, from, to := unsafe.Add(r.p, s.offset), a[s.word], b[s.word]; {
		case uint64(from-s.safe.lo) >= s.safe.count || uint64(to-s.safe.lo) >= s.safe.count || fraction > 1:
			differs |= s.replace(p, s.clamp(s.between(s.raw(from), s.raw(to), fraction)))
		case s.kind == Float32:
			differs |= blendSteps((*float32)(p), from, to, s.perUnit, fraction)
		default:
			differs |= blendSteps((*float64)(p), from, to, s.perUnit, fraction)
		}
	}
	return differs != 0
}

// blendSteps is all that blending comes to for a float with a step, away from its bounds.
func blendSteps[F float32 | float64](p *F, from, to int64, perUnit, fraction float64) (differs int64) {
	x, y := float64(F(float64(from)/perUnit)), float64(F(float64(to)/perUnit))
	v := F(x + float64((y-x)*fraction))
	if *p != v {
		differs = 1
	}
	*p = v
	return differs
}

// BlendsNumbersOnly reports whether nothing in the layout blends by a Lerp method or inside a sequence.
func (l *Layout) BlendsNumbersOnly() bool { return l.numbersOnly }

// A drawnField is a field with what it takes to store it at hand.
type drawnField struct {
	Field
	word   int
	lo, hi int64
	bytes  uint8 // its size, if a word within those bounds can be stored as it is; otherwise 0

	// For a float that blendSteps suits: the words that it does, and the steps in a unit.
	safe struct {
		lo    int64
		count uint64
	}
	perUnit float64
}

// safeSteps is how far from zero a float32 still tells steps apart, so that rounding cannot carry it over a bound.
const safeSteps = 1 << 21

func (f *Form) planDrawing() {
	for i, field := range f.Fields {
		s := drawnField{Field: field, word: i, lo: field.lo, hi: field.hi}
		if k := field.kind; !field.rounded && !k.float() && !k.wide() && k != Int {
			s.bytes = uint8(field.width)
		}
		if step := field.Tag.Step; field.rounded && field.kind.float() && !field.Tag.Has(Wrap) && step < 1 && step > 1e-20 {
			lo, hi := max(field.qlo, -safeSteps)+2, min(field.qhi, safeSteps)-1
			s.safe.lo, s.safe.count, s.perUnit = lo, uint64(max(hi, lo)-lo), 1/step
		}
		f.drawn = append(f.drawn, s)
		if field.blends {
			f.drawn[i], f.drawn[f.blending] = f.drawn[f.blending], s
			f.blending++
		}
	}
}

// redraw stores some fields, and returns 0 if they were so already.
func redraw(r Ref, fields []drawnField, words []int64) (differs int64) {
	for i := range fields {
		s := &fields[i]
		p, word := unsafe.Add(r.p, s.offset), words[s.word]
		switch v := min(max(word, s.lo), s.hi); s.bytes {
		case 1:
			differs, *(*int8)(p) = differs|int64(*(*int8)(p)^int8(v)), int8(v)
		case 2:
			differs, *(*int16)(p) = differs|int64(*(*int16)(p)^int16(v)), int16(v)
		case 4:
			differs, *(*int32)(p) = differs|int64(*(*int32)(p)^int32(v)), int32(v)
		case 8:
			differs, *(*int64)(p) = differs|(*(*int64)(p)^v), v
		default:
			differs |= s.replace(p, s.raw(word))
		}
	}
	return differs
}

// replace is redraw for one raw value.
func (f *Field) replace(p unsafe.Pointer, raw int64) int64 {
	was := load(f.kind, p)
	store(f.kind, p, raw)
	if bits.UintSize == 32 {
		raw = load(f.kind, p) // store clamps what an int or a uint cannot hold
	}
	return was ^ raw
}

func (f *Form) redrawSeqs(r Ref, tail []byte, scratch *[]byte) (differs int64) {
	for _, q := range f.seqs {
		var section []byte
		section, tail = NextSection(tail)
		*scratch = q.append((*scratch)[:0], r)
		if !bytes.Equal(*scratch, section) {
			q.unpack(section, r)
			differs = 1
		}
	}
	return differs
}
