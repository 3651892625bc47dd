// Package packetcipher encrypts and authenticates the datagrams of an open UDP
// connection, and rejects replays. An encrypted datagram is, in big-endian order:
//
//	1 bit     always 1; a handshake datagram starts with 0
//	1 bit     1 for a control frame, 0 for a packet of the engine
//	30 bits   connection ID
//	32 bits   sequence number, from 0 in each direction
//	n bytes   payload, under AES-256-GCM with the above as associated data
//	16 bytes  tag
//
// The nonce is the sequence number, as Noise encodes it.
package packetcipher

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"math"

	"github.com/entrain/entrain/internal/net/antireplay"
)

const (
	// Overhead is how much longer a datagram is than its payload.
	Overhead = headerSize + 16
	// MaxID is the greatest connection ID, and a mask for one.
	MaxID = 1<<30 - 1

	headerSize   = 8
	encryptedBit = 1 << 31
	controlBit   = 1 << 30
)

// A Key protects one direction of one connection.
type Key = [32]byte

// A Header is the readable part of a datagram. Until Decrypt accepts the datagram,
// anyone may have written it.
type Header struct {
	ID      uint32
	Control bool
}

// Peek returns the header, if datagram has the form of an encrypted one.
func Peek(datagram []byte) (Header, bool) {
	if len(datagram) <= Overhead {
		return Header{}, false
	}
	word := binary.BigEndian.Uint32(datagram)
	return Header{ID: word & MaxID, Control: word&controlBit != 0}, word&encryptedBit != 0
}

// direction keeps its nonce, which would otherwise be allocated for each call.
type direction struct {
	aead  cipher.AEAD
	nonce [12]byte
}

func newDirection(key Key) direction { return direction{aead: NewGCM(key[:])} }

// NewGCM returns AES-GCM under a key of 16 or 32 bytes.
func NewGCM(key []byte) cipher.AEAD {
	block, err := aes.NewCipher(key)
	if err != nil {
		panic(err) // the key's size is right
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		panic(err) // so is the block's
	}
	return aead
}

func (d *direction) nonceFor(sequence uint32) []byte {
	binary.BigEndian.PutUint32(d.nonce[8:], sequence)
	return d.nonce[:]
}

// An Encrypter writes one direction's datagrams, from one goroutine at a time.
type Encrypter struct {
	direction
	next uint64
}

// NewEncrypter returns an encrypter. No other encrypter may ever have the same key.
func NewEncrypter(key Key) *Encrypter { return &Encrypter{direction: newDirection(key)} }

// Spent reports whether the sequence numbers have run out.
func (e *Encrypter) Spent() bool { return e.next > math.MaxUint32 }

// Encrypt appends a datagram to dst, or nothing if the encrypter is spent.
func (e *Encrypter) Encrypt(dst []byte, h Header, payload []byte) []byte {
	if e.Spent() {
		return dst
	}
	sequence := uint32(e.next)
	e.next++
	word := encryptedBit | h.ID&MaxID
	if h.Control {
		word |= controlBit
	}
	dst = binary.BigEndian.AppendUint64(dst, uint64(word)<<32|uint64(sequence))
	return e.aead.Seal(dst, e.nonceFor(sequence), payload, dst[len(dst)-headerSize:])
}

// A Decrypter reads one direction's datagrams, from one goroutine at a time.
type Decrypter struct {
	direction
	window antireplay.Window
}

// NewDecrypter returns a decrypter that has seen no datagram.
func NewDecrypter(key Key) *Decrypter { return &Decrypter{direction: newDirection(key)} }

// Decrypt works in place. The payload is nil if the datagram is forged,
// repeated or too old, and then the decrypter is unchanged. Otherwise it is not
// empty, and newest reports whether no later datagram came before it.
func (d *Decrypter) Decrypt(datagram []byte) (payload []byte, newest bool) {
	if len(datagram) <= Overhead {
		return nil, false
	}
	sequence := binary.BigEndian.Uint32(datagram[4:])
	if !d.window.Fresh(uint64(sequence)) {
		return nil, false
	}
	body := datagram[headerSize:]
	payload, err := d.aead.Open(body[:0], d.nonceFor(sequence), body, datagram[:headerSize])
	if err != nil {
		return nil, false
	}
	return payload, d.window.Mark(uint64(sequence))
}
