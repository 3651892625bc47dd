package pump

import (
	"errors"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/transport"
)

func failure(c transport.Conn) error { return c.Send(time.Now(), nil) }

func after(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestSilenceNudgesAndThenFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(transport.Info{})
		nudges := make(chan time.Duration, 10)
		c.Watch(3*time.Second, func(quiet time.Duration) { nudges <- quiet })
		for range 60 {
			c.Heard()
			after(time.Second)
		}
		after(2 * time.Second)
		if err := failure(c); err != nil || len(nudges) != 2 {
			t.Fatalf("after 2 s of silence: %v, and %d nudges", err, len(nudges))
		}
		after(time.Second)
		if err := failure(c); !errors.Is(err, errSilent) {
			t.Fatalf("after 3 s of silence: %v", err)
		}
	})
}

func TestHeartbeatsFillOnlySilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(transport.Info{})
		defer c.Close()
		beats := make(chan struct{}, 100)
		go c.Drain(time.Second, func(packets [][]byte) error { //nolint:errcheck // the writer never fails
			if len(packets) == 0 {
				beats <- struct{}{}
			}
			return nil
		})
		for range 100 {
			_ = c.Send(time.Now(), [][]byte{{1}})
			_ = c.Flush()
			after(99 * time.Millisecond)
		}
		if len(beats) != 0 {
			t.Errorf("%d heartbeats on a busy connection", len(beats))
		}
		after(5 * time.Second)
		if len(beats) != 4 {
			t.Errorf("%d heartbeats in five idle seconds, want 4", len(beats))
		}
	})
}

// sendThroughAStall sends packets 0 to 999, one a millisecond, while the socket's
// buffer is full, and returns those that are written once it has room.
func sendThroughAStall(t *testing.T, info transport.Info) (written []int) {
	c := New(info)
	room := time.Now().Add(time.Second)
	c.LimitBuffer(1, func() int { return 500 * max(0, room.Compare(time.Now())) })
	done := make(chan error)
	go func() {
		done <- c.Drain(0, func(packets [][]byte) error {
			for _, p := range packets {
				written = append(written, int(p[0])<<8|int(p[1]))
			}
			return nil
		})
	}()
	for i := range 1000 {
		_ = c.Send(time.Now(), [][]byte{{byte(i >> 8), byte(i)}})
		_ = c.Flush()
		synctest.Wait()
		if i == 999 && c.Info().Queued != 500+2*256 {
			t.Errorf("Queued = %d, want the buffer and a full queue", c.Info().Queued)
		}
		after(time.Millisecond)
	}
	after(time.Second)
	c.Close()
	if err := <-done; err != nil {
		t.Error(err)
	}
	return written
}

func TestAFullBufferLeavesTheNewestPackets(t *testing.T) {
	for reliable, want := range map[bool]int{true: 256, false: 250} {
		synctest.Test(t, func(t *testing.T) {
			got := sendThroughAStall(t, transport.Info{Reliable: reliable})
			if len(got) != want || got[0] != 1000-want || !slices.IsSorted(got) {
				t.Errorf("reliable: %v; wrote %v, want the last %d", reliable, got, want)
			}
		})
	}
}

func from(addr string) transport.Info {
	return transport.Info{Remote: netip.AddrPortFrom(netip.MustParseAddr(addr), 1)}
}

func TestOneAddressCannotFillTheBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBacklog(32)
		var open []*Conn
		for _, step := range []struct {
			addr        string
			tries, want int
		}{{"192.0.2.1", 5, 2}, {"192.0.2.2", 1, 1}, {"2001:db8::1", 2, 2}, {"2001:db8::2", 1, 0}, {"127.0.0.1", 40, 27}} {
			before := len(open)
			for range step.tries {
				if c, err := b.Open(from(step.addr)); err == nil {
					open = append(open, c)
				}
			}
			if got := len(open) - before; got != step.want {
				t.Errorf("%s opened %d connections, want %d", step.addr, got, step.want)
			}
		}
		b.Offer(open[0])
		after(OpenTimeout)
		for i, c := range open {
			if err := failure(c); (err == nil) != (i == 0) {
				t.Errorf("connection %d after the timeout: %v", i, err)
			}
			b.Release(c, nil)
		}
		if len(b.live)+len(b.opening)+b.quota.Taken() != 0 {
			t.Errorf("left behind: %v, %v, %v", b.live, b.opening, b.quota)
		}
	})
}

func TestCloseWaitsForLastPacketsAndSparesAcceptedConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBacklog(32)
		accepted, _ := b.Open(transport.Info{})
		waiting, _ := b.Open(transport.Info{})
		b.Offer(accepted)
		b.Offer(waiting)
		if c, err := b.Accept(t.Context()); c != accepted {
			t.Fatalf("Accept = %v, %v", c, err)
		}
		start := time.Now()
		time.AfterFunc(closeWait/2, func() { b.Release(waiting, nil) })
		b.Close()
		if waited := time.Since(start); waited != closeWait/2 || failure(accepted) != nil || !waiting.Closed() {
			t.Errorf("waited %v; accepted: %v; waiting: %v", waited, failure(accepted), failure(waiting))
		}
	})
}

// A countingPoller delivers a packet at every second poll.
type countingPoller struct {
	c     *Conn
	polls int
}

func (p *countingPoller) Poll() {
	p.polls++
	if p.polls%2 == 0 {
		p.c.in.Push([]byte{byte(p.polls)}, time.Time{})
	}
}

func TestIdleAndTheReceiveAfterItReadTheSocketOnce(t *testing.T) {
	c := New(transport.Info{})
	p, into := &countingPoller{c: c}, make([]transport.Packet, 2)
	c.OnReceive(p)
	if first, second := c.Idle(), c.Idle(); !first || second {
		t.Fatalf("Idle = %v and then %v, want true and then false", first, second)
	}
	if n, _ := c.Receive(time.Time{}, into); n != 1 || p.polls != 2 {
		t.Fatalf("got %d packets after %d polls, want 1 after 2", n, p.polls)
	}
	_, _ = c.Receive(time.Time{}, into)
	if p.polls != 3 {
		t.Fatalf("a Receive on its own did not poll")
	}
}
