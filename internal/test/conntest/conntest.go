// Package conntest waits on real connections for the transports' tests.
package conntest

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/transport"
)

// Patience bounds every wait. Only a failing test waits that long.
const Patience = 30 * time.Second

// Await polls until done reports true.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(Patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("waited %v for %s", Patience, what)
		}
	}
}

// Dial returns a connection that is closed with the test.
func Dial(t testing.TB, d transport.Dialer, hello string) transport.Conn {
	c := d.Dial([]byte(hello))
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// Accept returns the next connection, which is closed with the test.
func Accept(t testing.TB, l transport.Listener) transport.Conn {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	c, err := l.Accept(ctx)
	if err != nil {
		t.Fatalf("Accept: %v", err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// Send sends and flushes one packet. Receive repeats any error.
func Send(c transport.Conn, packet []byte) {
	_ = c.Send(time.Now(), [][]byte{packet})
	_ = c.Flush()
}

// Receive returns the packets that are waiting.
func Receive(c transport.Conn) (packets []transport.Packet, err error) {
	into := []transport.Packet{{Data: make([]byte, 0, transport.MaxPacket)}}
	for {
		if n, err := c.Receive(time.Now(), into); n == 0 {
			return packets, err
		}
		packets = append(packets, transport.Packet{Data: bytes.Clone(into[0].Data), At: into[0].At})
	}
}

// Exchange sends until a packet has crossed each way.
func Exchange(t testing.TB, a, b transport.Conn) {
	t.Helper()
	heard := map[transport.Conn]bool{}
	Await(t, "a packet each way", func() bool {
		for _, c := range []transport.Conn{a, b} {
			Send(c, []byte("probe"))
			packets, err := Receive(c)
			if err != nil {
				t.Fatalf("Receive: %v", err)
			}
			heard[c] = heard[c] || len(packets) > 0
		}
		return heard[a] && heard[b]
	})
}

// Failure waits for c's final error.
func Failure(t testing.TB, c transport.Conn) (err error) {
	t.Helper()
	Await(t, "the connection to fail", func() bool {
		_, err = Receive(c)
		return err != nil
	})
	return err
}

// WantRefusal checks that c is refused for a reason that contains part.
func WantRefusal(t testing.TB, c transport.Conn, part string) {
	t.Helper()
	err := Failure(t, c)
	if refused, ok := errors.AsType[*transport.RefusedError](err); !ok || !strings.Contains(refused.Reason, part) {
		t.Errorf("got %v, want a refusal with %q", err, part)
	}
}
