//go:build js && wasm

package browser

import (
	"math"
	"strconv"
	"syscall/js"
)

// A Canvas is a 2D surface, sharp at any size. X runs to the right and Y down, in
// the units of [Config]. A colour is any that CSS knows: "gold", "#f808", "hsl(90 80% 60%)".
type Canvas struct {
	kit, context  js.Value
	width, height float64
	leastText     float64 // the smallest size that can be read

	// The context's settings as last made, since each call to JavaScript is slow.
	fill, stroke        string
	lineWidth, fontSize float64
}

func newCanvas(kit js.Value) *Canvas {
	c := &Canvas{kit: kit, context: kit.Get("pen")}
	c.fit()
	return c
}

// fit catches up with a resize, which also resets the context.
func (c *Canvas) fit() {
	c.width, c.height, c.leastText = c.kit.Get("width").Float(), c.kit.Get("height").Float(), c.kit.Call("textSize", 0).Float()
	c.forget()
}

func pixels(n float64) string { return strconv.FormatFloat(n, 'f', 2, 64) + "px" }

func (c *Canvas) forget() { c.fill, c.stroke, c.lineWidth, c.fontSize = "", "", 0, 0 }

// Size returns the canvas's size.
func (c *Canvas) Size() (width, height float64) { return c.width, c.height }

// Context returns the CanvasRenderingContext2D, already scaled, for images,
// transforms and whatever else the methods lack. Call it anew for each use.
func (c *Canvas) Context() js.Value {
	c.forget()
	return c.context
}

// Clear paints over everything.
func (c *Canvas) Clear(colour string) { c.Rect(0, 0, c.width, c.height, colour) }

// Rect fills the rectangle whose top left corner is at x, y.
func (c *Canvas) Rect(x, y, width, height float64, colour string) {
	c.setFill(colour)
	c.context.Call("fillRect", x, y, width, height)
}

// Circle fills a disc.
func (c *Canvas) Circle(x, y, radius float64, colour string) {
	c.setFill(colour)
	c.context.Call("beginPath")
	c.context.Call("arc", x, y, max(radius, 0), 0, 2*math.Pi)
	c.context.Call("fill")
}

// Arc draws part of a circle's outline, between angles in degrees that turn from
// +X toward +Y. From 0 to 360 is a ring.
func (c *Canvas) Arc(x, y, radius, from, to, width float64, colour string) {
	c.setStroke(colour, width)
	c.context.Call("beginPath")
	c.context.Call("arc", x, y, max(radius, 0), from*math.Pi/180, to*math.Pi/180)
	c.context.Call("stroke")
}

// Line draws a line with round ends.
func (c *Canvas) Line(x0, y0, x1, y1, width float64, colour string) {
	c.setStroke(colour, width)
	c.context.Call("beginPath")
	c.context.Call("moveTo", x0, y0)
	c.context.Call("lineTo", x1, y1)
	c.context.Call("stroke")
}

// Polygon fills the shape whose corners are given as x, y, x, y and so on.
func (c *Canvas) Polygon(colour string, xy ...float64) {
	c.setFill(colour)
	c.context.Call("beginPath")
	for ; len(xy) >= 2; xy = xy[2:] {
		c.context.Call("lineTo", xy[0], xy[1])
	}
	c.context.Call("fill")
}

// Text draws one line, whose middle is at height y. Align says which part of it
// is at x: 0 for the left end, 0.5 for the centre and 1 for the right end.
// It is drawn at TextSize(size).
func (c *Canvas) Text(text string, x, y, size, align float64, colour string) {
	c.setFill(colour)
	c.setFont(size)
	if align != 0 {
		x -= align * c.TextWidth(text, size)
	}
	c.context.Call("fillText", text, x, y)
}

// TextSize returns a size of text in the canvas's units, raised as far as is needed to read it
// on this screen. Space lines by it. It may change from one frame to the next.
func (c *Canvas) TextSize(size float64) float64 { return max(size, c.leastText) }

// TextWidth returns how wide Text would draw a line, in the canvas's units.
func (c *Canvas) TextWidth(text string, size float64) float64 {
	c.setFont(size)
	return c.context.Call("measureText", text).Get("width").Float()
}

// Shorten returns text if Text would draw it within width, and otherwise as much of its start
// as fits with "…" after it, which is at least one character. Use it for what players wrote.
func (c *Canvas) Shorten(text string, size, width float64) string {
	for runes := []rune(text); len(runes) > 1 && c.TextWidth(text, size) > width; {
		runes = runes[:len(runes)-1]
		text = string(runes) + "…"
	}
	return text
}

func (c *Canvas) setFont(size float64) {
	if size := c.TextSize(size); size != c.fontSize {
		c.fontSize = size
		c.context.Set("font", "600 "+pixels(size)+" system-ui, sans-serif")
	}
}

func (c *Canvas) setFill(colour string) {
	if colour != c.fill {
		c.fill = colour
		c.context.Set("fillStyle", colour)
	}
}

func (c *Canvas) setStroke(colour string, width float64) {
	if colour != c.stroke {
		c.stroke = colour
		c.context.Set("strokeStyle", colour)
	}
	if width != c.lineWidth {
		c.lineWidth = width
		c.context.Set("lineWidth", width)
	}
}
