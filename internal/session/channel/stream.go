package channel

import (
	"encoding/binary"
	"slices"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/wire"
)

const (
	offsetBits = 22
	// ChunkHeader is the most bits that go with a packet's stream data.
	ChunkHeader = offsetBits + 20
	// streamWindow is how far past the first missing byte data may be sent.
	streamWindow = 256 << 10
	// maxGaps bounds the holes that a receiver keeps track of.
	maxGaps = 1024
	// Buffers above this size are let go once they are empty.
	keptBuffer = 64 << 10
)

// A Stream delivers messages once and in order. Each is its length as a varint,
// its kind, and its body. Whoever posts must keep Backlog bounded.
type Stream struct {
	// Eager is the most unacknowledged bytes that are simply repeated in every
	// packet, so that a loss delays them by one packet and not by a round trip.
	Eager int

	out       []byte // the bytes from outBase on
	outBase   uint64
	next      uint64 // the first byte never sent
	delivered uint64 // the first not acknowledged
	lost      spans

	in     []byte // the bytes from inBase on, with holes
	inBase uint64
	taken  uint64 // the first byte that Next has not returned
	whole  uint64 // the first that has not arrived

	got, have spans // the bytes that are acknowledged, and those that have arrived
}

func (s *Stream) end() uint64 { return s.outBase + uint64(len(s.out)) }

// Post queues a message, and returns a mark for Delivered.
func (s *Stream) Post(kind wire.Kind, body []byte) uint64 {
	if done := int(s.delivered - s.outBase); done > len(s.out)/2 {
		s.out, s.outBase = discard(s.out, done), s.delivered
	}
	s.out = append(append(binary.AppendUvarint(s.out, uint64(len(body))), byte(kind)), body...)
	return s.end()
}

// discard drops the first n bytes of a buffer.
func discard(b []byte, n int) []byte {
	if cap(b) > keptBuffer && len(b)-n < keptBuffer/4 {
		return slices.Clone(b[n:])
	}
	return b[:copy(b, b[n:])]
}

// Delivered reports whether the message with a mark, and all before it, have arrived.
func (s *Stream) Delivered(mark uint64) bool { return s.delivered >= mark }

// Backlog returns the bytes from the first that has not arrived on.
func (s *Stream) Backlog() int { return int(s.end() - s.delivered) }

// Unsent returns the bytes that have not been sent even once.
func (s *Stream) Unsent() int { return int(s.end() - s.next) }

// Due reports whether there is data that is worth a packet of its own.
func (s *Stream) Due() bool {
	return len(s.lost) > 0 || s.next < min(s.end(), s.delivered+streamWindow)
}

// Wants returns how many bytes the next packet would carry if it had room.
func (s *Stream) Wants() int { return s.choose(streamWindow).size() }

// Fits reports whether one packet with room bytes for the stream would leave nothing due.
// A packet carries one run of bytes, so what was lost in pieces never fits, however little it is.
func (s *Stream) Fits(room int) bool {
	due := min(s.end(), s.delivered+streamWindow) - s.next
	for _, c := range s.lost {
		due += uint64(c.size())
	}
	wants := s.Wants()
	return wants <= room && uint64(wants) >= due
}

func (s *Stream) choose(room int) span {
	first := s.delivered
	switch {
	case s.Backlog() <= min(s.Eager, room):
		return span{first, s.end()}
	case len(s.lost) > 0:
		return span{s.lost[0].from, min(s.lost[0].to, s.lost[0].from+uint64(room))}
	}
	return span{s.next, min(s.end(), s.next+uint64(room), first+streamWindow)}
}

func (s *Stream) writeChunk(w *bits.Writer, room int) span {
	c := s.choose(max(room, 0))
	if w.Flag(c.size() > 0) {
		w.Low(c.from, offsetBits)
		w.Blob(s.out[c.from-s.outBase : c.to-s.outBase])
		s.next = max(s.next, c.to)
		s.lost.remove(c)
	}
	return c
}

func (s *Stream) arrive(c span) {
	if c.size() > 0 {
		s.got.add(c)
		s.lost.remove(c)
		s.delivered = s.got.prefix()
	}
}

func (s *Stream) lose(c span) {
	s.lost.add(c)
	for i := 0; c.size() > 0 && i < len(s.got); i++ {
		s.lost.remove(s.got[i])
	}
}

func (s *Stream) readChunk(r *bits.Reader) {
	if !r.Flag() {
		return
	}
	whole := s.whole
	from := bits.Unwrap(r.Read(offsetBits), offsetBits, whole)
	c := span{from, from + uint64(r.Within(r.Wide(), r.Left()/8))}
	if c.to > whole+streamWindow || len(s.have) > maxGaps && c.from > whole {
		r.Fail()
	}
	if old := min(c.to, max(c.from, whole)) - c.from; !r.Failed() {
		r.Skip(uint(8 * old))
		c.from += old
	}
	if r.Failed() || c.size() == 0 {
		return
	}
	if done := int(s.taken - s.inBase); done > len(s.in)/2 {
		s.in, s.inBase = discard(s.in, done), s.taken
	}
	if grow := int(c.to-s.inBase) - len(s.in); grow > 0 {
		s.in = append(s.in, make([]byte, grow)...)
	}
	r.Fill(s.in[c.from-s.inBase : c.to-s.inBase])
	if !r.Failed() {
		s.have.add(c)
		s.whole = s.have.prefix()
	}
}

// Next returns the next message, which is valid until a packet is opened. ok is
// false if it has not all arrived, and sane is false if it is longer than limit.
func (s *Stream) Next(limit int) (kind wire.Kind, body []byte, ok, sane bool) {
	b := s.in[s.taken-s.inBase : s.whole-s.inBase]
	size, n := binary.Uvarint(b)
	if n < 0 || size > uint64(limit) || n == 0 && len(b) >= binary.MaxVarintLen64 {
		return 0, nil, false, false
	}
	if n == 0 || uint64(len(b)-n) <= size {
		return 0, nil, false, true
	}
	s.taken += uint64(n) + 1 + size
	return wire.Kind(b[n]), b[n+1:][:size], true, true
}

// Receiving returns the kind of the next message and how much of it has arrived, up to 1, or
// else two zeros.
func (s *Stream) Receiving() (wire.Kind, float64) {
	b := s.in[s.taken-s.inBase : s.whole-s.inBase]
	if size, n := binary.Uvarint(b); n > 0 && len(b) > n {
		return wire.Kind(b[n]), min(1, float64(len(b)-n)/float64(size+1))
	}
	return 0, 0
}
