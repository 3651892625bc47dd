package delta

import (
	mathbits "math/bits"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// A segmentReader applies one segment's operations to the store.
type segmentReader struct {
	*Receiver
	Range
	r                     *bits.Reader
	model                 *Model
	snapshot, floor, tick uint64
	baselines             uint64

	index   int // of the lane
	lane    *history.Lane
	codes   *laneModel
	rows    []*history.Row // of the lane, in range and not yet passed
	end     int            // the position after those
	lastAdd core.ID

	extrapolator extrapolator // from the two newest baselines
	both         uint64       // a mask of those, as of the snapshot before this

	overtaken bool // by an oversize row, so that a value could not be stored or a baseline is gone
}

func (s *segmentReader) run() {
	if len(s.store.Lanes) == 0 {
		s.r.Skip(1)
		return
	}
	s.enter(s.Lo.Lane)
	for more := s.r.Flag(); more && !s.r.Failed(); {
		switch op := s.codes.ops.Read(s.r); {
		case op < opRun:
			if !s.fastPath(op) {
				s.change(s.next(), op)
			}
		case op == opExtra:
			s.change(s.next(), op)
		case op < opRun+runClasses:
			class := uint(op - opRun)
			s.hit(int(1<<class | s.r.Read(class)))
		case op == opDefer || op == opRemove:
			for n := s.r.Wide() + 1; n > 0 && !s.r.Failed(); n-- {
				s.apply(s.next(), op)
			}
		case op == opAdd:
			row := s.add()
			s.apply(row, s.codes.ops.Read(s.r))
		case op == opLane:
			s.skipTo(s.index + 1 + s.r.Count(s.lastLane()-s.index-1))
		case op == opEnd:
			more = false
		default:
			s.apply(s.next(), op)
		}
	}
	s.skipTo(s.lastLane())
	s.leave()
}

func (s *segmentReader) lastLane() int { return min(s.Hi.Lane, len(s.store.Lanes)-1) }

func (s *segmentReader) enter(lane int) {
	s.index, s.lane, s.codes, s.lastAdd = lane, s.store.Lanes[lane], s.model.lanes[lane], 0
	s.rows, s.added = s.lane.Rows, s.added[:0]
	s.row.start(s.lane)
	s.lane.Open(s.snapshot, s.floor)
	s.overtaken = s.overtaken || s.lane.Floor()+uint64(mathbits.Len64(s.baselines>>1)) > s.snapshot
	a := agesIn(s.baselines)
	s.extrapolator = newExtrapolator(s.lane, s.codes, s.snapshot, a, ratioOf(s.store.Cadence, s.snapshot, a))
	s.both = (1<<a.last | 1<<a.before) >> 1
	if lane == s.Hi.Lane {
		end, _ := s.lane.Search(s.Hi.ID)
		s.rows = s.rows[:end]
	}
	s.end = len(s.rows)
	if lane == s.Lo.Lane {
		start, _ := s.lane.Search(s.Lo.ID)
		s.rows = s.rows[start:]
	}
}

// hit takes the next n rows of the list to have hit their guesses.
func (s *segmentReader) hit(n int) {
	for ; n > 0 && !s.r.Failed(); n-- {
		if !s.fastPath(opRun) {
			if slept := s.passSleepers(n); slept > 0 {
				n -= slept - 1
			} else {
				s.change(s.next(), opRun)
			}
		}
	}
}

// passSleepers passes up to n rows, as long as they are asleep, and returns how many. Such rows are
// in the list of any baseline, and a hit tells them nothing that the coverage will not.
func (s *segmentReader) passSleepers(n int) int {
	if !s.seek(^core.ID(0)) || !s.rows[0].Asleep() {
		return 0
	}
	at := s.end - len(s.rows)
	n = min(n, len(s.rows), s.lane.NextAwake(at)-at)
	s.rows = s.rows[n:]
	return n
}

// leave takes the rest of the lane to have hit its guesses.
func (s *segmentReader) leave() {
	for len(s.rows) > 0 && !s.r.Failed() {
		if !s.fastPath(opRun) && s.passSleepers(len(s.rows)) == 0 && len(s.rows) > 0 {
			s.change(s.next(), opRun)
		}
	}
	s.lane.Merge(s.added)
	s.added = s.added[:0]
}

func (s *segmentReader) skipTo(lane int) {
	for s.index < min(lane, s.lastLane()) {
		s.leave()
		s.enter(s.index + 1)
	}
}

// seek passes the rows before an ID that are not in the list, and reports whether
// it stopped at one that is.
func (s *segmentReader) seek(before core.ID) bool {
	for ; len(s.rows) > 0 && s.rows[0].ID < before; s.rows = s.rows[1:] {
		row := s.rows[0]
		if row.Asleep() && s.baselines != 0 || listed(s.past(row, row.Present), s.baselines) {
			return true
		}
		row.Wake()
		s.mark(row, &row.Absent)
		s.absent[s.index] = true
	}
	return false
}

// past returns one of a row's masks with bit 0 standing for this snapshot. A row
// is ahead of it only if an oversize row has overtaken the piece.
func (s *segmentReader) past(row *history.Row, mask uint64) uint64 {
	if row.At > s.snapshot {
		return mask >> (row.At - s.snapshot)
	}
	return mask & (1<<63 - 1) << (s.snapshot - row.At)
}

// mark sets this snapshot's bit in one of a row's masks.
func (s *segmentReader) mark(row *history.Row, mask *uint64) {
	if row.At < s.snapshot {
		row.Advance(s.snapshot)
	}
	*mask |= 1 << (row.At - s.snapshot)
}

// next returns the next row of the list, or fails and returns nil.
func (s *segmentReader) next() *history.Row {
	if !s.seek(^core.ID(0)) {
		s.r.Fail()
		return nil
	}
	return s.take()
}

// take passes the first of the rows, and returns it awake.
func (s *segmentReader) take() *history.Row {
	row := s.rows[0]
	s.rows = s.rows[1:]
	row.Wake()
	return row
}

// add reads an ID and returns its row, or fails and returns nil.
func (s *segmentReader) add() *history.Row {
	id := readID(s.r, s.lastAdd, s.tick)
	k := Key{s.index, id}
	if id <= s.lastAdd || k.less(s.Lo) || !k.less(s.Hi) || !s.mayHold(s.lane, id) || s.seek(id) {
		s.r.Fail()
		return nil
	}
	s.lastAdd = id
	if len(s.rows) > 0 && s.rows[0].ID == id {
		return s.take()
	}
	if _, passed := s.lane.Search(id); passed {
		s.r.Fail()
		return nil
	}
	s.added = append(s.added, s.store.NewRow(s.lane, id, s.snapshot))
	return s.added[len(s.added)-1]
}

// fastPath is a quicker change for the next row, if like most it is plain, was told of
// in the last snapshot, and has two recent baselines. Otherwise it reports false.
func (s *segmentReader) fastPath(op int) bool {
	if len(s.rows) == 0 || !s.extrapolator.quick {
		return false
	}
	row := s.rows[0]
	if row.Asleep() || row.Known&s.both != s.both || !row.Follow(s.snapshot) {
		return false
	}
	s.rows = s.rows[1:]
	if op == opRun && row.Last <= s.extrapolator.before {
		return true
	}
	g, words := &s.extrapolator, history.NarrowAt(s.row.Words, 0)
	g.guess(words, s.lane.Narrow(row.RecentPlace(g.last)), s.lane.Narrow(row.RecentPlace(g.before)))
	if op != opRun {
		s.row.readMasked(s.r, s.codes.fields, 0, uint(op), 0)
		if s.r.Failed() {
			row.Known &^= 1
			return true
		}
	}
	row.Revise(s.snapshot, words)
	return true
}

// change reads a row against its baselines.
func (s *segmentReader) change(row *history.Row, op int) {
	if row == nil {
		return
	}
	a := agesIn(s.past(row, row.Known) & s.baselines)
	switch {
	case a.last == 0 || row.Empty():
		s.r.Fail()
	case op == opRun && a.resting(row, s.snapshot):
		s.mark(row, &row.Present)
		row.Known |= 1 << (row.At - s.snapshot)
	default:
		var b basis
		s.ratioCache.basis(&b, s.store.Cadence, row, s.snapshot, a)
		s.row.read(s.r, s.codes, op, &b)
		s.record(row)
	}
}

// apply does to a row an operation that needs no baseline.
func (s *segmentReader) apply(row *history.Row, op int) {
	switch {
	case row == nil:
	case op == opRemove:
		s.mark(row, &row.Absent)
		s.absent[s.index] = true
	case op == opDefer:
		s.mark(row, &row.Present)
		if s.index < s.store.Group {
			s.waiting = s.snapshot
		}
	case op == opFresh:
		s.row.readFresh(s.r, s.codes)
		s.record(row)
	case op == opOversize && !row.Empty():
		b := still(row.Version(s.snapshot - s.r.Wide()))
		op = s.codes.ops.Read(s.r)
		if op > opRun && op != opExtra {
			s.r.Fail()
			return
		}
		s.row.read(s.r, s.codes, op, &b)
		s.record(row)
	default:
		s.r.Fail()
	}
}

// record gives a row the value that was just read.
func (s *segmentReader) record(row *history.Row) {
	switch {
	case s.r.Failed():
	case row.At <= s.snapshot && (row.Empty() || row.Last < s.snapshot):
		row.Record(s.snapshot, s.row.Version)
	default:
		s.overtaken = true
	}
}
