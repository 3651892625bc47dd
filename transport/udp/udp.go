// Package udp carries a match over encrypted UDP, for native clients.
//
// One socket serves all of a server's clients and rooms. A Noise handshake
// proves the server's key before the client sends its hello; every later
// datagram is encrypted, authenticated and delivered at most once. A connection
// outlives a change of the client's address. docs/protocol-udp.md has the wire
// format.
//
// A server listens, and gives its players a URL that holds its key:
//
//	l, err := udp.Listen(":7777", udp.ListenConfig{})
//	url := "udp://play.example.com:7777?key=" + l.Key().String()
//	err = server.Serve(ctx, l)
//
//	client, err := entrain.NewClient(game, udp.Dialer(url), entrain.ClientConfig{})
//
// Datagrams are read in batches when Receive is called. A connection that asks
// for Notify makes its socket wake for each datagram, which costs more.
package udp

import (
	"crypto/rand"
	"encoding/base64"
	"errors"

	"github.com/flynn/noise"
)

// A PrivateKey is a server's secret X25519 key. Any 32 random bytes make one.
type PrivateKey [32]byte

// GenerateKey returns a new private key. Keep it, and the URLs that hold its
// public key stay valid when the server restarts.
func GenerateKey() PrivateKey {
	var k PrivateKey
	rand.Read(k[:])
	return k
}

// Public returns the key by which clients know the server.
func (k PrivateKey) Public() PublicKey { return PublicKey(k.pair().Public) }

func (k PrivateKey) pair() noise.DHKey {
	basePoint := [32]byte{9}
	public, err := noise.DH25519.DH(k[:], basePoint[:])
	if err != nil {
		panic(err) // X25519 takes any scalar
	}
	return noise.DHKey{Private: k[:], Public: public}
}

// A PublicKey identifies a server. The zero value is no key.
type PublicKey [32]byte

// String returns the key as in a URL: 43 characters of unpadded base64url.
func (k PublicKey) String() string { return base64.RawURLEncoding.EncodeToString(k[:]) }

// MarshalText returns what String does.
func (k PublicKey) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what String returns.
func (k *PublicKey) UnmarshalText(text []byte) error {
	b, err := base64.RawURLEncoding.Strict().AppendDecode(nil, text)
	if err != nil || len(b) != len(k) {
		return errors.New("udp: a key is 43 characters of base64url")
	}
	*k = PublicKey(b)
	return nil
}
