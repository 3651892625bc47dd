//go:build !js

package ws

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"time"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/transport"
)

// linger is how long a closed connection may spend on its last packets.
const linger = time.Second

// A socket joins an open WebSocket to its Conn, at either end. Its reads and
// writes take no context, which would cost allocations for each; closing the
// TCP connection ends them.
type socket struct {
	conn *pump.Conn
	ws   *websocket.Conn
	tcp  net.Conn
	in   bytes.Buffer
	out  []byte

	shortcut *shortcut // only a server has one
}

func newSocket(c *pump.Conn, ws *websocket.Conn, tcp net.Conn) *socket {
	if secure, ok := tcp.(*tls.Conn); ok {
		tcp = secure.NetConn()
	}
	if plain, ok := tcp.(*net.TCPConn); ok { // one that has been adopted has its limit already
		limitUnsent(plain)
	}
	ws.SetReadLimit(maxMessage)
	context.AfterFunc(c.Context(), func() { _ = tcp.SetDeadline(time.Now().Add(linger)) })
	return &socket{conn: c, ws: ws, tcp: tcp}
}

// take has packets go by a server's shortcut from now on.
func (s *socket) take(short *shortcut) {
	s.shortcut = short
	deliver := s.conn.Deliver
	if p := short.poller; p != nil {
		deliver = func(packet []byte) { s.conn.DeliverAt(packet, p.arrival()) }
		s.conn.OnReceive(p)
		try := p.tcp.TryWrite
		s.conn.OnFlush(func(packets [][]byte) func() {
			s.out = appendFrame(s.out[:0], packets)
			return short.offer(s.out, try)
		})
	}
	short.deliver = func(message []byte) error {
		s.conn.Heard()
		return splitMessage(message, deliver)
	}
}

// carry moves packets both ways until the connection ends, then closes it.
func (s *socket) carry(heartbeat time.Duration) {
	read := make(chan struct{})
	go func() {
		defer close(read)
		s.conn.Fail(s.readPackets())
	}()
	if err := s.conn.Drain(heartbeat, s.write); err != nil {
		// The reader may still hold the peer's last packets and its reason.
		_ = s.tcp.SetReadDeadline(time.Now().Add(linger))
		<-read
	}
	if s.conn.Closed() {
		_ = s.ws.Close(websocket.StatusNormalClosure, "")
	}
	s.abort()
	<-read
}

// abort closes TCP first, since TLS would wait to say goodbye.
func (s *socket) abort() {
	_ = s.tcp.Close()
	_ = s.ws.CloseNow()
}

func (s *socket) write(packets [][]byte) error {
	if s.shortcut != nil {
		s.out = appendFrame(s.out[:0], packets)
		_, err := s.shortcut.Write(s.out)
		return err
	}
	s.out = appendMessage(s.out[:0], packets)
	return s.ws.Write(context.Background(), websocket.MessageBinary, s.out)
}

func (s *socket) readPackets() error {
	for {
		message, err := s.readMessage()
		if err != nil {
			return err
		}
		if err := splitMessage(message, s.conn.Deliver); err != nil {
			return err
		}
	}
}

// readMessage returns the next message, which is valid until the next call.
func (s *socket) readMessage() ([]byte, error) {
	kind, r, err := s.ws.Reader(context.Background())
	if err == nil {
		s.in.Reset()
		_, err = s.in.ReadFrom(r)
	}
	if err != nil {
		if status := websocket.CloseStatus(err); status == websocket.StatusNormalClosure || status == websocket.StatusGoingAway {
			return nil, transport.ErrClosed
		}
		return nil, fmt.Errorf("ws: %w", err)
	}
	if kind != websocket.MessageBinary {
		return nil, errMalformed
	}
	s.conn.Heard()
	return s.in.Bytes(), nil
}
