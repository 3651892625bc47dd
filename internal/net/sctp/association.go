// Package sctp is as much of SCTP (RFC 9260, RFC 3758) as the server of one unordered data
// channel without retransmissions (RFC 8831) needs. It runs inside DTLS, so there is one
// peer, and that peer is authenticated.
//
// The engine repeats what matters and sets its own rate. So an association keeps no copy of
// what it sent and has no congestion or flow control, and it acknowledges lost chunks along
// with the rest, which keeps the peer's congestion control from holding fresh packets back.
package sctp

// The values of the chunks that open, test and end an association:
//
//	INIT, INIT ACK  tag (4), receive window (4), streams out (2), streams in (2), first TSN (4), parameters
//	COOKIE ECHO     the value of INIT ACK's cookie parameter
//	COOKIE ACK      nothing
//	HEARTBEAT       a parameter, which HEARTBEAT ACK repeats
//	RE-CONFIG       parameters; an outgoing reset closes the channel
//	ABORT           causes

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"time"
)

const (
	// MaxPacket is the greatest size of a packet that an association writes. It leaves
	// room for DTLS in a datagram of 1,200 bytes.
	MaxPacket = 1160

	initSize = 16
	// allStreams is the count that a data channel's ends announce, each way.
	allStreams = 0xffff
	// maxHeartbeat is the largest HEARTBEAT that is answered.
	maxHeartbeat = 512
)

var (
	errMalformed    = errors.New("sctp: malformed chunk")
	errNoForwardTSN = errors.New("sctp: the peer cannot skip lost messages")
	errOtherChannel = errors.New("sctp: unexpected data channel")
	errOversized    = errors.New("sctp: oversized message")
)

// A Handler takes what an association receives. Slices hold only during the call.
type Handler interface {
	// OnMessage takes a message of the data channel.
	OnMessage(m Message)
	// OnHeartbeatAck takes the data of a heartbeat that the peer has returned.
	OnHeartbeatAck(data []byte)
}

// A Message is one message of the data channel.
type Message struct {
	Data []byte
	Text bool
}

// An Association answers one peer's INIT, and then carries messages on stream 0. It reads no
// clock, and is not safe for concurrent use.
//
// Give each packet to Receive, and call Tick several times a second. After either, send what
// AppendControl gives while Owes reports true. Once it is Established, send messages with AppendData.
type Association struct {
	ports       uint32 // as in the header of a packet to the peer
	tag         uint32 // in the peer's packets
	peerTag     uint32 // 0 until INIT
	cookie      [8]byte
	established bool

	owesInitAck   bool
	owesCookieAck bool
	heartbeat     []byte // the value of one that is owed an answer

	in  receiver
	out sender
}

// NewAssociation returns an association that receives messages of up to maxMessage bytes.
func NewAssociation(maxMessage int) *Association {
	var random [16]byte
	rand.Read(random[:])
	return &Association{
		tag:    max(be.Uint32(random[:]), 1),
		cookie: [8]byte(random[8:]),
		in:     receiver{maxMessage: maxMessage},
		out:    newSender(be.Uint32(random[4:])),
	}
}

// Established reports whether the handshake is over. The peer has then returned a secret
// from a packet that was sent to it.
func (a *Association) Established() bool { return a.established }

// Receive takes a packet, which it may overwrite. An error ends the association: io.EOF if
// the peer closed it or the channel, and another if the peer needs more than this package does.
func (a *Association) Receive(now time.Time, packet []byte, h Handler) error {
	if !intact(packet) {
		return nil
	}
	tag := be.Uint32(packet[4:])
	for rest := packet[headerSize:]; len(rest) > 0; {
		var c item
		c, rest = cut(rest)
		switch {
		case c == nil:
			return errMalformed
		case c.chunkType() == chunkInit && tag == 0:
			return a.takeInit(packet, c.value())
		case c.chunkType() == chunkAbort && (tag == a.tag || tag == a.peerTag):
			return io.EOF
		case tag != a.tag:
			return nil
		case c.chunkType() == chunkCookieEcho && bytes.Equal(c.value(), a.cookie[:]):
			a.established, a.owesCookieAck = true, true
		case !a.established:
			return nil
		default:
			if proceed, err := a.takeChunk(now, c, h); !proceed || err != nil {
				return err
			}
		}
	}
	return nil
}

// takeInit keeps what INIT says, so the cookie needs to hold nothing.
func (a *Association) takeInit(packet, init []byte) error {
	if a.established {
		return nil // a late copy
	}
	if len(init) < initSize || be.Uint32(init) == 0 {
		return errMalformed
	}
	a.ports = uint32(be.Uint16(packet[2:]))<<16 | uint32(be.Uint16(packet))
	a.peerTag = be.Uint32(init)
	_, skips := findParam(init[initSize:], paramForwardTSN)
	extensions, _ := findParam(init[initSize:], paramExtensions)
	if !skips && bytes.IndexByte(extensions, chunkForwardTSN) < 0 {
		return errNoForwardTSN
	}
	a.in.expect(be.Uint32(init[12:]))
	a.owesInitAck = true
	return nil
}

// takeChunk acts on a chunk of an established association, and reports whether to read the next.
func (a *Association) takeChunk(now time.Time, c item, h Handler) (proceed bool, err error) {
	switch c.chunkType() {
	case chunkData:
		err = a.in.takeData(now, c, h)
	case chunkForwardTSN:
		err = a.in.takeForwardTSN(now, c.value())
	case chunkSack:
		err = a.out.takeSack(c.value())
	case chunkHeartbeat:
		if len(c.value()) <= maxHeartbeat {
			a.heartbeat = append(a.heartbeat[:0], c.value()...)
		}
	case chunkHeartbeatAck:
		if data, ok := findParam(c.value(), paramHeartbeat); ok {
			h.OnHeartbeatAck(data)
		}
	case chunkShutdown:
		err = io.EOF
	case chunkReconfig:
		err = errOtherChannel
		if _, closes := findParam(c.value(), paramOutgoingReset); closes {
			err = io.EOF
		}
	case chunkError: // none is fatal
	default:
		return c.chunkType()&skipIfUnknown != 0, nil
	}
	return true, err
}

// Tick runs the timers.
func (a *Association) Tick(now time.Time) { a.out.tick(now) }

// Owes reports whether a chunk is due that cannot wait to travel with a message.
func (a *Association) Owes(now time.Time) bool {
	return a.owesInitAck || a.owesCookieAck || len(a.heartbeat) > 0 || a.in.sackIsDue(now) || a.out.forwardIsDue
}

func (a *Association) begin(dst []byte) builder {
	b := builder{dst, len(dst)}
	b.words(a.ports, a.peerTag, 0)
	return b
}

// AppendControl appends a packet of what the association owes.
func (a *Association) AppendControl(dst []byte) []byte {
	b := a.begin(dst)
	if a.owesInitAck { // it travels alone
		a.owesInitAck = false
		extensions := [...]byte{chunkReconfig, chunkForwardTSN}
		b.chunk(chunkInitAck, 0, initSize+3*itemHeaderSize+len(a.cookie)+len(extensions))
		b.words(a.tag, receiveWindow, allStreams<<16|allStreams, a.out.next)
		b.param(paramCookie, a.cookie[:])
		b.param(paramForwardTSN, nil)
		b.param(paramExtensions, extensions[:])
		return b.finish()
	}
	if a.owesCookieAck {
		a.owesCookieAck = false
		b.chunk(chunkCookieAck, 0, 0)
	}
	if len(a.heartbeat) > 0 {
		b.chunk(chunkHeartbeatAck, 0, len(a.heartbeat))
		b.bytes(a.heartbeat)
		a.heartbeat = a.heartbeat[:0]
	}
	a.out.addForwardTSN(&b)
	a.in.addSack(&b)
	return b.finish()
}

// AppendData appends a packet with as much of m, from offset on, as fits, and returns the offset
// of the rest. The message is not empty, and its parts are appended with no other message between.
func (a *Association) AppendData(dst []byte, m Message, offset int) (buf []byte, next int) {
	b := a.begin(dst)
	next = min(len(m.Data), offset+maxFragment)
	needed := itemHeaderSize + dataHeaderSize + next - offset
	if b.room() >= needed+itemHeaderSize+forwardTSNSize {
		a.out.addForwardTSN(&b)
	}
	if b.room() >= needed+itemHeaderSize+sackSize {
		a.in.addSack(&b)
	}
	a.out.addData(&b, m, offset, next)
	return b.finish(), next
}

// AppendHeartbeat appends a packet that asks the peer to return a few bytes of data.
func (a *Association) AppendHeartbeat(dst, data []byte) []byte {
	b := a.begin(dst)
	b.chunk(chunkHeartbeat, 0, itemHeaderSize+len(data))
	b.param(paramHeartbeat, data)
	return b.finish()
}

// AppendAbort appends a packet that ends the association: in an orderly way if violation is nil,
// and otherwise for that error of Receive.
func (a *Association) AppendAbort(dst []byte, violation error) []byte {
	cause, reason := uint16(causeUser), ""
	if violation != nil {
		cause, reason = causeViolation, violation.Error()
	}
	b := a.begin(dst)
	b.chunk(chunkAbort, 0, itemHeaderSize+len(reason))
	b.param(cause, []byte(reason))
	return b.finish()
}
