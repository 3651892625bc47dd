package record

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/entrain/entrain/internal/schema"
)

// A Difference is a field in which two states after some tick differ.
type Difference struct {
	Tick uint64
	schema.Difference
}

// A Mismatch says that the rules made a state that is not the recorded one. It
// matches ErrMismatch.
type Mismatch struct {
	Tick uint64
	// Field, if known, is from the first key frame at or after Tick, since other
	// ticks have only a hash. A is the recorded value.
	Field *Difference

	unnamed string // why Verify found no Field
}

func (m *Mismatch) Error() string {
	text := fmt.Sprintf("%v: tick %d differs", ErrMismatch, m.Tick)
	switch {
	case m.Field == nil:
		return text + m.unnamed
	case m.Field.Tick != m.Tick:
		text += fmt.Sprintf(", and by tick %d", m.Field.Tick)
	}
	return text + ": " + m.Field.Describe("recorded", "replayed")
}

// Unwrap returns ErrMismatch.
func (m *Mismatch) Unwrap() error { return ErrMismatch }

// Verify runs every tick from First, and returns the first error. It stops at Last,
// or at the key frame that names a mismatch's field.
func (p *Playback) Verify() error {
	err := p.Seek(p.First)
	for err == nil && p.Tick() < p.Last {
		err = p.Next()
	}
	first, ok := errors.AsType[*Mismatch](err)
	if ok && first.Field == nil {
		p.nameField(first)
	}
	return err
}

// nameField plays on from a mismatch to the next key frame, which alone can give its Field.
func (p *Playback) nameField(m *Mismatch) {
	k, _ := p.keyAt(m.Tick)
	if k == len(p.keys) {
		m.unnamed = ", and no key frame follows to name a field"
		return
	}
	err := p.Seek(p.keys[k].tick)
	if later, ok := errors.AsType[*Mismatch](err); ok {
		m.Field = later.Field
	} else if err == nil {
		m.unnamed = fmt.Sprintf(", but the next key frame, at tick %d, agrees and so names no field", p.Tick())
	} else {
		m.unnamed = fmt.Sprintf(", and play fails before a key frame names a field: %v", err)
	}
}

// Diff plays two replays of one game side by side, over the ticks that both have,
// and returns their first difference, or nil if they hold the same states. Where
// the rules do not repeat a recording, its key frames stand for it.
func Diff(a, b *Playback) (*Difference, error) {
	var mismatch error
	for tick := max(a.First, b.First); tick <= min(a.Last, b.Last); tick++ {
		for _, p := range [...]*Playback{a, b} {
			err := p.Seek(tick)
			if !usable(err) {
				return nil, err
			}
			mismatch = cmp.Or(mismatch, err)
		}
		if d := schema.Diff(a.World, b.World); d != nil {
			return &Difference{tick, *d}, nil
		}
	}
	span := func(tick uint64, path string, x, y uint64) *Difference {
		return &Difference{tick, schema.Difference{Path: path, A: strconv.FormatUint(x, 10), B: strconv.FormatUint(y, 10)}}
	}
	switch {
	case mismatch != nil:
		return nil, mismatch
	case a.First != b.First:
		return span(min(a.First, b.First), "(first tick)", a.First, b.First), nil
	case a.Last != b.Last:
		return span(min(a.Last, b.Last)+1, "(last tick)", a.Last, b.Last), nil
	}
	return nil, nil
}
