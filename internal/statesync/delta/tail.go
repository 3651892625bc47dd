package delta

import (
	"encoding/binary"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/schema"
)

// Each section of a tail is written as its change from the baseline's: the change
// in size (Int), how many elements the old ones have moved by (Int), and then
// edits until it is whole. An edit is a kind in 2 bits and a length less one (Wide).
const (
	keep    = iota // bytes from the baseline, or zeros beyond it
	literal        // bytes that follow
	repeat         // bytes from one element back
	rest           // keep, to the end; it has no length

	// minRun is the shortest keep or repeat that pays for breaking a literal.
	minRun = 3
	// maxShift is the furthest that elements are looked for. A queue that takes one in
	// each tick, such as a snake's body, moves by a round trip's worth of ticks.
	maxShift = 128
	// Beyond nearShift, the search stops once a run of sureRun elements is found.
	nearShift, sureRun = 2, 8
)

// shifted is a baseline whose bytes have moved up by some number.
type shifted struct {
	base []byte
	by   int
}

func (s shifted) at(i int) byte {
	i -= s.by
	if i >= 0 && i < len(s.base) {
		return s.base[i]
	}
	return 0
}

// match returns how many bytes of b from i on are as in the baseline.
func (s shifted) match(b []byte, i int) int {
	n := i
	for n >= s.by && n+8 <= min(len(b), len(s.base)+s.by) &&
		binary.LittleEndian.Uint64(b[n:]) == binary.LittleEndian.Uint64(s.base[n-s.by:]) {
		n += 8
	}
	for n < len(b) && b[n] == s.at(n) {
		n++
	}
	return n - i
}

func writeTail(w *bits.Writer, f *schema.Form, base, tail []byte) {
	for i := range f.Sections() {
		var old, section []byte
		old, base = schema.NextSection(base)
		section, tail = schema.NextSection(tail)
		q, stride := f.Section(i)
		stride = max(stride, 1)
		shift := 0
		if q.Kind == schema.Slice {
			shift = bestShift(old, section, stride)
		}
		w.Wide(bits.Zigzag(int64(len(section) - len(old))))
		w.Int(int64(shift))
		writeEdits(w, shifted{old, shift * stride}, section, stride)
	}
}

// bestShift returns the move of a slice's elements that leaves the longest run
// unchanged in its middle.
func bestShift(old, b []byte, stride int) (best int) {
	middle := len(b) / 2
	longest, sure := shifted{old, 0}.match(b, middle), min(len(b)-middle, sureRun*stride)
	for by := 1; by <= min(maxShift, len(old)/stride) && (by <= nearShift || longest < sure); by++ {
		for _, shift := range [...]int{-by, by} {
			if n := (shifted{old, shift * stride}).match(b, middle); n > longest+stride {
				best, longest = shift, n
			}
		}
	}
	return best
}

func writeEdits(w *bits.Writer, old shifted, b []byte, stride int) {
	edit := func(kind uint64, n int) {
		w.Write(kind, 2)
		w.Wide(uint64(n - 1))
	}
	done := 0
	flush := func(to int) {
		if to > done {
			edit(literal, to-done)
			w.Raw(b[done:to])
		}
	}
	for i := 0; i < len(b); {
		kind, n := uint64(keep), old.match(b, i)
		if i+n == len(b) {
			flush(i)
			w.Write(rest, 2)
			return
		}
		if i >= stride {
			if k := (shifted{b, stride}).match(b, i); k > n {
				kind, n = repeat, k
			}
		}
		if n < minRun {
			i++
			continue
		}
		flush(i)
		edit(kind, n)
		i += n
		done = i
	}
	flush(len(b))
}

// readSection appends section i of a tail to out, and returns the rest of base.
func readSection(r *bits.Reader, out, base []byte, f *schema.Form, i int) (_, _ []byte) {
	old, base := schema.NextSection(base)
	_, stride := f.Section(i)
	stride = max(stride, 1)
	size := r.Within(uint64(int64(len(old))+bits.Unzigzag(r.Wide())), f.MaxTail()-len(out)-4)
	from := shifted{old, int(bits.Unzigzag(uint64(r.Count(2*maxShift)))) * stride}
	out = binary.LittleEndian.AppendUint32(out, uint32(size))
	for start := len(out); len(out)-start < size && !r.Failed(); {
		at := len(out) - start
		kind, n := r.Read(2), size-at
		if kind != rest {
			n = r.Within(r.Wide(), n-1) + 1
		}
		switch {
		case kind == literal:
			out = r.Raw(out, n)
		case kind == repeat && at < stride:
			r.Fail()
		case kind == repeat:
			for range n {
				out = append(out, out[len(out)-stride])
			}
		case at >= from.by && at+n <= len(old)+from.by:
			out = append(out, old[at-from.by:][:n]...)
		default:
			for k := range n {
				out = append(out, from.at(at+k))
			}
		}
	}
	return out, base
}
