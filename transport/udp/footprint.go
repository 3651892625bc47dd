package udp

import (
	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/internal/warm"
)

// An intake is the memory that handling a connection's datagram uses. It belongs to
// whoever is reading the socket.
type intake struct {
	warm.Set
	datagrams uint8
}

// listIntake follows each datagram, with mu held. The memory seldom moves.
func (c *conn) listIntake() {
	const first, every = 8, 64
	if c.intake.datagrams++; c.intake.datagrams%every == first {
		c.intake.Reset()
		c.intake.Add(warm.Fields(&c.mu, &c.spoke), warm.Value(c.decrypter), c.decrypter.Keys())
		c.in.Footprint(&c.intake.Set)
	}
}

func (l *Listener) expect(batch []udpsock.Datagram) {
	l.mu.Lock()
	for i := range batch {
		if h, ok := packetcipher.Peek(batch[i].Data); ok {
			if c := l.conns[h.ID]; c != nil {
				warm.Now(warm.Value(&c.intake))
				l.expected = append(l.expected, c)
			}
		}
	}
	l.mu.Unlock()
	for _, c := range l.expected {
		warm.Now(c.intake.List())
	}
	for _, c := range l.expected {
		c.intake.Load()
	}
	clear(l.expected)
	l.expected = l.expected[:0]
}

func (*client) expect([]udpsock.Datagram) {}

// Socket implements warm.Conn.
func (c *conn) Socket() warm.Socket { return c.loop }

// Idle implements warm.Conn.
func (c *conn) Idle() bool { return c.in.Idle() }

// ReceiveFootprint implements warm.Conn.
func (c *conn) ReceiveFootprint(s *warm.Set) {
	s.Add(warm.Value(&c.loop))
	c.in.Footprint(s)
}

// SendFootprint implements warm.Conn.
func (c *conn) SendFootprint(s *warm.Set) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.encrypter != nil {
		s.Add(warm.Fields(&c.mu, &c.spoke), warm.Value(c.encrypter), c.encrypter.Keys())
	}
}
