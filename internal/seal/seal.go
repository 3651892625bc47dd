// Package seal encrypts and authenticates the datagrams of an open UDP
// connection, and rejects replays. A sealed datagram is, in big-endian order:
//
//	1 bit     always 1; a handshake datagram starts with 0
//	1 bit     1 for a control frame, 0 for a packet of the engine
//	30 bits   connection ID
//	32 bits   sequence number, from 0 in each direction
//	n bytes   payload, under AES-256-GCM with the above as associated data
//	16 bytes  tag
//
// The nonce is the sequence number, as Noise encodes it.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"math"
)

const (
	// Overhead is how much longer a datagram is than its payload.
	Overhead = headerSize + 16
	// MaxID is the greatest connection ID, and a mask for one.
	MaxID = 1<<30 - 1

	headerSize = 8
	sealedBit  = 1 << 31
	controlBit = 1 << 30
)

// A Key protects one direction of one connection.
type Key = [32]byte

// A Header is the readable part of a datagram. Until Open accepts the datagram,
// anyone may have written it.
type Header struct {
	ID      uint32
	Control bool
}

// Peek returns the header, if datagram has the form of a sealed one.
func Peek(datagram []byte) (Header, bool) {
	if len(datagram) <= Overhead {
		return Header{}, false
	}
	word := binary.BigEndian.Uint32(datagram)
	return Header{ID: word & MaxID, Control: word&controlBit != 0}, word&sealedBit != 0
}

// direction keeps its nonce, which would otherwise be allocated for each call.
type direction struct {
	aead  cipher.AEAD
	nonce [12]byte
}

func newDirection(key Key) direction {
	block, err := aes.NewCipher(key[:])
	if err != nil {
		panic(err) // the key's size is right
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		panic(err) // so is the block's
	}
	return direction{aead: aead}
}

func (d *direction) nonceFor(sequence uint32) []byte {
	binary.BigEndian.PutUint32(d.nonce[8:], sequence)
	return d.nonce[:]
}

// A Sealer writes one direction's datagrams, from one goroutine at a time.
type Sealer struct {
	direction
	next uint64
}

// NewSealer returns a sealer. No other sealer may ever have the same key.
func NewSealer(key Key) *Sealer { return &Sealer{direction: newDirection(key)} }

// Spent reports whether the sequence numbers have run out.
func (s *Sealer) Spent() bool { return s.next > math.MaxUint32 }

// Seal appends a datagram to dst, or nothing if the sealer is spent.
func (s *Sealer) Seal(dst []byte, h Header, payload []byte) []byte {
	if s.Spent() {
		return dst
	}
	sequence := uint32(s.next)
	s.next++
	word := sealedBit | h.ID&MaxID
	if h.Control {
		word |= controlBit
	}
	dst = binary.BigEndian.AppendUint64(dst, uint64(word)<<32|uint64(sequence))
	return s.aead.Seal(dst, s.nonceFor(sequence), payload, dst[len(dst)-headerSize:])
}

// An Opener reads one direction's datagrams, from one goroutine at a time.
type Opener struct {
	direction
	window window
}

// NewOpener returns an opener that has seen no datagram.
func NewOpener(key Key) *Opener { return &Opener{direction: newDirection(key)} }

// Open decrypts datagram in place. The payload is nil if the datagram is forged,
// repeated or too old, and then the opener is unchanged. Otherwise it is not
// empty, and newest reports whether no later datagram came before it.
func (o *Opener) Open(datagram []byte) (payload []byte, newest bool) {
	if len(datagram) <= Overhead {
		return nil, false
	}
	sequence := binary.BigEndian.Uint32(datagram[4:])
	if !o.window.fresh(sequence) {
		return nil, false
	}
	body := datagram[headerSize:]
	payload, err := o.aead.Open(body[:0], o.nonceFor(sequence), body, datagram[:headerSize])
	if err != nil {
		return nil, false
	}
	return payload, o.window.mark(sequence)
}
