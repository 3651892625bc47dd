package netsim

import (
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/transport"
)

func TestWrapDelaysBothDirections(t *testing.T) {
	inner, server := Pipe(Link{}, 1, nil)
	c := Wrap(inner, Link{RTT: 100 * ms}, 1)
	for i := range 20 {
		send(t, c, 0, i, 4)
	}
	send(t, server, 5*ms, 99, 4)
	expect(t, c, 49*ms, nil)
	expect(t, server, 49*ms, nil)
	expect(t, c, 60*ms, nil, arrival{99, 55 * ms})
	if got, _ := drain(server, 60*ms); len(got) != 20 || got[19] != (arrival{19, 60 * ms}) {
		t.Errorf("the server got %v", got)
	}
}

func TestWrapDeliversLastWordsBeforeEitherClose(t *testing.T) {
	inner, server := Pipe(Link{}, 1, nil)
	c := Wrap(inner, Link{RTT: 100 * ms}, 1)
	send(t, c, 0, 1, 4)
	c.Close()
	expect(t, server, 0, transport.ErrClosed, arrival{1, 0})

	inner, server = Pipe(Link{}, 1, nil)
	c = Wrap(inner, Link{RTT: 100 * ms}, 1)
	send(t, server, 0, 2, 4)
	server.Close()
	expect(t, c, 0, nil)
	send(t, c, 10*ms, 3, 4)
	expect(t, c, 50*ms, transport.ErrClosed, arrival{2, 50 * ms})
}

func TestWrapKeepsAReliableConnectionReliable(t *testing.T) {
	inner, server := Pipe(Link{Reliable: true}, 1, nil)
	c := Wrap(inner, Link{RTT: 50 * ms, Jitter: 20 * ms, Loss: 0.2}, 1)
	for i := range 500 {
		send(t, server, time.Duration(i)*ms, i, 4)
	}
	expect(t, c, 0, nil)
	got, _ := drain(c, time.Minute)
	if len(got) != 500 || !slices.IsSortedFunc(got, func(a, b arrival) int { return a.n - b.n }) || !c.Info().Reliable {
		t.Errorf("got %v", got)
	}
}

type pipeDialer struct{ servers []*Conn }

func (d *pipeDialer) Dial(hello []byte) transport.Conn {
	client, server := Pipe(Link{}, 1, hello)
	d.servers = append(d.servers, server)
	return client
}

func TestADialerChangesOpenAndLaterConnections(t *testing.T) {
	var inner pipeDialer
	d := WrapDialer(&inner, Link{}, 1)
	first := d.Dial(nil)
	setLink(t, d, Link{Loss: 1})
	second := d.Dial(nil)
	for i, c := range []transport.Conn{first, second} {
		send(t, c, 0, 1, 4)
		expect(t, c, timeout, ErrTimeout)
		expect(t, inner.servers[i], timeout, transport.ErrClosed)
	}
	setLink(t, d, Link{})
	if d.SetLink(Link{Loss: 2}) == nil {
		t.Error("SetLink took a loss of 2")
	}
	send(t, d.Dial(nil), 0, 2, 4)
	expect(t, inner.servers[2], 0, nil, arrival{2, 0})
	if len(d.conns) != 1 {
		t.Errorf("the dialer keeps %d connections", len(d.conns))
	}
}
