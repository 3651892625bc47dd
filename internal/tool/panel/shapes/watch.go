//go:build js && wasm

package shapes

import (
	_ "embed"
	"reflect"
	"strconv"
	"syscall/js"

	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/tool/dom"
	"github.com/entrain/entrain/internal/tool/panel"
	"github.com/entrain/entrain/physics"
)

//go:embed shapes.css
var css string

const storeKey = "entrain.shapes"

var legend = [layers]struct{ name, colour string }{
	sensors: {"sensor", "#ffd166"}, static: {"static", "#7be495"}, kinematic: {"kinematic", "#5cc8ff"},
	asleep: {"asleep", "#8a93a8"}, awake: {"awake", "#ff9f6b"}, characters: {"character", "#f58fff"},
	joints: {"joint", "#ffffff"}, contacts: {"contact", "#ff4d5e"},
}

// watched is the client whose view is drawn.
var watched *session.Client

// Watch adds a switch to the panel that draws each physics.Space in a client's view. It does nothing
// for a game that has none. Only the first call counts.
func Watch(c *session.Client) {
	fields := findSpaces(reflect.TypeOf(c.View().Value).Elem())
	if watched != nil || len(fields) == 0 {
		return
	}
	watched = c
	dom.Style(css)
	part := dom.Add(panel.Element(), "div", "shapes", "")
	label, drawing := dom.Add(part, "label", "", ""), dom.Add(part, "div", "", "")
	toggle := dom.Add(label, "input", "", "")
	dom.Add(label, "span", "", "Shapes and contacts")
	toggle.Set("type", "checkbox")
	toggle.Set("name", "shapes")
	on := dom.Tab.Get(storeKey) != ""
	toggle.Set("checked", on)
	drawing.Set("hidden", !on)
	web.On(toggle, "change", func(js.Value) {
		on = toggle.Get("checked").Bool()
		drawing.Set("hidden", !on)
		dom.Tab.Set(storeKey, map[bool]string{true: "yes"}[on])
		toggle.Call("blur") // the space bar is the game's
	})

	var figures []*figure
	for _, f := range fields {
		figures = append(figures, newFigure(drawing, f.path))
	}
	var frame js.Func
	frame = js.FuncOf(func(js.Value, []js.Value) any {
		js.Global().Call("requestAnimationFrame", frame)
		if on && panel.Element().Get("open").Bool() {
			for i, f := range figures {
				f.show(fields[i].in(c.View().Value))
			}
		}
		return nil
	})
	js.Global().Call("requestAnimationFrame", frame)
}

// A figure is one space's canvas, over a legend that counts what each colour stands for.
type figure struct {
	picture
	canvas, context js.Value
	keys            [layers]js.Value
}

func newFigure(parent js.Value, title string) *figure {
	box := dom.Add(parent, "figure", "", "")
	f := &figure{canvas: dom.Add(box, "canvas", "", "")}
	f.context = f.canvas.Call("getContext", "2d")
	caption := dom.Add(box, "figcaption", "", "")
	dom.Add(caption, "strong", "", title)
	for l, key := range legend {
		f.keys[l] = dom.Add(caption, "span", key.name, "0 "+key.name)
		f.keys[l].Get("style").Set("color", key.colour)
	}
	return f
}

func (f *figure) show(s *physics.Space) {
	before := f.counts
	f.draw(s)
	ratio := js.Global().Get("devicePixelRatio").Float()
	width := max(1, int(f.canvas.Get("clientWidth").Float()*ratio))
	if width != f.canvas.Get("width").Int() || f.canvas.Get("height").Int() != width*pictureHeight/pictureWidth {
		f.canvas.Set("width", width)
		f.canvas.Set("height", width*pictureHeight/pictureWidth)
	}
	scale := float64(width) / pictureWidth
	f.context.Call("setTransform", scale, 0, 0, scale, 0, 0)
	f.context.Call("clearRect", 0, 0, pictureWidth, pictureHeight)
	f.context.Set("lineWidth", 1.2*ratio/scale)
	for l, key := range legend {
		if f.counts[l] != before[l] {
			f.keys[l].Set("textContent", strconv.Itoa(f.counts[l])+" "+key.name)
		}
		if len(f.paths[l]) > 0 {
			path := js.Global().Get("Path2D").New(string(f.paths[l]))
			f.context.Set("fillStyle", key.colour+"30")
			f.context.Set("strokeStyle", key.colour)
			f.context.Call("fill", path)
			f.context.Call("stroke", path)
		}
	}
}
