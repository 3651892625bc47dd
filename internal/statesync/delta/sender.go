package delta

import (
	mathbits "math/bits"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/wire"
)

// A Stream is the reliable stream to a Sender's client.
type Stream interface {
	// Post queues a message, and returns a mark for Delivered.
	Post(kind wire.Kind, body []byte) uint64
	// Delivered reports whether the client has the message with a mark.
	Delivered(mark uint64) bool
	// Unsent returns the bytes that have not been sent even once.
	Unsent() int
}

// A Sender tracks what one client holds, and codes snapshots against that. For
// each snapshot call Begin, then Select for every lane, then Write; and call Ack
// for the pieces that arrive.
type Sender struct {
	acked    coverage
	assuming bool
	assumed  coverage // on a reliable link: acked, and what is on its way

	store  *history.Store
	stream Stream
	lanes  [][]entry
	steady [][]int32 // by lane: the slots of its steady entries

	snapshot uint64
	shift    uint64 // snapshots since the one before
	floor    uint64 // the oldest that may be a baseline; it never goes back
	deferred uint64 // the last snapshot that left a row waiting
	segments []segment
	lapsed   []Key // the rows that were in a recent snapshot, and are not in this one

	toldTick uint64 // the births and removals up to this one need no telling

	stock, model *Model
	modelID      uint64 // what the client knows it by: 0 for stock, and otherwise 1 to 3
	offered      *Model
	offerMark    uint64

	oversize      map[Key]oversizeRow
	groupMark     uint64 // of the group's last oversize row
	groupInFlight bool   // it had not arrived when this snapshot began

	awaited struct {
		since       uint64
		total, left int
	}
}

// An entry is a row that the client is to see, or may still believe in.
type entry struct {
	id             core.ID
	present, known uint64 // as in history.Row, for the snapshots sent to this client and the one being written
	slot           int32  // of its row; valid only while it is wanted
	waited         uint8  // snapshots since its value went, up to 255
	weight         uint8
	state          state
	awaited        bool
}

// A state says what the snapshot being written does with an entry.
type state uint8

const (
	unwanted state = iota
	send
	sendOversize // against the version that went by the stream
	hold         // it is there, but its value waits
	withhold     // the client is not told of it yet
)

// A segment is a range of keys and the baselines that cover it.
type segment struct {
	hi        Key
	baselines uint64
}

// A Piece is part of a snapshot, ready for a packet.
type Piece struct {
	Range
	Bits bits.Writer
}

// NewSender returns a sender to a client that holds nothing.
func NewSender(t *Trainer, stream Stream) *Sender {
	n := len(t.store.Lanes)
	return &Sender{store: t.store, stream: stream, lanes: make([][]entry, n), steady: make([][]int32, n), stock: t.stock, model: t.stock}
}

// Floor returns the oldest snapshot whose versions the sender may still need, as
// of a snapshot about to be taken.
func (s *Sender) Floor(snapshot uint64) uint64 {
	if s.snapshot == 0 || snapshot-s.snapshot > history.Window {
		return snapshot
	}
	return max(s.floor, snapshot-min(snapshot, history.Window))
}

// Ack records that the client decoded a piece.
func (s *Sender) Ack(snapshot uint64, r Range) {
	s.acked.add(snapshot, r)
	if s.assuming {
		s.assumed.add(snapshot, r)
	}
}

// AssumeDelivered says whether to take pieces as received when they are sent, which suits a
// reliable link while it keeps up. A client refuses what it cannot decode.
func (s *Sender) AssumeDelivered(assuming bool) {
	if assuming && !s.assuming {
		s.assumed.set(&s.acked)
	}
	s.assuming = assuming
}

// Begin starts on a snapshot after the last, whose rows the store has captured.
// best is the model that the client should come to use.
func (s *Sender) Begin(snapshot uint64, best *Model) {
	s.floor = s.Floor(snapshot)
	s.shift, s.snapshot = snapshot-s.snapshot, snapshot
	s.raiseFloor()
	held := &s.acked
	if s.assuming {
		held = &s.assumed
	}
	s.lapsed, s.toldTick = s.lapsed[:0], s.store.Cadence.Tick(snapshot-min(snapshot, history.Repeats))
	if len(held.of(snapshot-1)) > 0 {
		s.toldTick = s.store.Cadence.Tick(snapshot - 1)
	}
	// A row that waited has its baselines further back than the rest.
	deep := s.deferred >= s.floor
	s.segments = s.segments[:0]
	for from := (Key{}); from != endKey; from = s.segments[len(s.segments)-1].hi {
		mask, hi := held.newest(snapshot, s.depth(), from, deep)
		s.segments = append(s.segments, segment{hi, mask})
	}
	s.offer(best)
}

func (s *Sender) depth() int { return int(s.snapshot - s.floor) }

// sinceFloor has a bit for each snapshot from this one back to the floor.
func (s *Sender) sinceFloor() uint64 { return history.Within(uint64(s.depth())) }

// raiseFloor lets go of the snapshots before those that every row has as baselines.
func (s *Sender) raiseFloor() {
	oldest := 0
	for from := (Key{}); from != endKey; {
		var mask uint64
		mask, from = s.acked.newest(s.snapshot, s.depth(), from, false)
		if mathbits.OnesCount64(mask) < 2 {
			return
		}
		oldest = max(oldest, mathbits.Len64(mask)-1)
	}
	if floor := s.snapshot - uint64(oldest); floor > s.deferred {
		s.floor = floor
	}
}

// offer sends the client a better model, and takes it up once it has arrived.
func (s *Sender) offer(best *Model) {
	if s.offered != nil && s.stream.Delivered(s.offerMark) {
		s.model, s.modelID, s.offered = s.offered, s.modelID%3+1, nil
	}
	if s.offered == nil && best != s.model {
		s.offered, s.offerMark = best, s.stream.Post(wire.Model, best.table)
	}
}

// spans calls f for each lane's entries in each segment.
func (s *Sender) spans(f func(span)) {
	seg := s.segments
	for lane, entries := range s.lanes {
		for first := 0; first < len(entries); {
			n := countBefore(lane, entries[first:], seg[0].hi)
			if n > 0 {
				f(span{lane, first, entries[first : first+n], seg[0].baselines})
			}
			first += n
			if first < len(entries) {
				seg = seg[1:]
			}
		}
	}
}

// countBefore returns how many of a lane's entries come before a key.
func countBefore(lane int, entries []entry, k Key) int {
	if lane < k.Lane {
		return len(entries)
	}
	lo, hi := 0, len(entries)
	for lo < hi {
		if mid := (lo + hi) / 2; (Key{lane, entries[mid].id}).less(k) {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// ages returns the entry's baselines among a segment's. It has none unless it is in
// the segment's list.
func (x *entry) ages(baselines uint64) ages {
	if !listed(x.present, baselines) {
		return ages{}
	}
	return agesIn(x.known & baselines)
}

// Wants reports whether Select took a row.
func (s *Sender) Wants(lane int, id core.ID) bool {
	entries := s.lanes[lane]
	i := countBefore(lane, entries, Key{lane, id})
	return i < len(entries) && entries[i].id == id && entries[i].state != unwanted
}
