// Package input carries a player's intent to the rules. A client's [Source] gives
// each tick one input and repeats it until it is acknowledged; the server's
// [Queue] hands the rules exactly one for each tick, whatever arrives.
//
// Between the two, a press is a counter, so that one whose input was late or lost
// still shows, once, in the next input that arrives.
//
// A batch of inputs is written as:
//
//	the newest tick       16 bits
//	count - 1             Uint
//	idle                  1 bit: the inputs that follow may not be sent
//	chained               1 bit: the first is a change from the tick before it, not from neutral
//	each, oldest first    1 bit and, if set, a change; then its view time, under state sync
package input

import (
	mathbits "math/bits"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
)

const (
	tickBits    = 16
	counterMask = 0xFF
	maxBatch    = 128
	// maxPresses is how many presses of one field may wait for a tick of their own.
	maxPresses = 32
	// patience is how long a missing input repeats the last before it goes neutral.
	patience = 100 * time.Millisecond
)

// WriteChange writes how to get from one input to a different one. Each field has a
// bit and, if it is set: unless the field was 0, a bit that says it has become 0, as a
// control that is let go does; and if not, the difference (zigzag, less 1) as a step.
func WriteChange(w *bits.Writer, from, to []int64) {
	for i := range to {
		if w.Flag(to[i] != from[i]) && (from[i] == 0 || !w.Flag(to[i] == 0)) {
			writeStep(w, bits.Zigzag(to[i]-from[i])-1)
		}
	}
}

// ReadChange applies what WriteChange wrote to words.
func ReadChange(r *bits.Reader, words []int64) {
	for i := range words {
		switch {
		case !r.Flag():
		case words[i] != 0 && r.Flag():
			words[i] = 0
		default:
			words[i] += bits.Unzigzag(readStep(r) + 1)
		}
	}
}

// A step is a number's length in 3 bits, where 7 means that the rest of the length
// follows (Uint), and then its bits below the top one. A stick moves by a few units
// about as often as by a few dozen.
const (
	stepLengthBits = 3
	longStep       = 1<<stepLengthBits - 1
	// maxFieldBits is the most that one field of a change takes.
	maxFieldBits = 2 + stepLengthBits + 12 + 63
)

func writeStep(w *bits.Writer, v uint64) {
	n := uint64(mathbits.Len64(v))
	w.Write(min(n, longStep), stepLengthBits)
	if n >= longStep {
		w.Uint(n - longStep)
	}
	if n > 1 {
		w.Low(v, uint(n-1))
	}
}

func readStep(r *bits.Reader) uint64 {
	n := uint(r.Read(stepLengthBits))
	if n == longStep {
		n += uint(r.Count(64 - longStep))
	}
	if n <= 1 {
		return uint64(n)
	}
	return 1<<(n-1) | r.Low(n-1)
}

// WriteViewTime writes the view time of a tick's input, given that of the tick before.
func WriteViewTime(w *bits.Writer, before, vt core.ViewTime) {
	w.Wide(bits.Zigzag(int64(vt.At - advance(before).At)))
	if w.Flag(vt != core.ViewTime{At: vt.At}) {
		w.Uint(uint64(vt.Behind))
		w.Uint(uint64(vt.Ahead))
		w.Flag(vt.Dry)
		w.Flag(vt.Next)
	}
}

// ReadViewTime undoes WriteViewTime.
func ReadViewTime(r *bits.Reader, before core.ViewTime) core.ViewTime {
	vt := core.ViewTime{At: advance(before).At + uint64(bits.Unzigzag(r.Wide()))}
	if r.Flag() {
		vt.Behind, vt.Ahead, vt.Dry, vt.Next = uint8(r.Count(255)), uint8(r.Count(255)), r.Flag(), r.Flag()
	}
	return vt
}

// advance returns the view time to expect a tick after vt.
func advance(vt core.ViewTime) core.ViewTime {
	if vt.At == 0 {
		return vt
	}
	return core.ViewTime{At: vt.At + core.Subticks}
}

// Rules are what both ends of a stream of inputs agree on.
type Rules struct {
	Plan      *schema.Input
	Rate      pace.Rate
	Horizon   uint64 // how many ticks ahead of the server an input may be
	ViewTimes bool
}
