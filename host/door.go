package host

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/ticket"
	"github.com/entrain/entrain/internal/net/poll"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

// maxAwaiting bounds the connections that wait for a provider's keys. Any more join again.
const maxAwaiting = 1024

var errCrowd = errors.New("too many players are connected from your address")

// accept hands connections to their rooms until the listener closes. A client
// can dial a room without having joined, so every check is made again here.
func (n *node) accept(l transport.Listener) {
	for {
		c, err := l.Accept(context.Background())
		if err != nil {
			return
		}
		if ending := n.receive(c); ending != nil {
			ending.CloseConn(time.Now(), c)
		}
	}
}

// receive takes over c, or says why it is to be turned away. It does not block.
func (n *node) receive(c transport.Conn) *wire.Ending {
	info := c.Info()
	whole, ok := n.hellos.expand(info.Hello)
	if !ok {
		return &wire.Ending{Code: wire.Moved} // the client joins again
	}
	hello, ending := wire.ParseHello(whole)
	if ending != nil {
		n.metrics.Refused("request")
		return ending
	}
	claims, err := n.claims(hello.Ticket)
	if needsKeys(hello, err) {
		return n.awaitKeys(c, whole, hello)
	}
	if errors.Is(err, ticket.ErrExpired) && n.isLinedUp(info.Route) {
		err = nil // admit knows whether it expired in the queue
	}
	p, err := passOf(hello, claims, err)
	if err != nil {
		return n.turnAway(wire.Refused, "ticket", err)
	}
	return n.letIn(c, whole, hello, p)
}

// awaitKeys is the rest of receive for a token whose key is not here, though it may have been
// at the node that took the join. It waits for the provider on a goroutine of its own.
func (n *node) awaitKeys(c transport.Conn, whole []byte, hello wire.Hello) *wire.Ending {
	release, ok := n.addressPlayers.Take(c.Info().Remote.Addr())
	if !ok {
		return n.turnAway(wire.Refused, "address", errCrowd)
	}
	if n.tickets.awaiting.Add(1) > maxAwaiting {
		n.tickets.awaiting.Add(-1)
		release()
		return &wire.Ending{Code: wire.Moved}
	}
	go func() {
		p, err := n.checkPass(n.closing, hello)
		n.tickets.awaiting.Add(-1)
		release()
		var ending *wire.Ending
		switch {
		case errors.Is(err, directory.ErrUnavailable): // the client joins again
			n.metrics.Refused("unavailable")
			ending = &wire.Ending{Code: wire.Moved}
		case err != nil:
			ending = n.turnAway(wire.Refused, "ticket", err)
		default:
			ending = n.letIn(c, whole, hello, p)
		}
		if ending != nil {
			ending.CloseConn(time.Now(), c)
		}
	}()
	return nil
}

// letIn is the rest of receive for a client whose ticket is good.
func (n *node) letIn(c transport.Conn, whole []byte, hello wire.Hello, p pass) *wire.Ending {
	info := c.Info()
	if !p.Allows(info.Route) && !p.resumes {
		return n.turnAway(wire.Refused, "ticket", ticket.ErrWrongRoom)
	}
	release, ok := n.addressPlayers.Take(info.Remote.Addr())
	switch {
	case !ok && hello.Returning:
		// Its old connection may be the one too many. With no farewell it dials again.
		_ = c.Close()
		return nil
	case !ok:
		return n.turnAway(wire.Refused, "address", errCrowd)
	}
	r, ending := n.arrive(info.Route, hello)
	if ending != nil {
		release()
		return ending
	}
	if p.Source == ticket.ByGuestKey && p.Subject == "" {
		whole = n.withGuestTicket(hello, info.Route)
	}
	r.match.AddConn(&counted{Conn: c, sent: hello, hello: whole, leave: sync.OnceFunc(func() {
		release()
		n.depart(r, hello)
	})})
	return nil
}

func (n *node) turnAway(code wire.Code, label string, why error) *wire.Ending {
	_ = n.refuse(label, why)
	return &wire.Ending{Code: code, Text: why.Error()}
}

// arrive counts a connection into its room.
func (n *node) arrive(route string, hello wire.Hello) (*room, *wire.Ending) {
	n.mu.Lock()
	defer n.mu.Unlock()
	r := n.rooms[route]
	switch {
	case (r == nil || r.stage != running) && n.mayMove(): // the client joins again, and hears what has become of the room
		return nil, &wire.Ending{Code: wire.Moved}
	case r == nil || r.stage != running:
		return nil, n.turnAway(wire.Refused, "gone", errGone)
	case r.turnsAway() && !resumes(hello):
		return nil, n.turnAway(wire.Shutdown, "draining", errDraining)
	case n.crowded() && !resumes(hello):
		return nil, n.turnAway(wire.Full, "capacity", errFull)
	}
	n.conns++
	r.attendance.arrive(hello.Spectator)
	return r, nil
}

func (n *node) depart(r *room, hello wire.Hello) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.conns--
	r.attendance.depart(hello.Spectator)
}

// A counted connection gives back its share of the limits when it is closed.
type counted struct {
	transport.Conn
	sent  wire.Hello // as the client made it
	hello []byte     // in full where it was dialled with a stand-in, and with a new guest's ticket
	leave func()
}

func (c *counted) Info() transport.Info {
	info := c.Conn.Info()
	info.Hello = c.hello
	return info
}

func (c *counted) Close() error {
	c.leave()
	return c.Conn.Close()
}

// Socket implements poll.Conn.
func (c *counted) Socket() poll.Socket { return poll.Of(c.Conn).Socket() }

// Idle implements poll.Conn.
func (c *counted) Idle() bool { return poll.Of(c.Conn).Idle() }
