package physics

import (
	"math"
	"testing"

	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

const skin = physics3d.Skin

// hero adds a character whose Pos is at its feet.
func (r *rig) hero(at Vec2) sim.ID {
	return r.add(Body{Kind: Character, Pos: at, Mass: 70, StepHeight: 0.35}, Capsule(V(0, 0.3), V(0, 1.5), 0.3))
}

func (r *rig) walk(id sim.ID, speed, seconds float64) {
	r.run(seconds, func() { r.body(id).Vel.X = speed })
}

func TestACharacterWalksOverSeamsAndSleeps(t *testing.T) {
	r := newRig(t)
	r.ok(r.AddGround(Chain(level(0.23, 30)...)...))
	hero := r.hero(V(0, 1))
	r.run(1, nil)
	r.run(3, func() {
		r.body(hero).Vel.X = 4
		if !r.body(hero).Grounded || r.Contacts.Len() == 0 {
			t.Fatalf("it is off the ground at %v", r.body(hero).Pos)
		}
	})
	r.at("the hero", r.body(hero).Pos, V(12, skin), 0.001)
	r.walk(hero, 0, 1)
	if !r.body(hero).Asleep {
		t.Error("it does not sleep")
	}
}

func TestACharacterClimbsLowStepsAndGentleSlopesOnly(t *testing.T) {
	slope := func(degrees float64) []Shape {
		return Chain(V(1, 0), V(1+2/math.Tan(degrees*math.Pi/180), 2), V(50, 2))
	}
	var stairs []Shape
	for i := range 5 {
		stairs = append(stairs, Box(80, 0.3).At(V(41+0.4*float64(i), 0.15+0.3*float64(i)), 0))
	}
	for name, c := range map[string]struct {
		ground []Shape
		height float64
	}{
		"stairs": {stairs, 1.5}, "a ledge": {[]Shape{Box(80, 0.45).At(V(41, 0.225), 0)}, 0},
		"45°": {slope(45), 2}, "55°": {slope(55), 0},
	} {
		r := newRig(t)
		r.floor()
		r.ok(r.AddGround(c.ground...))
		hero := r.hero(V(0, skin))
		r.walk(hero, 3, 3)
		r.near(name+": the height", r.body(hero).Pos.Y, c.height+skin, 0.002)
		r.run(4, func() {
			r.body(hero).Vel.X = -3
			if !r.body(hero).Grounded {
				t.Fatalf("%s: on the way down it is in the air at %v", name, r.body(hero).Pos)
			}
		})
		r.near(name+": the height back down", r.body(hero).Pos.Y, skin, 0.002)
	}
}

func TestACharacterJumpsSlidesAlongAWallAndLandsOnALedgeFromBelow(t *testing.T) {
	r := newRig(t)
	r.floor()
	r.ok(r.AddGround(append(Chain(V(-5, 2.5), V(1, 2.5)), Box(2, 40).At(V(2, 0), 0))...))
	hero := r.hero(V(0, skin))
	r.walk(hero, 2, 1)
	r.do(func() { r.body(hero).Vel.Y = 9 })
	var peak float64
	r.run(2, func() { r.body(hero).Vel.X, peak = 2, max(peak, r.body(hero).Pos.Y) })
	r.near("the peak", peak, 81.0/2/gravity, 0.1)
	r.at("the hero", r.body(hero).Pos, V(0.7-skin, 2.5+skin), 0.002)
}

func TestACharacterKeepsItsSpotOnWhatMoves(t *testing.T) {
	for name, deck := range map[string]Body{
		"a lift": {Kind: Kinematic, Vel: V(3, 2)}, "a lift going down": {Kind: Kinematic, Vel: V(-1, -2)},
		"a deck that tilts": {Kind: Kinematic, Spin: 0.05}, "a sled": {Vel: V(3, 0), Mass: 200},
	} {
		r := newRig(t)
		if deck.Kind == Dynamic {
			r.ok(r.AddGround(Box(200, 1).At(V(0, -1), 0)))
		}
		id := r.add(deck, slippery(Box(10, 1)))
		hero := r.hero(V(2, 0.5+skin))
		r.walk(hero, 0, 1)
		spot := r.body(id).Local(r.body(hero).Pos)
		r.walk(hero, 0, 4)
		r.at(name+": the spot", r.body(id).Local(r.body(hero).Pos), spot, 0.02)
		if b := r.body(hero); !b.Grounded || b.Ground != id {
			t.Errorf("%s: it stands on %d", name, b.Ground)
		}
	}
}

func TestACharacterPushesCratesAndWeighsOnASeesaw(t *testing.T) {
	r := newRig(t)
	r.floor()
	crate := r.add(Body{Pos: V(1.5, 0.5), Mass: 20}, Box(1.5, 1))
	pusher := r.hero(V(0, skin))
	plank := r.add(Body{Pos: V(-20, 1), Mass: 50}, Box(8, 0.2))
	r.join(Joint{B: plank, AnchorA: V(-20, 1)})
	rider := r.hero(V(-18, 1.1+skin))
	r.walk(pusher, 2, 4)
	r.near("the crate's speed", r.body(crate).Vel.X, 2, 0.1)
	r.near("the gap to the crate", r.body(crate).Pos.X-r.body(pusher).Pos.X, 1.05+skin, 0.02)
	r.near("the plank's angle", r.body(plank).Angle, -math.Asin(0.9/4), 0.01)
	if r.body(rider).Ground != plank {
		t.Errorf("the rider stands on %d", r.body(rider).Ground)
	}
	r.walk(rider, -1, 4)
	r.run(2, func() { r.body(rider).Vel.X = 0 })
	r.near("the plank's angle after the walk", r.body(plank).Angle, math.Asin(0.9/4), 0.01)
}

func TestAHeavyBallCarriesACharacterAlongAndCharactersBlockEachOther(t *testing.T) {
	r := newRig(t)
	r.floor()
	hero := r.hero(V(0, skin))
	r.add(Body{Pos: V(-3, 0.9), Vel: V(8, 0), Mass: 210}, slippery(Circle(0.9)))
	left, right := r.hero(V(-22, skin)), r.hero(V(-18, skin))
	r.run(2, func() { r.body(left).Vel.X, r.body(right).Vel.X = 3, -3 })
	r.near("the hero's speed", r.body(hero).Vel.X, 8*210.0/280, 0.1)
	r.near("the distance between the two", r.body(right).Pos.X-r.body(left).Pos.X, 0.6+skin, 0.02)
	r.near("where they meet", r.body(right).Pos.X+r.body(left).Pos.X, -40, 0.2)
}

func TestACharacterThatWalksUpAPlankOnlyWeighsOnIt(t *testing.T) {
	r := newRig(t)
	plank := r.add(Body{Angle: 0.4, Mass: 700, Weightless: true}, Box(40, 0.2))
	r.join(Joint{Kind: Slider, B: plank, Axis: V(0, 1), Hertz: 1, DampingRatio: 1})
	hero := r.hero(V(0, 0.2))
	r.walk(hero, 4, 3)
	// Without friction it presses along the normal.
	load := 70 * gravity * math.Pow(math.Cos(0.4), 2)
	r.near("how far the spring gives", -r.body(plank).Pos.Y, load/(700*4*math.Pi*math.Pi), 0.005)
}
