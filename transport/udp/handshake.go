package udp

// The handshake's datagrams, which start with one header:
//
//	header  kind (1), "en" (2), version (1), the client's nonce (8)
//	probe   header, zeros (16)
//	cookie  header, cookie (16)
//	init    header, cookie (16), Noise message 1 (32 + 52 of padding)
//	accept  header, Noise message 2 (80 + 20 for the connection ID)
//
// No reply is longer than its request. Nothing here does any I/O.

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/flynn/noise"

	"github.com/entrain/entrain/internal/net/packetcipher"
)

const (
	kindProbe byte = 1 + iota
	kindCookie
	kindInit
	kindAccept
)

const (
	version = 1
	magic   = "en"

	headerSize = 12
	cookieSize = 16
	shortSize  = headerSize + cookieSize // of a probe or cookie, in every version
	longSize   = 112                     // of an init or accept
)

var suite = noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256)

type (
	nonce  [8]byte
	cookie [cookieSize]byte
)

// A message is a well-formed handshake datagram.
type message []byte

func parseMessage(datagram []byte) (message, bool) {
	if len(datagram) < headerSize || string(datagram[1:3]) != magic {
		return nil, false
	}
	m := message(datagram)
	switch m.kind() {
	case kindProbe, kindCookie:
		return m, len(m) == shortSize
	case kindInit, kindAccept:
		return m, len(m) == longSize && m.version() == version
	}
	return nil, false
}

func (m message) kind() byte     { return m[0] }
func (m message) version() byte  { return m[3] }
func (m message) nonce() nonce   { return nonce(m[4:]) }
func (m message) cookie() cookie { return cookie(m[headerSize:]) }

func appendHeader(dst []byte, kind byte, n nonce) []byte {
	return append(append(dst, kind, magic[0], magic[1], version), n[:]...)
}

// appendShort appends a probe, a cookie datagram or the start of an init.
func appendShort(dst []byte, kind byte, n nonce, c cookie) []byte {
	return append(appendHeader(dst, kind, n), c[:]...)
}

// A session is what a handshake agrees on, as one end sees it.
type session struct {
	id            uint32
	send, receive packetcipher.Key
}

// noiseConfig binds the handshake to the header and cookie that start init.
func noiseConfig(init []byte, random io.Reader) noise.Config {
	return noise.Config{
		CipherSuite: suite,
		Pattern:     noise.HandshakeNX,
		Prologue:    append([]byte("entrain udp"), init[:shortSize]...),
		Random:      random,
	}
}

// An initiator is the client's secrets for one handshake.
type initiator struct {
	nonce     nonce
	ephemeral PrivateKey
}

func (i *initiator) probe() message { return appendShort(nil, kindProbe, i.nonce, cookie{}) }

// start returns the init that answers a cookie, and the state after it.
func (i *initiator) start(c cookie) (message, *noise.HandshakeState, error) {
	init := appendShort(make([]byte, 0, longSize), kindInit, i.nonce, c)
	config := noiseConfig(init, bytes.NewReader(i.ephemeral[:]))
	config.Initiator = true
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, nil, err
	}
	init, _, _, err = state.WriteMessage(init, make([]byte, longSize-shortSize-len(i.ephemeral)))
	return init, state, err
}

// finish returns the session and the key that the server proved. It starts
// afresh each time, so that a forged accept spoils nothing.
func (i *initiator) finish(init, accept message) (session, PublicKey, error) {
	_, state, err := i.start(init.cookie())
	if err != nil {
		return session{}, PublicKey{}, err
	}
	id, up, down, err := state.ReadMessage(nil, accept[headerSize:])
	if err != nil {
		return session{}, PublicKey{}, err
	}
	s := session{id: binary.BigEndian.Uint32(id) & packetcipher.MaxID, send: up.UnsafeKey(), receive: down.UnsafeKey()}
	return s, PublicKey(state.PeerStatic()), nil
}

// respond is the server's half: the accept that answers init, and the session.
func respond(init message, static noise.DHKey, id uint32, random io.Reader) (message, session, error) {
	config := noiseConfig(init, random)
	config.StaticKeypair = static
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, session{}, err
	}
	if _, _, _, err := state.ReadMessage(nil, init[shortSize:]); err != nil {
		return nil, session{}, err
	}
	accept := appendHeader(make([]byte, 0, longSize), kindAccept, init.nonce())
	accept, up, down, err := state.WriteMessage(accept, binary.BigEndian.AppendUint32(nil, id))
	if err != nil {
		return nil, session{}, err
	}
	return accept, session{id: id, send: down.UnsafeKey(), receive: up.UnsafeKey()}, nil
}
