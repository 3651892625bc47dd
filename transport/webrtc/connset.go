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

// A connSet holds a listener's connections from their offer to their end, and finds the
// one that a datagram is for. It calls none of them, so they may call it while locked.
type connSet struct {
	accepted *udploop.AcceptQueue

	mu      sync.Mutex
	byUfrag map[string]*serverConn
	byPath  map[udpsock.Path]*serverConn
	opening subscriber.Quota
}

// A membership is the part of a connection that its connSet guards.
type membership struct {
	opening bool           // it has a place in the quota
	paths   []udpsock.Path // its keys in byPath, the last checked last
}

func newConnSet() *connSet {
	return &connSet{
		accepted: udploop.NewAcceptQueue(),
		byUfrag:  map[string]*serverConn{},
		byPath:   map[udpsock.Path]*serverConn{},
		opening:  subscriber.Quota{Limit: maxOpening},
	}
}

func (s *connSet) add(c *serverConn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.accepted.Closed() {
		return transport.ErrClosed
	}
	if len(s.byUfrag) == maxConns || !s.opening.Take(c.info.Remote.Addr()) {
		return errBusy
	}
	s.byUfrag[c.ice.Ufrag], c.membership.opening = c, true
	return nil
}

// accept passes c to Accept, and reports whether there was room.
func (s *connSet) accept(c *serverConn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.accepted.HasRoom() {
		return false
	}
	s.releaseQuota(c)
	s.accepted.Push(c)
	return true
}

func (s *connSet) releaseQuota(c *serverConn) {
	if c.membership.opening {
		c.membership.opening = false
		s.opening.Release(c.info.Remote.Addr())
	}
}

func (s *connSet) remove(c *serverConn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.releaseQuota(c)
	delete(s.byUfrag, c.ice.Ufrag)
	for _, path := range c.membership.paths {
		delete(s.byPath, path)
	}
	c.membership.paths = nil
}

// route gives c the records that come by path.
func (s *connSet) route(path udpsock.Path, c *serverConn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unroute(path)
	if len(c.membership.paths) == maxPaths {
		s.unroute(c.membership.paths[0])
	}
	s.byPath[path], c.membership.paths = c, append(c.membership.paths, path)
}

func (s *connSet) unroute(path udpsock.Path) {
	if c := s.byPath[path]; c != nil {
		delete(s.byPath, path)
		c.membership.paths = slices.DeleteFunc(c.membership.paths, func(p udpsock.Path) bool { return p == path })
	}
}

func (s *connSet) withUfrag(ufrag []byte) *serverConn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byUfrag[string(ufrag)]
}

func (s *connSet) onPath(path udpsock.Path) *serverConn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byPath[path]
}

func (s *connSet) appendAll(dst []*serverConn) []*serverConn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.AppendSeq(dst, maps.Values(s.byUfrag))
}

func (s *connSet) len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.byUfrag)
}
