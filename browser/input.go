//go:build js && wasm

package browser

// Controls describes a game's controls. From it the page draws sticks and buttons for touch, maps
// gamepads, and writes a hint for the device in use. Each text says in a word or two what that
// control does; an empty one is not there. The zero value has no controls, but see [Page.Stick].
type Controls struct {
	_ [0]func()

	// Stick is the left stick, which holds W, A, S and D.
	Stick string
	// Aim is the right stick, which sets [Page.Aim], and holds "MouseLeft" when it is pushed far.
	Aim string
	// Look is what [Page.Look] does. A click on the canvas then locks the pointer, and a drag on it
	// is no longer "MouseLeft".
	Look string
	// Buttons are the game's buttons. On a gamepad, "MouseLeft" and "MouseRight" take the triggers,
	// and the others A, B, X, Y and the bumpers, in order.
	Buttons []Button
	// Note is more for the hint to say, on every device.
	Note string
}

// A Button is one of a game's buttons.
type Button struct {
	_ [0]func()

	// Key is the key that the button holds, as [Page.Down] names it.
	Key string
	// Label says what it does, in a word or two.
	Label string
	// KeyOnly leaves it to the keyboard and mouse: it is named in their hint, and is on
	// neither a touch screen nor a gamepad.
	KeyOnly bool
}

func (c Controls) object() object {
	var buttons []any
	for _, b := range c.Buttons {
		buttons = append(buttons, object{"key": b.Key, "label": b.Label, "keyOnly": b.KeyOnly})
	}
	return object{"stick": c.Stick, "aim": c.Aim, "look": c.Look, "buttons": buttons, "note": c.Note}
}

// Down reports whether any of the keys is held, or was tapped since the last
// frame. A key is named as in KeyboardEvent.code, by its place on the keyboard:
// "KeyW", "Space", "ArrowUp", "ShiftLeft". The mouse has "MouseLeft", "MouseMiddle"
// and "MouseRight", and a touch on the canvas is "MouseLeft". A gamepad has "GamepadA",
// B, X, Y, LB, RB, LT, RT, Back and Start. Typing in a form does not count.
//
// A key that the game has asked about no longer scrolls the page or the like.
func (p *Page) Down(keys ...string) bool { return p.some("down", keys) }

// Pressed reports whether any of the keys went down since the last frame.
func (p *Page) Pressed(keys ...string) bool { return p.some("pressed", keys) }

func (p *Page) some(test string, keys []string) bool {
	args := make([]any, len(keys))
	for i, key := range keys {
		args[i] = key
	}
	return p.kit.Call(test, args...).Bool()
}

// Pointer returns where the mouse or the last touch is, in the canvas's units.
// It may be outside the canvas.
func (p *Page) Pointer() (x, y float64) { return xy(p.kit.Call("pointer")) }

// Wheel returns how far the wheel has turned since the last frame, in about one
// unit a notch. Toward the player is positive.
func (p *Page) Wheel() float64 { return p.kit.Call("wheel").Float() }

// Stick returns the way that the player steers, as -1, 0 or 1 on each axis: with
// W, A, S and D, the arrow keys, or the left stick. If [Controls] has none, the first
// call adds one, which a thumb on the left half of the canvas works too: a touch
// there is no longer the pointer.
func (p *Page) Stick() (x, y float64) { return xy(p.kit.Call("stick")) }

// Tilt is [Page.Stick] in any direction, with a length from 0 to 1. X runs to the right and Y down.
func (p *Page) Tilt() (x, y float64) { return xy(p.kit.Call("tilt")) }

// Aim returns the direction, of length 1, in which the right stick was last pushed.
// It is 0, 0 before the first push, and once the pointer has moved since the last.
func (p *Page) Aim() (x, y float64) { return xy(p.kit.Call("aim")) }

// Look returns how far the locked mouse, a drag or a gamepad's right stick has moved the view
// since the last frame, in CSS pixels. It is 0, 0 unless [Controls] has Look.
func (p *Page) Look() (x, y float64) { return xy(p.kit.Call("look")) }

// Touch reports whether the player last used a touch screen.
func (p *Page) Touch() bool { return p.kit.Get("touch").Bool() }
