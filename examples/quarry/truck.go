package quarry

import (
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// A Truck belongs to its driver, who so predicts it. It goes back to the server only once it has
// rolled to a stop: a change of owner moves it to the other time on its gunner's screen.
type Truck struct {
	Body    physics3d.Mover `net:"step=0.005"`
	Heading float64         `net:"wrap=6.2832,step=0.001"`
	Speed   float64         `net:"step=0.1"`
	Team    Team
	// Driver and Gunner are 0 while the seat is free.
	Driver, Gunner sim.Player
}

// A Seat is a soldier's place in a truck.
type Seat uint8

// The seats.
const (
	OnFoot Seat = iota
	Driver
	Gunner
)

// BoardReach is how near a soldier must be to get into a truck.
const BoardReach = 4

const (
	seatTicks  = TickRate
	truckSpeed = 14
	truckTurn  = 1.8 // radians a second, at full speed
)

var seats = [...]vec{Driver: {Y: 0.45, Z: -0.3}, Gunner: {Y: 1.1, Z: 1}}

// SeatAt returns where the feet of a soldier in a seat are.
func (k *Truck) SeatAt(seat Seat) physics3d.Vec3 {
	return k.Body.Pos.Add(physics3d.YawPitch(k.Heading, 0).Rotate(seats[seat]))
}

// Carry keeps a soldier in its seat in the view, where its truck may be drawn at another time.
func (s *Soldier) Carry(from, to *Truck) {
	s.Body.Pos = s.Body.Pos.Add(to.SeatAt(s.Seat).Sub(from.SeatAt(s.Seat)))
}

func (w *World) parkTruck(team Team) {
	at := w.ground(baseX[team], Width/2+8).Add(vec{Y: 2})
	w.Trucks.Add(Truck{Team: team, Heading: team.facing(), Body: physics3d.Mover{Pos: at, Radius: 1.2, Height: 2.8, StepHeight: 1.1}})
}

func driveTrucks(w *World, scene *physics3d.Scene, p sim.Player, in Input) {
	for id, k := range w.Trucks.Owned(p) {
		var throttle, steer float64
		if k.Driver == p {
			throttle, steer = in.Forward, in.Right
		}
		if k.Driver == 0 && k.Speed == 0 {
			w.Trucks.SetOwner(id, 0)
		}
		const pickup = 12 * dt
		k.Speed += min(max(float64(throttle*truckSpeed)-k.Speed, -pickup), pickup)
		k.Heading -= float64(steer * k.Speed * (truckTurn * dt / truckSpeed))
		along := physics3d.YawPitch(k.Heading, 0).Rotate(vec{Z: -k.Speed})
		k.Body.Vel.X, k.Body.Vel.Z = along.X, along.Z
		advance(&k.Body, scene)
	}
}

// changeSeat gets p into a truck or out of one. That is a jump, which no view should fade. Shots
// miss a row that has just jumped, so it takes a moment before p can do it again, or shoot.
func (w *World) changeSeat(p sim.Player) {
	for id, s := range w.Soldiers.Owned(p) {
		was := s.Seat
		if was == OnFoot {
			w.board(p)
		} else {
			w.alight(p)
		}
		if s.Seat != was {
			s.Busy = seatTicks
			w.Soldiers.Teleport(id)
		}
	}
}

// board puts p in the first free seat of a truck within reach, unless the enemy has the other.
func (w *World) board(p sim.Player) {
	s := w.Soldier(p)
	for id, k := range w.Trucks.All() {
		empty := k.Driver == 0 && k.Gunner == 0
		switch {
		case k.Body.Pos.Dist(s.Body.Pos) > BoardReach, !empty && k.Team != s.Team:
			continue
		case k.Driver == 0:
			k.Driver, s.Seat = p, Driver
			w.Trucks.SetOwner(id, p)
		case k.Gunner == 0:
			k.Gunner, s.Seat = p, Gunner
		default:
			continue
		}
		k.Team, s.Truck, s.Lift = s.Team, id, 0
		s.Body.Pos, s.Body.Vel, s.Body.Grounded = k.SeatAt(s.Seat), vec{}, false
		return
	}
}

// alight takes p out of its truck, if it is in one.
func (w *World) alight(p sim.Player) {
	s := w.Soldier(p)
	if k := w.Trucks.Get(s.Truck); k != nil && s.Seat == Driver {
		k.Driver = 0
	} else if k != nil {
		k.Gunner = 0
	}
	s.Truck, s.Seat = 0, OnFoot
}
