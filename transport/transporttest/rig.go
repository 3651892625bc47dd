package transporttest

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/entrain/entrain/transport"
)

const (
	// patience bounds every wait. Only a failing check waits that long.
	patience = 30 * time.Second
	// clockSlack allows for coarse clocks in arrival times.
	clockSlack = 50 * time.Millisecond
	// probe is repeated until a connection is open, and otherwise ignored.
	probe = "transporttest probe"
)

// A rig is one check's test and transport.
type rig struct {
	*testing.T
	Pair
}

func newRig(t *testing.T, open func(*testing.T) Pair) rig {
	r := rig{t, open(t)}
	t.Cleanup(func() { _ = r.Listener.Close() })
	return r
}

// await polls until done reports true.
func (r rig) await(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited %v for %s", patience, what)
		}
	}
}

func (r rig) wrap(c transport.Conn) *end {
	r.Cleanup(func() { _ = c.Close() })
	return &end{Conn: c, r: r, buf: newBuffer()}
}

func (r rig) dial(hello []byte) *end { return r.wrap(r.Dialer.Dial(hello)) }

func (r rig) accept() *end {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	c, err := r.Listener.Accept(ctx)
	if err != nil {
		r.Fatalf("Accept: %v", err)
	}
	return r.wrap(c)
}

// connect returns both ends of a connection that has carried packets each way.
func (r rig) connect() (client, server *end) {
	r.Helper()
	client = r.dial([]byte("hello"))
	server = r.accept()
	r.exchange(client, server)
	return client, server
}

// exchange probes until each end has heard the other.
func (r rig) exchange(a, b *end) {
	r.Helper()
	r.await("the first packets", func() bool {
		for _, e := range []*end{a, b} {
			e.send([]byte(probe))
			if p, ok := e.poll(); ok {
				r.Fatalf("a new connection delivered %q", p.Data)
			}
		}
		return a.probed && b.probed
	})
}

// bothWays runs check from client to server, then the other way on a new
// connection.
func (r rig) bothWays(check func(from, to *end)) {
	check(r.connect())
	client, server := r.connect()
	check(server, client)
}

// An end is a connection whose unexpected errors fail the test.
type end struct {
	transport.Conn
	r      rig
	buf    [1]transport.Packet
	probed bool
}

func newBuffer() [1]transport.Packet {
	return [1]transport.Packet{{Data: make([]byte, 0, transport.MaxPacket)}}
}

// queue sends without flushing, and spoils the buffers that Send was given.
func (e *end) queue(packets ...[]byte) {
	e.r.Helper()
	lent := make([][]byte, len(packets))
	for i, p := range packets {
		lent[i] = bytes.Clone(p)
	}
	if err := e.Send(time.Now(), lent); err != nil {
		e.r.Fatalf("Send: %v", err)
	}
	for _, p := range lent {
		clear(p)
	}
}

func (e *end) send(packets ...[]byte) {
	e.r.Helper()
	e.queue(packets...)
	if err := e.Flush(); err != nil {
		e.r.Fatalf("Flush: %v", err)
	}
}

// receive returns a waiting packet other than a probe. Its Data is nil if there
// is none, and otherwise holds until the next call.
func (e *end) receive() (transport.Packet, error) {
	for {
		n, err := e.Receive(time.Now(), e.buf[:])
		if n == 0 {
			return transport.Packet{}, err
		}
		if string(e.buf[0].Data) != probe {
			return e.buf[0], nil
		}
		e.probed = true
	}
}

func (e *end) poll() (transport.Packet, bool) {
	e.r.Helper()
	p, err := e.receive()
	if err != nil {
		e.r.Fatalf("Receive: %v", err)
	}
	return p, p.Data != nil
}

func (e *end) next() (p transport.Packet) {
	e.r.Helper()
	e.r.await("a packet", func() (ok bool) {
		p, ok = e.poll()
		return ok
	})
	return p
}

func (e *end) expect(want []byte) {
	e.r.Helper()
	if got := e.next().Data; !bytes.Equal(got, want) {
		e.r.Fatalf("received %d bytes %.32q, want %d bytes %.32q", len(got), got, len(want), want)
	}
}

func (e *end) deliver(to *end, packet []byte) {
	e.r.Helper()
	e.send(packet)
	to.expect(packet)
}

// untilError returns the packets that come before the final error, and it.
func (e *end) untilError() (got [][]byte, err error) {
	e.r.Helper()
	e.r.await("the connection to fail", func() bool {
		var p transport.Packet
		for p, err = e.receive(); p.Data != nil; p, err = e.receive() {
			got = append(got, bytes.Clone(p.Data))
		}
		return err != nil
	})
	return got, err
}

// wokenUntil receives only after a wake, until done likes a packet or an error.
func (e *end) wokenUntil(wake <-chan struct{}, done func([]byte, error) bool) {
	e.r.Helper()
	timeout := time.After(patience)
	for {
		select {
		case <-wake:
		case <-timeout:
			e.r.Fatalf("waited %v for a wake", patience)
		}
		for more := true; more; {
			p, err := e.receive()
			if done(p.Data, err) {
				return
			}
			more = p.Data != nil
		}
	}
}

func drain(c <-chan struct{}) {
	select {
	case <-c:
	default:
	}
}

// pattern returns size bytes that start with first and depend on it.
func pattern(size int, first byte) []byte {
	b := make([]byte, size)
	for i := range b {
		b[i] = first + byte(i*7)
	}
	return b
}
