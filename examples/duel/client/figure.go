//go:build js && wasm

package main

import (
	"math"
	"math/cmplx"

	"github.com/entrain/entrain/browser"
	"github.com/entrain/entrain/examples/duel"
)

// A pose places the ends of a body that faces right, as x + yi from its feet.
// Knees and elbows follow from them.
type pose [6]complex128

const (
	hip = iota
	neck
	leadHand
	rearHand
	leadFoot
	rearFoot
)

var poses = [...]pose{
	duel.Stand:    {-5 + 132i, 8 + 238i, 72 + 228i, 42 + 212i, 46, -52},
	duel.Walk:     {136i, 12 + 241i, 74 + 228i, 44 + 212i, 14, -14},
	duel.Crouch:   {-18 + 58i, 22 + 148i, 80 + 140i, 54 + 122i, 50, -48},
	duel.Jump:     {-10 + 70i, 14 + 168i, 70 + 170i, 44 + 140i, 36 + 14i, -22},
	duel.Block:    {-16 + 128i, -18 + 232i, 32 + 276i, 36 + 244i, 44, -62},
	duel.Hurt:     {-6 + 130i, -56 + 222i, 14 + 168i, -96 + 150i, 50, -50},
	duel.Down:     {-10 + 24i, -112 + 30i, -60 + 12i, -190 + 12i, 100, 122},
	duel.Jab:      {6 + 130i, 34 + 234i, 146 + 230i, 56 + 208i, 56, -56},
	duel.Kick:     {34 + 142i, -18 + 232i, 38 + 226i, -62 + 170i, 180 + 186i, 6},
	duel.Uppercut: {16 + 146i, 40 + 252i, 78 + 356i, 14 + 176i, 50 + 30i, -12},
	duel.Sweep:    {36 + 44i, -26 + 124i, 26 + 126i, -62 + 24i, 184 + 6i, -6},
	duel.DiveKick: {-4 + 84i, -38 + 182i, 26 + 182i, -86 + 140i, 124 + 8i, -10 + 34i},
	duel.Throw:    {-4 + 112i, 34 + 210i, 134 + 202i, 128 + 170i, 72, -92},
}

var victory = pose{146i, 2 + 252i, 34 + 352i, -22 + 160i, 32, -34}

func (p pose) toward(q pose, share float64) pose {
	for i := range p {
		p[i] += (q[i] - p[i]) * complex(share, 0)
	}
	return p
}

// A figure is a fighter as it is drawn. It eases toward the pose that the state
// asks for, so a rollback that changes the action does not make it jump.
type figure struct {
	pose    pose
	seconds float64
}

func (g *figure) animate(f *duel.Fighter, b duel.Bout, dt float64) {
	g.seconds += dt
	target := poses[f.Action]
	switch {
	case f.Action == duel.Stand && b.Phase == duel.Over && b.Winner == f.Corner:
		target = victory
	case f.Action == duel.Stand:
		for _, joint := range []int{hip, neck, leadHand, rearHand} {
			target[joint] += complex(0, 4*math.Sin(6*g.seconds+float64(f.Corner)))
		}
	case f.Action == duel.Walk:
		sin, cos := math.Sincos(f.Pos.X.Float() * float64(f.Facing) / 30)
		target[leadFoot] += complex(40*sin, max(0, 20*cos))
		target[rearFoot] += complex(-40*sin, max(0, -20*cos))
	case f.Low && (f.Action == duel.Block || f.Action == duel.Hurt):
		target = target.toward(poses[duel.Crouch], 0.8)
	case f.Action >= duel.Jab:
		target = attackPose(f)
	}
	g.pose = g.pose.toward(target, 1-math.Exp(-40*dt))
}

// attackPose draws back, strikes and recovers in time with the move's frame data.
func attackPose(f *duel.Fighter) pose {
	m, rest, strike := f.Action.Move(), poses[duel.Stand], poses[f.Action]
	switch f.Action {
	case duel.DiveKick:
		return strike
	case duel.Sweep, duel.Uppercut:
		rest = poses[duel.Crouch]
	}
	if f.Frame < m.Startup-2 {
		return rest.toward(strike, -0.15)
	}
	recovered := float64(f.Frame-m.Startup-m.Active) / float64(m.Recovery)
	return strike.toward(rest, max(0, 2*recovered-1))
}

// An outfit is a corner's colours.
type outfit struct{ cloth, shade, band string }

var outfits = [2]outfit{{"#f4efe6", "#b9aeb4", "#ff4d5e"}, {"#3fa7f5", "#256aa8", "#ffd23f"}}

const (
	skin = "#f0b68a"
	ink  = "#1a1024"
)

func (g *figure) draw(canvas *browser.Canvas, f *duel.Fighter) {
	x, y := onCanvas(f.Pos)
	spread := 90 - (floor-y)/8
	canvas.Line(x-spread, floor+12, x+spread, floor+12, 18, "#0004")

	canvas.Context().Call("save")
	canvas.Context().Call("transform", f.Facing, 0, 0, -1, x, y)
	g.drawBody(canvas, outfits[f.Corner])
	canvas.Context().Call("restore")
}

func (g *figure) drawBody(canvas *browser.Canvas, o outfit) {
	p := g.pose
	spine := (p[neck] - p[hip]) / 106
	shoulder, head := p[neck]-14*spine, p[neck]+32*spine
	line := func(a, b complex128, thickness float64, colour string) {
		canvas.Line(real(a), imag(a), real(b), imag(b), thickness, colour)
	}
	disc := func(at complex128, r float64, colour string) { canvas.Circle(real(at), imag(at), r, colour) }
	leg := func(foot complex128, colour string) {
		knee := bend(p[hip], foot+8i, 74)
		line(foot, foot+16, 18, skin)
		line(p[hip], knee, 36, colour)
		line(knee, foot+12i, 29, colour)
	}
	arm := func(hand complex128, colour string) {
		elbow := bend(hand, shoulder, 56)
		line(elbow, hand, 20, skin)
		line(shoulder, elbow, 27, colour)
		disc(hand, 16, o.band)
	}

	leg(p[rearFoot], o.shade)
	arm(p[rearHand], o.shade)
	line(p[hip]+10*spine, shoulder-8*spine, 56, o.cloth)
	leg(p[leadFoot], o.cloth)
	line(p[hip]+(14+24i)*spine, p[hip]+(14-24i)*spine, 12, ink)
	disc(head+(5+4i)*spine, 29, ink)
	disc(head+(-2-3i)*spine, 26, skin)
	disc(head+(-1-17i)*spine, 3.5, ink)
	line(head+(11+27i)*spine, head+(12-23i)*spine, 9, o.band)
	line(head+(11+27i)*spine, head+complex(9*math.Sin(9*g.seconds), 66)*spine, 6, o.band)
	arm(p[leadHand], o.cloth)
}

// bend returns the joint between two bones of one length, on the left of a to b.
func bend(a, b complex128, bone float64) complex128 {
	half, angle := cmplx.Polar((b - a) / 2)
	return (a+b)/2 + cmplx.Rect(math.Sqrt(max(0, bone*bone-half*half)), angle+math.Pi/2)
}
