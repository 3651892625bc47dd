//go:build e2e

package udp_test

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"runtime"
	"testing"
	"time"
)

// flood sends a listener on loopback count datagrams of junk, and starts count
// handshakes that get as far as the init. It returns the most that the live heap
// grew, and how many of the inits were answered.
func flood(t *testing.T, server netip.AddrPort, count int) (growth int64, accepts int) {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(server))
	if err != nil {
		t.Error(err)
		return 0, 0
	}
	defer conn.Close()
	const window = 50 // small enough that the listener's socket drops none
	source := rand.NewChaCha8([32]byte{})
	random, buf := rand.New(source), make([]byte, 1400)
	before, deadline := liveHeap(), time.Now().Add(3*time.Minute)
	for inits, nextLook := 0, 0; inits < count; {
		if time.Now().After(deadline) {
			t.Errorf("only %d probes were answered", inits)
			break
		}
		for range window {
			_, _ = source.Read(buf)
			_, _ = conn.Write(buf[:random.IntN(len(buf))])
			copy(buf, "\x01en\x01")
			_, _ = conn.Write(buf[:28])
		}
		_ = conn.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
		for cookies := 0; cookies < window; {
			n, err := conn.Read(buf)
			if err != nil {
				break
			}
			if n != 28 {
				accepts++
				continue
			}
			buf[0] = 3 // the random bytes that follow pass for an ephemeral key
			_, _ = source.Read(buf[28:112])
			_, _ = conn.Write(buf[:112])
			cookies++
			inits++
		}
		if inits >= nextLook || inits >= count {
			growth, nextLook = max(growth, liveHeap()-before), inits+count/10
		}
	}
	return growth, accepts
}

func liveHeap() int64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

const (
	floodSize = 100_000
	// flatHeap is twice what a full table of half-open handshakes takes.
	flatHeap = 6 << 20
)

// startFlood floods a listener and checks the heap, then closes the channel.
func startFlood(t *testing.T, server netip.AddrPort) <-chan struct{} {
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		growth, accepts := flood(t, server, floodSize)
		t.Logf("%d inits were answered; the heap grew by %d kB at most", accepts, growth>>10)
		if growth > flatHeap || accepts < 100 {
			t.Error("want a flat heap, and inits that are good enough to be answered")
		}
	}()
	return done
}
