package scenarios

import (
	"bytes"
	"math"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/sim"
)

// On the siding, so much gravel lies between the tables of carts and of their loads that the two go in different packets.
type (
	siding struct {
		HideLoads, HideCarts bool

		Carts  sim.Table[cart]
		Hoists sim.Table[cart] `net:"predict"`
		Gravel sim.Table[[8]uint32]
		Loads  sim.Table[load]
	}
	cart struct {
		X float64 `net:"step=0.001,position"`
	}
	clank struct{}
	load  struct {
		X     float64 `net:"step=0.001,position"`
		Cart  sim.ID  `net:"rides=Carts"`
		Hoist sim.ID  `net:"rides=Hoists"`
	}
)

func (cart) VisibleTo(w *siding, _ sim.Player) bool { return !w.HideCarts }
func (load) VisibleTo(w *siding, _ sim.Player) bool { return !w.HideLoads }

// shunt rests for a second and a half, long enough for a row to fall asleep, and then jerks along for one.
func shunt(tick uint64) float64 {
	moving := float64(tick/150*60 + max(tick%150, 90) - 90)
	return moving/5 + math.Floor(moving/20)
}

var sidingGame = sim.Game[siding, struct{}]{
	Name: "siding", Events: []any{clank{}},
	Init: func(w *siding, _ *sim.Tick[siding, struct{}]) {
		w.Loads.Add(load{Cart: w.Carts.Add(cart{})})
		w.Loads.Add(load{Hoist: w.Hoists.Add(cart{})})
		for range 50 {
			w.Gravel.Add([8]uint32{})
		}
	},
	Step: func(w *siding, t *sim.Tick[siding, struct{}]) {
		x := shunt(t.Number())
		t.Emit(0, clank{}) // after an event, a view takes from the next snapshot what does not blend
		for _, table := range []*sim.Table[cart]{&w.Carts, &w.Hoists} {
			for _, c := range table.All() {
				c.X = x
			}
		}
		for _, l := range w.Loads.All() {
			l.X = x
		}
		for _, stones := range w.Gravel.All() {
			for i := range stones {
				stones[i] = uint32(t.Rand().Uint64())
			}
		}
	},
}

func TestARiderStaysOnItsCarrierWhenOnlyOneOfTheirPacketsComes(t *testing.T) {
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed} {
		m, p := startGame(t, sidingGame, entrain.ServerConfig{Mode: mode}, rough, rough, rough)
		p = append(p, m.Join(rough, viewer))
		m.Run(2*second, nil)
		before, worst := p[0].Stats(), 0.0
		m.Run(40*second, func() {
			for _, screen := range p {
				w := screen.View()
				worst = max(worst, math.Abs(w.Loads.Get(1).X-w.Carts.Get(1).X), math.Abs(w.Loads.Get(2).X-w.Hoists.Get(1).X))
			}
		})
		after := p[0].Stats()
		within(t, "packets for a snapshot", float64(after.PacketsIn-before.PacketsIn)/float64(after.Snapshots-before.Snapshots), 1.8, 4)
		within(t, "the worst slip under "+mode.String(), worst, 0, 0.02)
	}
}

func TestARiderIsOnAPredictedCarrierThatComesIntoSightJustAfterIt(t *testing.T) {
	g := sidingGame
	g.Step = func(w *siding, t *sim.Tick[siding, struct{}]) {
		sidingGame.Step(w, t)
		w.HideLoads, w.HideCarts = t.Number()%150 < 105, t.Number()%150 < 108
	}
	m, p := startGame(t, g, entrain.ServerConfig{}, rough)
	frames, worst, alone := 0, 0.0, false
	m.Run(200*second, func() {
		load, hoist := p[0].View().Loads.Get(2), p[0].View().Hoists.Get(1)
		alone = load != nil && (alone || hoist == nil) // one that was drawn without its carrier fades onto it
		if load != nil && !alone {
			frames, worst = frames+1, max(worst, math.Abs(load.X-hoist.X))
		}
	})
	within(t, "frames with both", float64(frames), 1500, 4000)
	within(t, "the worst slip", worst, 0, 0.02)
}

func TestARiderStaysOnItsCarrierUntilItTeleports(t *testing.T) {
	g := sidingGame
	g.Step = func(w *siding, t *sim.Tick[siding, struct{}]) {
		sidingGame.Step(w, t)
		if t.Number()%10 == 0 {
			w.Loads.Teleport(1)
		}
	}
	m, p := startGame(t, g, entrain.ServerConfig{}, clean)
	worst := 0.0
	m.Run(5*second, func() { worst = max(worst, math.Abs(p[0].View().Loads.Get(1).X-p[0].View().Carts.Get(1).X)) })
	within(t, "the worst slip", worst, 0, 0.02)
}

func TestSeenHasARiderOnItsCarrierAsEitherBeginsOrEnds(t *testing.T) {
	type (
		truck struct {
			X float64 `net:"position"`
		}
		crate struct {
			X  float64 `net:"position"`
			On sim.ID  `net:"rides=Trucks"`
		}
		dock struct {
			Truck, Crate sim.ID
			Trucks       sim.Table[truck]
			Crates       sim.Table[crate]
		}
		trigger struct {
			Fire bool `net:"press"`
		}
	)
	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed} {
		rewinds, worst := 0, 0.0
		g := sim.Game[dock, trigger]{Name: "dock", Step: func(w *dock, t *sim.Tick[dock, trigger]) {
			if t.Partial() {
				return
			}
			n := t.Number()
			if n%41 == 1 {
				w.Trucks.Remove(w.Truck)
				w.Truck = w.Trucks.Add(truck{})
			}
			if n%17 == 1 {
				w.Crates.Remove(w.Crate)
				w.Crate = w.Crates.Add(crate{})
			}
			x := float64(n + n*n%23) // no straight line, so a row that is extrapolated goes astray
			*w.Trucks.Get(w.Truck), *w.Crates.Get(w.Crate) = truck{x}, crate{x, w.Truck}
			for p := range t.Inputs() {
				seen := t.Seen(p)
				for _, c := range seen.Crates.All() {
					if under := seen.Trucks.Get(c.On); under != nil && under.X != x {
						rewinds, worst = rewinds+1, max(worst, math.Abs(c.X-under.X))
					}
				}
			}
		}}
		var file bytes.Buffer
		m, p := startGame(t, g, entrain.ServerConfig{Mode: mode, Record: &file}, clean)
		m.Run(20*second, func() { p[0].SetInput(trigger{Fire: true}) })
		within(t, "crates seen in the past", float64(rewinds), 1000, 1500)
		within(t, "the worst slip under "+mode.String(), worst, 0, 0.001)
		verify(t, m, g, &file)
	}
}
