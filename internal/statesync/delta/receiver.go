package delta

import (
	mathbits "math/bits"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// A Receiver decodes a Sender's pieces into a store. Nothing that it is given can
// make it panic, but only what a Sender wrote gives the right rows.
type Receiver struct {
	// Latest is the newest snapshot that a piece has been decoded of.
	Latest uint64
	// Keep is the oldest snapshot that the store's owner may still want to draw.
	Keep uint64

	store    *history.Store
	held     coverage
	models   [4]*Model
	modelID  int
	tried    uint64 // the newest snapshot that has touched the store
	waiting  uint64 // the newest in which a row of the group had no value
	streamed uint64 // the newest that a row of the group came from by the stream
	absent   []bool // by lane: it has rows that may be ripe for pruning

	row        rowReader
	ratioCache ratioCache
	added      []*history.Row
	births     births
}

// NewReceiver returns a receiver into an empty store. meter may be nil.
func NewReceiver(s *history.Store, meter Meter) *Receiver {
	d := &Receiver{store: s, models: [4]*Model{stockModel(s)}, absent: make([]bool, len(s.Lanes)), row: rowReader{meter: meter}}
	for lane, l := range s.Lanes {
		l.Coverage = func(id core.ID) (latest, mask uint64) { return d.held.latest, d.held.covering(Key{lane, id}) }
	}
	return d
}

// Whole returns a snapshot from which all the rows that the client predicts have
// their values: the latest, or else the last that oversize rows have made whole, or else 0.
func (d *Receiver) Whole() uint64 {
	group := Range{Hi: Key{Lane: d.store.Group}}
	if d.waiting != d.Latest && d.held.holds(d.Latest, group) {
		return d.Latest
	}
	n := d.streamed
	if n < d.Keep || !d.held.holds(n, group) {
		return 0
	}
	for _, l := range d.store.Lanes[:d.store.Group] {
		for r := range l.Awake {
			if r.Present>>(r.At-n)&1 != 0 && !r.Has(n) {
				return 0
			}
		}
	}
	return n
}

// Has reports whether any piece of a recent snapshot was decoded.
func (d *Receiver) Has(snapshot uint64) bool { return len(d.held.of(snapshot)) > 0 }

// ReadModel takes in a Model message.
func (d *Receiver) ReadModel(r *bits.Reader) {
	m := stockModel(d.store)
	for _, l := range m.lanes {
		if r.Flag() {
			l.read(r)
		}
	}
	if !r.Failed() {
		d.modelID = d.modelID%3 + 1
		d.models[d.modelID] = m
	}
}

// ReadOversizeRow takes in an OversizeRow message.
func (d *Receiver) ReadOversizeRow(r *bits.Reader) {
	lane, id, snapshot := r.Count(len(d.store.Lanes)-1), core.ID(r.Wide()), r.Wide()
	if r.Failed() || snapshot > core.MaxTick {
		r.Fail()
		return
	}
	l := d.store.Lanes[lane]
	d.row.start(l)
	l.Open(snapshot, 0)
	d.row.readFresh(r, d.models[0].lanes[lane])
	if r.Failed() || !d.mayHold(l, id) {
		r.Fail()
		return
	}
	row := l.Find(id)
	if row == nil {
		row = d.store.NewRow(l, id, snapshot)
		l.Merge(append(d.added[:0], row))
		d.absent[lane] = true
	}
	if row.Empty() || row.Last < snapshot {
		row.Wake()
		row.Advance(max(row.At, snapshot))
		row.Renew(snapshot, d.row.Version) // so that it is not pruned before the sender builds on it
	}
	if lane < d.store.Group {
		d.streamed = snapshot
	}
}

// mayHold reports whether a lane can take a row with an ID.
func (d *Receiver) mayHold(l *history.Lane, id core.ID) bool {
	if l.Table >= 0 && d.store.Plan.Tables[l.Table].Single {
		return id == 1
	}
	return id != 0 && len(l.Rows) < 2*core.MaxRows
}

// Read decodes a piece of a snapshot. It reports false for one that is out of date,
// repeated, or coded against what the client does not hold; such a piece must not be
// acknowledged. If r has failed too, the piece is malformed.
func (d *Receiver) Read(r *bits.Reader, snapshot uint64) bool {
	model, depth := d.models[r.Read(2)], r.Count(int(min(snapshot, history.Window)))
	tick, lanes := d.store.Cadence.Tick(snapshot), len(d.store.Lanes)
	lo := readKey(r, Key{}, lanes, tick)
	if snapshot < d.tried || model == nil {
		return false
	}
	floor := min(snapshot-uint64(depth), d.Keep)
	for from, more := lo, true; more; more = from != endKey && r.Flag() {
		s := segmentReader{Receiver: d, r: r, model: model, snapshot: snapshot, floor: floor, tick: tick}
		s.baselines = readBaselines(r, depth)
		s.Range = Range{from, readKey(r, endKey, lanes, tick)}
		if s.Hi.less(s.Lo) {
			r.Fail()
		}
		if r.Failed() || !s.decodable() {
			return false
		}
		d.tried = snapshot
		s.run()
		if r.Failed() || s.overtaken {
			return false
		}
		from = s.Hi
		d.held.add(snapshot, s.Range)
	}
	first := snapshot > d.Latest
	d.Latest = snapshot
	if d.births.snapshot == snapshot {
		d.settleBirths()
	}
	if first {
		d.prune(floor)
	}
	for _, l := range d.store.Lanes {
		l.Close(snapshot)
	}
	return true
}

// prune lets go of the rows that have been absent since before the floor.
func (d *Receiver) prune(floor uint64) {
	for lane, l := range d.store.Lanes {
		if !d.absent[lane] {
			continue
		}
		d.absent[lane] = false
		l.Open(d.Latest, floor)
		l.Prune(func(r *history.Row) bool {
			gone := r.Last < floor && (r.At < floor || r.Present&history.Within(min(r.At-floor, history.Window)) == 0)
			d.absent[lane] = d.absent[lane] || !gone
			return gone
		})
	}
}

// decodable reports whether the client holds a segment's baselines, and has not
// had the segment before.
func (s *segmentReader) decodable() bool {
	for mask := s.baselines; mask != 0; mask &= mask - 1 {
		if !s.held.holds(s.snapshot-uint64(mathbits.TrailingZeros64(mask)), s.Range) {
			return false
		}
	}
	return s.Lo == s.Hi || !s.held.overlaps(s.snapshot, s.Range)
}
