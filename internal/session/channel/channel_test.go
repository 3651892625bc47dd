package channel

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/wire"
)

const ms = time.Millisecond

// A pair is two channels that each send a packet in every step, over a link that
// takes five steps each way.
type pair struct {
	t            *testing.T
	ends         [2]Channel
	loss, repeat float64
	spread       int // the most steps that a packet is late
	room         int

	random   *rand.Rand
	step     int
	flying   map[int][]flight // by step of arrival
	accepted [2]map[uint64]bool
	got      [2][][]byte
	w        bits.Writer
}

type flight struct {
	to   int
	seq  uint64
	data []byte
}

const stepTime = 10 * ms

func newPair(t *testing.T, seed uint64) *pair {
	return &pair{
		t: t, room: 1000, random: rand.New(rand.NewPCG(seed, 0)), flying: map[int][]flight{},
		accepted: [2]map[uint64]bool{{}, {}},
	}
}

func (p *pair) run(steps int) {
	for range steps {
		p.step++
		now := time.Duration(p.step) * stepTime
		for _, f := range p.flying[p.step] {
			p.receive(f, now)
		}
		delete(p.flying, p.step)
		for from := range p.ends {
			c := &p.ends[from]
			c.Expire(now)
			f := flight{1 - from, c.Begin(&p.w, now, p.room), slices.Clone(p.w.Bytes())}
			c.Sent(len(f.data))
			if p.w.Len() > MaxHeader+ChunkHeader+8*p.room {
				p.t.Fatalf("a header with %d bytes of room took %d bits", p.room, p.w.Len())
			}
			for again := p.random.Float64() >= p.loss; again; again = p.random.Float64() < p.repeat {
				at := p.step + 5 + p.random.IntN(p.spread+1)
				p.flying[at] = append(p.flying[at], f)
			}
		}
	}
}

func (p *pair) receive(f flight, now time.Duration) {
	c, r := &p.ends[f.to], bits.NewReader(f.data)
	if !c.Open(&r, now) {
		if r.Failed() {
			p.t.Fatalf("packet %d was taken to be malformed", f.seq)
		}
		return
	}
	if p.accepted[f.to][f.seq] {
		p.t.Fatalf("packet %d was opened twice", f.seq)
	}
	p.accepted[f.to][f.seq] = true
	c.Accept(now)
	for _, a := range c.Acks {
		if !p.accepted[1-f.to][a.Seq] {
			p.t.Fatalf("packet %d was acknowledged, and never arrived", a.Seq)
		}
	}
	for {
		_, body, ok, sane := c.Next(1 << 20)
		if !sane {
			p.t.Fatal("a message was taken to be too long")
		}
		if !ok {
			return
		}
		p.got[f.to] = append(p.got[f.to], slices.Clone(body))
	}
}

func (p *pair) wantDelivered(to int, sent [][]byte) {
	p.t.Helper()
	if !slices.EqualFunc(p.got[to], sent, bytes.Equal) {
		p.t.Fatalf("%d messages arrived, which are not the %d that were posted", len(p.got[to]), len(sent))
	}
}

func TestAMessageAfter40000OtherPacketsArrivesWithinARoundTrip(t *testing.T) {
	p := newPair(t, 1)
	p.ends[0].Post(wire.Command, []byte("one"))
	p.run(40_000)
	p.ends[0].Post(wire.Command, []byte("two"))
	p.run(10)
	p.wantDelivered(1, [][]byte{[]byte("one"), []byte("two")})
}

func TestSeventyThousandMessagesAtTenPercentLossArriveOnceAndInOrder(t *testing.T) {
	p := newPair(t, 1)
	p.loss = 0.1
	var sent [][]byte
	for i := range uint64(70_000) { // enough to wrap both the sequence numbers and the offsets
		sent = append(sent, binary.AppendUvarint(make([]byte, 64), i))
		p.ends[0].Post(wire.Command, sent[i])
		p.run(1)
	}
	p.run(200)
	p.wantDelivered(1, sent)
}

func TestDataThatOvertakesTheWelcomeArrivesOnceAndAfterIt(t *testing.T) {
	p := newPair(t, 1)
	sent := [][]byte{[]byte("welcome"), []byte("data")}
	for _, m := range sent {
		p.ends[0].Post(wire.Welcome, m)
		p.run(1)
	}
	p.flying[9], p.flying[6] = p.flying[6], nil
	p.run(6)
	p.wantDelivered(1, nil)
	p.run(1)
	p.wantDelivered(1, sent)
	p.run(100)
	p.wantDelivered(1, sent)
}

func TestMessagesOfAnySizeCrossAnyLinkBothWays(t *testing.T) {
	for seed := range uint64(40) {
		p := newPair(t, seed)
		d := p.random
		var sent [2][][]byte
		var marks [2]uint64
		for range 40 {
			p.loss, p.repeat = []float64{0, 0.1, 0.6, 1}[d.IntN(4)], []float64{0, 0.3}[d.IntN(2)]
			p.spread, p.room = []int{0, 5, 400}[d.IntN(3)], []int{0, 1, 50, 1000}[d.IntN(4)]
			from, m := d.IntN(2), make([]byte, d.IntN(1<<d.IntN(17)))
			for i := range m {
				m[i] = byte(d.Uint32())
			}
			p.ends[from].Eager = d.IntN(1000)
			sent[1-from], marks[from] = append(sent[1-from], m), p.ends[from].Post(wire.Command, m)
			p.run(d.IntN(1 << d.IntN(10)))
			if p.ends[from].Delivered(marks[from]) {
				p.wantDelivered(1-from, sent[1-from])
			}
		}
		p.loss, p.spread, p.room = 0, 0, 1000
		p.run(1500)
		for i := range p.ends {
			p.wantDelivered(i, sent[i])
			if p.ends[i].Backlog() != 0 || p.ends[i].Due() || !p.ends[i].Delivered(marks[i]) {
				t.Fatalf("seed %d: the sender does not know that all has arrived", seed)
			}
		}
	}
}

func TestALossIsMadeGoodByTheRoundTripOfNowAndNotOfAQueueThatHasGone(t *testing.T) {
	p := newPair(t, 1)
	p.run(20)
	c := &p.ends[0]
	c.RTT = 2 * time.Second
	c.Post(wire.Command, []byte("one"))
	p.loss = 1
	p.run(1)
	p.loss = 0
	p.run(12) // later packets are acknowledged, 100 ms after they left
	if c.Due() {
		t.Fatal("it is resent before it could have been merely overtaken")
	}
	c.Expire(500 * ms)
	if !c.Due() {
		t.Fatalf("it is not resent after three round trips, with RTT at %v", c.RTT)
	}
}

func TestRoundTripAndLossAreMeasured(t *testing.T) {
	p := newPair(t, 1)
	p.loss = 0.2
	p.run(3000)
	if c := &p.ends[0]; (c.RTT-100*ms).Abs() > ms || math.Abs(c.LossIn-0.2) > 0.08 || math.Abs(c.LossOut-0.2) > 0.08 {
		t.Errorf("measured %v, and losses of %.2f in and %.2f out; want 100ms and 0.2", c.RTT, c.LossIn, c.LossOut)
	}
}

func TestABurstTakesInPacketsOfOneInstantAndSmallOnesThatFollow(t *testing.T) {
	var c Channel
	var w bits.Writer
	for _, p := range []struct {
		at    time.Duration
		bytes int
		want  Burst
	}{
		{1000 * ms, 500, Burst{500, 0}},
		{1000 * ms, 400, Burst{900, 0}},
		{1050 * ms, 30, Burst{930, 50}},
		{1100 * ms, 600, Burst{600, 0}},
		{1300 * ms, 30, Burst{30, 0}},
	} {
		seq := c.Begin(&w, p.at, 0)
		c.Sent(p.bytes)
		if c.record(seq).burst != p.want {
			t.Errorf("%d bytes at %v ended %+v, want %+v", p.bytes, p.at, c.record(seq).burst, p.want)
		}
	}
}

func TestAMessageThatDeclaresAHugeLengthIsRefused(t *testing.T) {
	var w bits.Writer
	var from, to Channel
	from.out = binary.AppendUvarint(nil, math.MaxInt32)
	from.Begin(&w, 0, 100)
	r := bits.NewReader(w.Bytes())
	to.Open(&r, 0)
	if _, _, ok, sane := to.Next(1 << 28); ok || sane || cap(to.in) > 64 {
		t.Errorf("ok is %v and sane is %v, with a buffer of %d bytes", ok, sane, cap(to.in))
	}
}

func TestWhatWasLostInPiecesDoesNotFitOnePacket(t *testing.T) {
	var s Stream
	var w bits.Writer
	s.Post(1, make([]byte, 118))
	if s.Fits(119) || !s.Fits(120) {
		t.Fatal("120 bytes do not need just 120 bytes of room")
	}
	first, second, third := s.writeChunk(&w, 40), s.writeChunk(&w, 40), s.writeChunk(&w, 40)
	s.lose(first)
	s.arrive(second)
	if !s.Fits(40) {
		t.Error("one lost piece does not fit")
	}
	s.lose(third)
	if s.Fits(1000) {
		t.Error("two lost pieces fit")
	}
}

func TestSpansActAsASet(t *testing.T) {
	d := rand.New(rand.NewPCG(1, 0))
	var ss spans
	var want uint64
	for range 5000 {
		from := d.Uint64N(56)
		s := span{from, from + d.Uint64N(8)}
		if mask := uint64(1)<<s.to - 1<<s.from; d.IntN(2) == 0 {
			ss.add(s)
			want |= mask
		} else {
			ss.remove(s)
			want &^= mask
		}
		var got uint64
		for i, s := range ss {
			got |= 1<<s.to - 1<<s.from
			if s.size() == 0 || i > 0 && ss[i-1].to >= s.from {
				t.Fatalf("%v are empty, touch or are out of order", ss)
			}
		}
		if got != want {
			t.Fatalf("%v hold %b, want %b", ss, got, want)
		}
	}
}

// The input is packets, each after its length, for a channel that is sending too.
func FuzzOpen(f *testing.F) {
	var w bits.Writer
	var peer Channel
	var packets []byte
	for i := range 4 {
		peer.Post(wire.Command, []byte("hello"))
		peer.opened = uint64(2*i + 1)
		peer.Accept(0)
		peer.Begin(&w, 0, 5)
		packets = append(append(packets, byte(len(w.Bytes()))), w.Bytes()...)
	}
	f.Add(packets)
	f.Fuzz(func(t *testing.T, packets []byte) {
		var c Channel
		var w bits.Writer
		c.Post(wire.State, make([]byte, 2000))
		for now := time.Duration(0); len(packets) > 0; now += 50 * ms {
			c.Expire(now)
			c.Begin(&w, now, 40)
			c.Begin(&w, now, 40)
			n := min(int(packets[0])+1, len(packets))
			r := bits.NewReader(packets[1:n])
			packets = packets[n:]
			if c.Open(&r, now) {
				c.Accept(now)
			}
			for ok := true; ok; {
				_, _, ok, _ = c.Next(100)
			}
			if c.Backlog() < c.Unsent() || c.RTT < 0 || len(c.in) > int(c.have.prefix())+streamWindow {
				t.Fatalf("backlog %d, unsent %d, round trip %v, buffer %d", c.Backlog(), c.Unsent(), c.RTT, len(c.in))
			}
		}
	})
}
