package delta

import (
	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/view/history"
)

// An Encoder codes each row once for each pair of baselines that clients have, and
// lends the bits to any number of Senders, one at a time. Encoders change nothing
// that they share, so several may work on one snapshot at once.
type Encoder struct {
	note     bits.Writer
	store    *history.Store
	snapshot uint64

	heads  []int32 // by row slot: its newest code, which is stale unless it names that slot
	codes  []code
	arena  bits.Writer
	caches [maxCaches]codeCache

	coder      rowCoder
	short      shortCoder
	wide       wideCoder
	ratioCache ratioCache

	// Scratch for the Sender at work.
	batch      [batchSize + 1]shortCode
	rows       []*history.Row
	ops        bits.Writer
	pieces     []Piece
	entries    []entry
	candidates []candidate
}

// A code is a row's operation, and the bits that follow it.
type code struct {
	bits   uint64 // if there are at most bits.MaxRun; otherwise where they start in the arena
	length int32
	slot   int32
	next   int32 // the row's previous code, or -1
	op     int16
	key    codeKey
}

type codeKey struct {
	model uint16
	ages  ages
}

// NewEncoder returns an encoder of a store's rows.
func NewEncoder(s *history.Store) *Encoder { return &Encoder{store: s} }

func (e *Encoder) begin(snapshot uint64) {
	if snapshot != e.snapshot {
		e.snapshot, e.codes = snapshot, e.codes[:0]
		e.arena.Reset()
	}
	if n := len(e.store.Slots); len(e.heads) < n {
		e.heads = append(e.heads, make([]int32, n-len(e.heads))...)
	}
}

// code returns a row's code, which is valid until the next call.
func (e *Encoder) code(m *Model, lane int, r *history.Row, a ages) *code {
	key, first := codeKey{m.serial, a}, e.heads[r.Slot]
	if int(first) >= len(e.codes) || e.codes[first].slot != r.Slot {
		first = -1
	}
	for i := first; i >= 0; i = e.codes[i].next {
		if e.codes[i].key == key {
			return &e.codes[i]
		}
	}
	e.heads[r.Slot] = int32(len(e.codes))
	e.codes = append(e.codes, code{})
	c := &e.codes[len(e.codes)-1]
	c.slot, c.next, c.key = r.Slot, first, key
	l, lm, start := e.store.Lanes[lane], m.lanes[lane], e.arena.Len()
	if a.last == 0 {
		c.op = opFresh
		writeFresh(&e.arena, l, lm, r.Version(e.snapshot))
	} else {
		e.wide.aim(lm, e.store.Cadence, e.snapshot, a)
		c.op = int16(e.wide.code(&e.arena, l, r))
	}
	if c.op == opExtra {
		var b basis
		v := r.Version(e.snapshot)
		e.ratioCache.basis(&b, e.store.Cadence, r, e.snapshot, a)
		e.coder.write(&e.arena, l, lm, e.coder.opFor(lm, v, &b), v, &b)
	}
	e.keep(c, start)
	return c
}

// oversizeCode returns a row's code against its version from a snapshot: how long
// ago that was, and then an operation and a row as usual.
func (e *Encoder) oversizeCode(m *Model, lane int, r *history.Row, sent uint64) *code {
	e.codes = append(e.codes, code{slot: -1, op: opOversize})
	c, start, lm := &e.codes[len(e.codes)-1], e.arena.Len(), m.lanes[lane]
	v, b := r.Version(e.snapshot), still(r.Version(sent))
	op := e.coder.opFor(lm, v, &b)
	e.arena.Wide(e.snapshot - sent)
	lm.ops.Write(&e.arena, op)
	if op != opRun {
		e.coder.write(&e.arena, e.store.Lanes[lane], lm, op, v, &b)
	}
	e.keep(c, start)
	return c
}

// keep gives c the bits of the arena from start on.
func (e *Encoder) keep(c *code, start int) {
	c.bits, c.length = uint64(start), int32(e.arena.Len()-start)
	if c.length <= bits.MaxRun {
		c.bits = e.arena.Tail(start)
	}
}

// splice writes a code's operation and bits.
func (e *Encoder) splice(w *bits.Writer, m *laneModel, c *code) {
	word, n := m.ops.Word(int(c.op))
	switch length := uint(c.length); {
	case n+length <= bits.MaxRun:
		w.Write(word|c.bits<<n, n+length)
	case length <= bits.MaxRun:
		w.Write(word, n)
		w.Write(c.bits, length)
	default:
		w.Write(word, n)
		w.Splice(e.arena.Bytes(), int(c.bits), int(c.length))
	}
}
