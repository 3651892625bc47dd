//go:build !js

package webrtc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/dtls"
	"github.com/entrain/entrain/internal/net/icelite"
	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/sctp"
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

const (
	// pathSilence is how long the other end may send nothing. A browser checks the
	// path every few seconds without running the page, so a hidden tab stays.
	pathSilence = 12 * time.Second
	// closeCopies of the goodbye are sent, since none is acknowledged.
	closeCopies = 3
)

var (
	errClientClosed = fmt.Errorf("%w by the other end", transport.ErrClosed)
	errTimeout      = fmt.Errorf("%w: %w", errNoPath, os.ErrDeadlineExceeded)

	pingMessage = sctp.Message{Data: []byte(ping), Text: true}
)

// A serverConn is the server's end of a connection. It begins with an offer, starts the DTLS
// handshake at the client's first check, answers SCTP's handshake, and is accepted at the
// client's first message. Only the DTLS handshake has goroutines.
type serverConn struct {
	udploop.Conn
	listener    *Listener
	info        transport.Info
	ice         icelite.Credentials
	fingerprint dtls.Fingerprint // the client's
	membership  membership

	mu       sync.Mutex // taken before the connSet and the loop's writer
	err      error
	opening  *opening     // from the first check until the keys exist
	cipher   *dtls.Cipher // nil until then
	sctp     *sctp.Association
	accepted bool
	deadline time.Time // for opening, and then for a sign of life
	spoke    bool      // a packet has been sent since the last beat

	path    udpsock.Path // to send on
	used    time.Time    // when a record last came by it
	probe   udploop.PathProbe
	arrival *udpsock.Datagram // whose record SCTP is reading
}

func newServerConn(now time.Time, l *Listener, info transport.Info, fingerprint dtls.Fingerprint) *serverConn {
	return &serverConn{
		Conn: udploop.Conn{Loop: l.loop}, listener: l, info: info, ice: icelite.NewCredentials(), fingerprint: fingerprint,
		sctp: sctp.NewAssociation(transport.MaxPacket), deadline: now.Add(pump.OpenTimeout),
	}
}

func (c *serverConn) Info() transport.Info { return c.info }

func (c *serverConn) Send(_ time.Time, packets [][]byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	for _, p := range packets {
		if len(p) > 0 && len(p) <= transport.MaxPacket {
			c.writeMessage(sctp.Message{Data: p})
			c.spoke = true
		}
	}
	return nil
}

func (c *serverConn) Close() error {
	c.mu.Lock()
	c.hangUp(transport.ErrClosed)
	c.mu.Unlock()
	return c.Flush()
}

// write sends a record whose content is what fill appends to its argument.
func (c *serverConn) write(to udpsock.Path, t dtls.ContentType, fill func([]byte) []byte) {
	c.Loop.Out.Add(to, func(buf []byte) []byte { return c.cipher.Encrypt(buf, t, fill) })
}

func (c *serverConn) writeMessage(m sctp.Message) {
	for offset := 0; offset < len(m.Data); {
		c.write(c.path, dtls.ApplicationData, func(buf []byte) []byte {
			buf, offset = c.sctp.AppendData(buf, m, offset)
			return buf
		})
	}
}

func (c *serverConn) writeOwed(now time.Time) {
	for c.sctp.Owes(now) {
		c.write(c.path, dtls.ApplicationData, c.sctp.AppendControl)
	}
}

// hangUp tells the client that the connection is over, and ends it with err.
func (c *serverConn) hangUp(err error) {
	if c.err == nil && c.cipher != nil {
		violation := err
		if errors.Is(err, transport.ErrClosed) {
			violation = nil
		}
		for range closeCopies {
			c.write(c.path, dtls.ApplicationData, func(buf []byte) []byte { return c.sctp.AppendAbort(buf, violation) })
			// ABORT waits its turn behind the last packets. An alert does not: Pion then closes
			// at once, and drops what its SCTP has not read.
			if !c.accepted {
				c.write(c.path, dtls.Alert, dtls.AppendCloseNotify)
			}
		}
	}
	c.end(err)
}

// end ends the connection with err, unless it has ended.
func (c *serverConn) end(err error) {
	if c.err != nil {
		return
	}
	c.err = err
	if c.opening != nil {
		c.opening.handshake.Close()
	}
	c.listener.conns.remove(c)
	c.Fail(err)
}

// heard notes a sign of life.
func (c *serverConn) heard(now time.Time) {
	if c.accepted {
		c.deadline = now.Add(pathSilence)
	}
}

// takeRecords reports whether a datagram held a new, genuine record of an accepted client.
func (c *serverConn) takeRecords(now time.Time, d *udpsock.Datagram) (genuine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for r, rest := dtls.Cut(d.Data); r != nil && c.err == nil; r, rest = dtls.Cut(rest) {
		if c.opening != nil {
			c.takeOpeningRecord(d.Path, r)
		} else {
			genuine = c.takeRecord(now, d, r) || genuine
		}
	}
	return genuine && c.accepted
}

// takeRecord reports whether r, which came in d, was new and genuine.
func (c *serverConn) takeRecord(now time.Time, d *udpsock.Datagram, r dtls.Record) bool {
	content, newest := c.cipher.Decrypt(r)
	switch {
	case content == nil:
		return false
	case r.Type() == dtls.ApplicationData:
		c.takePacket(now, d, content)
	case r.Type() == dtls.Alert && dtls.IsFinal(content):
		c.end(errClientClosed)
	}
	c.heard(now)
	if d.Path == c.path {
		c.used = now
	} else if newest {
		c.probePath(now, d.Path)
	}
	return true
}

func (c *serverConn) takePacket(now time.Time, d *udpsock.Datagram, packet []byte) {
	established := c.sctp.Established()
	c.arrival = d
	err := c.sctp.Receive(now, packet, c)
	c.arrival = nil
	switch {
	case errors.Is(err, io.EOF):
		c.hangUp(errClientClosed)
	case err != nil:
		c.hangUp(fmt.Errorf("webrtc: %w", err))
	case c.err == nil:
		c.writeOwed(now)
		if !established && c.sctp.Established() {
			c.writeMessage(pingMessage)
		}
	}
}

// OnMessage implements sctp.Handler.
func (c *serverConn) OnMessage(m sctp.Message) {
	if !m.Text {
		c.In.Push(m.Data, c.arrival.At)
	}
	if !c.accepted && c.err == nil {
		c.accepted = c.listener.conns.accept(c)
		if !c.accepted {
			c.hangUp(errBusy)
		}
	}
}

// onBeat pings a client that has been sent nothing, or gives up on it.
func (c *serverConn) onBeat(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !now.Before(c.deadline) {
		c.end(errTimeout) // a goodbye would tell the client that the server left on purpose
	}
	if c.err != nil || !c.sctp.Established() {
		return
	}
	c.sctp.Tick(now)
	if !c.spoke {
		c.writeMessage(pingMessage)
	}
	c.spoke = false
	c.writeOwed(now)
}
