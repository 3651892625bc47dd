package dtls

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	pion "github.com/pion/dtls/v3"
	"github.com/pion/dtls/v3/pkg/crypto/prf"
	"github.com/pion/logging"

	"github.com/entrain/entrain/internal/net/mempipe"
)

// RetryInterval is the wait before a flight is first sent again. It then doubles.
const RetryInterval = 100 * time.Millisecond

// maxHandshakeBytes bounds all that one handshake is given, and so what Pion holds for it.
// A browser's flights come to about 1 KB, before they are repeated.
const maxHandshakeBytes = 32 << 10

// Silent turns Pion's logs off.
var Silent = &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}

// A Handshake agrees on keys with one peer. Its methods are safe from any goroutine.
//
// It has the client's role. That opens a channel one round trip sooner, and leaves the last
// flight to the peer, so that nothing needs repeating once the keys exist.
type Handshake struct {
	pipe      *mempipe.Conn
	delivered atomic.Int64

	mu    sync.Mutex // held while sending
	muted bool
}

// NewHandshake returns a handshake that calls send, from other goroutines, with each datagram.
func NewHandshake(send func(datagram []byte)) *Handshake {
	h := new(Handshake)
	h.pipe = mempipe.New(func(datagram []byte) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if !h.muted {
			send(datagram)
		}
	})
	return h
}

func (h *Handshake) mute() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.muted = true
}

// Deliver takes a copy of a record from the peer, or drops it. It does not block.
func (h *Handshake) Deliver(r Record) {
	if h.delivered.Add(int64(len(r))) <= maxHandshakeBytes {
		h.pipe.Deliver(r)
	}
}

// Close makes Run fail, and does not wait for that.
func (h *Handshake) Close() { _ = h.pipe.Close() }

// Run blocks until the peer has proven that its certificate has the fingerprint. Call it once.
// Nothing is sent after it returns.
func (h *Handshake) Run(id *Identity, peer Fingerprint) (*Cipher, error) {
	conn, err := pion.ClientWithOptions(h.pipe, h.pipe.RemoteAddr(),
		pion.WithCertificates(id.certificate),
		pion.WithCipherSuites(pion.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256),
		pion.WithInsecureSkipVerify(true), // no authority signs it
		pion.WithVerifyPeerCertificate(func(chain [][]byte, _ [][]*x509.Certificate) error {
			if len(chain) == 0 || sha256.Sum256(chain[0]) != peer {
				return errors.New("the certificate is not the one in the offer")
			}
			return nil
		}),
		// No media is sent, but peers insist on agreeing how it would be.
		pion.WithSRTPProtectionProfiles(pion.SRTP_AEAD_AES_128_GCM, pion.SRTP_AES128_CM_HMAC_SHA1_80),
		pion.WithFlightInterval(RetryInterval),
		pion.WithLoggerFactory(Silent),
	)
	if err != nil {
		return nil, fmt.Errorf("dtls: %w", err)
	}
	defer conn.Close()
	err = conn.Handshake()
	// From here on, a record of Pion's could have the same nonce as one of the cipher's.
	h.mute()
	if err != nil {
		return nil, fmt.Errorf("dtls: %w", err)
	}
	return takeOver(conn)
}

// takeOver continues a connection from the state that Pion exports for resuming it.
func takeOver(conn *pion.Conn) (*Cipher, error) {
	state, _ := conn.ConnectionState() // without one, MarshalBinary fails
	exported, err := state.MarshalBinary()
	if err != nil {
		return nil, fmt.Errorf("dtls: %w", err)
	}
	var s struct {
		MasterSecret              []byte
		LocalRandom, RemoteRandom [32]byte
		SequenceNumber            uint64
	}
	err = gob.NewDecoder(bytes.NewReader(exported)).Decode(&s)
	if err != nil || len(s.MasterSecret) == 0 || s.SequenceNumber == 0 {
		return nil, errors.New("dtls: this version of pion/dtls exports its keys in an unknown form")
	}
	keys, err := prf.GenerateEncryptionKeys(s.MasterSecret, s.LocalRandom[:], s.RemoteRandom[:], 0, keySize, saltSize, sha256.New)
	if err != nil {
		return nil, fmt.Errorf("dtls: %w", err)
	}
	return &Cipher{
		out:  newDirection(keys.ClientWriteKey, keys.ClientWriteIV),
		next: s.SequenceNumber,
		in:   newDirection(keys.ServerWriteKey, keys.ServerWriteIV),
	}, nil
}
