package statesync

import (
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/channel"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/wire"
)

const (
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

	events emitted
	// Rows that were hidden from the client when they were added. So may any be that is no younger than attachedAt.
	bornHidden map[schema.RowKey]bool
	attachedAt uint64

	last       uint64 // the last snapshot sent
	level      uint64 // the one that came with the level, or 0
	doubted    uint64 // the snapshot since which a reliable link is not trusted, or 0
	loaded     bool
	awaitedEnd bool

	// For the snapshot being taken.
	picks    [][]delta.Pick // by lane
	others   [][]delta.Pick // likewise: the buffers of allButOwn
	leads    []int          // likewise: as for delta.Sender.Select
	owners   []core.Player
	budget   int
	commands uint64 // how many have been applied, plus one; 0 for a spectator
}

// A sentPacket says what a packet held.
type sentPacket struct {
	snapshot uint64
	keys     delta.Range
	events   eventRuns
	applied  uint64
}

// A predictionHash is the hash of what a client predicts for a snapshot.
type predictionHash struct {
	snapshot uint64
	hash     uint16
}

func (f *feed) joined() bool { return f.Seat == nil || f.Seat.Joined }

// ready reports whether the peer is to get the snapshot being taken.
func (f *feed) ready() bool {
	f.events.expire(f.s.m.Turn.Tick - min(f.s.m.Turn.Tick, f.s.m.Rate.Ticks(eventLife)))
	f.forgetBirths(f.s.snapshot)
	if !f.joined() || f.Preparing || f.Quiet() {
		return false
	}
	f.budget = f.Budget()
	if f.budget <= 0 {
		f.Throttle.Want()
	}
	return f.budget > 0
}

// send codes and sends the snapshot being taken. It touches only what is the peer's own.
func (f *feed) send(e *delta.Encoder) {
	s := f.s
	f.reviewLink()
	f.selectRows(e)
	if f.lacksLevel() || s.round.ended && !f.awaitedEnd {
		f.sender.Await()
		f.loaded, f.awaitedEnd = f.loaded && !f.lacksLevel(), s.round.ended
	}
	f.last = s.snapshot

	f.events.begin(s.store.Cadence.Tick(s.snapshot), s.m.Now, f.Lag)
	share := 8 * (f.budget / 3)
	r := f.begin(true)
	f.W.Flag(false)
	r = f.writeNotes(e, r)
	reserved := f.events.unsentBits(share - f.W.Len())
	limits := delta.Limits{First: f.Room() - 1, Rest: f.BodyRoom() - packetHeaderBits, Budget: 8*f.budget - f.W.Len() - reserved}
	pieces, limited := f.sender.Write(e, limits)
	for i := range pieces {
		if i > 0 {
			r = f.begin(false)
			f.W.Flag(false)
		}
		f.finish(r, &pieces[i])
	}
	f.sendEvents(reserved / 8)
	if limited || f.events.unsent() {
		f.Throttle.Want()
	}
	f.loaded = f.loaded || f.sender.Progress() == 1
}

func (f *feed) selectRows(e *delta.Encoder) {
	f.sender.Begin(f.s.snapshot, f.s.trainer.Best())
	for lane, picks := range f.picks {
		f.sender.Select(e, lane, picks, f.leads[lane])
	}
}

// sendEvents sends packets of events alone, with the bytes that were reserved for them or
// those that the pieces have left. The stream keeps up to half of the latter.
func (f *feed) sendEvents(reserved int) {
	f.budget = max(reserved, f.budget-min(f.Unsent(), f.budget/2))
	for f.events.unsent() && f.events.nextBits() <= 8*f.budget && !f.Quiet() {
		r := f.begin(false)
		r.events = f.events.write(&f.W, min(8*f.budget, f.Room()-3))
		f.W.Flag(false)
		f.finish(r, nil)
	}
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
	room = min(f.events.share(8*max(f.budget/3, minShare)), f.Room()-firstPieceBits)
	r.events = f.events.writeFirst(w, room)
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
	if uint16(f.groupHash()) == c.hash {
		return false
	}
	f.Counters.Corrections++
	return true
}

// groupHash returns the hash of the rows that the client is to predict.
func (f *feed) groupHash() (sum uint64) {
	store := f.s.store
	for lane, l := range store.Lanes[:store.Group] {
		slots := l.Captured.Slots()
		switch {
		case l.Audience == history.Inputs:
		case f.leads[lane] > 0 && f.leads[lane] == len(slots):
			sum += l.Hash(f.s.snapshot)
		default:
			for _, pick := range f.picks[lane] {
				if row := store.Slots[slots[pick.Index]]; pick.Weight > 0 || f.sender.Wants(lane, row.ID) {
					sum += row.Hash(f.s.snapshot)
				}
			}
		}
	}
	return sum
}

// finish sends a packet. Its list of events must have been ended.
func (f *feed) finish(r sentPacket, piece *delta.Piece) {
	if f.W.Flag(piece != nil) {
		f.W.Append(&piece.Bits)
		r.keys = piece.Range
	} else {
		f.W.Flag(false)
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
	f.events.ack(r.events)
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
	return !f.joined() || f.awaitedEnd && f.sender.Progress() == 1 && f.events.empty() && f.Announce(0)
}
