package tumble

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// What a shape is, as its Tag says.
const (
	Rock int32 = iota
	Cloud
	Sea
	Ball
	Block
	Gold
	Wrecker
	Seesaw
	Lift
)

// SeaLevel is the height of the water. The level is about 30 m wide, around X = 0.
const SeaLevel = -2

const (
	cloudLayer = 1 << 0
	blockSize  = 0.8
	liftSpeed  = 2.5
	liftBottom = -0.2
	liftTop    = 8.3
	startY     = 8 // of the cloud that balls start on
)

var v = physics.V

// Islands returns the outline of each island, clockwise from under the water.
func Islands() [][]physics.Vec2 {
	return [][]physics.Vec2{
		{v(-12.6, -4), v(-14.4, -0.6), v(-14.4, 0), v(-9.4, 0), v(-9.4, -0.6), v(-11, -4)},
		{v(-2.6, -4), v(-5, 0), v(-5, 0.6), v(-2.2, 0.6), v(-1.4, 0.2), v(-0.5, 0), v(0.5, 0), v(1.4, 0.2), v(2.2, 0.6), v(5, 0.6), v(5, 0), v(2.6, -4)},
		{v(10.4, -4), v(8.6, -0.6), v(8.6, 0), v(14.2, 0), v(14.2, -0.6), v(12.4, -4)},
	}
}

// buildGround adds what lasts for the whole match.
func (w *World) buildGround() {
	w.Space.Gravity = v(0, -20)
	sea := tagged(Sea, physics.Box(400, 20).At(v(0, SeaLevel-10.4), 0))
	sea.Sensor = true
	ground := []physics.Shape{sea}
	for _, outline := range Islands() {
		ground = append(ground, physics.Chain(outline...)...)
	}
	// A chain is solid from one side only, so a ball can jump up through a cloud.
	for _, ends := range [][2]physics.Vec2{{v(-13, 7), v(-9.5, 7)}, {v(-4, startY), v(4, startY)}, {v(8.6, 8.5), v(12.6, 8.5)}} {
		cloud := tagged(Cloud, physics.Chain(ends[0], ends[1])[0])
		cloud.Layers = cloudLayer
		ground = append(ground, cloud)
	}
	must(0, w.Space.AddGround(ground...))
}

// buildStacks adds the blocks of a round.
func (w *World) buildStacks() {
	w.pyramid(v(-11.9, 0), 5)
	w.pyramid(v(11, 8.5), 3)
	w.tower(v(-11.25, 7), 4)
	w.tower(v(-3.9, 0.6), 6)
	w.tower(v(3.9, 0.6), 6)
	w.temple(v(11.4, 0), 2)
}

func (w *World) tower(foot physics.Vec2, height int) {
	for row := range height {
		w.block(foot.Add(v(0, blockSize).Mul(float64(row))), blockSize, blockSize, row == height-1)
	}
}

func (w *World) pyramid(foot physics.Vec2, height int) {
	for row := range height {
		for i := range height - row {
			place := v(float64(2*i+row+1-height)*0.54, float64(row))
			w.block(foot.Add(place.Mul(blockSize)), blockSize, blockSize, row == height-1)
		}
	}
}

// temple stacks floors of two pillars and a beam.
func (w *World) temple(foot physics.Vec2, floors int) {
	const pillar, beam = 1.6, 0.4
	for range floors {
		w.block(foot.Add(v(-1, 0)), beam, pillar, false)
		w.block(foot.Add(v(1, 0)), beam, pillar, false)
		w.block(foot.Add(v(0, pillar)), 3, beam, false)
		foot.Y += pillar + beam
	}
	w.block(foot, blockSize, blockSize, true)
}

// block adds one that stands on foot.
func (w *World) block(foot physics.Vec2, width, height float64, gold bool) {
	box := tagged(Block, physics.Box(width, height))
	if gold {
		box.Tag = Gold
	}
	box.Density, box.Friction = 1.2, 0.4
	must(w.Space.Add(physics.Body{Pos: foot.Add(v(0, height).Mul(0.5))}, box))
	w.Round.Blocks++
}

// buildMachines adds a wrecking ball on a rope, a seesaw that a spring keeps level, and a lift.
func (w *World) buildMachines() {
	s := &w.Space
	const rope = 13
	hook := v(0, 15)
	wrecker := must(s.Add(physics.Body{Pos: hook.Sub(v(0, rope)), Mass: 6, Damping: 0.1, SpinDamping: 1}, tagged(Wrecker, physics.Circle(1))))
	must(s.AddJoint(physics.Joint{Kind: physics.Distance, AnchorA: hook, B: wrecker, Limited: true, Max: rope}))

	pivot := v(-7.2, 0.2)
	seesaw := must(s.Add(physics.Body{Pos: pivot, Mass: 4}, tagged(Seesaw, physics.Capsule(v(-1.8, 0), v(1.8, 0), 0.16))))
	must(s.AddJoint(physics.Joint{Kind: physics.Hinge, AnchorA: pivot, B: seesaw, Limited: true, Min: -0.7, Max: 0.7, Hertz: 0.8, DampingRatio: 0.4}))

	w.Lift = must(s.Add(physics.Body{Kind: physics.Kinematic, Pos: v(6.8, liftBottom), Vel: v(0, liftSpeed)}, tagged(Lift, physics.Box(2.8, 0.4))))
}

// turnLift sends the lift back from each end of its way.
func (w *World) turnLift() {
	switch lift := w.Space.Bodies.Get(w.Lift); {
	case lift == nil: // a partial step may lack any row
	case lift.Pos.Y >= liftTop:
		lift.Vel.Y = -liftSpeed
	case lift.Pos.Y <= liftBottom:
		lift.Vel.Y = liftSpeed
	}
}

func tagged(tag int32, s physics.Shape) physics.Shape {
	s.Tag = tag
	return s
}

// tagOf returns what a shape is. One that a partial step lacks counts as Rock.
func (w *World) tagOf(shape sim.ID) int32 {
	if s := w.Space.Shapes.Get(shape); s != nil {
		return s.Tag
	}
	return Rock
}
