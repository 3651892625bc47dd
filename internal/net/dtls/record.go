// Package dtls is a WebRTC server's end of DTLS 1.2 (RFC 6347). Pion runs the handshake and
// derives the keys. Records are then protected with the standard library's AES-GCM (RFC 5288),
// in place and on the caller's goroutine.
package dtls

// A datagram holds one or more records, in big-endian order:
//
//	header     content type (1), version (2), epoch (2), sequence number (6), length of the rest (2)
//	epoch 0    content
//	epoch 1    explicit nonce (8), encrypted content, tag (16)
//
// The nonce is 4 bytes of the key material and the explicit nonce. The associated data are
// the epoch, sequence number, content type, version and length of the content.

import (
	"crypto/cipher"
	"encoding/binary"

	"github.com/entrain/entrain/internal/net/antireplay"
	"github.com/entrain/entrain/internal/net/packetcipher"
)

const (
	headerSize = 13
	numberAt   = 3 // the epoch and the sequence number
	lengthAt   = 11
	contentAt  = headerSize + 8
	tagSize    = 16
	keySize    = 16
	saltSize   = 4

	version      = 0xfefd
	sequenceBits = 48
)

// A ContentType says what a record holds.
type ContentType byte

// The content types that follow the handshake.
const (
	Alert           ContentType = 21
	ApplicationData ContentType = 23
)

// An alert is a level and a description.
const (
	levelWarning = 1
	levelFatal   = 2
	closeNotify  = 0
)

var be = binary.BigEndian

// A Record is one whole record, which anyone may have written.
type Record []byte

// Cut returns the first record of a datagram and the rest, or nil if it does not start with one.
func Cut(datagram []byte) (first Record, rest []byte) {
	if len(datagram) < headerSize {
		return nil, nil
	}
	end := headerSize + int(be.Uint16(datagram[lengthAt:]))
	if end > len(datagram) {
		return nil, nil
	}
	return datagram[:end], datagram[end:]
}

// Type returns the record's content type.
func (r Record) Type() ContentType { return ContentType(r[0]) }

// AppendCloseNotify appends the alert that ends a connection in an orderly way.
func AppendCloseNotify(dst []byte) []byte { return append(dst, levelWarning, closeNotify) }

// IsFinal reports whether an alert ends the connection.
func IsFinal(alert []byte) bool {
	return len(alert) == 2 && (alert[0] == levelFatal || alert[1] == closeNotify)
}

// A direction keeps its nonce and associated data, which would otherwise be allocated for each record.
type direction struct {
	aead       cipher.AEAD
	nonce      [12]byte
	associated [headerSize]byte
}

func newDirection(key, salt []byte) direction {
	d := direction{aead: packetcipher.NewGCM(key)}
	copy(d.nonce[:], salt)
	return d
}

// prepare sets the nonce and associated data for a record with size bytes of content.
func (d *direction) prepare(r Record, size int) {
	copy(d.nonce[saltSize:], r[headerSize:contentAt])
	copy(d.associated[:], r[numberAt:lengthAt])
	copy(d.associated[lengthAt-numberAt:], r[:numberAt])
	be.PutUint16(d.associated[lengthAt:], uint16(size))
}

// A Cipher protects the records of one connection. It is not safe for concurrent use.
type Cipher struct {
	out    direction
	next   uint64 // 48 bits, which at a million records a second last for eight years
	in     direction
	window antireplay.Window
}

// Encrypt appends a record whose content is what fill appends to its argument.
func (c *Cipher) Encrypt(dst []byte, t ContentType, fill func(buf []byte) []byte) []byte {
	start, number := len(dst), 1<<sequenceBits|c.next
	c.next++
	dst = be.AppendUint16(append(dst, byte(t)), version)
	dst = be.AppendUint64(dst, number)
	dst = be.AppendUint64(append(dst, 0, 0), number)
	dst = fill(dst)
	record, content := dst[start:], dst[start+contentAt:]
	be.PutUint16(record[lengthAt:], uint16(len(record)-headerSize+tagSize))
	c.out.prepare(record, len(content))
	return c.out.aead.Seal(dst[:start+contentAt], c.out.nonce[:], content, c.out.associated[:])
}

// Decrypt works in place. The content is nil if the record is forged, repeated or too old, and
// then the cipher is unchanged. Otherwise newest reports whether no later record came before it.
func (c *Cipher) Decrypt(r Record) (content []byte, newest bool) {
	if len(r) < contentAt+tagSize {
		return nil, false
	}
	number, encrypted := be.Uint64(r[numberAt:]), r[contentAt:]
	if number>>sequenceBits != 1 || !c.window.Fresh(number) {
		return nil, false
	}
	c.in.prepare(r, len(encrypted)-tagSize)
	content, err := c.in.aead.Open(encrypted[:0], c.in.nonce[:], encrypted, c.in.associated[:])
	if err != nil {
		return nil, false
	}
	return content, c.window.Mark(number)
}
