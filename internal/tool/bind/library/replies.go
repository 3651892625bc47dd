package library

import (
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/internal/tool/bind/shape"
	"github.com/entrain/entrain/sim"
)

func (c *client) writeView() {
	c.writeOrders()
	queue := c.Queue()
	c.state = abi.State{
		Tick: c.Tick(), Progress: c.Progress, Player: sim.Player(c.Terms.Player), Status: abi.Status(c.Status()), Mode: abi.Mode(c.Terms.Mode),
		Queue: abi.QueueStatus{Waiting: int32(queue.Waiting), Party: int32(queue.Party), PartySize: int32(queue.PartySize)},
	}
	c.out.value(abi.SectionState, 0, stateType, schema.RefOf(&c.state))
	if len(c.Awaited) > 0 {
		start := c.out.begin(abi.SectionWaiting, 0)
		for _, p := range c.Awaited {
			c.out = le.AppendUint32(c.out, uint32(p))
		}
		c.out.end(start)
	}
	c.view.write(&c.out, c.View())
	if c.ending != nil {
		c.out.value(abi.SectionEnding, 0, endingType, schema.RefOf(c.ending))
	}
}

func (c *client) writeOrders() {
	c.out, c.carrier.orders = append(c.out, c.carrier.orders...), c.carrier.orders[:0]
}

func (c *client) writeEvents(kind abi.Section, events []rules.Event) {
	for _, e := range events {
		index := int(e.Data[0])
		_, value := c.Plan.Decode(e.Data, schema.Event)
		start := c.out.begin(kind, index)
		c.out = eventType.Append(c.out, schema.RefOf(&abi.Event{ID: e.ID(), Tick: int(e.Tick), Cause: sim.Player(e.Cause)}))
		c.out = shape.Find(c.shape.Events, index).Append(c.out, value)
		c.out.end(start)
	}
}

func (c *client) writePending() {
	for data := range c.Outbox.Pending {
		index := int(data[0])
		_, value := c.Plan.Decode(data, schema.Command)
		c.out.value(abi.SectionCommand, index, shape.Find(c.shape.Commands, index), value)
	}
}

func (c *client) writeStats() {
	s := c.Stats()
	c.stats = abi.Stats{
		Transport: s.Transport, Desync: s.Desync, RttMs: milliseconds(s.RTT), JitterMs: milliseconds(s.Jitter),
		ViewDelayMs: milliseconds(s.ViewDelay), InputDelayMs: milliseconds(s.InputDelay), Loss: s.Loss, Speed: s.Speed,
		BytesIn: int(s.BytesIn), BytesOut: int(s.BytesOut), PacketsIn: int(s.PacketsIn), PacketsOut: int(s.PacketsOut),
		Snapshots: int(s.Snapshots), Frames: int(s.Frames), DryFrames: int(s.DryFrames), LateInputs: int(s.LateInputs),
		ClampedRewinds: int(s.ClampedRewinds), Corrections: int(s.Corrections), Rollbacks: int(s.Rollbacks),
		Replayed: int(s.Replayed), Desyncs: int(s.Desyncs),
	}
	c.out.value(abi.SectionStats, 0, statsType, schema.RefOf(&c.stats))
}

func (c *client) writeSeat() {
	seat := abi.Seat{Resume: c.Resume(), GuestTicket: c.GuestTicket()}
	if c.rooms != nil {
		seat.Room = c.rooms.Room()
	}
	c.out.value(abi.SectionSeat, 0, seatType, schema.RefOf(&seat))
}
