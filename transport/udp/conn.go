package udp

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/internal/net/packetq"
	"github.com/entrain/entrain/internal/net/poll"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

const (
	name = "udp"
	// idleTime is the silence after which an end that sends nothing pings.
	idleTime = time.Second
	// probeGap is the least time between two tests of a new path.
	probeGap = 50 * time.Millisecond
	// closeCopies close frames are sent, since none is acknowledged.
	closeCopies = 3
	// maxEarly packets are kept from before the keys exist.
	maxEarly = 16
)

var (
	errPeerClosed = fmt.Errorf("%w by the other end", transport.ErrClosed)
	errSpent      = errors.New("udp: the connection has sent 2^32 datagrams and needs new keys")
)

// A conn is either end of a connection.
type conn struct {
	in    packetq.Queue
	loop  *loop
	roams bool // the other end is a client, whose address may change

	mu        sync.Mutex // taken before the loop's writer
	err       error
	id        uint32
	encrypter *packetcipher.Encrypter // nil until the keys exist
	decrypter *packetcipher.Decrypter
	path      udpsock.Path // proven to reach the other end
	heard     time.Time
	spoke     bool // a packet has been sent since heard
	watched   bool
	pathProbe pathProbe
	frame     [pingSize]byte
	early     packetq.Queue

	timeout time.Duration
	release func() // called once, with no lock held, when the connection has ended
	route   string
	hello   []byte
}

// A pathProbe is the test of a path that the other end seems to have moved to.
type pathProbe struct {
	path  udpsock.Path
	token token
	sent  time.Time
}

func (c *conn) Send(_ time.Time, packets [][]byte) error {
	c.mu.Lock()
	err := c.send(packets)
	c.mu.Unlock()
	if err != nil {
		return c.end(err)
	}
	return nil
}

func (c *conn) send(packets [][]byte) error {
	if c.err != nil {
		return c.err
	}
	for _, p := range packets {
		switch {
		case len(p) == 0 || len(p) > transport.MaxPacket:
			return fmt.Errorf("udp: a packet has %d bytes, not 1 to %d", len(p), transport.MaxPacket)
		case c.encrypter == nil:
			c.early.Push(p, time.Time{})
		case c.encrypter.Spent():
			return errSpent
		default:
			c.write(c.path, false, p)
			c.spoke = true
		}
	}
	return nil
}

func (c *conn) write(to udpsock.Path, control bool, payload []byte) {
	c.loop.out.Add(to, func(buf []byte) []byte {
		return c.encrypter.Encrypt(buf, packetcipher.Header{ID: c.id, Control: control}, payload)
	})
}

// writeToken sends a ping or a pong.
func (c *conn) writeToken(to udpsock.Path, kind byte, t token) {
	c.frame[0] = kind
	copy(c.frame[1:], t[:])
	c.write(to, true, c.frame[:])
}

func (c *conn) Flush() error {
	c.loop.out.Flush()
	return nil
}

func (c *conn) Receive(_ time.Time, into []transport.Packet) (int, error) {
	c.loop.Poll()
	return c.in.Receive(into)
}

// Socket implements poll.Conn.
func (c *conn) Socket() poll.Socket { return c.loop }

// Idle implements poll.Conn.
func (c *conn) Idle() bool { return c.in.Idle() }

func (c *conn) Notify(wake chan<- struct{}) {
	c.in.Notify(wake)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setWatched(wake != nil && c.err == nil)
}

func (c *conn) setWatched(watched bool) {
	switch {
	case watched && !c.watched:
		c.loop.watch(1)
	case !watched && c.watched:
		c.loop.watch(-1)
	}
	c.watched = watched
}

func (c *conn) Info() transport.Info {
	c.mu.Lock()
	defer c.mu.Unlock()
	info := transport.Info{Name: name, Remote: c.path.Remote, Route: c.route, Hello: c.hello}
	if c.encrypter == nil {
		info.Queued = c.early.Bytes()
	}
	return info
}

func (c *conn) Close() error {
	_ = c.end(transport.ErrClosed)
	return nil
}

// end ends the connection with err, unless it has ended, and returns its error.
func (c *conn) end(err error) error {
	c.mu.Lock()
	if c.err != nil {
		defer c.mu.Unlock()
		return c.err
	}
	c.err = err
	c.setWatched(false)
	// After a failure the other end is left to time out: a close frame would
	// tell it that this end left on purpose.
	if c.encrypter != nil && err == transport.ErrClosed { //nolint:errorlint // errPeerClosed must not match
		c.frame[0] = frameClose
		for range closeCopies {
			c.write(c.path, true, c.frame[:1])
		}
	}
	c.mu.Unlock()
	c.loop.out.Flush()
	c.in.Fail(err)
	c.release()
	return err
}

// handle takes an encrypted datagram, and reports whether it was genuine and new.
func (c *conn) handle(now time.Time, h packetcipher.Header, d *udpsock.Datagram) bool {
	c.mu.Lock()
	if c.err != nil || c.decrypter == nil {
		c.mu.Unlock()
		return false
	}
	payload, newest := c.decrypter.Decrypt(d.Data)
	closed := payload != nil && c.take(now, h, d, payload, newest)
	c.mu.Unlock()
	if closed {
		_ = c.end(errPeerClosed)
	}
	return payload != nil
}

// take acts on a genuine payload, and reports whether it closes the connection.
func (c *conn) take(now time.Time, h packetcipher.Header, d *udpsock.Datagram, payload []byte, newest bool) (closed bool) {
	c.heard, c.spoke = now, false
	switch kind := payload[0]; {
	case !h.Control:
		c.in.Push(payload, d.At)
	case kind == frameClose:
		return true
	case kind == frameHello:
		c.writeToken(c.path, framePong, token{})
	case len(payload) != pingSize:
	case kind == framePing:
		c.writeToken(c.path, framePong, token(payload[1:]))
	case kind == framePong && d.Path == c.pathProbe.path && token(payload[1:]) == c.pathProbe.token:
		c.path, c.pathProbe = d.Path, pathProbe{}
	}
	// A ping to an unproven address must be no larger than what came from it.
	if c.roams && newest && d.Path != c.path && len(payload) >= pingSize {
		c.try(now, d.Path)
	}
	return false
}

// try asks for proof that the other end receives on a new path. Until the pong
// comes, nothing else is sent there.
func (c *conn) try(now time.Time, path udpsock.Path) {
	if now.Sub(c.pathProbe.sent) < probeGap {
		return
	}
	if c.pathProbe.path != path {
		c.pathProbe.path = path
		rand.Read(c.pathProbe.token[:])
	}
	c.pathProbe.sent = now
	c.writeToken(path, framePing, c.pathProbe.token)
}

// onBeat pings a silent peer, or gives up on it.
func (c *conn) onBeat(now time.Time) {
	c.mu.Lock()
	silence := now.Sub(c.heard)
	if c.err == nil && c.encrypter != nil && (silence >= idleTime || c.spoke && silence >= beat) {
		c.writeToken(c.path, framePing, token{})
	}
	c.mu.Unlock()
	if silence >= c.timeout {
		_ = c.end(fmt.Errorf("udp: no answer for %v: %w", c.timeout, os.ErrDeadlineExceeded))
	}
}

// checkTimeout returns the timeout that a config's field means.
func checkTimeout(timeout, standard time.Duration) (time.Duration, error) {
	const least = 2 * idleTime
	if timeout == 0 {
		return standard, nil
	}
	if timeout < least {
		return 0, fmt.Errorf("a Timeout of %v is below the least, %v", timeout, least)
	}
	return timeout, nil
}
