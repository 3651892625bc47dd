package session

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const (
	// A farewell is repeated so often, for so long, until the other end closes.
	farewellInterval = 100 * time.Millisecond
	farewellTime     = time.Second
	maxParting       = 8192
)

// A parting is a connection that is only being told why it is over.
type parting struct {
	conn        transport.Conn
	ending      *wire.Ending
	next, until time.Duration
}

// part sees a connection off. With no ending, it just closes it.
func (m *Match) part(c transport.Conn, e *wire.Ending) {
	switch {
	case e == nil:
		_ = c.Close()
	case len(m.parting) == maxParting || c.Info().Reliable:
		e.Part(m.wall, c)
	default:
		m.parting = append(m.parting, parting{c, e, m.Now, m.Now + farewellTime})
		return
	}
	m.Desk.forget(c)
}

func (m *Match) seeOff() {
	for i := range m.parting {
		p := &m.parting[i]
		if m.Now < p.next {
			continue
		}
		p.next = m.Now + farewellInterval
		err := m.inbox.drain(p.conn, m.wall, maxPacketsPerUpdate, func(transport.Packet) bool { return true })
		if err != nil || m.Now >= p.until || p.conn.Send(m.wall, [][]byte{p.ending.Farewell()}) != nil || p.conn.Flush() != nil {
			m.part(p.conn, nil)
			p.conn = nil
		}
	}
	m.parting = slices.DeleteFunc(m.parting, func(p parting) bool { return p.conn == nil })
}
