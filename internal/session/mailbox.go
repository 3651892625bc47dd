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

	guests   []Guest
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
func (d *Mailbox) AddConn(now time.Time, c transport.Conn) {
	d.mu.Lock()
	refusal := d.ending
	if refusal == nil && len(d.requests.conns) == maxWaitingConns {
		refusal = wire.Endingf(wire.Full, "too many are joining at once: try again")
	}
	if refusal == nil {
		d.requests.conns, d.conns[c] = append(d.requests.conns, c), d.arrivals
		d.arrivals++
	}
	d.mu.Unlock()
	if refusal != nil {
		refusal.CloseConn(now, c)
	}
}

// AddBot reserves a seat for a bot.
func (d *Mailbox) AddBot(id core.Identity, input Bot) (core.Player, error) {
	if err := checkIdentity(id); err != nil {
		return 0, fmt.Errorf("entrain: %w", err)
	}
	id.Data = slices.Clone(id.Data)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ending != nil {
		return 0, d.ending
	}
	p := d.adoptBot(id)
	if p == 0 {
		p = d.reserveLocked(0)
	}
	if p == 0 {
		return 0, d.full()
	}
	d.requests.bots = append(d.requests.bots, botRequest{p, id, input})
	return p, nil
}

func (d *Mailbox) full() *wire.Ending {
	return wire.Endingf(wire.Full, "all %d seats are taken", d.capacity)
}

func checkIdentity(id core.Identity) error {
	if n := len(id.Account) + len(id.Name) + len(id.Data); n > wire.MaxIdentity {
		return fmt.Errorf("the identity takes %d bytes, and the limit is %d", n, wire.MaxIdentity)
	}
	return nil
}

// Kick asks for a player to be removed.
func (d *Mailbox) Kick(p core.Player, reason string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.holds(p) && !d.seats[p.Seat()-1].kicked {
		d.seats[p.Seat()-1].kicked = true
		d.requests.kicks = append(d.requests.kicks, kickRequest{p, reason})
	}
}

// Send queues a command from the server.
func (d *Mailbox) Send(command any) error {
	data, err := d.plan.Encode(command, schema.Command|schema.AdminCommand)
	if err != nil {
		return fmt.Errorf("entrain: %w", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.ending != nil:
		return d.ending
	case len(d.commands) >= maxServerCommands || d.paused: // it might miss the match's move
		return wire.ErrBusy
	}
	d.commands = append(d.commands, core.Command{Data: data})
	return nil
}

// OnTick adds an observer.
func (d *Mailbox) OnTick(f Observer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.watchers = append(d.watchers, f)
}

// Stats returns a copy of what the match last published.
func (d *Mailbox) Stats() Stats {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.stats
	s.Players = slices.Clone(s.Players)
	return s
}

// Ending returns what clients are told of the end, or nil while the match goes on.
func (d *Mailbox) Ending() *wire.Ending {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ending
}

// Abandon says farewell on every connection without the match, which must be stuck.
func (d *Mailbox) Abandon(now time.Time, e *wire.Ending) {
	d.close(e)
	d.mu.Lock()
	conns := slices.SortedFunc(maps.Keys(d.conns), func(a, b transport.Conn) int { return cmp.Compare(d.conns[a], d.conns[b]) })
	clear(d.conns)
	d.requests.conns = nil
	d.mu.Unlock()
	for _, c := range conns {
		e.CloseConn(now, c)
	}
}

func (d *Mailbox) close(e *wire.Ending) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ending == nil {
		d.ending = (&wire.Ending{Code: e.Code, Text: e.Text})
		if e.Code == wire.Closed {
			d.ending.Code = wire.Shutdown
		}
	}
}

func (d *Mailbox) take() (r requests, ending *wire.Ending) {
	d.mu.Lock()
	defer d.mu.Unlock()
	r, d.requests = d.requests, requests{}
	return r, d.ending
}

func (d *Mailbox) takeCommands(out []core.Command) []core.Command {
	d.mu.Lock()
	defer d.mu.Unlock()
	n := min(len(d.commands), serverCommandsTick)
	out = append(out, d.commands[:n]...)
	d.commands = slices.Delete(d.commands, 0, n)
	return out
}

func (d *Mailbox) waitingCommands() []core.Command {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.commands)
}

// requeue puts commands ahead of those that are waiting.
func (d *Mailbox) requeue(commands []core.Command) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.commands = append(commands, d.commands...)
}

func (d *Mailbox) observers() []Observer {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.watchers
}

func (d *Mailbox) forget(c transport.Conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.conns, c)
}
