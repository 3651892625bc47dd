package inputsync

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/inputsync/turns"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/input"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// A client with so much left to run asks for a state instead, unless it has just
	// had one. With maxSeals ticks it gives up.
	maxBehind   = 10 * time.Second
	maxSeals    = 1 << 17
	maxPreviews = 1 << 14
	maxState    = 1 << 30
)

// resync is the state of getting a fresh state.
type resync struct {
	asked       bool
	desynced    bool          // the world differs from the server's
	desyncTick  uint64        // since this tick
	desyncWorld *schema.World // when it was this
}

// ask asks for a state, and about a desync unless its tick is 0.
func (t *timeline) ask(desync uint64) {
	if t.asked && desync == 0 {
		return
	}
	l := t.client.Link
	l.W.Reset()
	l.W.Wide(t.client.Events.Announced)
	l.W.Wide(desync)
	l.Post(wire.Sync, l.W.Bytes())
	t.asked = true
}

// noteDesync notes that the sealed world w is not the server's.
func (t *timeline) noteDesync(w *schema.World) {
	t.desynced, t.desyncTick, t.desyncWorld = true, t.sealed, w.Sibling()
	t.desyncWorld.Set(w)
	t.client.Totals.Desyncs++
	t.client.Totals.Desync = fmt.Sprintf("tick %d: the state differs from the server's", t.sealed)
	t.ask(t.sealed)
}

// readWorld decodes a packed state, or fails r and returns nil.
func (t *timeline) readWorld(r *bits.Reader, packed []byte, tick uint64) *schema.World {
	w := t.client.Prepared.Sibling()
	if state, ok := bits.RestoreZeros(nil, packed, maxState); !ok || r.Failed() || w.ReadState(state, tick) != nil {
		r.Fail()
		return nil
	}
	return w
}

// readEvidence explains a desync, here and to the server.
func (t *timeline) readEvidence(r *bits.Reader) {
	c := t.client
	if t.desyncWorld == nil {
		return
	}
	if packed := r.Raw(nil, r.Left()/8); len(packed) > 0 {
		if server := t.readWorld(r, packed, t.desyncTick); server != nil {
			if d := schema.Diff(server, t.desyncWorld); d != nil {
				c.Totals.Desync = fmt.Sprintf("tick %d: %s", t.desyncTick, d.Describe("server", "client"))
			}
		}
	}
	t.desyncWorld = nil
	c.Link.W.Reset()
	c.Link.W.Blob([]byte(c.Totals.Desync[:min(len(c.Totals.Desync), maxDiagnosis)]))
	c.Link.Post(wire.Diagnosis, c.Link.W.Bytes())
}

// readState starts the timeline afresh.
func (t *timeline) readState(r *bits.Reader) {
	c := t.client
	applied, turn := r.Wide(), turns.ReadStart(r, c.Plan)
	w := t.readWorld(r, r.Blob(nil, maxState), turn.Tick)
	if w == nil {
		return
	}
	f := t.frame(turn.Tick)
	f.world.Set(w)
	f.turn.Set(&turn)
	f.events, f.ended, f.loads = nil, false, false
	t.archive(f)
	t.loaded, t.base, t.sealed, t.head, t.received, t.last = true, turn.Tick, turn.Tick, turn.Tick, turn.Tick, turn
	t.seals, t.previews, t.applied, t.ended = nil, t.previews[:0], applied, false
	t.asked, t.desynced, c.Known = false, false, turn.Tick
	c.Outbox.Applied(applied, turn.Tick)
	c.Events.Lapse(turn.Tick)
	c.Link.Post(wire.Synced, nil)
}

func (t *timeline) readSeal(r *bits.Reader) {
	c := t.client
	turns.Read(r, c.Plan, &t.last)
	hash := uint16(r.Read(hashBits))
	if len(t.seals) == maxSeals || t.last.Tick > core.MaxTick {
		r.Fail()
	}
	if r.Failed() {
		return
	}
	t.received, t.seals = t.last.Tick, grown(t.seals)
	s := &t.seals[len(t.seals)-1]
	s.turn.Set(&t.last)
	s.hash = hash
	if _, seated := t.last.Find(c.Terms.Player); seated {
		c.Seated()
	}
	for _, command := range t.last.Commands {
		if command.Player == c.Terms.Player {
			t.applied++
		}
	}
	c.Outbox.Applied(t.applied, t.received)
	for i := len(t.previews) - 1; i >= 0; i-- {
		if n := len(t.previews) - 1; t.previews[i].tick <= t.received {
			t.previews[i], t.previews[n] = t.previews[n], t.previews[i] // keeps its memory
			t.previews = t.previews[:n]
		}
	}
	if behind := c.Rate.Ticks(maxBehind); uint64(len(t.seals)) > behind && t.sealed > t.base+behind {
		t.ask(0)
	}
}

func (t *timeline) readPreview(r *bits.Reader) {
	if len(t.previews) == maxPreviews {
		return
	}
	t.previews = grown(t.previews)
	p := &t.previews[len(t.previews)-1]
	p.player, p.tick, p.words = core.Player(r.Wide()), t.received+r.Uint(), append(p.words[:0], t.client.Plan.Input.Neutral...)
	input.ReadChange(r, p.words)
}
