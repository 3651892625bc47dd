package dtls

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	pion "github.com/pion/dtls/v3"

	"github.com/entrain/entrain/internal/net/mempipe"
)

// A rig joins a Handshake to Pion as the DTLS server.
type rig struct {
	*testing.T
	ours, theirs *Identity
	handshake    *Handshake
	pipe         *mempipe.Conn
	peer         *pion.Conn

	mu       sync.Mutex
	count    int
	lose     int      // the number of a datagram, from 1, in either direction
	sent     []Record // by the handshake
	received []Record // from the peer
}

func newRig(t *testing.T, options ...pion.ServerOption) *rig {
	r := &rig{T: t}
	var errs [3]error
	r.ours, errs[0] = NewIdentity()
	r.theirs, errs[1] = NewIdentity()
	r.handshake = NewHandshake(func(d []byte) { r.carry(d, &r.sent, func(rec Record) { r.pipe.Deliver(rec) }) })
	r.pipe = mempipe.New(func(d []byte) { r.carry(d, &r.received, r.handshake.Deliver) })
	r.peer, errs[2] = pion.ServerWithOptions(r.pipe, r.pipe.RemoteAddr(), append(options,
		pion.WithCertificates(r.theirs.certificate), pion.WithClientAuth(pion.RequireAnyClientCert),
		pion.WithSRTPProtectionProfiles(pion.SRTP_AES128_CM_HMAC_SHA1_80), pion.WithLoggerFactory(Silent))...)
	if err := errors.Join(errs[:]...); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.peer.Close() })
	go r.peer.Handshake() //nolint:errcheck // Read and Write repeat it
	return r
}

func (r *rig) carry(datagram []byte, log *[]Record, deliver func(Record)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count++
	for rec, rest := Cut(datagram); rec != nil && r.count != r.lose; rec, rest = Cut(rest) {
		*log = append(*log, slices.Clone(rec))
		deliver(rec)
	}
}

func (r *rig) connect() *Cipher {
	defer time.AfterFunc(10*time.Second, r.handshake.Close).Stop()
	c, err := r.handshake.Run(r.ours, r.theirs.Fingerprint())
	if err != nil {
		r.Fatal(err)
	}
	synctest.Wait()
	return c
}

// write returns the record in which the peer sends text.
func (r *rig) write(text string) Record {
	if _, err := r.peer.Write([]byte(text)); err != nil {
		r.Fatal(err)
	}
	return r.received[len(r.received)-1]
}

func content(text string) func([]byte) []byte {
	return func(buf []byte) []byte { return append(buf, text...) }
}

func (r *rig) exchange(c *Cipher) {
	r.pipe.Deliver(c.Encrypt([]byte("kept"), ApplicationData, content("down"))[len("kept"):])
	_ = r.peer.SetReadDeadline(time.Now().Add(time.Second))
	buf := make([]byte, 100)
	if n, err := r.peer.Read(buf); err != nil || string(buf[:n]) != "down" {
		r.Fatalf("Pion read %q, %v", buf[:n], err)
	}
	if got, _ := c.Decrypt(r.write("up")); string(got) != "up" {
		r.Fatalf("opened %q", got)
	}
}

func TestTheHandshakeSurvivesTheLossOfAnyDatagram(t *testing.T) {
	const datagrams = 6
	for lose := range datagrams + 1 {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			r.lose = lose
			c := r.connect()
			if r.count < datagrams {
				t.Fatalf("the handshake took only %d datagrams", r.count)
			}
			r.lose = 0
			r.exchange(c)
		})
	}
}

func TestFlightsMayComeInFragments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, pion.WithMTU(100))
		r.exchange(r.connect())
	})
}

func TestAnotherCertificateIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		if _, err := r.handshake.Run(r.ours, r.ours.Fingerprint()); err == nil {
			t.Error("the handshake succeeded")
		}
	})
}

func TestAHandshakeTakesOnlySoManyBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		for range maxHandshakeBytes / 1024 {
			r.handshake.Deliver(append(Record{22, 0xfe, 0xfd, 0, 9, 0, 0, 0, 0, 0, 0, 3, 243}, make([]byte, 1024-headerSize)...))
		}
		start := time.Now()
		time.AfterFunc(time.Minute, r.handshake.Close)
		if _, err := r.handshake.Run(r.ours, r.theirs.Fingerprint()); err == nil || time.Since(start) != time.Minute {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}

func TestNoNonceOfTheHandshakeIsUsedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.lose = 6 // the last flight, so that Finished is sent twice
		c, nonces := r.connect(), map[string]bool{}
		for _, rec := range append(r.sent, c.Encrypt(nil, Alert, AppendCloseNotify), c.Encrypt(nil, Alert, AppendCloseNotify)) {
			if epoch := rec[4]; epoch == 1 {
				if nonces[string(rec[13:21])] {
					t.Errorf("the nonce %x is repeated", rec[13:21])
				}
				nonces[string(rec[13:21])] = true
			}
		}
		if len(nonces) != 4 {
			t.Errorf("%d records were encrypted, want 4", len(nonces))
		}
	})
}

func TestOnlyGenuineNewRecordsOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		c := r.connect()
		first, second := r.write("first"), r.write("second")
		for i := range second {
			forged := slices.Clone(second)
			forged[i] ^= 0x10
			if rec, _ := Cut(forged); rec != nil {
				if got, _ := c.Decrypt(rec); got != nil {
					t.Fatalf("a change of byte %d passed", i)
				}
			}
		}
		for _, step := range []struct {
			record Record
			want   string
			newest bool
		}{{second, "second", true}, {second, "", false}, {first, "first", false}, {first, "", false}} {
			if got, newest := c.Decrypt(slices.Clone(step.record)); string(got) != step.want || newest != step.newest {
				t.Errorf("got %q, %v, want %q, %v", got, newest, step.want, step.newest)
			}
		}
	})
}

func TestCloseNotifyIsUnderstoodBothWays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		c := r.connect()
		r.pipe.Deliver(c.Encrypt(nil, Alert, AppendCloseNotify))
		if _, err := r.peer.Read(nil); !errors.Is(err, io.EOF) {
			t.Errorf("Pion read %v", err)
		}
		synctest.Wait()
		reply := r.received[len(r.received)-1]
		if alert, _ := c.Decrypt(reply); reply.Type() != Alert || !IsFinal(alert) {
			t.Errorf("Pion's reply was read as %x", alert)
		}
	})
}

func FuzzRecords(f *testing.F) {
	newCipher := func() *Cipher {
		key := make([]byte, keySize)
		return &Cipher{out: newDirection(key, nil), in: newDirection(key, nil)}
	}
	genuine := newCipher().Encrypt(nil, ApplicationData, content("genuine"))
	f.Add(genuine)
	f.Add(slices.Concat(genuine, genuine, genuine[:20]))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		c, opened := newCipher(), false
		for rec, rest := Cut(datagram); rec != nil; rec, rest = Cut(rest) {
			if got, _ := c.Decrypt(slices.Clone(rec)); got != nil {
				if opened || !bytes.Equal(rec, genuine) {
					t.Fatalf("%x opened", rec)
				}
				opened = true
			}
		}
	})
}
