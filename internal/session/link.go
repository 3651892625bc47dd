// Package session is what the two engines share on either side of a connection.
//
// A [Match] admits peers, holds seats, keeps time, gathers each tick's turn and
// runs the rules; an [Engine] tells the peers the result. A [Client] dials and
// dials again, steers its inputs to arrive on time, and delivers commands; a
// [Viewer] turns what it is told into a view. A [Policy] holds what differs between
// the engines. Nothing here blocks, starts a goroutine or reads a clock.
//
// After the channel's header, a packet has 1 bit that says whether a body follows.
// From a server that is the engine's. From a client it is a batch of inputs, and
// then whatever the viewer adds.
package session

import (
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/channel"
	"github.com/entrain/entrain/internal/session/input"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const (
	// MaxCatchUp is the most time that one Update makes up.
	MaxCatchUp = 250 * time.Millisecond
	// keepAlive is the longest that either side goes without sending.
	keepAlive = 250 * time.Millisecond
	// eagerBytes is how much of a stream is repeated in every packet until it is
	// acknowledged, unless an engine says otherwise.
	eagerBytes = 160
)

// A Link is a connection with its channel.
type Link struct {
	Conn transport.Conn
	// W is the packet that is being written.
	W bits.Writer

	size   int // of a packet, in bytes
	sentAt time.Duration
	out    [1][]byte

	channel.Channel
}

func (l *Link) open(c transport.Conn) {
	l.Conn, l.Eager = c, eagerBytes
	l.measure()
}

// measure learns the size of a packet, which a dialer may decide late.
func (l *Link) measure() {
	l.size = l.Conn.Info().MaxPacket
	if l.size < 1024 || l.size > transport.MaxPacket {
		l.size = transport.MaxPacket
	}
}

// Room returns the bits that are left in the packet being written.
func (l *Link) Room() int { return 8*l.size - l.W.Len() }

// BodyRoom returns the bits that any packet without stream data has for its body.
func (l *Link) BodyRoom() int { return 8*l.size - channel.MaxHeader - 1 }

// StreamRoom returns the most bytes of the stream that fit beside so many bits of body.
func (l *Link) StreamRoom(body int) int { return (l.BodyRoom() - channel.ChunkHeader - body) / 8 }

// send sends W, and returns its size.
func (l *Link) send(c *clock) int {
	l.out[0], l.sentAt = l.W.Bytes(), c.Now
	l.Sent(len(l.out[0]))
	_ = l.Conn.Send(c.wall, l.out[:]) // Receive reports a failure, after the packets that came before it
	return len(l.out[0])
}

// A clock turns the times that a caller passes into a duration that never goes back.
type clock struct {
	// Now is the time of the Update in progress, since the first.
	Now time.Duration

	wall    time.Time
	running bool
}

// advance moves on to a time, by at most limit, and returns by how much.
func (c *clock) advance(to time.Time, limit time.Duration) (elapsed time.Duration) {
	if c.running {
		elapsed = min(max(to.Sub(c.wall), 0), limit)
	}
	c.Now, c.wall, c.running = c.Now+elapsed, to, true
	return elapsed
}

// arrival returns when a packet came.
func (c *clock) arrival(p transport.Packet) time.Duration {
	if p.At.IsZero() {
		return c.Now
	}
	return c.Now - min(max(c.wall.Sub(p.At), 0), time.Hour)
}

// An inbox is buffers to receive into.
type inbox [16]transport.Packet

// drain calls f for up to limit packets, until it returns false.
func (in *inbox) drain(c transport.Conn, now time.Time, limit int, f func(transport.Packet) bool) error {
	for i := len(in) - 1; in[0].Data == nil; i-- {
		in[i].Data = make([]byte, transport.MaxPacket)
	}
	for ; limit > 0; limit -= len(in) {
		n, err := c.Receive(now, in[:])
		for _, p := range in[:n] {
			if !f(p) {
				return nil
			}
		}
		if err != nil || n < len(in) {
			return err
		}
	}
	return nil
}

func inputRules(plan *schema.Plan, t wire.Timing, p Policy) input.Rules {
	rate := pace.Rate(plan.TickRate)
	return input.Rules{
		Plan: plan.Input, Rate: rate, Horizon: rate.Ticks(1500*time.Millisecond+t.InputDelay) + 4,
		ViewTimes: p.ViewTimes && t.MaxRewind > 0,
	}
}
