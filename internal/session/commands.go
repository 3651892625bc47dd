package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
)

// Limits on one player's commands. A client keeps within them, so only a cheat has
// commands refused.
const (
	commandsPerTick = 16
	bytesPerTick    = 2 * schema.MaxCommandBytes
	maxCommands     = 256 // waiting
	maxCommandBytes = 64 << 10
)

// A command is on its way to the rules. Serials count a seat's commands from 0.
type command struct {
	data      []byte
	serial    uint64
	tick      uint64 // that it is meant for; on a client, 0 until it has been posted
	appliedAt uint64 // on a client, a tick whose state is known to include it, or 0
}

// quota counts the commands of one tick.
type quota struct{ commands, bytes int }

func (q *quota) admit(c *command) bool {
	q.commands, q.bytes = q.commands+1, q.bytes+len(c.data)
	return q.commands <= commandsPerTick && q.bytes <= bytesPerTick
}

func roomFor(waiting []command, data []byte, factor int) bool {
	size := len(data)
	for i := range waiting {
		size += len(waiting[i].data)
	}
	return len(waiting) < factor*maxCommands && size <= factor*maxCommandBytes
}

// A commandQueue holds a seat's commands on the server until their ticks.
type commandQueue struct {
	waiting  []command
	received uint64
}

// add reports whether it took a command. It has room for what a client that was
// replaced may have left behind.
func (q *commandQueue) add(plan *schema.Plan, tick uint64, data []byte) bool {
	q.received++
	if !roomFor(q.waiting, data, 2) {
		return false
	}
	m, _ := plan.Decode(data, schema.Command)
	if m != nil {
		q.waiting = append(q.waiting, command{data: data, serial: q.received - 1, tick: tick})
	}
	return m != nil
}

func (q *commandQueue) take(out []core.Command, p core.Player, tick uint64) []core.Command {
	var used quota
	n := 0
	for ; n < len(q.waiting) && q.waiting[n].tick <= tick && used.admit(&q.waiting[n]); n++ {
		out = append(out, core.Command{Player: p, Data: q.waiting[n].data})
	}
	q.waiting = slices.Delete(q.waiting, 0, n)
	return out
}

func (q *commandQueue) applied() uint64 {
	if len(q.waiting) > 0 {
		return q.waiting[0].serial
	}
	return q.received
}

// Outbox holds a client's commands from Send until the view shows their effect.
type Outbox struct {
	commands []command
	open     bool   // they may be posted
	next     uint64 // the serial of the next to be posted
	shown    uint64 // the tick up to which the view shows commands that are only predicted
}

// Send queues a command.
func (c *Client) Send(value any) error {
	data, err := c.Plan.Encode(value, schema.Command)
	switch {
	case c.ending != nil:
		return c.ending
	case err != nil:
		return fmt.Errorf("entrain: %w", err)
	case c.config.Hello.Spectator:
		return errors.New("entrain: a spectator cannot send commands")
	case !roomFor(c.Outbox.commands, data, 1):
		return wire.ErrBusy
	}
	c.Outbox.commands = append(c.Outbox.commands, command{data: data})
	return nil
}

// Pending yields the encoded commands whose effect is not in the view.
func (o *Outbox) Pending(yield func([]byte) bool) {
	for i := 0; i < len(o.commands); i++ {
		if c := o.commands[i]; (c.tick == 0 || c.tick > o.shown) && !yield(c.data) {
			return
		}
	}
}

// post gives a tick to as many commands as it can take, and sends them.
func (o *Outbox) post(l *Link, tick uint64) {
	var used quota
	for i := 0; o.open && i < len(o.commands); i++ {
		if c := &o.commands[i]; c.tick == 0 {
			if !used.admit(c) {
				return
			}
			c.tick, c.serial, o.next = tick, o.next, o.next+1
			l.W.Reset()
			l.W.Wide(tick)
			l.W.Blob(c.data)
			l.Post(wire.Command, l.W.Bytes())
		}
	}
}

// restart readies the outbox for a connection to a server that has had so many of
// the seat's commands. If that is not the same match, it is unknown what became of
// those that were posted, and they are dropped rather than risked twice.
func (o *Outbox) restart(received uint64, sameMatch bool) {
	o.next, o.shown = received, 0
	o.commands = slices.DeleteFunc(o.commands, func(c command) bool { return c.tick != 0 && !sameMatch })
	for i := range o.commands {
		if c := &o.commands[i]; c.serial >= received {
			c.tick = 0
		}
	}
}

// Applied notes that the state after a tick includes the seat's first so many commands.
func (o *Outbox) Applied(count, tick uint64) {
	for i := range o.commands {
		if c := &o.commands[i]; c.tick != 0 && c.serial < count && c.appliedAt == 0 {
			c.appliedAt = tick
		}
	}
}

// Predict appends the commands to expect in a tick, when predicting from the state
// after the tick known.
func (o *Outbox) Predict(out []core.Command, p core.Player, tick, known uint64) []core.Command {
	for i := range o.commands {
		if c := &o.commands[i]; c.tick != 0 && (c.appliedAt == 0 || c.appliedAt > known) && max(c.tick, known+1) == tick {
			out = append(out, core.Command{Player: p, Data: c.data})
		}
	}
	return out
}

// Show notes that the view has the state after the tick certain, and predicts up to
// the tick predicted, which is 0 if it does not.
func (o *Outbox) Show(certain, predicted uint64) {
	o.shown = predicted
	o.commands = slices.DeleteFunc(o.commands, func(c command) bool { return c.appliedAt != 0 && c.appliedAt <= certain })
}
