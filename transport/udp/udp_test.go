package udp_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/transporttest"
	"github.com/entrain/entrain/transport/udp"
)

func loopback(t *testing.T) transporttest.Pair {
	l, err := udp.Listen("127.0.0.1:0", udp.ListenConfig{})
	if err != nil {
		t.Fatal(err)
	}
	url := fmt.Sprintf("udp://%v/red%%20room?key=%v", l.Addr(), l.Key())
	return transporttest.Pair{Listener: l, Dialer: udp.Dialer(url), Route: "red room"}
}

func TestConformance(t *testing.T) { transporttest.Run(t, loopback) }

func TestListenNamesWhatIsWrong(t *testing.T) {
	taken := loopback(t).Listener.(*udp.Listener)
	defer taken.Close()
	for cause, try := range map[string]func() (*udp.Listener, error){
		"bind":         func() (*udp.Listener, error) { return udp.Listen(taken.Addr().String(), udp.ListenConfig{}) },
		"missing port": func() (*udp.Listener, error) { return udp.Listen("7777", udp.ListenConfig{}) },
		"Timeout":      func() (*udp.Listener, error) { return udp.Listen("127.0.0.1:0", udp.ListenConfig{Timeout: -1}) },
	} {
		if _, err := try(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

// A crowd is a listener on loopback and both ends of its connections.
type crowd struct {
	clients, servers []transport.Conn
	into             []transport.Packet
}

func newCrowd(t testing.TB, size int) *crowd {
	l, err := udp.Listen("127.0.0.1:0", udp.ListenConfig{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c := &crowd{into: []transport.Packet{{Data: make([]byte, transport.MaxPacket)}}}
	for range size {
		client := udp.DialConfig{Key: l.Key()}.Dialer(l.Addr().String()).Dial(nil)
		t.Cleanup(func() { _ = client.Close() })
		server, err := l.Accept(ctx)
		if err != nil {
			t.Fatal(err)
		}
		c.clients, c.servers = append(c.clients, client), append(c.servers, server)
	}
	return c
}

// pass sends packets on each of from, and takes them from each of to.
func (c *crowd) pass(t testing.TB, from, to []transport.Conn, packets [][]byte) {
	now := time.Now()
	for _, conn := range from {
		_ = conn.Send(now, packets) // the other end's Receive reports a failure
	}
	for _, conn := range from {
		_ = conn.Flush()
	}
	for _, conn := range to {
		for got := 0; got < len(packets); runtime.Gosched() {
			n, err := conn.Receive(now, c.into)
			got += n
			if err != nil || time.Since(now) > time.Minute {
				t.Fatalf("received %d packets: %v", got, err)
			}
		}
	}
}

func TestPacketsAllocateNothing(t *testing.T) {
	c := newCrowd(t, 4)
	packets := [][]byte{make([]byte, 1000), make([]byte, 200)}
	if allocs := testing.AllocsPerRun(100, func() {
		c.pass(t, c.servers, c.clients, packets)
		c.pass(t, c.clients, c.servers, packets)
	}); allocs != 0 {
		t.Errorf("%v allocations for 16 packets", allocs)
	}
}

// BenchmarkRoundOf100Clients times both ends of a packet up and a packet down.
func BenchmarkRoundOf100Clients(b *testing.B) {
	c := newCrowd(b, 100)
	up, down := [][]byte{make([]byte, 20)}, [][]byte{make([]byte, 200)}
	b.ReportAllocs()
	for b.Loop() {
		c.pass(b, c.clients, c.servers, up)
		c.pass(b, c.servers, c.clients, down)
	}
}
