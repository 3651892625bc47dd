package delta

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

// fill codes a row into a plane.
func (e *Encoder) fill(p *plane, m *Model, lane int, slot int32) shortCode {
	var word uint64
	var n uint
	if r := e.store.Slots[slot]; !p.key.ages.resting(r, e.snapshot) {
		var b basis
		e.reacher.basis(&b, e.store.Cadence, r, e.snapshot, p.key.ages)
		switch op := e.coder.opFor(m.lanes[lane], r.Version(e.snapshot), &b); {
		case op < opRun:
			word, n = e.coder.short(m.lanes[lane], op, maxShortBits)
		case op != opRun:
			n = longCode
		}
		if n > maxShortBits {
			word, n = 0, longCode
		}
	}
	p.codes[slot] = shortCode(word | uint64(n)<<maxShortBits | uint64(p.stamp)<<stampShift)
	return p.codes[slot]
}
