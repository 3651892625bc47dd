package recipes

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// VehicleGame is seen from above. The first player drives a car, and the others shoot from its back.
var VehicleGame = sim.Game[VehicleWorld, VehicleInput]{Name: "vehicle", Init: initVehicle, Step: stepVehicle}

// VehicleWorld is the state of [VehicleGame].
type VehicleWorld struct {
	Cars    sim.Table[Car]
	Crew    sim.Table[Rider]
	Targets sim.Table[Target]
}

// A Car belongs to its driver, or to the server while it has none.
type Car struct {
	At      fixed.Vec2 `net:"step=0.01,position"`
	Heading fixed.Num  `net:"wrap=360,step=0.1"`
}

// A Rider is a player's body.
type Rider struct {
	At  fixed.Vec2 `net:"step=0.01,position"`
	Car sim.ID     `net:"rides=Cars"`
}

// Carry keeps r in its seat while its car moves and turns.
func (r *Rider) Carry(from, to *Car) {
	r.At = to.At.Add(r.At.Sub(from.At).Rotate(to.Heading - from.Heading))
}

// A Target counts the shots that hit it.
type Target struct {
	At   fixed.Vec2 `net:"position"`
	Hits int
}

// VehicleInput is the input of [VehicleGame].
type VehicleInput struct {
	Throttle, Steer int8      `net:"min=-1,max=1"`
	Aim             fixed.Num `net:"wrap=360,step=0.01,hold"`
	Fire            bool      `net:"press"`
}

// Lengths are in metres, and times in ticks.
const (
	carSpeed     = fixed.One / 4
	carTurn      = 2 * fixed.Degree
	gunnerSeat   = -2 * fixed.One // along the car, from its middle
	targetRadius = fixed.One / 4
)

func initVehicle(w *VehicleWorld, _ *sim.Tick[VehicleWorld, VehicleInput]) {
	w.Cars.Add(Car{})
	w.Targets.Add(Target{At: fixed.V2(30, 0)})
}

func stepVehicle(w *VehicleWorld, t *sim.Tick[VehicleWorld, VehicleInput]) {
	for p := range t.Left() {
		w.Crew.RemoveOwned(p)
		for id := range w.Cars.Owned(p) {
			w.Cars.SetOwner(id, 0)
		}
	}
	for p := range t.Joined() {
		for id, car := range w.Cars.All() {
			w.board(p, id, car)
			break
		}
	}
	for p, in := range t.Inputs() {
		if in.Fire && !t.Partial() {
			w.shoot(t.Seen(p), p, in.Aim)
		}
	}
	for p, in := range t.Inputs() {
		for id, car := range w.Cars.Owned(p) {
			w.drive(id, car, in)
		}
	}
}

func (w *VehicleWorld) board(p sim.Player, id sim.ID, car *Car) {
	seat := gunnerSeat
	if w.Cars.Owner(id) == 0 {
		w.Cars.SetOwner(id, p)
		seat = 0
	}
	w.Crew.AddFor(p, Rider{At: car.At.Add(fixed.Polar(seat, car.Heading)), Car: id})
}

func (w *VehicleWorld) drive(id sim.ID, car *Car, in VehicleInput) {
	before := *car
	car.Heading = (car.Heading + carTurn*fixed.Num(in.Steer)).Mod(360 * fixed.Degree)
	car.At = car.At.Add(fixed.Polar(carSpeed*fixed.Num(in.Throttle), car.Heading))
	for _, r := range w.Crew.All() {
		if r.Car == id {
			r.Carry(&before, car)
		}
	}
}

func (w *VehicleWorld) shoot(seen *VehicleWorld, p sim.Player, aim fixed.Num) {
	for _, gunner := range seen.Crew.Owned(p) { // not w.Crew
		ray := fixed.Ray2{Origin: gunner.At, Dir: fixed.Polar(fixed.One, aim)}
		for id, target := range seen.Targets.All() {
			_, hit := ray.HitCircle(fixed.Circle{Center: target.At, Radius: targetRadius})
			if present := w.Targets.Get(id); hit && present != nil {
				present.Hits++
			}
		}
	}
}
