package delta

import "github.com/entrain/entrain/internal/history"

// A plane holds, by row slot, the short codes of a snapshot for one model and one pair
// of baselines. Clients with like round trips share a plane.
type plane struct {
	key      codeKey
	snapshot uint64
	stamp    uint // of the codes that are this snapshot's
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
func (e *Encoder) gather(p *plane, m *Model, lane int, entries []entry, baselines uint64) []shortCode {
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
	for i := 0; missing && i < len(batch); i++ {
		if slot := entries[i].slot; batch[i].stamp() != stamp && entries[i].state == send && entries[i].known&both == both {
			batch[i] = e.shortCode(m.lanes[lane], e.store.Slots[slot], p.key.ages) | shortCode(stamp)<<stampShift
			codes[slot] = batch[i]
		}
	}
	return batch
}

// shortCode codes a row, with no stamp.
func (e *Encoder) shortCode(m *laneModel, r *history.Row, a ages) shortCode {
	if a.resting(r, e.snapshot) {
		return 0
	}
	var b basis
	e.reacher.basis(&b, e.store.Cadence, r, e.snapshot, a)
	newest := r.Newest()
	switch op := e.coder.opFor(m, history.Version{Words: newest.Words(r), Tail: newest.Tail(r)}, &b); {
	case op == opRun:
		return 0
	case op < opRun:
		if word, n := e.coder.short(m, op, maxShortBits); n <= maxShortBits {
			return shortCode(word | uint64(n)<<maxShortBits)
		}
	}
	return longCode << maxShortBits
}
