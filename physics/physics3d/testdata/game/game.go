// Package game is a small shooter on voxels with a lift. The tests play it, and docs/physics3d.md quotes it.
package game

import (
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// Game is the rules.
var Game = sim.Game[World, Input]{Name: "physics3d", Init: start, Step: step, Sight: sight}

// World is the state.
type World struct {
	Chunks   sim.Table[Chunk]
	Lifts    sim.Table[Lift] `net:"predict"`
	Players  sim.Table[Player]
	Grenades sim.Table[Grenade]
	scene    sim.Scratch[physics3d.Scene]
}

// A Chunk is 8 by 8 columns of 8 cells, with a bit for each cell.
type Chunk struct {
	Center  physics3d.Vec3 `net:"position"`
	Columns [8][8]uint8
}

// A Lift goes up and down, and turns.
type Lift struct{ Box physics3d.Box }

// A Player is a character.
type Player struct {
	Body      physics3d.Mover
	On        sim.ID `net:"rides=Lifts"`
	Headshots int
}

// A Grenade bounces.
type Grenade struct {
	Pos physics3d.Vec3 `net:"position"`
	Vel physics3d.Vec3
}

// Input is what a player wants.
type Input struct {
	X, Z               float64 `net:"min=-1,max=1,step=0.01"`
	Yaw, Pitch         float64 `net:"min=-4,max=4,step=0.001,hold"`
	Jump, Shoot, Throw bool    `net:"press"`
}

const (
	side    = 4 // of the map, in chunks
	gravity = 20
)

// Carry turns a rider with its lift in the view.
func (p *Player) Carry(from, to *Lift) {
	spot := from.Box.Rot.Inverse().Rotate(p.Body.Pos.Sub(from.Box.Center))
	p.Body.Pos = to.Box.Center.Add(to.Box.Rot.Rotate(spot))
}

// Solid makes the world a physics3d.Grid.
func (w *World) Solid(c physics3d.Cell) bool {
	column := w.column(c)
	return column != nil && *column>>c.Y&1 != 0
}

// column returns nil outside the map, and for a chunk that a client does not have.
func (w *World) column(c physics3d.Cell) *uint8 {
	if c.X < 0 || c.X >= 8*side || c.Y < 0 || c.Y >= 8 || c.Z < 0 || c.Z >= 8*side {
		return nil
	}
	chunk := w.Chunks.Get(sim.ID(1 + c.X/8 + c.Z/8*side))
	if chunk == nil {
		return nil
	}
	return &chunk.Columns[c.X%8][c.Z%8]
}

func start(w *World, _ *sim.Tick[World, Input]) {
	var ground Chunk
	for i := range 64 {
		ground.Columns[i/8][i%8] = 1
	}
	for i := range side * side {
		ground.Center = physics3d.Vec3{X: float64(i%side*8 + 4), Y: 4, Z: float64(i/side*8 + 4)}
		w.Chunks.Add(ground)
	}
	w.Lifts.Add(Lift{physics3d.Box{Center: physics3d.Vec3{X: 8, Y: 1, Z: 8}, Half: physics3d.Vec3{X: 3, Y: 0.1, Z: 3}}})
}

func sight(w *World, p sim.Player) sim.Sight {
	for _, player := range w.Players.Owned(p) {
		return sim.Sight{X: player.Body.Pos.X, Y: player.Body.Pos.Y, Z: player.Body.Pos.Z, Radius: 20}
	}
	return sim.Sight{}
}

func step(w *World, t *sim.Tick[World, Input]) {
	dt := 1 / float64(t.Rate())
	for p := range t.Joined() {
		at := physics3d.Vec3{X: 10, Y: 6, Z: float64(8 + 6*w.Players.Len())}
		w.Players.AddFor(p, Player{Body: physics3d.Mover{Pos: at, Radius: 0.4, Height: 1.8, StepHeight: 0.5}})
	}
	for p := range t.Left() {
		w.Players.RemoveOwned(p)
	}
	for p, in := range t.Inputs() {
		for _, player := range w.Players.Owned(p) {
			eye, ahead := player.head().A, physics3d.YawPitch(in.Yaw, in.Pitch).Rotate(physics3d.Vec3{Z: -1})
			if in.Shoot && !t.Partial() {
				w.shoot(t.Seen(p), p, player, ahead.Mul(100))
			}
			if in.Throw {
				w.Grenades.AddFor(p, Grenade{Pos: eye, Vel: ahead.Mul(5)})
			}
		}
	}

	scene := w.scene.Get()
	scene.Reset()
	scene.Voxels.Grid = w
	for id, lift := range w.Lifts.All() {
		center, rot := liftAt(t.Number())
		lift.Box.ID = id
		lift.Box.MoveTo(center, rot, dt)
		scene.Boxes = append(scene.Boxes, lift.Box)
	}
	for p, in := range t.Inputs() {
		for id, player := range w.Players.Owned(p) {
			body := &player.Body
			if body.Grounded {
				body.Vel = physics3d.Vec3{X: in.X, Z: in.Z}.Limit(1).Mul(5)
				if in.Jump {
					body.Vel.Y = 7
				}
			}
			body.Vel.Y -= float64(gravity * dt)
			if err := body.Move(scene, dt); err != nil {
				w.Players.Remove(id)
			}
			player.On = body.Ground
		}
	}
	for _, g := range w.Grenades.All() {
		g.fly(scene, dt)
	}
}

// liftAt rises for a second, and then sinks for one.
func liftAt(tick uint64) (physics3d.Vec3, physics3d.Quat) {
	height := float64(min(tick%120, 120-tick%120)) / 15
	return physics3d.Vec3{X: 8, Y: 1 + height, Z: 8}, physics3d.YawPitch(float64(tick)/60, 0)
}

func (p *Player) head() physics3d.Capsule { return physics3d.Sphere(p.Body.Capsule().B, 0.25) }

func (w *World) shoot(seen *World, p sim.Player, shooter *Player, shot physics3d.Vec3) {
	scene := w.scene.Get()
	scene.Reset()
	scene.Voxels.Grid = w
	for id, other := range seen.Players.All() {
		if seen.Players.Owner(id) != p {
			scene.Capsules = append(scene.Capsules, physics3d.CapsuleCollider{Shape: other.head(), ID: id})
		}
	}
	switch hit, ok := scene.Sweep(physics3d.Ray(shooter.head().A), shot); {
	case hit.Voxel:
		*w.column(hit.Cell) &^= 1 << hit.Cell.Y
	case ok:
		shooter.Headshots++
	}
}

func (g *Grenade) fly(scene *physics3d.Scene, dt float64) {
	const radius, bounce, grip = 0.1, 0.5, 0.2
	if hit, ok := scene.Overlap(physics3d.Sphere(g.Pos, radius)); ok { // a lift has moved into it
		g.Pos = g.Pos.Add(hit.Normal.Mul(hit.Depth))
	}
	g.Vel.Y -= float64(gravity * dt)
	move := g.Vel.Mul(dt)
	hit, ok := scene.Sweep(physics3d.Sphere(g.Pos, radius), move)
	if !ok {
		g.Pos = g.Pos.Add(move)
		return
	}
	g.Pos = g.Pos.Add(move.Mul(hit.Fraction))
	into := hit.Normal.Mul(g.Vel.Dot(hit.Normal))
	g.Vel = g.Vel.Sub(into).Mul(1 - grip).Sub(into.Mul(bounce))
	if g.Vel.Len() < 0.3 { // at rest it costs no bytes
		g.Vel = physics3d.Vec3{}
	}
}
