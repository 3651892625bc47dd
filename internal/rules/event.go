package rules

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// An Event is one that rules emitted or announced.
type Event struct {
	Tick  uint64
	Cause core.Player
	Place uint32 // among the tick's events of its cause and type
	Order uint32 // among all the tick's events, from 1
	Final bool   // it was announced
	Data  []byte // as Plan.Encode gives it; never changed
}

type eventKind struct {
	cause core.Player
	typ   byte
}

const orderBits = 20

// ID returns a number that a client's guess of the event shares with the
// server's, since it depends on nothing that other players do.
func (e Event) ID() uint64 {
	var b [17]byte
	binary.LittleEndian.PutUint64(b[:], e.Tick)
	binary.LittleEndian.PutUint32(b[8:], uint32(e.Cause))
	binary.LittleEndian.PutUint32(b[12:], e.Place)
	b[16] = e.Data[0]
	return xxh3.Hash(b[:])
}

// Position returns a number that sorts a match's events in the order they happened.
func (e Event) Position() uint64 { return e.Tick<<orderBits | uint64(e.Order) }

// EndOf returns a position after those of a tick's events and before the next's.
func EndOf(tick uint64) uint64 { return (tick + 1) << orderBits }

// Write writes e, whose tick is at most now.
func (e Event) Write(w *bits.Writer, now uint64) {
	w.Wide(now - e.Tick)
	w.Wide(uint64(e.Cause))
	w.Uint(uint64(e.Place))
	w.Uint(uint64(e.Order - 1))
	w.Flag(e.Final)
	w.Blob(e.Data)
}

// ReadEvent undoes Write, and fails r unless the event is one of the plan's.
func ReadEvent(r *bits.Reader, plan *schema.Plan, now uint64) Event {
	age := r.Wide()
	e := Event{
		Tick: now - age, Cause: core.Player(r.Wide()), Place: uint32(r.Uint()),
		Order: uint32(r.Count(1<<orderBits-2)) + 1, Final: r.Flag(), Data: r.Blob(nil, schema.MaxEventBytes),
	}
	if m, _ := plan.Decode(e.Data, schema.Event); m == nil || age > now {
		r.Fail()
	}
	return e
}

func (e *engine) Emit(cause core.Player, value any, final bool) {
	data, err := e.plan.Encode(value, schema.Event)
	if err != nil {
		panic(err)
	}
	if len(e.Events) == 1<<orderBits-1 {
		panic("over a million events in one tick")
	}
	kind := eventKind{cause, data[0]}
	place := e.places[kind]
	e.places[kind]++
	if e.own == 0 || cause == e.own && !final {
		e.Events = append(e.Events, Event{e.turn().Tick, cause, place, uint32(len(e.Events) + 1), final, data})
	}
}
