package inputsync

import (
	"strings"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/inputsync/turns"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/channel"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// bodyBits is the most that a packet's body takes.
	bodyBits = 1 + 64 + session.ReportBits + maxAwaited*48 + 1
	// syncInterval is the least time between two states for one peer.
	syncInterval = 500 * time.Millisecond
	// maxSealBacklog is how far, beyond its state, a peer's stream may back up.
	maxSealBacklog = 1 << 20
	maxDiagnosis   = 512
	// Packets are at least minGap apart, and while the match runs at most maxGap.
	minGap = 2 * time.Millisecond
	maxGap = 50 * time.Millisecond
	// minRoom is the stream data that a packet may carry whatever the budget.
	minRoom = 48
)

// A feed streams seals to one peer.
type feed struct {
	*session.Peer
	s *Server

	streaming bool
	allowance int // of backlog
	asked     bool
	askedTick uint64 // the desync that it asked about, or 0
	servedAt  time.Duration
	sentAt    time.Duration
	fresh     bool                // something has been posted since then
	ticks     channel.Log[uint64] // the clock in each packet
	toldTick  uint64              // a clock reading that the peer is known to have

	trusted   bool // ticks are held for its inputs
	lateAt    time.Duration
	previewed uint64
}

// post adds to the stream of seals, or stops it if the peer is not keeping up.
func (f *feed) post(kind wire.Kind, body []byte) {
	switch {
	case !f.streaming || f.Gone:
	case f.Quiet() || f.Backlog() > f.allowance:
		f.streaming = false
		f.Post(wire.Stale, nil)
	default:
		f.Post(kind, body)
		f.fresh = true
	}
}

// reviewTrust starts to wait for a player again once its inputs come in time.
func (f *feed) reviewTrust() {
	m, newest := f.s.m, f.Seat.Inputs.Newest
	deadline := m.Time()
	if m.Mode == wire.Rollback {
		deadline -= f.s.wait
	}
	switch {
	case f.trusted || newest == 0:
	case newest < m.Rate.Ticks(deadline):
		f.lateAt = m.Now
	case f.lateAt == 0 || m.Now-f.lateAt >= probation:
		f.trusted = true
	}
}

// serve sends the state that the peer has asked for. It is the one way in: for a
// joiner, for a client that has stalled, and for one that has gone out of sync.
func (f *feed) serve() {
	s, m := f.s, f.s.m
	if !f.asked || m.Now-f.servedAt < syncInterval || f.Backlog() > maxSealBacklog {
		return
	}
	if !f.Announce(maxSealBacklog) { // they all go before the state
		return
	}
	if f.askedTick != 0 {
		f.Post(wire.Evidence, s.past.packed(s.sealed.Tick-f.askedTick))
	}
	var w bits.Writer
	if f.Seat != nil {
		w.Wide(f.Seat.Applied())
	} else {
		w.Wide(0)
	}
	turns.WriteStart(&w, m.Plan, &s.sealed)
	w.Blob(s.past.packed(0))
	f.Post(wire.State, w.Bytes())
	f.asked, f.streaming, f.fresh, f.servedAt, f.allowance = false, true, true, m.Now, f.Backlog()+maxSealBacklog
	for _, other := range s.feeds {
		other.previewed = 0 // so that this peer hears of them too
	}
}

func (f *feed) send() {
	m, since := f.s.m, f.s.m.Now-f.sentAt
	if f.Gone || !m.Started || m.Loading || f.Quiet() || since < minGap || !f.fresh && since < maxGap {
		return
	}
	budget := f.Budget()
	if budget < f.Wants() {
		f.Throttle.Want()
	}
	f.Begin(min(max(budget, minRoom), f.StreamRoom(bodyBits)))
	w, tick := &f.W, m.Rate.Ticks(m.Time())
	w.Serial(tick, f.toldTick, clockBits)
	f.WriteReport(tick)
	for i := 0; m.Mode == wire.Lockstep && i < len(f.s.awaited); i++ {
		w.Flag(true)
		w.Wide(uint64(f.s.awaited[i]))
	}
	w.Flag(false)
	f.ticks.Put(&f.Channel, tick)
	f.Send()
	f.sentAt, f.fresh = m.Now, false
}

// Acked implements session.Feed.
func (f *feed) Acked(seq uint64) {
	if tick := f.ticks.Get(seq); tick != nil {
		f.toldTick = max(f.toldTick, *tick)
	}
}

// Trailer implements session.Feed. Input sync has none.
func (f *feed) Trailer(*bits.Reader) {}

// Message implements session.Feed.
func (f *feed) Message(kind wire.Kind, r *bits.Reader) {
	switch kind {
	case wire.Sync:
		f.Recall(r.Wide())
		f.asked, f.askedTick = true, r.Wide()
		if f.askedTick != 0 {
			f.Counters.Desyncs++
		}
	case wire.Synced:
		f.Loaded = true
	case wire.Diagnosis:
		text := r.Blob(nil, maxDiagnosis)
		if f.Seat != nil {
			f.Seat.Desync = strings.ToValidUTF8(string(text), "")
		}
	default:
		r.Fail()
	}
}

// WriteLevel implements session.Feed. The seals before it have all that a client needs.
func (f *feed) WriteLevel(*bits.Writer) {}

// Drained implements session.Feed.
func (f *feed) Drained() bool { return f.streaming && !f.asked }
