package recipes_test

import (
	"math"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/recipes"
	"github.com/entrain/entrain/gametest"
)

type vehicleMatch = gametest.Match[recipes.VehicleWorld, recipes.VehicleInput]

// circling joins a driver and a gunner, and has the car go round at 15 m/s.
func circling(m *vehicleMatch) (driver, gunner *gametest.Peer[recipes.VehicleWorld, recipes.VehicleInput]) {
	driver, gunner = join(m, entrain.ClientConfig{}), join(m, entrain.ClientConfig{})
	driver.SetInput(recipes.VehicleInput{Throttle: 1, Steer: 1})
	m.Run(time.Second, nil) // the gunner's client has to learn of that input
	return driver, gunner
}

// fromSeat returns how far a gunner is from its seat, which is 2 m behind the car's middle.
func fromSeat(gunner recipes.Rider, car recipes.Car) float64 {
	x, y := gunner.At.Sub(car.At).Floats()
	sin, cos := math.Sincos(car.Heading.Float() * math.Pi / 180)
	return math.Hypot(x+2*cos, y+2*sin)
}

func TestAGunnerStaysInItsSeatOnEveryScreen(t *testing.T) {
	inModes(t, recipes.VehicleGame, everyMode, func(t *testing.T, m *vehicleMatch) {
		driver, gunner := circling(m)
		var worst, furthest float64
		m.Run(3*time.Second, func() { // one circle, at 2° a tick
			for _, view := range []*recipes.VehicleWorld{driver.View(), gunner.View()} {
				car := first(t, view.Cars.All())
				worst = max(worst, fromSeat(first(t, view.Crew.Owned(gunner.Player())), car))
				furthest = max(furthest, car.At.Len().Float())
			}
		})
		// Two places are rounded to 0.01, and the heading to 0.1°. The circle is 45 m round, so 14 m across.
		if worst > 0.02 || furthest < 14 {
			t.Errorf("the gunner is drawn up to %.3f m from its seat, in a car that went %.0f m", worst, furthest)
		}
	})
}

func TestAGunnerHitsWhatItAimsAt(t *testing.T) {
	modes := []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Rollback} // Lockstep has no lag compensation
	inModes(t, recipes.VehicleGame, modes, func(t *testing.T, m *vehicleMatch) {
		_, gunner := circling(m)
		const shots = 30
		frame := 0
		m.Run(6*time.Second, func() {
			frame++
			view := gunner.View()
			aim := aimAt(first(t, view.Crew.Owned(gunner.Player())).At, first(t, view.Targets.All()).At)
			gunner.SetInput(recipes.VehicleInput{Aim: aim, Fire: frame%10 == 0 && frame <= 10*shots})
		})
		m.Server().Read(func(w *recipes.VehicleWorld, _ uint64) {
			if hits := first(t, w.Targets.All()).Hits; hits != shots {
				t.Errorf("%d of %d shots hit", hits, shots)
			}
		})
	})
}

func TestAGunnerStaysSeatedAndHitsWhenTheDriverChangesTheSteering(t *testing.T) {
	inModes(t, recipes.VehicleGame, []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Rollback}, func(t *testing.T, m *vehicleMatch) {
		driver, gunner := circling(m)
		frame, worst := 0, 0.0
		m.Run(11*time.Second, func() {
			driver.SetInput(recipes.VehicleInput{Throttle: 1, Steer: []int8{1, 1, -1, 1, 0}[frame/30%5]})
			frame++
			view := gunner.View()
			car, me := first(t, view.Cars.All()), first(t, view.Crew.Owned(gunner.Player()))
			worst = max(worst, fromSeat(me, car))
			gunner.SetInput(recipes.VehicleInput{Aim: aimAt(me.At, first(t, view.Targets.All()).At), Fire: frame%3 == 0 && frame <= 600})
		})
		m.Server().Read(func(w *recipes.VehicleWorld, _ uint64) {
			hits := first(t, w.Targets.All()).Hits
			if worst > 0.02 || hits != 200 && gunner.Mode() != entrain.Rollback {
				t.Errorf("the gunner is drawn up to %.3f m from its seat, and %d of 200 shots hit", worst, hits)
			}
		})
	})
}
