//go:build js && wasm

package browser

import (
	"math"
	"strconv"
	"syscall/js"

	"github.com/entrain/entrain/internal/tool/dom"
)

// A Canvas is a 2D surface, sharp at any size. X runs to the right and Y down, in
// the units of [Config]. A colour is any that CSS knows: "gold", "#f808", "hsl(90 80% 60%)".
type Canvas struct {
	stage, element, context js.Value
	width, height           float64
	elastic                 bool       // the size follows the stage's
	fitted                  [3]float64 // the stage's size and pixel ratio at the last fit

	// The context's settings as last made, since each call to JavaScript is slow.
	fill, stroke        string
	lineWidth, fontSize float64
}

func newCanvas(stage js.Value, width, height float64) *Canvas {
	c := &Canvas{stage: stage, width: width, height: height, elastic: !(width > 0 && height > 0)}
	c.element = dom.Add(stage, "canvas", "", "")
	c.context = c.element.Call("getContext", "2d")
	c.fit()
	return c
}

// fit resizes the canvas if its stage has changed.
func (c *Canvas) fit() {
	w, h := max(c.stage.Get("clientWidth").Float(), 1), max(c.stage.Get("clientHeight").Float(), 1)
	ratio := js.Global().Get("devicePixelRatio").Float()
	if c.fitted == [3]float64{w, h, ratio} {
		return
	}
	c.fitted = [3]float64{w, h, ratio}
	if c.elastic {
		c.width, c.height = w, h
	}
	scale := min(w/c.width, h/c.height)
	w, h = math.Ceil(c.width*scale*ratio), math.Ceil(c.height*scale*ratio)
	c.element.Set("width", w)
	c.element.Set("height", h)
	c.element.Get("style").Set("width", pixels(w/ratio))
	c.element.Get("style").Set("height", pixels(h/ratio))
	c.context.Call("scale", w/c.width, h/c.height)
	c.context.Set("lineCap", "round")
	c.context.Set("textBaseline", "middle")
	c.forget()
}

func pixels(n float64) string { return strconv.FormatFloat(n, 'f', 2, 64) + "px" }

func (c *Canvas) forget() { c.fill, c.stroke, c.lineWidth, c.fontSize = "", "", 0, 0 }

// locate returns where a pointer event happened, in the canvas's units.
func (c *Canvas) locate(event js.Value) (x, y float64) {
	box := c.element.Call("getBoundingClientRect")
	x = (event.Get("clientX").Float() - box.Get("left").Float()) / max(box.Get("width").Float(), 1)
	y = (event.Get("clientY").Float() - box.Get("top").Float()) / max(box.Get("height").Float(), 1)
	return x * c.width, y * c.height
}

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
func (c *Canvas) Text(text string, x, y, size, align float64, colour string) {
	c.setFill(colour)
	if size != c.fontSize {
		c.fontSize = size
		c.context.Set("font", "600 "+pixels(size)+" system-ui, sans-serif")
	}
	if align != 0 {
		x -= align * c.context.Call("measureText", text).Get("width").Float()
	}
	c.context.Call("fillText", text, x, y)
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
