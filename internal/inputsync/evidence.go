package inputsync

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
)

// The server keeps recent states, within these limits, to explain a desync with.
const (
	evidenceTime  = 3 * time.Second
	evidenceBytes = 32 << 20
)

// evidence holds the last sealed state, and the way back from it through those before.
type evidence struct {
	state *schema.World
	undo  []*schema.Patch // each to the tick before, newest last
	bytes int             // that those hold
	ticks int             // the most of them
}

func newEvidence(w *schema.World, rate pace.Rate) evidence {
	e := evidence{state: w.Sibling(), ticks: int(rate.Ticks(evidenceTime))}
	e.state.Set(w)
	return e
}

// add keeps the state after the next tick.
func (e *evidence) add(w *schema.World) {
	var patch *schema.Patch
	for len(e.undo) > 0 && (len(e.undo) >= e.ticks || e.bytes > evidenceBytes) {
		patch, e.bytes = e.undo[0], e.bytes-e.undo[0].Size()
		e.undo = slices.Delete(e.undo, 0, 1)
	}
	if patch == nil {
		patch = new(schema.Patch)
	}
	patch.Make(w, e.state)
	e.undo, e.bytes = append(e.undo, patch), e.bytes+patch.Size()
	e.state.Set(w)
}

// packed returns the state of so many ticks ago as the wire has it, or nil if that is not kept.
func (e *evidence) packed(age uint64) []byte {
	if age > uint64(len(e.undo)) {
		return nil
	}
	w := e.state
	if age > 0 {
		w = w.Sibling()
		w.Set(e.state)
		for _, patch := range slices.Backward(e.undo[len(e.undo)-int(age):]) {
			patch.Apply(w)
		}
	}
	return bits.DropZeros(nil, w.AppendState(nil))
}
