package main

import (
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/statesync"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

// inputRate is the input packets that each client sends in a second.
const inputRate = 30

// newExtra dials with a client that the server cannot tell from a player, but that
// decodes no rows, so that a thousand fit on a core. It acknowledges every packet and
// sends inputs on time.
func newExtra(plan *schema.Plan, d transport.Dialer, instance int, data []byte) *session.Client {
	return dial(plan, d, instance, data, func(c *session.Client) session.Viewer { return &extra{c: c} })
}

func dial(plan *schema.Plan, d transport.Dialer, instance int, data []byte, viewer func(*session.Client) session.Viewer) *session.Client {
	config := session.ClientConfig{Hello: wire.Hello{Instance: uint32(instance) + 1, Data: data}, SendRate: inputRate}
	c := session.NewClient(plan, d, config, viewer)
	c.Start()
	return c
}

// seatData is the data with which a client tells the server its number in the match.
func seatData(number int) []byte { return []byte{byte(number), byte(number >> 8)} }

func seatNumber(data []byte) int { return int(data[0]) | int(data[1])<<8 }

// mash gives a client an input unlike its last, and a frame.
func mash(c *session.Client, now time.Time) error {
	schema.At[pad](c.InputBuffer()).mash()
	c.TakeInput()
	return c.Update(now)
}

func (p *pad) mash() { p.A, p.B = p.A+101, p.B+7 }

// An extra is the session.Viewer of such a client.
type extra struct {
	c      *session.Client
	latest uint64
}

// Packet reads as far as the report, as package statesync lays a packet out.
func (e *extra) Packet(r *bits.Reader, at time.Duration) bool {
	const numberBits = 12
	snapshot := r.Serial(e.latest, numberBits)
	if snapshot > e.latest {
		e.latest = snapshot
		e.c.Totals.Snapshots++
	}
	if r.Flag() {
		e.c.ReadReport(r, pace.Cadence{Rate: e.c.Rate, SendRate: e.c.Terms.SendRate}.Tick(snapshot), at)
	}
	return true
}

func (e *extra) Frame(time.Duration) error {
	if lead, ok := e.c.Lead(); ok {
		e.c.MakeInputs(lead)
	}
	return nil
}

func (*extra) Policy() session.Policy                         { return statesync.Policy }
func (*extra) Message(wire.Kind, *bits.Reader, time.Duration) {}
func (*extra) Trailer(w *bits.Writer)                         { w.Flag(false) }
func (*extra) Finish() error                                  { return nil }
func (*extra) Load(uint64, *bits.Reader) error                { return nil }
func (*extra) Authoritative() *schema.World                   { return nil }
