//go:build js && wasm

package panel

import (
	"slices"
	"syscall/js"
	"time"

	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/tool/dom"
)

const (
	samplePeriod = 250 * time.Millisecond
	rateSamples  = 4  // a rate is the mean over so many periods
	history      = 80 // points across a chart

	chartWidth, chartHeight = 560, 60 // twice the size on the page
)

// Watch graphs a client's stats. It reads them from a timer, so never during a
// frame. Only the first call of Watch counts.
func Watch(c *session.Client) {
	p := shown()
	if p.watched {
		return
	}
	p.watched = true
	g := &graph{
		trip:        newChart(p.root, "Round trip", "#5cc8ff", 50),
		bytes:       newChart(p.root, "Bytes", "#7be495", 2),
		corrections: newChart(p.root, "Corrections", "#ff8a7a", 5),
		clamped:     newChart(p.root, "Clamped rewinds", "#ffd166", 5),
	}
	js.Global().Call("setInterval", js.FuncOf(func(js.Value, []js.Value) any {
		g.add(reading{c.Stats(), time.Now()})
		return nil
	}), samplePeriod.Milliseconds())
}

type reading struct {
	session.ClientStats
	at time.Time
}

type graph struct {
	recent                            []reading
	trip, bytes, corrections, clamped *chart
}

func (g *graph) add(now reading) {
	g.recent = keepLast(g.recent, now, rateSamples+1)
	then := g.recent[0]
	seconds := max(now.at.Sub(then.at), samplePeriod).Seconds()
	rate := func(from, to uint64) float64 { return float64(to-min(from, to)) / seconds }

	trip := "not connected"
	if now.Transport != "" {
		trip = decimal(float64(now.RTT.Milliseconds())) + " ms · " + decimal(now.Loss*100) + "% lost · " + now.Transport
	}
	g.trip.add(millis(now.RTT), trip)
	down, up := rate(then.BytesIn, now.BytesIn)/1000, rate(then.BytesOut, now.BytesOut)/1000
	g.bytes.add(down+up, "↓ "+decimal(down)+"  ↑ "+decimal(up)+" kB/s")
	corrections := rate(then.Corrections+then.Rollbacks, now.Corrections+now.Rollbacks)
	g.corrections.add(corrections, decimal(corrections)+" a second")
	g.clamped.add(rate(then.ClampedRewinds, now.ClampedRewinds), decimal(float64(now.ClampedRewinds))+" in all")
}

func keepLast[T any](s []T, v T, n int) []T {
	if len(s) == n {
		s = slices.Delete(s, 0, 1)
	}
	return append(s, v)
}

// A chart is a strip of recent values, scaled to the greatest.
type chart struct {
	figure, context js.Value
	leastTop        float64 // keeps noise near zero from filling the strip
	values          []float64
}

func newChart(parent js.Value, title, colour string, leastTop float64) *chart {
	box := dom.Add(parent, "div", "chart", "")
	dom.Add(box, "span", "", title)
	c := &chart{figure: dom.Add(box, "b", "", ""), leastTop: leastTop}
	c.figure.Get("style").Set("color", colour)
	canvas := dom.Add(box, "canvas", "", "")
	canvas.Set("width", chartWidth)
	canvas.Set("height", chartHeight)
	c.context = canvas.Call("getContext", "2d")
	c.context.Set("strokeStyle", colour)
	c.context.Set("fillStyle", colour+"30")
	c.context.Set("lineWidth", 3)
	c.context.Set("lineJoin", "round")
	return c
}

func (c *chart) add(value float64, figure string) {
	c.values = keepLast(c.values, value, history)
	c.figure.Set("textContent", figure)

	const step = float64(chartWidth) / (history - 1)
	top := max(c.leastTop, slices.Max(c.values)*1.15)
	left := chartWidth - step*float64(len(c.values)-1)
	c.context.Call("clearRect", 0, 0, chartWidth, chartHeight)
	c.context.Call("beginPath")
	for i, v := range c.values {
		c.context.Call("lineTo", left+step*float64(i), (chartHeight-2)*(1-v/top))
	}
	c.context.Call("stroke")
	c.context.Call("lineTo", chartWidth, chartHeight)
	c.context.Call("lineTo", left, chartHeight)
	c.context.Call("fill")
}
