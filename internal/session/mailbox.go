package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

// Limits on what may wait in a mailbox.
const (
	maxWaitingConns    = 4096
	maxServerCommands  = 4096
	serverCommandsTick = 256
)

// A Mailbox takes requests for a match from any goroutine, the match's own callbacks
// included, and never waits for a tick. The match handles them in its next Update.
type Mailbox struct {
	mu     sync.Mutex
	plan   *schema.Plan
	ending *wire.Ending // what clients are told, once the match is over

	ended, seatsReleased, paused bool

	requests  requests
	commands  []core.Command
	watchers  []Observer
	conns     map[transport.Conn]uint64 // all that are open, each with its place in the order of arrival
	arrivals  uint64
	stats     Stats
	headcount Headcount
	roster
}

func newMailbox(plan *schema.Plan, capacity int) *Mailbox {
	return &Mailbox{plan: plan, conns: map[transport.Conn]uint64{}, roster: roster{capacity: capacity}}
}

type requests struct {
	conns []transport.Conn
	bots  []botRequest
	kicks []kickRequest

	invitees []Invitee
	releases []Stay
}

type botRequest struct {
	player   core.Player
	identity core.Identity
	input    Bot
}

type kickRequest struct {
	player core.Player
	reason string
}

// AddConn hands the match a connection, or turns it away.
func (mb *Mailbox) AddConn(now time.Time, c transport.Conn) {
	mb.mu.Lock()
	refusal := mb.ending
	if refusal == nil && len(mb.requests.conns) == maxWaitingConns {
		refusal = wire.Endingf(wire.Full, "too many are joining at once: try again")
	}
	if refusal == nil {
		mb.requests.conns, mb.conns[c] = append(mb.requests.conns, c), mb.arrivals
		mb.arrivals++
	}
	mb.mu.Unlock()
	if refusal != nil {
		refusal.CloseConn(now, c)
	}
}

// AddBot reserves a seat for a bot.
func (mb *Mailbox) AddBot(id core.Identity, input Bot) (core.Player, error) {
	if err := checkIdentity(id); err != nil {
		return 0, fmt.Errorf("entrain: %w", err)
	}
	id.Data = slices.Clone(id.Data)
	mb.mu.Lock()
	defer mb.mu.Unlock()
	if mb.ending != nil {
		return 0, mb.ending
	}
	p := mb.adoptBot(id)
	if p == 0 {
		p = mb.reserveLocked(0)
	}
	if p == 0 {
		return 0, mb.full()
	}
	mb.requests.bots = append(mb.requests.bots, botRequest{p, id, input})
	return p, nil
}

func (mb *Mailbox) full() *wire.Ending {
	return wire.Endingf(wire.Full, "all %d seats are taken", mb.capacity)
}

func checkIdentity(id core.Identity) error {
	if n := len(id.Account) + len(id.Name) + len(id.Data); n > wire.MaxIdentity {
		return fmt.Errorf("the identity takes %d bytes, and the limit is %d", n, wire.MaxIdentity)
	}
	return nil
}

// Kick asks for a player to be removed.
func (mb *Mailbox) Kick(p core.Player, reason string) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	if mb.holds(p) && !mb.seats[p.Seat()-1].kicked {
		mb.seats[p.Seat()-1].kicked = true
		mb.requests.kicks = append(mb.requests.kicks, kickRequest{p, reason})
	}
}

// Send queues a command from the server.
func (mb *Mailbox) Send(command any) error {
	data, err := mb.plan.Encode(command, schema.Command|schema.AdminCommand)
	if err != nil {
		return fmt.Errorf("entrain: %w", err)
	}
	mb.mu.Lock()
	defer mb.mu.Unlock()
	switch {
	case mb.ending != nil:
		return mb.ending
	case len(mb.commands) >= maxServerCommands || mb.paused: // it might miss the match's move
		return wire.ErrBusy
	}
	mb.commands = append(mb.commands, core.Command{Data: data})
	return nil
}

// OnTick adds an observer.
func (mb *Mailbox) OnTick(f Observer) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	mb.watchers = append(mb.watchers, f)
}

// Stats returns a copy of what the match last published.
func (mb *Mailbox) Stats() Stats {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	s := mb.stats
	s.Players = slices.Clone(s.Players)
	return s
}

// Ending returns what clients are told of the end, or nil while the match goes on.
func (mb *Mailbox) Ending() *wire.Ending {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	return mb.ending
}

// Abandon says farewell on every connection without the match, which must be stuck.
func (mb *Mailbox) Abandon(now time.Time, e *wire.Ending) {
	mb.close(e)
	mb.mu.Lock()
	conns := slices.SortedFunc(maps.Keys(mb.conns), func(a, b transport.Conn) int { return cmp.Compare(mb.conns[a], mb.conns[b]) })
	clear(mb.conns)
	mb.requests.conns = nil
	mb.mu.Unlock()
	for _, c := range conns {
		e.CloseConn(now, c)
	}
}

func (mb *Mailbox) close(e *wire.Ending) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	if mb.ending == nil {
		mb.ending = (&wire.Ending{Code: e.Code, Text: e.Text})
		if e.Code == wire.Closed {
			mb.ending.Code = wire.Shutdown
		}
	}
}

func (mb *Mailbox) take() (r requests, ending *wire.Ending) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	r, mb.requests = mb.requests, requests{}
	return r, mb.ending
}

func (mb *Mailbox) takeCommands(out []core.Command) []core.Command {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	n := min(len(mb.commands), serverCommandsTick)
	out = append(out, mb.commands[:n]...)
	mb.commands = slices.Delete(mb.commands, 0, n)
	return out
}

func (mb *Mailbox) waitingCommands() []core.Command {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	return slices.Clone(mb.commands)
}

// requeue puts commands ahead of those that are waiting.
func (mb *Mailbox) requeue(commands []core.Command) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	mb.commands = append(commands, mb.commands...)
}

func (mb *Mailbox) observers() []Observer {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	return mb.watchers
}

func (mb *Mailbox) forget(c transport.Conn) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	delete(mb.conns, c)
}
