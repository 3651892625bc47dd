package delta

import (
	"bytes"
	"math/bits"

	"github.com/entrain/entrain/internal/history"
)

// A plane holds, by row slot, the short codes of a snapshot for one model and one pair
// of baselines. Clients with like round trips share a plane.
type plane struct {
	key      codeKey
	snapshot uint64
	stamp    uint // of the codes that are this snapshot's
	reach    int64
	filled   int // rows coded one by one
	codes    []shortCode
}

// maxPlanes bounds an encoder's memory. Clients beyond them are coded a little slower.
const maxPlanes = 16

// A shortCode is a row's operation with all that follows it, or nothing if the row hit
// its guess: 48 bits, their length in 6, and a stamp in 10.
type shortCode uint64

const (
	maxShortBits = 48
	longCode     = 63 // in place of a length: the row needs a full code
	stampShift   = 54
	maxStamp     = 1<<(64-stampShift) - 1
)

func (c shortCode) bits() uint64 { return uint64(c) & (1<<maxShortBits - 1) }
func (c shortCode) length() uint { return uint(c>>maxShortBits) & longCode }
func (c shortCode) stamp() uint  { return uint(c >> stampShift) }

// plane returns the plane for rows with both of two baselines, or nil.
func (e *Encoder) plane(m *Model, a ages) *plane {
	for i := 0; a.before != 0 && i < len(e.planes); i++ {
		switch p, key := &e.planes[i], (codeKey{m.serial, a}); {
		case p.snapshot != e.snapshot:
			if p.snapshot, p.key, p.stamp = e.snapshot, key, p.stamp%maxStamp+1; p.stamp == 1 {
				clear(p.codes)
			}
			p.reach, p.filled = reachOf(e.store.Cadence, e.snapshot, a), 0
			p.codes = append(p.codes, make([]shortCode, len(e.store.Slots)-len(p.codes))...)
			return p
		case p.key == key:
			return p
		}
	}
	return nil
}

// gather returns the short codes of the first few entries, and marks those as sent. An
// entry that is not simply sent against the plane's baselines gets a long code, as do
// all if p is nil. The codes are valid until the next call.
func (e *Encoder) gather(p *plane, s *Sender, lane int, entries []entry, baselines uint64) []shortCode {
	const long = longCode << maxShortBits
	batch := e.batch[:min(len(entries), len(e.batch))]
	if p == nil {
		for i := range batch {
			batch[i] = long
		}
		return batch
	}
	listed := baselines & -baselines
	both, codes, stamp, missing := listed|(baselines-listed)&-(baselines-listed), p.codes, p.stamp, false
	for i := range entries[:len(batch)] {
		x := &entries[i]
		if x.state != send || x.known&both != both {
			batch[i] = long
			continue
		}
		x.present, x.known, x.waited = x.present|1, x.known|1, 0
		if batch[i] = codes[x.slot]; batch[i].stamp() != stamp {
			missing = true
		}
	}
	l := e.store.Lanes[lane]
	for i := 0; missing && i < len(batch); i++ {
		if slot := entries[i].slot; batch[i].stamp() != stamp && entries[i].state == send && entries[i].known&both == both {
			if codes[slot].stamp() != stamp {
				e.fill(p, s.model.lanes[lane], l, e.store.Slots[slot])
				p.filled++
			}
			batch[i] = codes[slot]
		}
	}
	// Clients that each see a part of a lane ask for its rows in no order, and each then
	// costs many misses of the cache. Once they have asked for enough, it is cheaper to
	// code them all in the order in which they are stored.
	if missing && len(s.lanes[lane]) < len(l.Rows)/4 && p.filled > len(l.Rows)/16 {
		p.filled = 0
		for _, r := range l.Rows {
			if r.At == e.snapshot && r.Known&1 != 0 && codes[r.Slot].stamp() != stamp {
				e.fill(p, s.model.lanes[lane], l, r)
			}
		}
	}
	return batch
}

func (e *Encoder) fill(p *plane, m *laneModel, l *history.Lane, r *history.Row) {
	p.codes[r.Slot] = e.shortCode(m, r, p.key.ages, p.reach, l.Form.Sections() > 0) | shortCode(p.stamp)<<stampShift
}

// shortCode codes a row as rowCoder would, with no stamp, if it has a single group of
// fields and nothing else has changed.
func (e *Encoder) shortCode(m *laneModel, r *history.Row, a ages, reach int64, tails bool) shortCode {
	if a.resting(r, e.snapshot) {
		return 0
	}
	newest := r.Newest()
	lastAt := newest.Back(r, e.snapshot-uint64(a.last))
	n := len(m.gains)
	now, last := newest.Words(r)[:n+1], lastAt.Words(r)[:n+1]
	before := lastAt.Back(r, e.snapshot-uint64(a.before)).Words(r)[:n]
	if n > groupSize || now[n] != last[n] || tails && !bytes.Equal(newest.Tail(r), lastAt.Tail(r)) {
		return longCode << maxShortBits
	}
	var misses [groupSize]int64
	var mask uint64
	for i, gain := range m.gains {
		miss := now[i] - extrapolate(last[i], before[i], reach*gain)
		misses[i%groupSize], mask = miss, mask|uint64(miss|-miss)>>63<<(i%groupSize)
	}
	if mask == 0 {
		return 0
	}
	word, length := m.ops.Word(int(mask))
	for context := uint(0); mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros64(mask) % groupSize
		class, rest := classOf(misses[i])
		code, k := m.fields[i].classes[context].Word(int(class))
		word |= (code | rest&(1<<(class&63)-1)<<(k&63)) << (length & 63)
		length, context = length+k+class, min(class, contexts-1)
	}
	if length > maxShortBits {
		return longCode << maxShortBits
	}
	return shortCode(word | uint64(length)<<maxShortBits)
}
