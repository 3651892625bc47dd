package sctp

// The values of the chunks that carry messages. A TSN numbers the DATA chunks of one
// direction, and wraps round.
//
//	DATA         TSN (4), stream (2), number in the stream (2), payload protocol (4), payload
//	SACK         cumulative TSN (4), receive window (4), count of blocks (2), count of duplicates (2),
//	             blocks, duplicates
//	block        the first (2) and last (2) of a run of TSNs that arrived, counted from the cumulative one
//	FORWARD TSN  the TSN up to which to wait for nothing (4), ordered streams
//
// A message that is split has consecutive TSNs, and flags mark its first and last parts.

import (
	"time"

	"github.com/entrain/entrain/internal/net/antireplay"
)

const (
	dataHeaderSize = 12
	sackSize       = 12
	blockSize      = 4
	forwardTSNSize = 4
)

// The flags of DATA.
const (
	flagLast = 1 << iota
	flagFirst
	flagUnordered
	flagSackNow // RFC 7053
)

// Payload protocols. An empty message is sent as one byte that means nothing.
const (
	protocolText        = 51
	protocolBinary      = 53
	protocolEmptyText   = 56
	protocolEmptyBinary = 57
)

const (
	// receiveWindow never shrinks, because messages are delivered as they arrive.
	receiveWindow = 1 << 20
	// sackDelay is how long a SACK waits for a message to travel with.
	sackDelay = 100 * time.Millisecond
	// sackBytes are acknowledged without delay. A peer's congestion window is never smaller.
	sackBytes = 1024
)

// A receiver turns DATA chunks into messages, and acknowledges them.
type receiver struct {
	maxMessage int
	highest    uint64 // the highest TSN that was received or skipped, without wrapping
	seen       antireplay.Window

	partial     []byte // the parts so far of the latest message that was split
	partialNext uint64 // the TSN of its next part, or 0

	owesSack     bool
	sackDue      time.Time
	unackedBytes int
}

// expect starts a whole wrap above zero, to leave room for TSNs that are behind.
func (r *receiver) expect(first uint32) { r.highest = 1<<32 + uint64(first) - 1 }

// note records that the peer has reached a TSN, and returns it without wrapping.
func (r *receiver) note(now time.Time, tsn uint32) uint64 {
	n := r.highest + uint64(int32(tsn-uint32(r.highest)))
	r.highest = max(r.highest, n)
	if !r.owesSack {
		r.owesSack, r.sackDue = true, now.Add(sackDelay)
	}
	return n
}

func (r *receiver) takeData(now time.Time, c item, h Handler) error {
	v := c.value()
	if len(v) <= dataHeaderSize {
		return errMalformed
	}
	stream, protocol, payload := be.Uint16(v[4:]), be.Uint32(v[8:]), v[dataHeaderSize:]
	text := protocol == protocolText || protocol == protocolEmptyText
	empty := protocol == protocolEmptyText || protocol == protocolEmptyBinary
	if stream != 0 || !text && !empty && protocol != protocolBinary {
		return errOtherChannel
	}
	tsn := r.note(now, be.Uint32(v))
	r.unackedBytes += len(c)
	if r.unackedBytes >= sackBytes || c.flags()&flagSackNow != 0 {
		r.sackDue = now
	}
	if !r.seen.Fresh(tsn) {
		return nil
	}
	r.seen.Mark(tsn)
	data, err := r.assemble(tsn, c.flags(), payload)
	if data == nil {
		return err
	}
	if empty {
		data = nil
	}
	h.OnMessage(Message{data, text})
	return nil
}

// assemble returns the message that a part completes, or nil. A message whose parts
// arrive out of order is lost.
func (r *receiver) assemble(tsn uint64, flags byte, part []byte) ([]byte, error) {
	first, last := flags&flagFirst != 0, flags&flagLast != 0
	switch {
	case len(part) > r.maxMessage:
		return nil, errOversized
	case first && last:
		return part, nil
	case first:
		r.partial = r.partial[:0]
	case tsn != r.partialNext:
		return nil, nil
	case len(r.partial)+len(part) > r.maxMessage:
		return nil, errOversized
	}
	r.partial, r.partialNext = append(r.partial, part...), tsn+1
	if !last {
		return nil, nil
	}
	r.partialNext = 0
	return r.partial, nil
}

// takeForwardTSN lets the SACK wait, because Pion answers most SACKs with another FORWARD TSN.
func (r *receiver) takeForwardTSN(now time.Time, v []byte) error {
	if len(v) < forwardTSNSize {
		return errMalformed
	}
	r.note(now, be.Uint32(v))
	return nil
}

func (r *receiver) sackIsDue(now time.Time) bool { return r.owesSack && !now.Before(r.sackDue) }

// addSack acknowledges every TSN up to the highest, if one has come since the last SACK.
func (r *receiver) addSack(b *builder) {
	if r.owesSack {
		r.owesSack, r.unackedBytes = false, 0
		b.chunk(chunkSack, 0, sackSize)
		b.words(uint32(r.highest), receiveWindow, 0)
	}
}
