package udp

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/internal/net/packetq"
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

const (
	name = "udp"
	// idleTime is the silence after which an end that sends nothing pings.
	idleTime = time.Second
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
	udploop.Conn
	roams bool // the other end is a client, whose address may change

	mu        sync.Mutex // taken before the loop's writer
	err       error
	id        uint32
	encrypter *packetcipher.Encrypter // nil until the keys exist
	decrypter *packetcipher.Decrypter
	path      udpsock.Path // proven to reach the other end
	heard     time.Time
	spoke     bool // a packet has been sent since heard
	pathProbe udploop.PathProbe
	frame     [pingSize]byte
	early     packetq.Queue

	timeout time.Duration
	release func() // called once, with no lock held, when the connection has ended
	route   string
	hello   []byte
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
	c.Loop.Out.Add(to, func(buf []byte) []byte {
		return c.encrypter.Encrypt(buf, packetcipher.Header{ID: c.id, Control: control}, payload)
	})
}

// writeToken sends a ping or a pong.
func (c *conn) writeToken(to udpsock.Path, kind byte, t token) {
	c.frame[0] = kind
	copy(c.frame[1:], t[:])
	c.write(to, true, c.frame[:])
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
	// After a failure the other end is left to time out: a close frame would
	// tell it that this end left on purpose.
	if c.encrypter != nil && err == transport.ErrClosed { //nolint:errorlint // errPeerClosed must not match
		c.frame[0] = frameClose
		for range closeCopies {
			c.write(c.path, true, c.frame[:1])
		}
	}
	c.mu.Unlock()
	c.Loop.Out.Flush()
	c.Fail(err)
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
		c.In.Push(payload, d.At)
	case kind == frameClose:
		return true
	case kind == frameHello:
		c.writeToken(c.path, framePong, token{})
	case len(payload) != pingSize:
	case kind == framePing:
		c.writeToken(c.path, framePong, token(payload[1:]))
	case kind == framePong && c.pathProbe.Proves(d.Path, token(payload[1:])):
		c.path = d.Path
	}
	// A ping to an unproven address must be no larger than what came from it.
	if c.roams && newest && d.Path != c.path && len(payload) >= pingSize {
		if t, due := c.pathProbe.Challenge(now, d.Path); due {
			c.writeToken(d.Path, framePing, t)
		}
	}
	return false
}

// onBeat pings a silent peer, or gives up on it.
func (c *conn) onBeat(now time.Time) {
	c.mu.Lock()
	silence := now.Sub(c.heard)
	if c.err == nil && c.encrypter != nil && (silence >= idleTime || c.spoke && silence >= udploop.Beat) {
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
