//go:build js && wasm

package main

import (
	"strconv"
	"syscall/js"

	"github.com/entrain/entrain/browser"
)

// A batch is many strokes of one style, as SVG path data. A call from WASM into
// the browser costs far more than a small shape does, so an army is drawn in a few.
type batch []byte

// batches are kept from frame to frame for their storage.
type batches struct {
	soldiers               [2][3]batch // by team and kind
	weapons, arrows, marks batch
}

// precision is how many units of a batch make one of the canvas.
const precision = 8

func (b *batch) line(x, y, dx, dy float64) {
	b.add('M', x, y)
	b.add('l', dx, dy)
}

func (b *batch) dot(x, y float64) { b.line(x, y, 1.0/precision, 0) }

func (b *batch) add(verb byte, x, y float64) {
	*b = strconv.AppendInt(append(*b, verb), int64(x*precision), 10)
	*b = strconv.AppendInt(append(*b, ' '), int64(y*precision), 10)
}

// flush draws the batch, with "round", "square" or "butt" ends, and empties it.
func (b *batch) flush(canvas *browser.Canvas, thickness float64, ends, colour string) {
	if len(*b) == 0 {
		return
	}
	ctx := canvas.Context()
	ctx.Call("save")
	ctx.Call("scale", 1.0/precision, 1.0/precision)
	ctx.Set("lineWidth", thickness*precision)
	ctx.Set("lineCap", ends)
	ctx.Set("strokeStyle", colour)
	ctx.Call("stroke", js.Global().Get("Path2D").New(string(*b)))
	ctx.Call("restore")
	*b = (*b)[:0]
}
