//go:build !js

package webrtc

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/entrain/entrain/internal/net/subscriber"
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

const (
	maxConns = 1 << 16
	// maxOpening is how many connections may be in their handshake.
	maxOpening = 256
	// maxPaths is how many of the paths that a client has checked are remembered.
	maxPaths = 16
)

var errBusy = errors.New("webrtc: too many connections")

// A table holds a listener's connections from their offer to their end, and finds the
// one that a datagram is for. It calls none of them, so they may call it while locked.
type table struct {
	accepted *udploop.AcceptQueue

	mu      sync.Mutex
	byUfrag map[string]*serverConn
	byPath  map[udpsock.Path]*serverConn
	opening subscriber.Quota
}

// An entry is the part of a connection that its table guards.
type entry struct {
	opening bool           // it has a place in the quota
	paths   []udpsock.Path // its keys in byPath, the last checked last
}

func newTable() *table {
	return &table{
		accepted: udploop.NewAcceptQueue(),
		byUfrag:  map[string]*serverConn{},
		byPath:   map[udpsock.Path]*serverConn{},
		opening:  subscriber.Quota{Limit: maxOpening},
	}
}

func (t *table) add(c *serverConn) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.accepted.Closed() {
		return transport.ErrClosed
	}
	if len(t.byUfrag) == maxConns || !t.opening.Take(c.info.Remote.Addr()) {
		return errBusy
	}
	t.byUfrag[c.ice.Ufrag], c.entry.opening = c, true
	return nil
}

// accept passes c to Accept, and reports whether there was room.
func (t *table) accept(c *serverConn) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.accepted.HasRoom() {
		return false
	}
	t.settle(c)
	t.accepted.Push(c)
	return true
}

func (t *table) settle(c *serverConn) {
	if c.entry.opening {
		c.entry.opening = false
		t.opening.Release(c.info.Remote.Addr())
	}
}

func (t *table) remove(c *serverConn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle(c)
	delete(t.byUfrag, c.ice.Ufrag)
	for _, path := range c.entry.paths {
		delete(t.byPath, path)
	}
	c.entry.paths = nil
}

// route gives c the records that come by path.
func (t *table) route(path udpsock.Path, c *serverConn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unroute(path)
	if len(c.entry.paths) == maxPaths {
		t.unroute(c.entry.paths[0])
	}
	t.byPath[path], c.entry.paths = c, append(c.entry.paths, path)
}

func (t *table) unroute(path udpsock.Path) {
	if c := t.byPath[path]; c != nil {
		delete(t.byPath, path)
		c.entry.paths = slices.DeleteFunc(c.entry.paths, func(p udpsock.Path) bool { return p == path })
	}
}

func (t *table) withUfrag(ufrag []byte) *serverConn {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byUfrag[string(ufrag)]
}

func (t *table) onPath(path udpsock.Path) *serverConn {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byPath[path]
}

func (t *table) appendAll(dst []*serverConn) []*serverConn {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.AppendSeq(dst, maps.Values(t.byUfrag))
}

func (t *table) len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.byUfrag)
}
