package sctp

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"
)

// Chunks in hex, as the RFCs lay them out.
const (
	initChunk  = "01000018 0000beef 00010000 00010001 fffffffe c0000004" // its first TSN is about to wrap
	cookieEcho = "0a00000c 0102030405060708"
	ourTag     = 0xcafe
)

var start = time.Unix(0, 0)

func dataChunk(flags byte, tsn uint32, letter byte) string {
	return fmt.Sprintf("00%02x0011 %08x 00000000 00000035 %02x000000", flags, tsn, letter)
}

func unhex(chunks ...string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(strings.Join(chunks, ""), " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

func packetOf(tag uint32, chunks []byte) []byte {
	p := append(unhex(fmt.Sprintf("13891388 %08x 00000000", tag)), chunks...)
	binary.LittleEndian.PutUint32(p[8:], crc32.Checksum(p, crc32.MakeTable(crc32.Castagnoli)))
	return p
}

type recorder struct{ messages []string }

func describe(m Message) string {
	return map[bool]string{true: "text ", false: "binary "}[m.Text] + string(m.Data)
}

func (r *recorder) OnMessage(m Message) { r.messages = append(r.messages, describe(m)) }

func (r *recorder) OnHeartbeatAck(data []byte) {
	r.messages = append(r.messages, "heartbeat "+string(data))
}

// A script is an association whose secrets are known, and whose first TSN is 100.
type script struct {
	testing.TB
	*Association
	recorder
}

func newScript(t testing.TB) *script {
	s := &script{TB: t, Association: NewAssociation(3)}
	s.tag, s.cookie, s.out = ourTag, [8]byte{1, 2, 3, 4, 5, 6, 7, 8}, newSender(100)
	return s
}

func established(t testing.TB) *script {
	s := newScript(t)
	_ = s.take(0, initChunk)
	s.AppendControl(nil)
	_ = s.take(ourTag, cookieEcho)
	s.expect(start, "0b000004")
	return s
}

func (s *script) take(tag uint32, chunks ...string) error {
	return s.Receive(start, packetOf(tag, unhex(chunks...)), s)
}

// expect checks the chunks that are due at a time.
func (s *script) expect(now time.Time, chunks string) {
	s.Helper()
	var got []byte
	if s.Owes(now) {
		got = s.AppendControl(nil)
		if header := unhex("13881389 0000beef"); !bytes.HasPrefix(got, header) {
			s.Fatalf("the header is %x", got[:8])
		}
		got = got[12:]
	}
	if !bytes.Equal(got, unhex(chunks)) {
		s.Fatalf("sent %x, want %s", got, chunks)
	}
}

func TestTheHandshakeNeedsTheTagAndTheCookieAndMayBeRepeated(t *testing.T) {
	s := newScript(t)
	for range 2 {
		_ = s.take(0, initChunk)
		s.expect(start, "0200002a 0000cafe 00100000 ffffffff 00000064 0007000c 0102030405060708 c0000004 80080006 82c00000")
	}
	_ = s.take(ourTag+1, cookieEcho)
	_ = s.take(ourTag, "0a00000c 0102030405060709")
	_ = s.take(ourTag, dataChunk(7, 1, 'a'))
	s.expect(start.Add(time.Hour), "")
	if s.Established() || len(s.messages) > 0 {
		t.Fatal("the association opened early")
	}
	for range 2 {
		_ = s.take(ourTag, cookieEcho, dataChunk(7, 1, 'a'))
		s.expect(start, "0b000004 03000010 00000001 00100000 00000000")
		_ = s.take(0, initChunk)
		s.expect(start, "")
	}
	if !slices.Equal(s.messages, []string{"binary a"}) {
		t.Errorf("got %q", s.messages)
	}
}

func TestAPeerThatWouldWaitForLostMessagesIsRefused(t *testing.T) {
	if err := newScript(t).take(0, "01000014 0000beef 00010000 00010001 00000001"); !errors.Is(err, errNoForwardTSN) {
		t.Errorf("got %v", err)
	}
}

func TestWhatArrivesIsDeliveredOnce(t *testing.T) {
	const whole, first, middle, last = 7, 6, 4, 5
	const top = 0xffffffff
	for name, c := range map[string]struct {
		chunks []string
		want   string
	}{
		"reordered and repeated": {[]string{dataChunk(whole, 1, 'a'), dataChunk(whole, top, 'b'), dataChunk(whole, 1, 'a'), dataChunk(whole, top, 'b')}, "binary a,binary b"},
		"split over the wrap":    {[]string{dataChunk(first, top, 'a'), dataChunk(middle, 0, 'b'), dataChunk(whole, top-1, 'x'), dataChunk(last, 1, 'c')}, "binary x,binary abc"},
		"a part is lost":         {[]string{dataChunk(first, 1, 'a'), dataChunk(last, 3, 'c'), dataChunk(first, 4, 'd'), dataChunk(last, 5, 'e')}, "binary de"},
		"an end with no start":   {[]string{dataChunk(first, 1, 'a'), dataChunk(last, 2, 'b'), dataChunk(last, 3, 'c')}, "binary ab"},
		"empty":                  {[]string{"00070011 00000001 00000000 00000038 00000000"}, "text "},
		"unknown, to be skipped": {[]string{"84000004", dataChunk(whole, 1, 'a')}, "binary a"},
		"unknown, and final":     {[]string{"3f000004", dataChunk(whole, 1, 'a')}, ""},
	} {
		s := established(t)
		if err := s.take(ourTag, c.chunks...); err != nil || strings.Join(s.messages, ",") != c.want {
			t.Errorf("%s: got %q, %v", name, s.messages, err)
		}
	}
}

func TestADamagedPacketIsDropped(t *testing.T) {
	s, packet := established(t), packetOf(ourTag, unhex(dataChunk(7, 1, 'a')))
	packet[28]++
	if err := s.Receive(start, packet, s); err != nil || len(s.messages) > 0 {
		t.Errorf("got %q, %v", s.messages, err)
	}
}

func TestASackWaitsUnlessThePeerCannot(t *testing.T) {
	s := established(t)
	_ = s.take(ourTag, dataChunk(7, 5, 'a'), dataChunk(7, 3, 'b'))
	s.expect(start.Add(99*time.Millisecond), "")
	s.expect(start.Add(100*time.Millisecond), "03000010 00000005 00100000 00000000")
	_ = s.take(ourTag, dataChunk(15, 6, 'c'))
	s.expect(start, "03000010 00000006 00100000 00000000")
	_ = s.take(ourTag, "c0000008 00000009")
	s.expect(start.Add(100*time.Millisecond), "03000010 00000009 00100000 00000000")
}

func TestAHeartbeatIsReturned(t *testing.T) {
	s := established(t)
	_ = s.take(ourTag, "04000009 00010005 ab000000")
	s.expect(start, "05000009 00010005 ab000000")
	s.expect(start, "")
}

func TestOnlyGapsThatASackShowsAreSkipped(t *testing.T) {
	for sack, want := range map[string]string{
		"03000018 00000064 00010000 00020000 00020002 00040005": "c0000008 00000069",
		"03000010 00000064 00010000 00000000":                   "",
		"03000014 00000064 00010000 00010000 00020020":          "", // never sent
		"03000014 00000060 00010000 00010000 00060006":          "", // out of date
	} {
		s, m := established(t), Message{Data: []byte("a")}
		for range 10 {
			s.AppendData(nil, m, 0)
		}
		_ = s.take(ourTag, sack)
		if got, _ := s.AppendData(nil, m, 0); !bytes.Equal(got[12:], unhex(want, dataChunk(7, 110, 'a'))) {
			t.Errorf("after %s came %x", sack, got[12:])
		}
	}
}

func FuzzReceive(f *testing.F) {
	for _, chunks := range []string{
		initChunk, cookieEcho + dataChunk(6, 1, 'a') + dataChunk(5, 2, 'b'), "03000018 00000064 00010000 00020000 00020002 00040005",
		"04000009 00010005 ab000000", "05000009 00010005 ab000000", "c0000008 00000009", "82000008 000d0004", "06000004", "07000008 00000000",
	} {
		f.Add(unhex(chunks), chunks != initChunk)
	}
	f.Fuzz(func(t *testing.T, chunks []byte, open bool) {
		s, tag := newScript(t), uint32(0)
		if open {
			s, tag = established(t), ourTag
			for range 10 {
				s.AppendData(nil, Message{Data: []byte("a")}, 0)
			}
		}
		err := s.Receive(start, packetOf(tag, chunks), s)
		data, _ := s.AppendData(nil, Message{Data: make([]byte, 1120)}, 0)
		for _, reply := range [][]byte{data, s.AppendControl(nil), s.AppendAbort(nil, err)} {
			if len(reply) > MaxPacket || len(reply)%4 != 0 {
				t.Errorf("sent %x", reply)
			}
		}
		if s.Owes(start.Add(time.Hour)) || len(s.in.partial) > s.in.maxMessage || s.Established() != open {
			t.Errorf("the association became %+v", s.Association)
		}
	})
}
