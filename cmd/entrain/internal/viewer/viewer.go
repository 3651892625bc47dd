// Package viewer turns the position of a scrub bar into what a client shows.
package viewer

import (
	"cmp"
	"compress/flate"
	"errors"
	"math"

	"github.com/entrain/entrain/internal/format/record"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/present"
)

// maxStride is the longest move, in seconds, that counts as play and not as a jump.
const maxStride = 2

// A Viewer plays a recording for one client.
type Viewer struct{ *record.Playback }

// Open returns a viewer at the start of a recording.
func Open(data []byte, plan *schema.Plan) (Viewer, error) {
	f, err := record.Parse(data)
	if err != nil {
		return Viewer{}, err
	}
	p, err := record.Open(f, plan, flate.NewReader)
	return Viewer{p}, err
}

// Show returns the world at a moment in the recording. If that is a short way on,
// events shows what happened in between; a jump, either way, is silent. The world
// is fit to draw after an error that matches record.ErrMismatch, and no other.
func (v Viewer) Show(at float64, events *present.EventQueue) (*schema.World, error) {
	*events = present.EventQueue{} // a queue would hold back what it showed before a rewind
	var mismatch error
	tick := min(uint64(math.Ceil(at)), v.Last)
	for v.Tick() < tick && tick-v.Tick() <= maxStride*uint64(v.Rate) {
		var err error
		if v.Tick()+1 < tick {
			err = v.Next()
		} else {
			_, err = v.View(at) // it needs to see the tick before, to blend from
		}
		if err != nil && !errors.Is(err, record.ErrMismatch) {
			return nil, err
		}
		mismatch = cmp.Or(mismatch, err)
		for _, e := range v.Events() {
			events.Confirm(e)
		}
	}
	events.Reveal(tick, 0)
	w, err := v.View(at)
	return w, cmp.Or(err, mismatch)
}
