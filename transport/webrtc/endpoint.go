//go:build !js

package webrtc

import (
	"time"

	"github.com/entrain/entrain/internal/net/icelite"
	"github.com/entrain/entrain/internal/net/udpsock"
)

// An endpoint passes a listener's datagrams and beats to its connections. It implements
// udploop.Endpoint. A client that is still opening counts as a stranger, so that the loop
// reads its next datagram promptly.
type endpoint struct {
	conns *connSet
	check icelite.Check // for Handle
	round []*serverConn // for OnBeat
}

func (e *endpoint) Handle(now time.Time, d *udpsock.Datagram) bool {
	owner := e.conns.onPath(d.Path)
	if !icelite.IsSTUN(d.Data) {
		return owner != nil && owner.takeRecords(now, d)
	}
	ufrag, ok := e.check.Parse(d.Data)
	if !ok {
		return false
	}
	c := e.conns.withUfrag(ufrag)
	if c == nil || !e.check.Verify(c.ice) {
		return false
	}
	// Any client can sign a check, and forge another's address on it.
	if owner != nil && owner != c && owner.isUsing(now, d.Path) {
		return false
	}
	return c.takeCheck(now, d.Path, &e.check)
}

func (e *endpoint) Work(time.Time) bool { return false }

func (e *endpoint) OnBeat(now time.Time) {
	e.round = e.conns.appendAll(e.round[:0])
	for _, c := range e.round {
		c.onBeat(now)
	}
	clear(e.round)
}

func (e *endpoint) Load() (peers int, timers bool) {
	peers = e.conns.len()
	return peers, peers > 0
}
