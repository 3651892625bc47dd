package delta

import (
	"slices"

	"github.com/entrain/entrain/internal/bits"
)

const (
	// maxRowBits is the most that a row may take in a piece. A larger one is an oversize row.
	maxRowBits = 800 * 8
	// margin is room for all that may have to follow the last row of a piece, or
	// precede the first: keys, a mask, an ID and a few operations.
	margin = 56 * 8
)

// Limits bound a snapshot, in bits.
type Limits struct {
	First, Rest int // of its first piece, and of each other, which must hold maxRowBits and two margins
	Budget      int // of all of them, as far as what a client predicts allows
}

// Write codes the snapshot. The pieces are valid until the encoder is used again.
// It also reports whether the budget left something out.
func (s *Sender) Write(e *Encoder, lim Limits) (pieces []Piece, limited bool) {
	e.begin(s.snapshot)
	if s.awaited.left > 0 {
		s.countAwaited()
	}
	w := writer{Sender: s, e: e, lim: lim, tick: s.store.Cadence.Tick(s.snapshot)}
	// Most snapshots fit, so they are simply tried, unless the last did not.
	if s.deferred+s.shift == s.snapshot || len(s.oversize) > 0 || !w.run() {
		limited = s.prioritize(e, lim.Budget)
		w.lim.Budget = 1 << 30
		w.run()
	}
	for i := 0; s.assuming && i < len(e.pieces); i++ {
		s.assumed.add(s.snapshot, e.pieces[i].Range)
	}
	return e.pieces, limited
}

// A writer cuts one snapshot into pieces.
type writer struct {
	*Sender
	e    *Encoder
	lim  Limits
	tick uint64

	spent     int // in finished pieces
	room      int // for the operations of the open segment
	baselines uint64
	lane      int // that the operations are in
	lastAdd   Key

	// Rows that all get the same operation, not yet written.
	runOp, runLane, runLength int
}

// run writes all the pieces, or gives up if they exceed the budget or a row is too large.
func (w *writer) run() bool {
	w.e.pieces, w.spent = w.e.pieces[:0], 0
	w.openPiece(Key{})
	from, lane, next := Key{}, 0, 0
	for _, seg := range w.segments {
		w.baselines = seg.baselines
		if from != (Key{}) {
			if w.space() < margin {
				w.closePiece(from)
				w.openPiece(from)
			} else {
				w.piece().Bits.Flag(true)
			}
		}
		w.openSegment(from)
		for ; lane < len(w.lanes) && lane <= seg.hi.Lane; lane, next = lane+1, 0 {
			entries := w.lanes[lane][next:]
			n := countBefore(lane, entries, seg.hi)
			if !w.span(span{lane, next, entries[:n], seg.baselines}) {
				return false
			}
			if lane == seg.hi.Lane {
				next += n
				break
			}
		}
		w.closeSegment(seg.hi)
		from = seg.hi
	}
	w.closePiece(endKey)
	return w.spent <= w.lim.Budget
}

// span writes the entries of one lane in the open segment. It passes over those that are asleep, if it can.
func (w *writer) span(sp span) bool {
	sparse, awake := w.sparsePrefix(sp)
	next := 0
	for _, position := range awake {
		i := int(position) - sp.first
		if !w.hit(sp.lane, sp.entries[next:i]) || !w.entry(sp.lane, &sp.entries[i]) {
			return false
		}
		next = i + 1
	}
	steady := w.steady[sp.lane]
	return w.hit(sp.lane, sp.entries[next:sparse]) && w.entries(sp.lane, sp.entries[sparse:], steady[min(sp.first+sparse, len(steady)):])
}

// hit writes entries that hit their guess.
func (w *writer) hit(lane int, entries []entry) (ok bool) {
	if len(entries) == 0 {
		return true
	}
	if w.runOp == opRun && w.runLane == lane {
		w.runLength += len(entries)
		return true
	}
	ok = w.startRun(Key{lane, entries[0].id}, opRun)
	w.runLength = len(entries)
	return ok
}

// entries writes those of one lane in the open segment, given the slots of any that are steady.
func (w *writer) entries(lane int, entries []entry, steady []int32) bool {
	if len(entries) == 0 {
		return true
	}
	if len(w.model.lanes[lane].masks) > 0 { // no row has a short code
		for i := range entries {
			if !w.entry(lane, &entries[i]) {
				return false
			}
		}
		return true
	}
	p := w.e.codeCache(w.model, agesIn(w.baselines))
	if p != nil {
		w.e.fill(p, w.model.lanes[lane], lane, entries)
	}
	for batch := range slices.Chunk(entries, batchSize) {
		if !w.batch(lane, batch, w.e.gather(p, batch, steady)) {
			return false
		}
		steady = steady[min(len(batch), len(steady)):]
	}
	return true
}

// batch writes entries, given the codes that were gathered for them.
func (w *writer) batch(lane int, entries []entry, codes []shortCode) bool {
	for next, ok := 0, true; ok; next++ {
		if w.runOp == opRun && w.runLane == lane || w.runLength == 0 && w.lane == lane {
			codes = w.fastPath(lane, codes, next)
			next = codes[0].index()
		}
		switch c := codes[0]; {
		case next == len(entries):
			return true
		case next < c.index():
			ok = w.startRun(Key{lane, entries[next].id}, opRun)
		case c&long == long:
			ok, codes = w.entry(lane, &entries[next]), codes[1:]
		default:
			ok, codes = w.begin(Key{lane, entries[next].id}, int(c.length()), true), codes[1:]
			w.e.ops.Write(c.bits(), c.length())
		}
	}
	return false
}

// fastPath writes the entries from index next on, until a code is long, follows a long run
// or does not fit. It returns the codes from that one on, with the run before it open.
func (w *writer) fastPath(lane int, codes []shortCode, next int) []shortCode {
	runs, room := &w.model.lanes[lane].runs, uint(max(w.room, 0))
	if w.lane != lane { // no row can be written before the lane has been entered
		room = 0
	}
	out, buf := w.e.ops.Reserve(w.room/8 + 32)
	done, runFrom := 0, next-w.runLength
	for _, c := range codes {
		run := uint(c.index() - runFrom)
		if run >= shortRuns {
			break
		}
		before := runs[run]
		length := c.length() + uint(before.length)
		if length > bits.MaxRun || out.Len()+length > room {
			break
		}
		out = out.Put(buf, uint64(before.bits)|c.bits()<<(before.length&63), length)
		done, runFrom = done+1, c.index()+1
	}
	w.e.ops.Commit(out)
	w.runOp, w.runLane, w.runLength = opRun, lane, codes[done].index()-runFrom
	return codes[done:]
}

// entry writes any entry.
func (w *writer) entry(lane int, x *entry) bool {
	k, inList := Key{lane, x.id}, listed(x.present, w.baselines)
	if x.state != send {
		return w.other(lane, x, inList)
	}
	var c *code
	if row, a := w.store.Slots[x.slot], x.ages(w.baselines); a.last == 0 || !a.resting(row, w.snapshot) {
		c = w.e.code(w.model, lane, row, a)
	}
	switch {
	case c != nil && c.op != opRun:
		if c.length > maxRowBits || !w.begin(k, int(c.length), inList) {
			return false
		}
		w.e.splice(&w.e.ops, w.model.lanes[lane], c)
	case w.runOp == opRun && w.runLane == lane:
		w.runLength++
	default:
		return w.startRun(k, opRun)
	}
	return true
}

// other writes an entry that is not simply sent.
func (w *writer) other(lane int, x *entry, inList bool) bool {
	k, op := Key{lane, x.id}, opRemove
	switch x.state {
	case sendOversize:
		c := w.e.oversizeCode(w.model, lane, w.store.Slots[x.slot], w.oversize[k].snapshot)
		w.begin(k, int(c.length), inList)
		w.e.splice(&w.e.ops, w.model.lanes[lane], c)
		return true
	case hold:
		op = opDefer
		if !inList {
			w.begin(k, 0, false)
			w.model.lanes[lane].ops.Write(&w.e.ops, opDefer)
			return true
		}
	}
	if inList && w.runOp == op && w.runLane == lane {
		w.runLength++
		return true
	}
	return !inList || w.startRun(k, op)
}

func (w *writer) startRun(k Key, op int) bool {
	if w.runOp == opRun && w.runLane != k.Lane {
		w.runLength = 0 // leaving the lane says as much
	}
	ok := w.makeRoom(k, 0)
	w.runOp, w.runLane, w.runLength = op, k.Lane, 1
	return ok
}

// begin readies the operations for the row at k, whose own take so many bits.
func (w *writer) begin(k Key, length int, inList bool) bool {
	if w.runOp == opRun && w.runLane != k.Lane {
		w.runLength = 0
	}
	ok := w.makeRoom(k, length)
	if w.lane != k.Lane {
		w.enter(k.Lane)
	}
	if !inList {
		w.model.lanes[k.Lane].ops.Write(&w.e.ops, opAdd)
		if w.lastAdd.Lane != k.Lane {
			w.lastAdd.ID = 0
		}
		writeID(&w.e.ops, k.ID, w.lastAdd.ID, w.tick)
		w.lastAdd = k
	}
	return ok
}

// makeRoom ends the run before k, and the piece too unless so many more bits fit.
func (w *writer) makeRoom(k Key, length int) bool {
	if w.e.ops.Len()+length <= w.room {
		w.flush()
		return true
	}
	w.closeSegment(k)
	w.closePiece(k)
	w.openPiece(k)
	w.openSegment(k)
	return w.spent <= w.lim.Budget
}

func (w *writer) flush() {
	if n := uint64(w.runLength); n > 0 {
		if w.lane != w.runLane {
			w.enter(w.runLane)
		}
		if m := w.model.lanes[w.lane]; w.runOp == opRun {
			w.e.ops.Write(m.run(n))
		} else {
			m.ops.Write(&w.e.ops, w.runOp)
			w.e.ops.Wide(n - 1)
		}
	}
	w.runOp, w.runLength = 0, 0
}

func (w *writer) enter(lane int) {
	w.model.lanes[w.lane].ops.Write(&w.e.ops, opLane)
	w.e.ops.Uint(uint64(lane - w.lane - 1))
	w.lane = lane
}

func (w *writer) piece() *Piece { return &w.e.pieces[len(w.e.pieces)-1] }

// space returns the bits left in the open piece, less the margin.
func (w *writer) space() int {
	limit := w.lim.Rest
	if len(w.e.pieces) == 1 {
		limit = w.lim.First
	}
	return limit - w.piece().Bits.Len() - margin
}

func (w *writer) openPiece(lo Key) {
	if n := len(w.e.pieces); n < cap(w.e.pieces) {
		w.e.pieces = w.e.pieces[:n+1]
	} else {
		w.e.pieces = append(w.e.pieces, Piece{})
	}
	p := w.piece()
	p.Lo = lo
	p.Bits.Reset()
	p.Bits.Write(w.modelID, 2)
	p.Bits.Uint(uint64(w.depth()))
	writeKey(&p.Bits, lo, Key{}, w.tick)
}

func (w *writer) closePiece(hi Key) {
	p := w.piece()
	p.Hi = hi
	if hi != endKey {
		p.Bits.Flag(false)
	}
	w.spent += p.Bits.Len()
}

func (w *writer) openSegment(lo Key) {
	writeBaselines(&w.piece().Bits, w.baselines, w.depth())
	w.e.ops.Reset()
	w.room, w.lane, w.lastAdd, w.runOp, w.runLength = w.space(), lo.Lane, Key{}, 0, 0
}

func (w *writer) closeSegment(hi Key) {
	if w.runOp != opRun {
		w.flush()
	}
	p := &w.piece().Bits
	writeKey(p, hi, endKey, w.tick)
	if p.Flag(w.e.ops.Len() > 0) {
		p.Append(&w.e.ops)
		w.model.lanes[w.lane].ops.Write(p, opEnd)
	}
}
