package udp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/flynn/noise"

	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

const (
	serverTimeout = 10 * time.Second
	maxConns      = 1 << 16
	maxRequests   = 1024
	// requestsPerTurn bounds the probes answered between two reads.
	requestsPerTurn = 256
)

// A ListenConfig configures a listener. The zero value is a good default.
type ListenConfig struct {
	_ [0]func()

	// Key is the server's identity. The zero value draws a new one.
	Key PrivateKey
	// Timeout is the silence after which a client's connection fails, with an
	// error that matches os.ErrDeadlineExceeded. It is at least 2 s; 0 means 10 s.
	Timeout time.Duration
}

// A Listener accepts up to 65,536 connections on one socket. Its methods are safe
// from any goroutine.
type Listener struct {
	loop     *udploop.Loop
	static   noise.DHKey
	timeout  time.Duration
	requests chan request // for the loop's goroutine, so that Receive never pays for them
	accepted *udploop.AcceptQueue
	ended    chan struct{} // the loop's goroutine has returned
	once     sync.Once

	// Only the loop's goroutine uses these.
	gate  *gate
	round []*conn

	mu    sync.Mutex // never held while calling a conn
	conns map[uint32]*conn
	half  halfOpens
}

// A request is a copy of a probe or an init.
type request struct {
	path udpsock.Path
	size int
	data [longSize]byte
}

// Listen binds a host and port, such as ":7777". An empty host means every
// address, IPv4 and IPv6, and port 0 picks a free port.
//
// On Linux, a server with several addresses answers each client from the one it
// dialled. Other systems choose by their routes, so name the address there.
func Listen(address string, c ListenConfig) (*Listener, error) {
	return c.listen(address, udpsock.Listen)
}

type bindFunc func(address string, size udpsock.Size) (udpsock.Socket, error)

func (c ListenConfig) listen(address string, bind bindFunc) (*Listener, error) {
	timeout, err := checkTimeout(c.Timeout, serverTimeout)
	if err != nil {
		return nil, fmt.Errorf("udp: %w", err)
	}
	sock, err := bind(address, udpsock.Server)
	if err != nil {
		return nil, fmt.Errorf("udp: %w", err)
	}
	if c.Key == (PrivateKey{}) {
		c.Key = GenerateKey()
	}
	l := &Listener{
		static:   c.Key.pair(),
		timeout:  timeout,
		requests: make(chan request, maxRequests),
		accepted: udploop.NewAcceptQueue(),
		ended:    make(chan struct{}),
		gate:     newGate(time.Now()),
		conns:    map[uint32]*conn{},
	}
	l.loop = udploop.New(sock, endpoint{l})
	go func() {
		defer close(l.ended)
		l.loop.Run()
	}()
	return l, nil
}

// Addr returns the address that the listener is bound to.
func (l *Listener) Addr() netip.AddrPort { return l.loop.Addr() }

// Key returns the key that clients need in order to dial.
func (l *Listener) Key() PublicKey { return PublicKey(l.static.Public) }

// Accept returns the next connection whose hello has arrived. After Close its
// error is [transport.ErrClosed].
func (l *Listener) Accept(ctx context.Context) (transport.Conn, error) {
	return l.accepted.Accept(ctx)
}

// Close closes every connection, accepted or not, and then the socket. Closing
// twice is harmless.
func (l *Listener) Close() (err error) {
	l.once.Do(func() {
		l.accepted.Close()
		for _, c := range l.appendConns(nil) {
			_ = c.Close()
		}
		err = l.loop.Stop()
		<-l.ended
	})
	return err
}

func (l *Listener) appendConns(dst []*conn) []*conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.AppendSeq(dst, maps.Values(l.conns))
}

// An endpoint is a Listener as its loop sees it.
type endpoint struct{ *Listener }

func (l endpoint) Handle(now time.Time, d *udpsock.Datagram) bool {
	if h, ok := packetcipher.Peek(d.Data); ok {
		l.mu.Lock()
		c := l.conns[h.ID]
		l.mu.Unlock()
		if c != nil {
			return c.handle(now, h, d)
		}
		if h.Control {
			l.greet(now, h, d)
		}
	} else if m, ok := parseMessage(d.Data); ok && (m.kind() == kindProbe || m.kind() == kindInit) {
		r := request{path: d.Path, size: len(m)}
		copy(r.data[:], m)
		select {
		case l.requests <- r:
		default:
		}
	}
	return false
}

// greet opens a connection, if d is the hello of a half-open one. A client that
// finds the server full is not answered, and keeps trying.
func (l *Listener) greet(now time.Time, h packetcipher.Header, d *udpsock.Datagram) {
	l.mu.Lock()
	defer l.mu.Unlock()
	half := l.half.byID[h.ID]
	if half == nil || len(l.conns) == maxConns || !l.accepted.HasRoom() {
		return
	}
	if half.decrypter == nil {
		half.decrypter = packetcipher.NewDecrypter(half.receive)
	}
	payload, newest := half.decrypter.Decrypt(d.Data)
	route, hello, ok := parseHello(payload)
	if !ok {
		return
	}
	s, decrypter := l.half.promote(half)
	c := &conn{
		Conn: udploop.Conn{Loop: l.loop}, timeout: l.timeout, roams: true, route: route, hello: bytes.Clone(hello),
		id: s.id, encrypter: packetcipher.NewEncrypter(s.send), decrypter: decrypter, path: half.path,
	}
	c.release = func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.conns, c.id)
	}
	c.take(now, h, d, payload, newest) // needs no lock: nobody else has c yet
	l.conns[c.id] = c
	l.accepted.Push(c)
}

func (l endpoint) Work(now time.Time) bool {
	if len(l.requests) == 0 {
		return false
	}
	for range min(len(l.requests), requestsPerTurn) {
		r := <-l.requests
		if m := message(r.data[:r.size]); m.kind() == kindProbe || !l.gate.proves(now, r.path.Remote, m) {
			c := l.gate.issue(now, r.path.Remote, m.nonce())
			l.loop.Out.Add(r.path, func(buf []byte) []byte { return appendShort(buf, kindCookie, m.nonce(), c) })
		} else if l.answer(now, r.path, m) {
			break
		}
	}
	l.loop.Out.Flush()
	return len(l.requests) > 0
}

// answer replies to an init from a proven address, and reports whether that took
// a key exchange.
func (l *Listener) answer(now time.Time, path udpsock.Path, init message) bool {
	l.mu.Lock()
	known := l.half.byInit[[longSize]byte(init)]
	l.mu.Unlock()
	if known != nil {
		l.loop.Out.AddBytes(path, known.accept)
		return false
	}
	if !l.gate.afford(now, path.Remote.Addr()) {
		return false
	}
	start := time.Now()
	// The copy keeps the requests that go no further off the heap.
	accept, s, err := respond(bytes.Clone(init), l.static, l.freeID(), rand.Reader)
	l.gate.took(now, time.Since(start))
	if err == nil {
		l.mu.Lock()
		l.half.add(&halfOpen{session: s, init: [longSize]byte(init), path: path, accept: accept, born: now})
		l.mu.Unlock()
		l.loop.Out.AddBytes(path, accept)
	}
	return true
}

func (l *Listener) freeID() uint32 {
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		var b [4]byte
		rand.Read(b[:])
		if id := binary.BigEndian.Uint32(b[:]) & packetcipher.MaxID; l.conns[id] == nil && l.half.byID[id] == nil {
			return id
		}
	}
}

func (l endpoint) OnBeat(now time.Time) {
	l.round = l.appendConns(l.round[:0])
	for _, c := range l.round {
		c.onBeat(now)
	}
	clear(l.round)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.half.expire(now)
}

func (l endpoint) Load() (peers int, timers bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.conns), len(l.conns) > 0 || len(l.half.byAge) > 0
}
