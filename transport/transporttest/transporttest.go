// Package transporttest checks that a transport keeps the contract of package
// transport. Every transport of Entrain passes it, and yours can run it too:
//
//	func TestConformance(t *testing.T) {
//		transporttest.Run(t, func(t *testing.T) transporttest.Pair {
//			l := steam.Listen()
//			return transporttest.Pair{Listener: l, Dialer: steam.Dialer(l.ID())}
//		})
//	}
//
// The checks run in real time, and expect a link that seldom loses a packet,
// such as loopback. Run them with the race detector.
package transporttest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/entrain/entrain/transport"
)

// A Pair is a fresh listener and a dialer that reaches it. The checks close
// the listener; release anything else with [testing.T.Cleanup].
type Pair struct {
	_ [0]func()

	Listener transport.Listener // on which nothing has been accepted
	Dialer   transport.Dialer   // that reaches it
	// Route is the [transport.Info.Route] that the server should see.
	Route string
}

// Run runs each check as a subtest of t, on a pair of its own from open.
func Run(t *testing.T, open func(t *testing.T) Pair) {
	for _, c := range []struct {
		name  string
		check func(rig)
	}{
		{"HelloAndRouteReachTheServer", helloAndRoute},
		{"OversizeHelloIsRefused", oversizeHello},
		{"PacketsOfEverySizeArriveIntact", everySize},
		{"BurstsArriveAndKeepTheirArrivalTimes", bursts},
		{"SendingWhileOpeningIsNoError", sendWhileOpening},
		{"ClientsAreKeptApart", keptApart},
		{"NotifyWakesOnPacketsAndFailure", notify},
		{"UnreadPacketsNeverBlockTheSender", backlog},
		{"CloseDeliversQueuedPacketsAndTellsTheOtherEnd", closing},
		{"CloseAndInfoAreSafeFromAnyGoroutine", concurrentClose},
		{"RedialShowsNoOldData", redial},
		{"AcceptEndsWithItsContextOrListener", acceptEnds},
	} {
		t.Run(c.name, func(t *testing.T) { c.check(newRig(t, open)) })
	}
}

func helloAndRoute(r rig) {
	for _, size := range []int{0, 1, transport.MaxHello} {
		hello := pattern(size, 1)
		client := r.dial(hello)
		clear(hello) // Dial must have copied it
		server := r.accept()
		r.exchange(client, server)
		info := server.Info()
		if !bytes.Equal(info.Hello, pattern(size, 1)) {
			r.Errorf("a hello of %d bytes arrived as %x", size, info.Hello)
		}
		if info.Route != r.Route {
			r.Errorf("Route = %q, want %q", info.Route, r.Route)
		}
		for _, info := range []transport.Info{info, client.Info()} {
			if info.Name == "" {
				r.Error("an open connection has no Name")
			}
			if m := info.MaxPacket; m != 0 && (m < 1024 || m > transport.MaxPacket) {
				r.Errorf("MaxPacket = %d", m)
			}
		}
	}
}

func oversizeHello(r rig) {
	_, err := r.dial(make([]byte, transport.MaxHello+1)).untilError()
	if _, ok := errors.AsType[*transport.RefusedError](err); !ok {
		r.Errorf("got %v, want a RefusedError", err)
	}
}

func everySize(r rig) {
	client, server := r.connect()
	for _, size := range []int{1, 2, 15, 16, 17, 255, 256, 1023, 1024, transport.MaxPacket - 1, transport.MaxPacket} {
		client.deliver(server, pattern(size, 2))
		server.deliver(client, pattern(size, 3))
	}
}

func bursts(r rig) {
	r.bothWays(func(from, to *end) {
		var burst [][]byte
		for i, size := range []int{900, 900, 900, 40, 900, 1000, 1000, 7, 7, 7, 1, 1100} {
			burst = append(burst, pattern(size, byte(i)))
		}
		start := time.Now()
		from.send(burst...)
		seen := map[int]bool{}
		for len(seen) < len(burst) {
			p := to.next()
			i := int(p.Data[0])
			if i >= len(burst) || !bytes.Equal(p.Data, burst[i]) {
				r.Fatalf("received %x, which was not sent", p.Data)
			}
			if to.Info().Reliable && i != len(seen) {
				r.Fatalf("a reliable transport delivered packet %d in place %d", i, len(seen))
			}
			if p.At.Before(start.Add(-clockSlack)) || p.At.After(time.Now().Add(clockSlack)) {
				r.Errorf("a packet sent at %v is said to have arrived at %v", start, p.At)
			}
			seen[i] = true
		}
	})
}

func sendWhileOpening(r rig) {
	client := r.dial(nil)
	for range 20 {
		client.send([]byte(probe))
	}
	r.exchange(client, r.accept())
}

func keptApart(r rig) {
	const n = 8
	var clients, servers [n]*end
	for i := range clients {
		clients[i] = r.dial([]byte{byte(i)})
	}
	for range servers {
		s := r.accept()
		hello := s.Info().Hello
		if len(hello) != 1 || hello[0] >= n || servers[hello[0]] != nil {
			r.Fatalf("accepted a connection with the hello %x", hello)
		}
		servers[hello[0]] = s
	}
	for i, s := range servers {
		r.exchange(clients[i], s)
	}
	for i, s := range servers {
		s.queue(pattern(100, byte(i)))
	}
	for i, s := range servers {
		s.send()
		clients[i].send(pattern(50, byte(i)))
	}
	for i, s := range servers {
		clients[i].expect(pattern(100, byte(i)))
		s.expect(pattern(50, byte(i)))
	}
}

func notify(r rig) {
	r.bothWays(func(from, to *end) {
		replaced, wake := make(chan struct{}, 1), make(chan struct{}, 1)
		to.Notify(make(chan struct{})) // nobody reads it, and nothing may block on it
		from.deliver(to, []byte("first"))
		to.Notify(replaced)
		to.Notify(wake)
		drain(replaced)
		from.send([]byte("second"))
		to.wokenUntil(wake, func(p []byte, _ error) bool { return string(p) == "second" })
		_ = from.Close()
		to.wokenUntil(wake, func(_ []byte, err error) bool { return err != nil })
		if len(replaced) > 0 {
			r.Error("a replaced channel was woken")
		}
	})
}

func backlog(r rig) {
	r.bothWays(func(from, to *end) {
		const count = 20000
		stale := pattern(transport.MaxPacket, 4)
		for range count {
			from.send(stale)
		}
		if queued := from.Info().Queued; queued > 4<<20 {
			r.Errorf("%d bytes are queued", queued)
		}
		r.await("a fresh packet after the backlog", func() bool {
			from.send([]byte("fresh"))
			for p, ok := to.poll(); ok; p, ok = to.poll() {
				if string(p.Data) == "fresh" {
					return true
				}
			}
			return false
		})
	})
}

func closing(r rig) {
	r.bothWays(func(from, to *end) {
		from.queue([]byte("goodbye"))
		for range 2 {
			if err := from.Close(); err != nil {
				r.Errorf("Close: %v", err)
			}
		}
		got, _ := to.untilError()
		if len(got) == 0 || string(got[0]) != "goodbye" {
			r.Errorf("received %q before the error, want the packet queued before Close", got)
		}
		for _, e := range []*end{from, to, from, to} {
			if _, err := e.untilError(); !errors.Is(err, transport.ErrClosed) {
				r.Errorf("Receive after Close: %v, want ErrClosed", err)
			}
			if err := e.Send(time.Now(), [][]byte{{1}}); !errors.Is(err, transport.ErrClosed) {
				r.Errorf("Send after Close: %v, want ErrClosed", err)
			}
		}
	})
}

func concurrentClose(r rig) {
	r.bothWays(func(from, to *end) {
		var wg sync.WaitGroup
		defer wg.Wait()
		for range 3 {
			wg.Go(func() {
				_ = to.Info()
				_ = to.Close()
				_ = to.Info()
			})
		}
		r.await("Send to fail after Close", func() bool {
			_ = from.Send(time.Now(), [][]byte{{1}})
			_ = from.Flush()
			_, _ = to.Receive(time.Now(), to.buf[:])
			_ = to.Flush()
			return to.Send(time.Now(), [][]byte{{2}}) != nil
		})
	})
}

func redial(r rig) {
	oldClient, oldServer := r.connect()
	for i := range 5 {
		oldClient.send([]byte("old"))
		oldServer.send([]byte("old"))
		client, server := r.connect()
		_ = oldClient.Close()
		_ = oldServer.Close()
		fresh := fmt.Appendf(nil, "connection %d", i)
		client.deliver(server, fresh)
		server.deliver(client, fresh)
		oldClient, oldServer = client, server
	}
}

func acceptEnds(r rig) {
	ctx, cancel := context.WithCancel(r.Context())
	cancel()
	if _, err := r.Listener.Accept(ctx); !errors.Is(err, context.Canceled) {
		r.Errorf("Accept with an ended context: %v", err)
	}
	r.connect() // the listener is none the worse

	ctx, cancel = context.WithTimeout(r.Context(), patience)
	defer cancel()
	time.AfterFunc(10*time.Millisecond, func() { _ = r.Listener.Close() })
	for range 2 {
		if _, err := r.Listener.Accept(ctx); !errors.Is(err, transport.ErrClosed) {
			r.Errorf("Accept on a closed listener: %v, want ErrClosed", err)
		}
	}
}
