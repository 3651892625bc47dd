package schema

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// A Form is the part of a layout that some audience gets, at some precision. It
// turns a value into an image: a word for each scalar, and a tail of bytes that
// holds each sequence as a four-byte size and then the sequence as Append writes it.
type Form struct {
	Fields   []Field
	MaxBytes int // the most that Append writes, or a number above any limit

	seqs     []formSeq
	minBytes int
	dense    bool  // Append writes just what is in memory
	runs     []run // if what Append writes for the fields is what is in memory: those stretches of it
	omitted  []*Scalar
	emptied  []*Seq

	drawn    []drawnField
	blending int // how many of those blend, which are the first
}

// A Field is a scalar in a form.
type Field struct {
	*Scalar
	offset  uintptr // the scalar's, to save the hot loops a load
	kind    Kind
	rounded bool
	width   int // in Append's encoding
}

type run struct{ offset, size uintptr }

type formSeq struct {
	*Seq
	elem *Form
}

// Form returns the form that leaves out what has one of the hidden tags, and
// that rounds to steps unless it is exact.
func (l *Layout) Form(hidden Flags, exact bool) *Form {
	const tooLarge = 1 << 30
	f := &Form{dense: true}
	for _, s := range l.Scalars {
		if s.Tag.Has(hidden) {
			f.omitted = append(f.omitted, s)
			continue
		}
		field := Field{s, s.offset, s.Kind, !exact && s.Tag.Has(Step), kinds[s.Kind].width}
		if field.rounded {
			field.width = 8
			if s.qlo >= math.MinInt32 && s.qhi <= math.MaxInt32 {
				field.width = 4
			}
		}
		f.dense = f.dense && !field.rounded && s.offset == uintptr(f.minBytes) && s.Kind != Bool && s.Kind != Int && s.Kind != Uint
		f.minBytes += field.width
		f.Fields = append(f.Fields, field)
	}
	most := int64(f.minBytes)
	for _, q := range l.Seqs {
		if q.Tag.Has(hidden) {
			f.emptied = append(f.emptied, q)
			continue
		}
		elem := q.Elem.Form(hidden, exact)
		f.seqs = append(f.seqs, formSeq{q, elem})
		most = min(tooLarge, most+4+int64(q.Max)*int64(max(1, elem.MaxBytes)))
	}
	f.MaxBytes = int(most)
	f.planRuns()
	f.planDrawing()
	f.dense = f.dense && len(l.Seqs) == 0 && uintptr(f.minBytes) == l.size && littleEndian
	return f
}

func (f *Form) planRuns() {
	for _, field := range f.Fields {
		switch n := len(f.runs); {
		case field.rounded || field.kind == Int || field.kind == Uint || !littleEndian:
			f.runs = nil
			return
		case n > 0 && f.runs[n-1].offset+f.runs[n-1].size == field.offset:
			f.runs[n-1].size += uintptr(field.width)
		default:
			f.runs = append(f.runs, run{field.offset, uintptr(field.width)})
		}
	}
}

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// Sections returns the number of sequences in a tail.
func (f *Form) Sections() int { return len(f.seqs) }

// Section returns the ith sequence of a tail, and the bytes that each of its
// elements takes at least.
func (f *Form) Section(i int) (q *Seq, stride int) { return f.seqs[i].Seq, f.seqs[i].elem.minBytes }

// MaxTail returns the greatest size of a tail.
func (f *Form) MaxTail() int { return f.MaxBytes + 4*len(f.seqs) }

func (f *Field) get(r Ref) int64 {
	raw := load(f.kind, unsafe.Add(r.p, f.offset))
	if f.rounded {
		return f.round(raw)
	}
	return raw
}

// raw returns the raw value, within bounds, that any word stands for.
func (f *Field) raw(word int64) int64 {
	if f.rounded {
		word = f.expand(word)
	}
	return f.clamp(word)
}

func (f *Field) set(r Ref, word int64) { store(f.kind, unsafe.Add(r.p, f.offset), f.raw(word)) }

// Pack writes the image of the sanitized value at r to words and the end of tail.
func (f *Form) Pack(words []int64, tail []byte, r Ref) []byte {
	words = words[:len(f.Fields)]
	for i := range f.Fields {
		field := &f.Fields[i]
		word := load(field.kind, unsafe.Add(r.p, field.offset))
		if field.rounded {
			word = field.round(word)
		}
		words[i] = word
	}
	return f.PackTail(tail, r)
}

// PackTail is Pack for the tail alone.
func (f *Form) PackTail(tail []byte, r Ref) []byte {
	for _, q := range f.seqs {
		start := len(tail) + 4
		tail = q.append(append(tail, 0, 0, 0, 0), r)
		binary.LittleEndian.PutUint32(tail[start-4:], uint32(len(tail)-start))
	}
	return tail
}

// NextSection splits the first section off a tail. A malformed tail has only
// empty ones.
func NextSection(tail []byte) (section, rest []byte) {
	if len(tail) < 4 || uint64(binary.LittleEndian.Uint32(tail)) > uint64(len(tail)-4) {
		return nil, nil
	}
	end := 4 + int(binary.LittleEndian.Uint32(tail))
	return tail[4:end], tail[end:]
}

// Unpack overwrites the value at r from an image. What the form leaves out becomes
// zero. Any image gives a value within bounds.
func (f *Form) Unpack(r Ref, words []int64, tail []byte) {
	for i := range f.Fields {
		f.Fields[i].set(r, words[i])
	}
	for _, q := range f.seqs {
		var section []byte
		section, tail = NextSection(tail)
		q.unpack(section, r)
	}
	f.omit(r)
}

func (q formSeq) unpack(section []byte, r Ref) {
	if _, ok := q.read(section, r); !ok {
		q.empty(r)
	}
}

func (f *Form) omit(r Ref) {
	for _, s := range f.omitted {
		store(s.Kind, r.add(s.offset).p, 0)
	}
	for _, q := range f.emptied {
		q.empty(r)
	}
}

// Near reports whether the words of two exact images differ by less than half a
// step, and not at all where there is no step.
func (f *Form) Near(a, b []int64) bool {
	for i := range f.Fields {
		s := f.Fields[i].Scalar
		if a[i] != b[i] && !(math.Abs(s.arc(s.Float(a[i]), s.Float(b[i]))) < s.Tag.Step/2) {
			return false
		}
	}
	return true
}
