package scenarios

import (
	"math"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// A ball game on a line. Everyone predicts the ball, the cars that hit it and the
// clock. A trolley rolls by, which its owner and its passenger predict.
type (
	pitch struct {
		Ball     sim.Table[body] `net:"predict"`
		Cars     sim.Table[body] `net:"predict"`
		Trolleys sim.Table[trolley]
		Clock    int `net:"predict"`
		Goals    int
	}
	body struct {
		X, V float64 `net:"step=0.01"`
	}
	trolley struct {
		X         float64 `net:"step=0.01"`
		Passenger sim.Player
	}
	handOver struct{ Owner, Passenger sim.Player }
	goal     struct{}
)

func (r *trolley) PredictedBy(_ *pitch, p sim.Player) bool { return r.Passenger == p }

var football = sim.Game[pitch, input]{
	Name: "football", Events: []any{goal{}}, AdminCommands: []any{handOver{}},
	Init: func(w *pitch, _ *sim.Tick[pitch, input]) {
		w.Ball.Add(body{X: 30})
		w.Trolleys.Add(trolley{})
	},
	Step: func(w *pitch, t *sim.Tick[pitch, input]) {
		w.Clock++
		for p := range t.Joined() {
			w.Cars.AddFor(p, body{X: -100 * float64(p-1)})
		}
		for p, in := range t.Inputs() {
			for _, car := range w.Cars.Owned(p) {
				car.X += float64(in.DX)
				for _, ball := range w.Ball.All() {
					if math.Abs(ball.X-car.X) < 1 {
						ball.V = 3 * float64(in.DX)
					}
				}
			}
		}
		for id, ball := range w.Ball.All() {
			ball.X, ball.V = ball.X+ball.V, ball.V*0.97
			if ball.X > 200 {
				*ball, w.Goals = body{X: 1000}, w.Goals+1
				w.Ball.Remove(id)
				t.Announce(0, goal{})
			}
		}
		for id, r := range w.Trolleys.All() {
			r.X++
			for _, c := range t.Commands() {
				w.Trolleys.SetOwner(id, c.(handOver).Owner)
				r.Passenger = c.(handOver).Passenger
			}
		}
	},
}

func TestEveryonePredictsTheBallAndTheCarsThatHitIt(t *testing.T) {
	link := netsim.Link{RTT: 200 * ms}
	m, p := startGame(t, football, entrain.ServerConfig{}, link, link)
	kicker, other := p[0].Stats().Corrections, p[1].Stats().Corrections
	kicker++ // for the other's car, which it could not know would join
	p[0].SetInput(input{DX: 1})
	goals := 0
	m.Run(5*second, func() {
		for _, q := range p {
			goals += count(q.Events())
			within(t, "the clock, less the view's tick", float64(q.View().Clock)-q.Tick(), 0, 1)
			if car, ball := first(q.View().Cars.Owned(p[0].Player())), first(q.View().Ball.All()); q.View().Ball.Len() > 0 && car.X > ball.X {
				t.Fatalf("the car is drawn at %v, through the ball at %v", car.X, ball.X)
			}
		}
	})
	within(t, "the kicker's corrections", p[0].Stats().Corrections, 0, kicker)
	equal(t, "the other's corrections, for one change of input", p[1].Stats().Corrections, other+1)
	equal(t, "goals heard", goals, 2)
	equal(t, "goals shown", p[1].View().Goals, 1)
}

func TestARowThatIsHandedOverOnlySlowsOrHastensALittle(t *testing.T) {
	link := netsim.Link{RTT: 200 * ms}
	m, p := startGame(t, football, entrain.ServerConfig{}, link, link)
	x := func(i int) float64 { return first(p[i].View().Trolleys.All()).X }
	last := [2]float64{x(0), x(1)}
	for _, c := range []handOver{{Owner: 1}, {Owner: 2}, {Owner: 2, Passenger: 1}, {Passenger: 2}, {}} {
		if err := m.Server().Send(c); err != nil {
			t.Fatal(err)
		}
		m.Run(2*second, func() {
			for i := range last {
				// A jump would be the 17 ticks between the two times that rows are drawn at.
				within(t, "a frame's move", x(i)-last[i], 0.68, 1.32)
				last[i] = x(i)
			}
		})
		for i, q := range p {
			predicted := c.Owner == q.Player() || c.Passenger == q.Player()
			equal(t, "whether it is drawn at the local player's time", math.Abs(x(i)-q.Tick()) < 0.01, predicted)
		}
	}
}
