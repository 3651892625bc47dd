package sctp

// A packet is a header and one or more chunks, in big-endian order:
//
//	header     source port (2), destination port (2), verification tag (4),
//	           CRC-32C of the packet with this field zero (4, little-endian)
//	chunk      type (1), flags (1), length (2), value, padding to a multiple of 4
//	parameter  type (2), length (2), value, padding likewise
//
// A length counts the four bytes before the value, and not the padding.

import (
	"encoding/binary"
	"hash/crc32"
)

const (
	headerSize     = 12
	checksumAt     = 8
	itemHeaderSize = 4
)

// Chunk types.
const (
	chunkData         = 0
	chunkInit         = 1
	chunkInitAck      = 2
	chunkSack         = 3
	chunkHeartbeat    = 4
	chunkHeartbeatAck = 5
	chunkAbort        = 6
	chunkShutdown     = 7
	chunkError        = 9
	chunkCookieEcho   = 10
	chunkCookieAck    = 11
	chunkReconfig     = 130
	chunkForwardTSN   = 192

	// skipIfUnknown is set in the types that a receiver may pass over. At any other
	// unknown type it drops the rest of the packet.
	skipIfUnknown = 0x80
)

// Parameter types, and the causes of an ABORT, which have the same layout.
const (
	paramHeartbeat     = 1
	paramCookie        = 7
	paramOutgoingReset = 13
	paramExtensions    = 0x8008
	paramForwardTSN    = 0xc000

	causeUser      = 12
	causeViolation = 13
)

var (
	be         = binary.BigEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// An item is a chunk or a parameter, without its padding.
type item []byte

func (it item) chunkType() byte   { return it[0] }
func (it item) flags() byte       { return it[1] }
func (it item) paramType() uint16 { return be.Uint16(it) }
func (it item) value() []byte     { return it[itemHeaderSize:] }

// cut returns the first item of b and what follows it, or nil if b does not start with one.
func cut(b []byte) (first item, rest []byte) {
	if len(b) < itemHeaderSize {
		return nil, nil
	}
	length := int(be.Uint16(b[2:]))
	if length < itemHeaderSize || length > len(b) {
		return nil, nil
	}
	return b[:length], b[min(padded(length), len(b)):]
}

// findParam returns the value of the first parameter of a type.
func findParam(params []byte, paramType uint16) (value []byte, found bool) {
	for p, rest := cut(params); p != nil; p, rest = cut(rest) {
		if p.paramType() == paramType {
			return p.value(), true
		}
	}
	return nil, false
}

func padded(length int) int { return (length + 3) &^ 3 }

// intact checks a packet's size and checksum, and clears the checksum.
func intact(packet []byte) bool {
	if len(packet) < headerSize+itemHeaderSize {
		return false
	}
	sum := binary.LittleEndian.Uint32(packet[checksumAt:])
	clear(packet[checksumAt:headerSize])
	return sum == crc32.Checksum(packet, castagnoli)
}

// A builder appends one packet to a buffer.
type builder struct {
	buf   []byte
	start int
}

func (b *builder) room() int { return MaxPacket - (len(b.buf) - b.start) }

func (b *builder) words(words ...uint32) {
	for _, w := range words {
		b.buf = be.AppendUint32(b.buf, w)
	}
}

// bytes adds the end of an item's value, and the padding.
func (b *builder) bytes(value []byte) {
	var zeros [3]byte
	b.buf = append(append(b.buf, value...), zeros[:padded(len(value))-len(value)]...)
}

// chunk starts a chunk whose value, which the caller adds, has size bytes.
func (b *builder) chunk(chunkType, flags byte, size int) {
	b.buf = be.AppendUint16(append(b.buf, chunkType, flags), uint16(itemHeaderSize+size))
}

func (b *builder) param(paramType uint16, value []byte) {
	b.words(uint32(paramType)<<16 | uint32(itemHeaderSize+len(value)))
	b.bytes(value)
}

// finish sets the checksum, and returns the buffer.
func (b *builder) finish() []byte {
	packet := b.buf[b.start:]
	binary.LittleEndian.PutUint32(packet[checksumAt:], crc32.Checksum(packet, castagnoli))
	return b.buf
}
