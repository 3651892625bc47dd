package netsim

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/transport"
)

const ms = time.Millisecond

func at(d time.Duration) time.Time { return time.Unix(1e9, 0).Add(d) }

// An arrival is a numbered packet as it was received.
type arrival struct {
	n  int
	at time.Duration
}

func send(t testing.TB, c transport.Conn, now time.Duration, n, size int) {
	t.Helper()
	if err := c.Send(at(now), [][]byte{binary.BigEndian.AppendUint32(make([]byte, size-4), uint32(n))}); err != nil {
		t.Fatal(err)
	}
}

func drain(c transport.Conn, now time.Duration) (got []arrival, err error) {
	into := make([]transport.Packet, 3)
	for {
		n, err := c.Receive(at(now), into)
		if n == 0 {
			return got, err
		}
		for _, p := range into[:n] {
			got = append(got, arrival{int(binary.BigEndian.Uint32(p.Data[len(p.Data)-4:])), p.At.Sub(at(0))})
		}
	}
}

func expect(t *testing.T, c transport.Conn, now time.Duration, wantErr error, want ...arrival) {
	t.Helper()
	if got, err := drain(c, now); !slices.Equal(got, want) || !errors.Is(err, wantErr) {
		t.Fatalf("at %v: got %v, %v; want %v, %v", now, got, err, want, wantErr)
	}
}

func setLink(t *testing.T, c interface{ SetLink(Link) error }, l Link) {
	t.Helper()
	if err := c.SetLink(l); err != nil {
		t.Fatal(err)
	}
}

// stream sends count packets of 100 bytes up the link, one each millisecond.
func stream(t *testing.T, l Link, seed uint64, count int) (got []arrival, stats Stats) {
	client, server := Pipe(l, seed, nil)
	for i := range count {
		send(t, client, time.Duration(i)*ms, i, 100)
		more, _ := drain(server, time.Duration(i)*ms)
		got = append(got, more...)
	}
	more, _ := drain(server, time.Hour)
	return append(got, more...), client.Stats()
}

func (a arrival) delay() time.Duration { return a.at - time.Duration(a.n)*ms }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func TestPacketsTakeHalfTheRoundTripEachWay(t *testing.T) {
	client, server := Pipe(Link{}, 1, []byte("hi"))
	if string(server.Info().Hello) != "hi" || client.Info().Hello != nil || client.Info().Reliable {
		t.Errorf("info is %+v and %+v", client.Info(), server.Info())
	}
	send(t, client, 0, 1, 4)
	expect(t, server, 0, nil, arrival{1, 0})
	setLink(t, server, Link{RTT: 100 * ms, MTU: 500})
	send(t, client, 0, 2, 500)
	send(t, client, 0, 3, 501)
	send(t, server, 10*ms, 4, 4)
	expect(t, server, 50*ms-1, nil)
	expect(t, server, 50*ms, nil, arrival{2, 50 * ms})
	expect(t, client, time.Second, nil, arrival{4, 60 * ms})
}

func TestJitterIsEvenAndReorders(t *testing.T) {
	got, stats := stream(t, Link{RTT: 100 * ms, Jitter: 10 * ms}, 1, 20_000)
	var quarters [4]float64
	for i, a := range got {
		if a.delay() < 40*ms || a.delay() > 60*ms || i > 0 && a.at < got[i-1].at {
			t.Fatalf("arrival %d is %v", i, a)
		}
		quarters[min((a.delay()-40*ms)/(5*ms), 3)]++
	}
	for _, n := range quarters {
		near(t, "a quarter", n, 5000, 250)
	}
	if stats.Reordered == 0 {
		t.Error("nothing was reordered")
	}
}

func TestLossKeepsItsShareAndItsBurstLength(t *testing.T) {
	for _, c := range []struct {
		link      Link
		loss, run float64
	}{
		{Link{Loss: 0.2}, 0.2, 1.25},
		{Link{Loss: 0.2, Burst: 5}, 0.2, 5},
		{Link{Loss: 0.8, Burst: 2}, 0.8, 5},
		{Link{Loss: 0.2, LossUp: 0.5, LossDown: 1}, 0.6, 2.5},
	} {
		const count = 60_000
		got, stats := stream(t, c.link, 2, count)
		runs := 0.0
		for i := range got[1:] {
			if got[i+1].n != got[i].n+1 {
				runs++
			}
		}
		lost := float64(count - len(got))
		near(t, c.link.String()+" loss", lost/count, c.loss, 0.015)
		near(t, c.link.String()+" run", lost/runs, c.run, c.run/15)
		near(t, "Stats.Lost", float64(stats.Lost), lost, 0)
	}
}

func TestDuplicatesArriveTwice(t *testing.T) {
	got, stats := stream(t, Link{Duplicate: 0.1}, 3, 10_000)
	near(t, "arrivals", float64(len(got)), 11_000, 120)
	near(t, "distinct", float64(len(slices.Compact(got))), float64(len(got))-float64(stats.Duplicated), 0)
}

func TestANarrowLinkBuildsDelayAndThenDrops(t *testing.T) {
	got, stats := stream(t, Link{Rate: 50_000}, 1, 2000) // offered twice that
	if got[0].delay() != 2*ms || got[100].delay() != 102*ms {
		t.Errorf("delays are %v and %v", got[0].delay(), got[100].delay())
	}
	near(t, "the last delay", got[len(got)-1].delay().Seconds(), 0.251, 0.002)
	near(t, "packets carried", float64(len(got)), 1125, 2)
	near(t, "Stats.Dropped", float64(stats.Dropped), float64(2000-len(got)), 0)
}

func TestAReliableLinkStallsInsteadOfLosing(t *testing.T) {
	got, _ := stream(t, Link{RTT: 100 * ms, Loss: 0.001, Duplicate: 0.5, MTU: 10, Reliable: true}, 1, 20_000)
	stalled := 0
	for i, a := range got {
		if a.n != i || a.delay() < 50*ms || a.delay() > 175*ms {
			t.Fatalf("arrival %d is %v", i, a)
		}
		if a.delay() > 50*ms {
			stalled++
		}
	}
	near(t, "arrivals", float64(len(got)), 20_000, 0)
	near(t, "stalled packets", float64(stalled), 2400, 1300) // 20 losses hold up 125 each
}

func TestAReliableLinkHoldsPacketsThroughAnOutage(t *testing.T) {
	client, server := Pipe(Link{Reliable: true}, 1, nil)
	setLink(t, client, Link{Loss: 1})
	for i := range 1000 {
		send(t, client, 0, i, 1024)
	}
	expect(t, server, 10*time.Second, nil)
	if info := client.Info(); !info.Reliable || info.Queued != sendBuffer {
		t.Errorf("info is %+v", info)
	}
	setLink(t, client, Link{RTT: 20 * ms})
	got, _ := drain(server, time.Minute)
	if len(got) != 256 || got[255] != (arrival{255, 10_010 * ms}) || client.Info().Queued != 0 {
		t.Errorf("got %v", got)
	}
}

func TestAReceiverThatStopsReadingLosesItsOldestPacketsAndStaysConnected(t *testing.T) {
	client, server := Pipe(Link{}, 1, nil)
	for i := range maxQueued + 10 {
		send(t, server, time.Duration(i)*time.Second, i, 4)
	}
	if got, err := drain(client, 9*time.Hour); err != nil || len(got) != maxQueued || got[0].n != 10 {
		t.Errorf("got %d packets from %v, %v", len(got), got[0], err)
	}
}

func TestCloseFollowsThePacketsInFlight(t *testing.T) {
	client, server := Pipe(Link{RTT: time.Second}, 1, nil)
	send(t, client, 0, 1, 4)
	setLink(t, client, Link{})
	client.Close()
	expect(t, client, 0, transport.ErrClosed)
	expect(t, server, 499*ms, nil)
	expect(t, server, 500*ms, transport.ErrClosed, arrival{1, 500 * ms})
	if err := server.Send(at(time.Second), [][]byte{{1}}); !errors.Is(err, transport.ErrClosed) || client.Close() != nil {
		t.Errorf("Send after the close: %v", err)
	}
}

func TestCloseWaitsForAnOutageToEnd(t *testing.T) {
	client, server := Pipe(Link{LossUp: 1}, 1, nil)
	client.Close()
	expect(t, server, 0, nil)
	expect(t, server, 14*time.Second, nil)
	setLink(t, server, Link{})
	expect(t, server, 14*time.Second, transport.ErrClosed)

	client, server = Pipe(Link{LossUp: 1}, 1, nil)
	client.Close()
	expect(t, server, 0, nil)
	expect(t, server, timeout, ErrTimeout)
	expect(t, client, timeout, transport.ErrClosed)
}

func TestOnlyAnUnbrokenOutageInBothDirectionsTimesOut(t *testing.T) {
	client, server := Pipe(Link{Loss: 1}, 1, nil)
	expect(t, client, 0, nil)
	expect(t, client, timeout-1, nil)
	setLink(t, client, Link{LossDown: 1})
	send(t, client, time.Minute, 1, 4)
	setLink(t, client, Link{Loss: 1})
	expect(t, client, time.Minute+timeout-1, nil)
	setLink(t, client, Link{LossUp: 1, LossDown: 1})
	expect(t, client, time.Minute+timeout, ErrTimeout)
	setLink(t, client, Link{})
	client.Close()
	expect(t, client, time.Hour, ErrTimeout)
	expect(t, server, time.Hour, ErrTimeout, arrival{1, time.Minute})
}

func TestNotifyWakesTheReceiverWhenAPacketIsThere(t *testing.T) {
	client, server := Pipe(Link{RTT: 20 * ms}, 1, nil)
	wake := make(chan struct{}, 1)
	server.Notify(wake)
	send(t, client, 0, 1, 4)
	early := len(wake)
	expect(t, client, 10*ms, nil)
	if early != 0 || len(wake) != 1 {
		t.Errorf("%d wakes before the arrival and %d after", early, len(wake))
	}
}

func TestInvalidLinksNameTheirField(t *testing.T) {
	for field, l := range map[string]Link{
		"RTT": {RTT: -1}, "Jitter": {Jitter: math.MaxInt64}, "Loss": {Loss: 5}, "LossUp": {LossUp: math.NaN()},
		"LossDown": {LossDown: -1}, "Burst": {Burst: 0.5}, "Duplicate": {Duplicate: 2}, "Rate": {Rate: -1},
		"Queue": {Queue: -1}, "MTU": {MTU: -1}, "Trace": {Trace: new(Trace)},
	} {
		client, _ := Pipe(l, 1, nil)
		_, err := drain(client, 0)
		if _, refused := errors.AsType[*transport.RefusedError](err); !refused || !strings.Contains(err.Error(), field+" is") {
			t.Errorf("%s: %v", field, err)
		}
		client, server := Pipe(Link{}, 1, nil)
		if client.SetLink(l) == nil {
			t.Errorf("SetLink took a bad %s", field)
		}
		send(t, client, 0, 1, 4)
		expect(t, server, 0, nil, arrival{1, 0})
	}
}

func TestAnOversizedPacketIsAnError(t *testing.T) {
	client, _ := Pipe(Link{}, 1, nil)
	if err := client.Send(at(0), [][]byte{make([]byte, transport.MaxPacket+1)}); err == nil || !strings.Contains(err.Error(), "1177 bytes") {
		t.Error(err)
	}
}

var everything = Link{RTT: 100 * ms, Jitter: 30 * ms, Loss: 0.1, LossUp: 0.03, Burst: 3, Duplicate: 0.05, Rate: 1 << 20}

func TestPortableRunForASeed(t *testing.T) {
	hash := func(seed uint64) (h uint64) {
		got, _ := stream(t, everything, seed, 5000)
		for _, a := range got {
			h = (h*31+uint64(a.n))*31 + uint64(a.at)
		}
		return h
	}
	if got, other := hash(7), hash(8); got != 0x2fcfd3b61e4e1789 || got == other {
		t.Errorf("seeds 7 and 8 give %#x and %#x", got, other)
	}
}

// exchange returns a function that runs the next millisecond of traffic.
func exchange(client, server transport.Conn) func() {
	now, packets := at(0), [][]byte{make([]byte, 200)}
	into := []transport.Packet{{Data: make([]byte, transport.MaxPacket)}, {Data: make([]byte, transport.MaxPacket)}}
	return func() {
		now = now.Add(ms)
		_ = client.Send(now, packets)
		_, _ = server.Receive(now, into)
	}
}

func TestTheSteadyStateAllocatesNothing(t *testing.T) {
	client, server := Pipe(everything, 1, nil)
	inner, far := Pipe(Link{}, 1, nil)
	for _, step := range []func(){exchange(client, server), exchange(Wrap(inner, everything, 1), far)} {
		run := func() {
			for range 1000 {
				step()
			}
		}
		if n := testing.AllocsPerRun(30, run); n != 0 {
			t.Errorf("%v allocations a second", n)
		}
	}
}

func BenchmarkPipe(b *testing.B) {
	step := exchange(Pipe(everything, 1, nil))
	for b.Loop() {
		step()
	}
}
