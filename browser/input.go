//go:build js && wasm

package browser

import (
	"math"
	"syscall/js"

	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/tool/dom"
)

// Down reports whether any of the keys is held, or was tapped since the last
// frame. A key is named as in KeyboardEvent.code, by its place on the keyboard:
// "KeyW", "Space", "ArrowUp", "ShiftLeft". The mouse has "MouseLeft", "MouseMiddle"
// and "MouseRight", and a touch is "MouseLeft". Typing in a form does not count.
//
// A key that the game has asked about no longer scrolls the page or the like.
func (p *Page) Down(keys ...string) bool {
	return p.devices.some(keys, func(k key) bool { return k.held || k.pressed })
}

// Pressed reports whether any of the keys went down since the last frame.
func (p *Page) Pressed(keys ...string) bool {
	return p.devices.some(keys, func(k key) bool { return k.pressed })
}

// Pointer returns where the mouse or the last touch is, in the canvas's units.
// It may be outside the canvas.
func (p *Page) Pointer() (x, y float64) { return p.devices.x, p.devices.y }

// Wheel returns how far the wheel has turned since the last frame, in about one
// unit a notch. Toward the player is positive.
func (p *Page) Wheel() float64 {
	p.devices.wantsWheel = true
	return p.devices.wheel
}

// Stick returns the way that the player steers, as -1, 0 or 1 on each axis: with
// W, A, S and D, the arrow keys, or a thumb dragged on the left half of the canvas.
// Once a game has called it, a touch there is no longer the pointer.
func (p *Page) Stick() (x, y float64) {
	p.devices.wantsStick = true
	x = p.axis("KeyA", "ArrowLeft", "KeyD", "ArrowRight")
	y = p.axis("KeyW", "ArrowUp", "KeyS", "ArrowDown")
	if t := p.devices.thumb; t != nil && x == 0 && y == 0 {
		return t.direction()
	}
	return x, y
}

func (p *Page) axis(less, orLess, more, orMore string) (v float64) {
	if p.Down(less, orLess) {
		v--
	}
	if p.Down(more, orMore) {
		v++
	}
	return v
}

// mouseKeys are in the order of the bits of MouseEvent.buttons.
var mouseKeys = [...]string{"MouseLeft", "MouseRight", "MouseMiddle"}

type key struct{ held, pressed, wanted bool }

// devices gathers events between frames.
type devices struct {
	canvas                 *Canvas
	keys                   map[string]key
	x, y, wheel            float64
	wantsStick, wantsWheel bool
	dragging               bool // a button went down on the canvas and is still held
	thumb                  *thumb
}

func watchDevices(c *Canvas) *devices {
	d := &devices{canvas: c, keys: map[string]key{}, x: c.width / 2, y: c.height / 2}
	window := js.Global()
	web.On(window, "keydown", d.keyDown)
	web.On(window, "keyup", d.keyUp)
	web.On(window, "blur", func(js.Value) { d.releaseAll() })
	web.On(c.element, "pointerdown", d.pointerDown)
	web.On(window, "pointermove", d.pointerMove)
	web.On(window, "pointerup", d.pointerUp)
	web.On(window, "pointercancel", d.pointerUp)
	web.On(c.element, "contextmenu", func(e js.Value) { e.Call("preventDefault") })
	web.On(c.element, "wheel", d.turnWheel)
	return d
}

func (d *devices) some(names []string, test func(key) bool) (found bool) {
	for _, name := range names {
		k := d.keys[name]
		k.wanted = true
		d.keys[name] = k
		found = found || test(k)
	}
	return found
}

func (d *devices) set(name string, held bool) {
	k := d.keys[name]
	k.pressed = k.pressed || held && !k.held
	k.held = held
	d.keys[name] = k
}

func (d *devices) endFrame() {
	d.wheel = 0
	for name, k := range d.keys {
		k.pressed = false
		d.keys[name] = k
	}
}

func (d *devices) releaseAll() {
	d.thumb, d.dragging = nil, false
	for name := range d.keys {
		d.set(name, false)
	}
}

// inForm reports whether a key is meant for a control of the page.
func inForm(e js.Value) bool {
	const (
		typed   = "dialog, select, textarea, [contenteditable], input:not([type=checkbox], [readonly])"
		clicked = "a, button, input, summary"
	)
	focus := dom.Document().Get("activeElement")
	if !focus.Truthy() {
		return false
	}
	if code := e.Get("code").String(); code == "Space" || code == "Enter" {
		if focus.Call("matches", clicked).Bool() {
			return true
		}
	}
	return focus.Call("closest", typed).Truthy()
}

func (d *devices) keyDown(e js.Value) {
	// macOS reports no release for a key that is pressed with Command.
	if inForm(e) || e.Get("metaKey").Truthy() {
		return
	}
	name := e.Get("code").String()
	d.set(name, true)
	if d.keys[name].wanted && !e.Get("ctrlKey").Truthy() && !e.Get("altKey").Truthy() {
		e.Call("preventDefault")
	}
}

func (d *devices) keyUp(e js.Value) { d.set(e.Get("code").String(), false) }

func (d *devices) pointerDown(e js.Value) {
	x, _ := d.canvas.locate(e)
	if d.wantsStick && d.thumb == nil && e.Get("pointerType").String() == "touch" && x < d.canvas.width/2 {
		d.thumb = &thumb{id: e.Get("pointerId").Int(), fromX: e.Get("clientX").Float(), fromY: e.Get("clientY").Float()}
		return
	}
	d.dragging = true
	d.pointerMove(e)
}

// pointerMove also follows the buttons, since a second one brings no pointerdown.
func (d *devices) pointerMove(e js.Value) {
	if d.thumb.is(e) {
		d.thumb.dx, d.thumb.dy = e.Get("clientX").Float()-d.thumb.fromX, e.Get("clientY").Float()-d.thumb.fromY
		return
	}
	d.x, d.y = d.canvas.locate(e)
	if d.dragging {
		buttons := e.Get("buttons").Int()
		for bit, name := range mouseKeys {
			d.set(name, buttons>>bit&1 == 1)
		}
	}
}

func (d *devices) pointerUp(e js.Value) {
	if d.thumb.is(e) {
		d.thumb = nil
		return
	}
	d.dragging = false
	for _, name := range mouseKeys {
		d.set(name, false)
	}
}

func (d *devices) turnWheel(e js.Value) {
	if d.wantsWheel {
		e.Call("preventDefault")
		perNotch := [...]float64{100, 3, 1} // by deltaMode: pixels, lines, pages
		d.wheel += e.Get("deltaY").Float() / perNotch[e.Get("deltaMode").Int()]
	}
}

// A thumb is a touch that steers, by how far it is from where it began, in CSS pixels.
type thumb struct {
	id                   int
	fromX, fromY, dx, dy float64
}

func (t *thumb) is(e js.Value) bool { return t != nil && t.id == e.Get("pointerId").Int() }

// direction returns the nearest of the eight ways, or none if the thumb has barely moved.
func (t *thumb) direction() (x, y float64) {
	const deadZone, slope = 12, math.Sqrt2 - 1 // the tangent of half an eighth of a turn
	way := func(along, across float64) float64 {
		if math.Abs(along) < max(deadZone, slope*math.Abs(across)) {
			return 0
		}
		return math.Copysign(1, along)
	}
	return way(t.dx, t.dy), way(t.dy, t.dx)
}
