package quarry

import (
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// The size of a soldier, and its health when new.
const (
	EyeHeight  = 1.6
	HeadRadius = 0.28
	MaxHealth  = 100

	bodyRadius = 0.4
	runSpeed   = 7
	jumpSpeed  = 10.6 // clears two blocks; one is a step
)

// A Soldier is a player's body. While dead it waits at its base, unseen, so that
// the chunks around the base have arrived by the time that it stands up.
type Soldier struct {
	Body  physics3d.Mover `net:"step=0.005"`
	Yaw   float64         `net:"wrap=6.2832,step=0.005"`
	Pitch float64         `net:"step=0.005"`
	Team  Team
	// Health is 0 while it is dead, which lasts for Respawn more ticks.
	Health  int `net:"min=0,max=100"`
	Respawn int `net:"server"`

	Lift  sim.ID `net:"rides=Lifts"`
	Truck sim.ID `net:"rides=Trucks"`
	Seat  Seat

	// Busy and Restock count the ticks until it can use its hands, and throw, again.
	Busy, Restock int `net:"owner"`

	moved    physics3d.Vec3 `net:"server"` // on foot, in the last tick
	wounds   int            `net:"server"` // the damage of this tick
	killer   sim.Player     `net:"server"` // who hurt it last
	headshot bool           `net:"server"`
}

// Soldier returns p's soldier, or nil if it has none.
func (w *World) Soldier(p sim.Player) *Soldier { return owned(&w.Soldiers, p) }

// Alive reports whether s is there, and alive.
func (s *Soldier) Alive() bool { return s != nil && s.Health > 0 }

// Eye returns where the camera is, and where shots start.
func (s *Soldier) Eye() physics3d.Vec3 { return s.Body.Pos.Add(vec{Y: EyeHeight}) }

func (s *Soldier) ahead() vec { return physics3d.YawPitch(s.Yaw, s.Pitch).Rotate(vec{Z: -1}) }

func (s *Soldier) move(w *World, scene *physics3d.Scene, in Input) {
	s.Busy, s.Restock = max(s.Busy-1, 0), max(s.Restock-1, 0)
	if truck := w.Trucks.Get(s.Truck); truck != nil {
		s.Body.Pos, s.moved = truck.SeatAt(s.Seat), vec{}
		return
	}
	run := physics3d.YawPitch(in.Yaw, 0).Rotate(vec{X: in.Right, Z: -in.Forward}).Limit(1).Mul(runSpeed)
	s.Body.Vel.X, s.Body.Vel.Z = run.X, run.Z
	if in.Jump && s.Body.Grounded {
		s.Body.Vel.Y = jumpSpeed
	}
	from := s.Body.Pos
	advance(&s.Body, scene)
	s.Lift, s.moved = s.Body.Ground, s.Body.Pos.Sub(from)
}

// advance moves a body for a tick, under gravity.
func advance(body *physics3d.Mover, scene *physics3d.Scene) {
	body.Vel.Y -= gravity * dt
	if err := body.Move(scene, dt); err != nil {
		panic(err) // only a body of an impossible size or speed gives one
	}
}

// sendHome puts a new soldier, still dead, in the place of p's.
func (w *World) sendHome(t *tick, p sim.Player, wait int) {
	w.alight(p)
	for id, s := range w.Soldiers.Owned(p) {
		r := t.Rand()
		at := w.ground(baseX[s.Team]-4+int32(r.IntN(9)), Width/2+int32((6+r.IntN(40))*(1-2*r.IntN(2))))
		*s = Soldier{Team: s.Team, Respawn: wait, Body: physics3d.Mover{Pos: at, Radius: bodyRadius, Height: 1.85, StepHeight: 1.05}}
		w.Soldiers.Teleport(id)
	}
}
