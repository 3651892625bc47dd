package main

import (
	"math"

	"github.com/entrain/entrain/examples/quarry"
	"github.com/entrain/entrain/physics/physics3d"
)

type vec3 = physics3d.Vec3

// role returns how a client plays, from its own view alone. Four crew the trucks and two ride the lifts.
// Of the rest, about a quarter shoot perfectly, a quarter dig and build, and half are the game's own bots.
func (m *quarryMatch) role(i int) func(*quarryPlayer) quarry.Input {
	play := func(_ *quarryPlayer, _ *quarry.Soldier, bot quarry.Input) quarry.Input { return bot }
	switch {
	case i < 4:
		play = m.crew
	case i < 6:
		play = rideLift
	case i%8 >= 6:
		play = m.shots.marksman
	case i%8 < 2:
		play = m.digs.digger
	}
	return func(p *quarryPlayer) quarry.Input {
		me := p.View().Soldier(p.Player())
		if !me.Alive() {
			delete(m.digs.pending, p.Player())
			return quarry.Input{}
		}
		return play(p, me, quarry.Bot(p.View(), p.Player()))
	}
}

// crew gets into the nearest truck. Its driver waits for a gunner, and then circles the middle of the map.
func (m *quarryMatch) crew(p *quarryPlayer, me *quarry.Soldier, bot quarry.Input) quarry.Input {
	switch truck := p.View().Trucks.Get(me.Truck); {
	case truck == nil:
		for _, k := range p.View().Trucks.All() {
			if k.Team == me.Team && (k.Driver == 0 || k.Gunner == 0) {
				in := walkTo(p, me, k.Body.Pos)
				in.Use = k.Body.Pos.Dist(me.Body.Pos) < quarry.BoardReach-1 && int(p.Tick())%60 == 0
				return in
			}
		}
		return m.shots.marksman(p, me, bot)
	case me.Seat == quarry.Gunner:
		return m.shots.marksman(p, me, quarry.Input{})
	case truck.Gunner == 0 && int(p.Tick())%600 < 300:
		return quarry.Input{}
	case int(p.Tick())%400 < 60: // backs out of whatever stops it
		return quarry.Input{Forward: -1, Right: 1}
	default:
		sin, cos := math.Sincos(p.Tick() / 120)
		yaw, _ := angles(vec3{X: quarry.Width/2 + 25*cos, Z: quarry.Width/2 + 25*sin}.Sub(truck.Body.Pos))
		return quarry.Input{Forward: 1, Right: -math.Remainder(yaw-truck.Heading, 2*math.Pi)}
	}
}

// rideLift walks to the nearest lift, and stays on it.
func rideLift(p *quarryPlayer, me *quarry.Soldier, bot quarry.Input) quarry.Input {
	for _, lift := range p.View().Lifts.All() {
		to := lift.Deck.Center.Sub(me.Body.Pos)
		switch far := math.Hypot(to.X, to.Z); {
		case me.Lift != 0 && far < 1, me.Lift == 0 && far < 2.5 && to.Y > 0.5:
			return quarry.Input{}
		case far < 50:
			return walkTo(p, me, lift.Deck.Center)
		}
	}
	return bot
}

func walkTo(p *quarryPlayer, me *quarry.Soldier, place vec3) quarry.Input {
	yaw, _ := angles(place.Sub(me.Body.Pos))
	stuck := me.Body.Vel.Len() < 2 && int(p.Tick())%30 == 0
	return quarry.Input{Forward: 1, Yaw: yaw, Jump: stuck, Dig: stuck}
}

// angles returns the yaw and pitch that look along a path.
func angles(path vec3) (yaw, pitch float64) {
	return math.Atan2(-path.X, -path.Z), math.Atan2(path.Y, math.Hypot(path.X, path.Z))
}

// firstSolid casts a ray at the blocks and lifts of a view.
func firstSolid(w *quarry.World, from, path vec3) (physics3d.Hit, bool) {
	scene := physics3d.Scene{Voxels: physics3d.Voxels{Grid: w}}
	for _, lift := range w.Lifts.All() {
		scene.Boxes = append(scene.Boxes, lift.Deck)
	}
	return scene.Sweep(physics3d.Ray(from), path)
}
