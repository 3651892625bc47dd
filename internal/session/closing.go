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
	maxClosing       = 8192
)

// A closing is a connection that is only being told why it is over.
type closing struct {
	conn        transport.Conn
	ending      *wire.Ending
	next, until time.Duration
}

// closeConn says farewell on a connection and closes it. With no ending, it just closes it.
func (m *Match) closeConn(c transport.Conn, e *wire.Ending) {
	switch {
	case e == nil:
		_ = c.Close()
	case len(m.closing) == maxClosing || c.Info().Reliable:
		e.CloseConn(m.wall, c)
	default:
		m.closing = append(m.closing, closing{c, e, m.Now, m.Now + farewellTime})
		return
	}
	m.Mailbox.forget(c)
}

func (m *Match) repeatFarewells() {
	for i := range m.closing {
		p := &m.closing[i]
		if m.Now < p.next {
			continue
		}
		p.next = m.Now + farewellInterval
		err := m.inbox.drain(p.conn, m.wall, maxPacketsPerUpdate, func(transport.Packet) bool { return true })
		if err != nil || m.Now >= p.until || p.conn.Send(m.wall, [][]byte{p.ending.Farewell()}) != nil || p.conn.Flush() != nil {
			m.closeConn(p.conn, nil)
			p.conn = nil
		}
	}
	m.closing = slices.DeleteFunc(m.closing, func(p closing) bool { return p.conn == nil })
}
