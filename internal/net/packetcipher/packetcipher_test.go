package packetcipher

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/flynn/noise"

	"github.com/entrain/entrain/internal/net/antireplay"
)

var testKey = Key{1, 2, 3}

func encryptAt(sequence uint64, payload string) []byte {
	s := NewEncrypter(testKey)
	s.next = sequence
	return s.Encrypt(nil, Header{ID: 7}, []byte(payload))
}

func opens(o *Decrypter, datagram []byte) bool {
	payload, _ := o.Decrypt(bytes.Clone(datagram))
	return payload != nil
}

func TestDatagramsAreNoiseTransportMessages(t *testing.T) {
	d := encryptAt(0x01020304, "payload")
	got, err := noise.CipherAESGCM.Cipher(testKey).Decrypt(nil, 0x01020304, d[:headerSize], d[headerSize:])
	if err != nil || string(got) != "payload" || len(d) != len(got)+24 {
		t.Fatalf("Noise reads %q, %v from %d bytes", got, err, len(d))
	}
}

func TestEveryBitIsAuthenticated(t *testing.T) {
	d, o := encryptAt(5, "payload"), NewDecrypter(testKey)
	for bit := range 8 * len(d) {
		forged := bytes.Clone(d)
		forged[bit/8] ^= 1 << (bit % 8)
		if opens(o, forged) {
			t.Fatalf("opened with bit %d flipped", bit)
		}
	}
	if !opens(o, d) || opens(o, d) {
		t.Fatal("the true datagram must open exactly once")
	}
}

func TestForgedHugeSequenceNumberMovesNoWindow(t *testing.T) {
	o := NewDecrypter(testKey)
	forged := encryptAt(0, "x")
	binary.BigEndian.PutUint32(forged[4:], math.MaxUint32)
	if opens(o, forged) || o.window != (antireplay.Window{}) || !opens(o, encryptAt(0, "x")) {
		t.Fatal("a forged datagram changed the window")
	}
}

func TestSequenceNumbersEndWithoutWrapping(t *testing.T) {
	s, o := NewEncrypter(testKey), NewDecrypter(testKey)
	s.next = math.MaxUint32 - 2
	for range 3 {
		if d := s.Encrypt(nil, Header{}, []byte{1}); !opens(o, d) || opens(o, d) {
			t.Fatalf("datagram %d must open exactly once", s.next-1)
		}
	}
	if d := s.Encrypt(nil, Header{}, []byte{1}); !s.Spent() || d != nil {
		t.Fatalf("a spent encrypter wrote %x", d)
	}
	if opens(o, encryptAt(0, "x")) {
		t.Fatal("the window wrapped round to 0")
	}
}

func FuzzDecrypt(f *testing.F) {
	genuine := encryptAt(9, "payload")
	f.Add(genuine)
	f.Add(genuine[:Overhead])
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, d []byte) {
		_, wellFormed := Peek(d)
		if opens(NewDecrypter(testKey), d) != (wellFormed && bytes.Equal(d, genuine)) {
			t.Fatalf("wrong verdict on %x", d)
		}
	})
}

func BenchmarkEncryptAndDecrypt200Bytes(b *testing.B) {
	s, o := NewEncrypter(testKey), NewDecrypter(testKey)
	payload, buf := make([]byte, 200), make([]byte, 0, 256)
	b.ReportAllocs()
	for b.Loop() {
		if p, _ := o.Decrypt(s.Encrypt(buf, Header{}, payload)); p == nil {
			b.Fatal("did not open")
		}
	}
}
