package statesync

import (
	mathbits "math/bits"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/channel"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

const (
	// An emitted event is resent until it is acknowledged or this old.
	eventLife  = time.Second
	maxPending = 4096
	// One above this size goes by the stream, if that is not backed up.
	maxPendingBytes  = 400
	maxEventBacklog  = 256 << 10
	maxEventPackets  = 4
	packetHeaderBits = 1 + 80 + 1 + 1 + 1 // a packet's body without its first part, events or piece
	// doubtAfter is how long past its round trip a packet on a reliable link may go
	// unacknowledged before it is no longer taken to have arrived.
	doubtAfter = 200 * time.Millisecond
)

// A feed sends snapshots to one peer.
type feed struct {
	*session.Peer
	s      *Server
	sender *delta.Sender
	sent   channel.Log[sentPacket]
	hashes *[1 << hashedSnapshotBits]predictionHash // nil until the client makes one

	acked   uint64 // the newest snapshot that the client is known to have a packet of
	applied uint64 // the count of commands that it is known to have been told, plus one

	pending []pendingEvent
	serial  uint64
	posted  uint64 // the mark of the last event that went by the stream

	last       uint64 // the last snapshot sent
	doubted    uint64 // the snapshot since which a reliable link is not trusted, or 0
	loaded     bool
	awaitedEnd bool

	// For the snapshot being taken.
	picks    [][]delta.Pick // by lane
	others   [][]delta.Pick // likewise: the buffers of allButOwn
	leads    []int          // likewise: as for delta.Sender.Select
	sight    sim.Sight
	owners   []core.Player
	budget   int
	commands uint64 // how many have been applied, plus one; 0 for a spectator

	group group
}

// A sentPacket says what a packet held.
type sentPacket struct {
	snapshot uint64
	keys     delta.Range
	from, to uint64 // the serials of events
	applied  uint64
}

// A pendingEvent is an emitted event that has not been acknowledged.
type pendingEvent struct {
	rules.Event
	serial uint64
}

// A predictionHash is the hash of what a client predicts for a snapshot.
type predictionHash struct {
	snapshot uint64
	hash     uint16
}

func (f *feed) joined() bool { return f.Seat == nil || f.Seat.Joined }

// ready reports whether the peer is to get the snapshot being taken.
func (f *feed) ready() bool {
	oldest := f.s.m.Turn.Tick - min(f.s.m.Turn.Tick, f.s.m.Rate.Ticks(eventLife))
	f.pending = slices.DeleteFunc(f.pending, func(n pendingEvent) bool { return n.Tick < oldest })
	if !f.joined() || f.Quiet() {
		return false
	}
	f.budget = f.Budget()
	if f.budget <= 0 {
		f.Throttle.Want()
	}
	return f.budget > 0
}

func (f *feed) emit(e rules.Event) {
	switch {
	case len(e.Data) <= maxPendingBytes && len(f.pending) < maxPending:
		f.serial++
		f.pending = append(f.pending, pendingEvent{e, f.serial})
	case len(e.Data) > maxPendingBytes && f.Backlog() < maxEventBacklog && !f.Quiet():
		f.posted = f.PostEvent(e)
	}
}

// send codes and sends the snapshot being taken. It touches only what is the peer's own.
func (f *feed) send(e *delta.Encoder) {
	s := f.s
	f.reviewLink()
	f.sender.Begin(s.snapshot, s.trainer.Best())
	for lane, picks := range f.picks {
		f.sender.Select(e, lane, s.selector.rows[lane], picks, f.leads[lane])
	}
	if f.last == 0 || s.round.ended && !f.awaitedEnd {
		f.sender.Await()
		f.awaitedEnd = s.round.ended
	}
	f.last = s.snapshot

	r := f.begin(true)
	for i := 1; i < maxEventPackets && f.unsentEvents(r.to) && f.budget > 2*transport.MaxPacket; i++ {
		f.finish(r, nil)
		from := r.to
		r = f.begin(false)
		f.writeEvents(&r, from, f.Room()-2)
	}
	f.W.Flag(false)
	limits := delta.Limits{First: f.Room() - 1, Rest: f.BodyRoom() - packetHeaderBits, Budget: 8*f.budget - f.W.Len()}
	pieces, limited := f.sender.Write(e, limits)
	for i := range pieces {
		if i > 0 {
			r = f.begin(false)
			f.W.Flag(false)
		}
		f.finish(r, &pieces[i])
	}
	if limited {
		f.Throttle.Want()
	}
	f.loaded = f.loaded || f.sender.Progress() == 1
}

// reviewLink takes packets on a reliable link to arrive, unless some seem not to have.
func (f *feed) reviewLink() {
	unanswered := min(f.last-f.acked, history.Window)
	if f.acked != 0 && f.s.store.Cadence.Interval()*time.Duration(unanswered) > f.RTT+doubtAfter {
		f.doubted = f.s.snapshot
	}
	f.sender.AssumeDelivered(f.Info.Reliable && f.acked >= f.doubted && f.acked != 0)
}

// begin starts a packet, up to where its list of events ends.
func (f *feed) begin(first bool) (r sentPacket) {
	room, w, snapshot := 0, &f.W, f.s.snapshot
	if first {
		room = min(session.Piggyback, max(f.budget/4, minShare))
	}
	f.Begin(room)
	r.snapshot = snapshot
	w.Serial(snapshot, f.acked, numberBits)
	if !w.Flag(first) {
		return r
	}
	f.WriteReport(f.s.store.Cadence.Tick(snapshot))
	r.applied = f.commands
	if w.Flag(r.applied > f.applied) {
		w.Wide(r.applied - 1)
	}
	w.Flag(f.mispredicted())
	if w.Flag(!f.loaded) {
		w.Write(uint64(f.sender.Progress()*(1<<progressBits-1)), progressBits)
	}
	pending := f.dueEvents()
	room = min(f.Room()-firstPieceBits, 8*max(f.budget/3, minShare))
	if len(pending) > 0 {
		room = min(max(room, pending[0].bits()), f.Room()-firstPieceBits)
	}
	if eventsBits(pending) > room {
		f.Throttle.Want()
	}
	w.Flag(f.Delivered(f.posted) && eventsBits(pending) <= room)
	f.writeEvents(&r, 0, room)
	return r
}

// The stream and the events each take only a share of a snapshot's budget, so that on a
// narrow link state still flows. minShare is the least, in bytes.
const minShare = 40

// firstPieceBits is the room that events leave in a packet for a piece, however empty.
const firstPieceBits = 128 * 8

// mispredicted reports whether the client has said that it predicts something else.
func (f *feed) mispredicted() bool {
	if f.hashes == nil {
		return false
	}
	c := f.hashes[f.s.snapshot%uint64(len(f.hashes))]
	if c.snapshot != f.s.snapshot {
		return false
	}
	f.group.reset()
	for lane, l := range f.s.store.Lanes[:f.s.store.Group] {
		for i := 0; l.Audience != history.Inputs && i < len(f.picks[lane]); i++ {
			pick := f.picks[lane][i]
			if row := f.s.store.Slots[f.s.selector.rows[lane].Slots[pick.Index]]; pick.Weight > 0 || f.sender.Wants(lane, row.ID) {
				f.group.add(lane, row.ID, row.Version(f.s.snapshot))
			}
		}
	}
	if f.group.hash() == c.hash {
		return false
	}
	f.Counters.Corrections++
	return true
}

// bits returns the most that a pendingEvent takes.
func (n *pendingEvent) bits() int {
	return 8*len(n.Data) + 64 + 4*mathbits.Len32(n.Order|n.Place) + mathbits.Len32(uint32(n.Cause))
}

func eventsBits(pending []pendingEvent) (total int) {
	for i := range pending {
		total += pending[i].bits()
	}
	return total
}

// dueEvents returns the pending events from before the snapshot was taken.
func (f *feed) dueEvents() []pendingEvent {
	pending := f.pending
	for len(pending) > 0 && pending[len(pending)-1].Tick > f.s.store.Cadence.Tick(f.s.snapshot) {
		pending = pending[:len(pending)-1]
	}
	return pending
}

func (f *feed) unsentEvents(after uint64) bool {
	pending := f.dueEvents()
	return len(pending) > 0 && pending[len(pending)-1].serial > after
}

// writeEvents writes the events after a serial, as far as they fit in room bits.
func (f *feed) writeEvents(r *sentPacket, after uint64, room int) {
	r.from, r.to = after+1, after
	pending, end := f.dueEvents(), f.W.Len()+min(room, f.Room()-firstPieceBits)
	for i := range pending {
		if n := &pending[i]; n.serial > after {
			if f.W.Len()+n.bits() > end {
				return
			}
			f.W.Flag(true)
			n.Write(&f.W, f.s.store.Cadence.Tick(f.s.snapshot))
			r.to = n.serial
		}
	}
}

// finish sends a packet. With a piece, its list of events must have been ended.
func (f *feed) finish(r sentPacket, piece *delta.Piece) {
	if piece == nil {
		f.W.Flag(false)
	}
	if f.W.Flag(piece != nil) {
		f.W.Append(&piece.Bits)
		r.keys = piece.Range
	}
	f.sent.Put(&f.Channel, r)
	f.budget -= f.W.Len() / 8
	f.Send()
}

// Acked implements session.Feed.
func (f *feed) Acked(seq uint64) {
	r := f.sent.Get(seq)
	if r == nil {
		return
	}
	if r.keys != (delta.Range{}) {
		f.sender.Ack(r.snapshot, r.keys)
		f.acked = max(f.acked, r.snapshot)
	}
	f.applied = max(f.applied, r.applied)
	if r.to >= r.from {
		f.pending = slices.DeleteFunc(f.pending, func(n pendingEvent) bool { return n.serial >= r.from && n.serial <= r.to })
	}
}

// Trailer implements session.Feed.
func (f *feed) Trailer(r *bits.Reader) {
	if r.Flag() {
		next := f.s.snapshot + 1
		snapshot := bits.Unwrap(r.Read(hashedSnapshotBits), hashedSnapshotBits, next)
		if hash := uint16(r.Read(hashBits)); snapshot >= next {
			if f.hashes == nil {
				f.hashes = new([1 << hashedSnapshotBits]predictionHash)
			}
			f.hashes[snapshot%uint64(len(f.hashes))] = predictionHash{snapshot, hash}
		}
	}
}

// Message implements session.Feed. State sync has none from a client.
func (f *feed) Message(_ wire.Kind, r *bits.Reader) { r.Fail() }

// Drained implements session.Feed.
func (f *feed) Drained() bool {
	return !f.joined() || f.awaitedEnd && f.sender.Progress() == 1 && len(f.pending) == 0 && f.Announce(0)
}
