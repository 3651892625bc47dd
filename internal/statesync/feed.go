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
	eventLife = time.Second
	maxNotes  = 4096
	// One above this size goes by the stream, if that is not backed up.
	maxNoteBytes     = 400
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
	sent   channel.Log[receipt]
	claims *[1 << claimBits]claim // nil until the client makes one

	acked   uint64 // the newest snapshot that the client is known to have a packet of
	applied uint64 // the count of commands that it is known to have been told, plus one

	notes  []note
	serial uint64
	posted uint64 // the mark of the last event that went by the stream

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

// A receipt says what a packet held.
type receipt struct {
	snapshot uint64
	keys     delta.Range
	from, to uint64 // the serials of events
	applied  uint64
}

// A note is an emitted event that has not been acknowledged.
type note struct {
	rules.Event
	serial uint64
}

// A claim is the hash of what a client predicts for a snapshot.
type claim struct {
	snapshot uint64
	hash     uint16
}

func (f *feed) joined() bool { return f.Seat == nil || f.Seat.Joined }

// ready reports whether the peer is to get the snapshot being taken.
func (f *feed) ready() bool {
	oldest := f.s.m.Turn.Tick - min(f.s.m.Turn.Tick, f.s.m.Rate.Ticks(eventLife))
	f.notes = slices.DeleteFunc(f.notes, func(n note) bool { return n.Tick < oldest })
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
	case len(e.Data) <= maxNoteBytes && len(f.notes) < maxNotes:
		f.serial++
		f.notes = append(f.notes, note{e, f.serial})
	case len(e.Data) > maxNoteBytes && f.Backlog() < maxEventBacklog && !f.Quiet():
		f.posted = f.PostEvent(e)
	}
}

// send codes and sends the snapshot being taken. It touches only what is the peer's own.
func (f *feed) send(e *delta.Encoder) {
	s := f.s
	f.judgeLink()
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
	for i := 1; i < maxEventPackets && f.unsentNotes(r.to) && f.budget > 2*transport.MaxPacket; i++ {
		f.finish(r, nil)
		from := r.to
		r = f.begin(false)
		f.writeNotes(&r, from, f.Room()-2)
	}
	f.W.Flag(false)
	limits := delta.Limits{First: f.Room() - 1, Rest: f.BodyRoom() - packetHeaderBits, Budget: 8*f.budget - f.W.Len()}
	pieces, rationed := f.sender.Write(e, limits)
	for i := range pieces {
		if i > 0 {
			r = f.begin(false)
			f.W.Flag(false)
		}
		f.finish(r, &pieces[i])
	}
	if rationed {
		f.Throttle.Want()
	}
	f.loaded = f.loaded || f.sender.Progress() == 1
}

// judgeLink takes packets on a reliable link to arrive, unless some seem not to have.
func (f *feed) judgeLink() {
	unanswered := min(f.last-f.acked, history.Window)
	if f.acked != 0 && f.s.store.Cadence.Interval()*time.Duration(unanswered) > f.RTT+doubtAfter {
		f.doubted = f.s.snapshot
	}
	f.sender.Hope(f.Info.Reliable && f.acked >= f.doubted && f.acked != 0)
}

// begin starts a packet, up to where its list of events ends.
func (f *feed) begin(first bool) (r receipt) {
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
	w.Flag(f.missed())
	if w.Flag(!f.loaded) {
		w.Write(uint64(f.sender.Progress()*(1<<progressBits-1)), progressBits)
	}
	notes := f.dueNotes()
	room = min(f.Room()-firstPieceBits, 8*max(f.budget/3, minShare))
	if len(notes) > 0 {
		room = min(max(room, notes[0].bits()), f.Room()-firstPieceBits)
	}
	if notesBits(notes) > room {
		f.Throttle.Want()
	}
	w.Flag(f.Delivered(f.posted) && notesBits(notes) <= room)
	f.writeNotes(&r, 0, room)
	return r
}

// The stream and the events each take only a share of a snapshot's budget, so that on a
// narrow link state still flows. minShare is the least, in bytes.
const minShare = 40

// firstPieceBits is the room that events leave in a packet for a piece, however empty.
const firstPieceBits = 128 * 8

// missed reports whether the client has said that it predicts something else.
func (f *feed) missed() bool {
	if f.claims == nil {
		return false
	}
	c := f.claims[f.s.snapshot%uint64(len(f.claims))]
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

// bits returns the most that a note takes.
func (n *note) bits() int {
	return 8*len(n.Data) + 64 + 4*mathbits.Len32(n.Order|n.Place) + mathbits.Len32(uint32(n.Cause))
}

func notesBits(notes []note) (total int) {
	for i := range notes {
		total += notes[i].bits()
	}
	return total
}

// dueNotes returns the notes from before the snapshot was taken.
func (f *feed) dueNotes() []note {
	notes := f.notes
	for len(notes) > 0 && notes[len(notes)-1].Tick > f.s.store.Cadence.Tick(f.s.snapshot) {
		notes = notes[:len(notes)-1]
	}
	return notes
}

func (f *feed) unsentNotes(after uint64) bool {
	notes := f.dueNotes()
	return len(notes) > 0 && notes[len(notes)-1].serial > after
}

// writeNotes writes the events after a serial, as far as they fit in room bits.
func (f *feed) writeNotes(r *receipt, after uint64, room int) {
	r.from, r.to = after+1, after
	notes, end := f.dueNotes(), f.W.Len()+min(room, f.Room()-firstPieceBits)
	for i := range notes {
		if n := &notes[i]; n.serial > after {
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
func (f *feed) finish(r receipt, piece *delta.Piece) {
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
		f.notes = slices.DeleteFunc(f.notes, func(n note) bool { return n.serial >= r.from && n.serial <= r.to })
	}
}

// Trailer implements session.Feed.
func (f *feed) Trailer(r *bits.Reader) {
	if r.Flag() {
		next := f.s.snapshot + 1
		snapshot := bits.Unwrap(r.Read(claimBits), claimBits, next)
		if hash := uint16(r.Read(hashBits)); snapshot >= next {
			if f.claims == nil {
				f.claims = new([1 << claimBits]claim)
			}
			f.claims[snapshot%uint64(len(f.claims))] = claim{snapshot, hash}
		}
	}
}

// Message implements session.Feed. State sync has none from a client.
func (f *feed) Message(_ wire.Kind, r *bits.Reader) { r.Fail() }

// Drained implements session.Feed.
func (f *feed) Drained() bool {
	return !f.joined() || f.awaitedEnd && f.sender.Progress() == 1 && len(f.notes) == 0 && f.Announce(0)
}
