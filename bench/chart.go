package main

import (
	"bytes"
	"fmt"
	"slices"
)

// A chart is an SVG file with a group of bars for each of some workloads.
type chart struct {
	file, title string
	workloads   []string
	bars        []bar
}

type bar struct{ label, figure, colour string }

const ours, alsoOurs, oursToo, theirs, limit = "#1a7f64", "#7cc4b0", "#3b7fc4", "#c2571a", "#8c959f"

var charts = []chart{
	{"performance-cpu.svg", "Server CPU, in cores", []string{"cpu/a", "cpu/b", "cpu/c"}, []bar{
		{"bare sender", "bare sender: CPU", limit},
		{"Entrain, UDP", "UDP: CPU", ours},
		{"Entrain, WebSocket", "WebSocket: CPU", alsoOurs},
		{"Entrain, WebRTC", "WebRTC: CPU", oursToo},
		{"Colyseus", "Colyseus: CPU", theirs},
	}},
	{"performance-bytes.svg", "Bytes a second to each client", []string{"cpu/a", "cpu/b", "cpu/c"}, []bar{
		{"Entrain, UDP", "UDP: sent to a client", ours},
		{"Colyseus", "Colyseus: sent to a client", theirs},
	}},
}

// value returns the figure that a bar shows, if the result has it.
func (b bar) value(r result) (float64, bool) {
	i := slices.IndexFunc(r.Figures, func(f figure) bool { return f.What == b.figure })
	if i < 0 {
		return 0, false
	}
	return r.Figures[i].Value, true
}

func (c chart) draw(rs []result) []byte {
	const width, left, span, pitch = 680, 210, 410, 20
	var longest float64
	for _, r := range rs {
		for _, b := range c.bars {
			v, _ := b.value(r)
			longest = max(longest, v)
		}
	}
	var body bytes.Buffer
	y := 44
	for _, r := range rs {
		fmt.Fprintf(&body, `<text x="16" y="%d" font-weight="bold">%s</text>`+"\n", y+13, r.Workload)
		for _, b := range c.bars {
			if v, ok := b.value(r); ok {
				length := span * v / longest
				fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+13, b.label)
				fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%.1f" height="16" fill="%s"/>`, left, y, length, b.colour)
				fmt.Fprintf(&body, `<text x="%.1f" y="%d">%s</text>`+"\n", left+length+6, y+13, number(v))
				y += pitch
			}
		}
		y += pitch / 2
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>%s</title>
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="26" font-size="15" font-weight="bold">%[3]s</text>
%s</svg>
`, width, y, c.title, &body)
}
