package physics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/sim"
)

// clutter adds shapes as ground, and as bodies that are asleep and awake.
func (r *rig) clutter(rng *rand.Rand, n int) {
	for i := range n {
		pos, angle := randomPoint(rng), 7*rng.Float64()
		if i%3 == 0 {
			r.ok(r.AddGround(randomShape(rng).At(pos, angle)))
		} else {
			r.add(Body{Kind: Kinematic, Pos: pos, Angle: angle, Asleep: i%3 == 1, Spin: float64(i%3 - 1)}, randomShape(rng), randomShape(rng).At(V(1, 0), 0))
		}
	}
}

func randomPoint(rng *rand.Rand) Vec2 { return V(rng.Float64()-0.5, rng.Float64()-0.5).Mul(24) }

// touched returns the shapes that a disc overlaps, by the definition.
func touched(shapes map[sim.ID]Shape, center Vec2, radius float64) (ids []sim.ID) {
	for id, s := range shapes {
		s.Radius += radius
		if inside(&s, center) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func TestQueriesAgreeWithTheDefinitionWhileTheSpaceChanges(t *testing.T) {
	r, rng, hits := newRig(t), rand.New(rand.NewPCG(5, 0)), 0
	r.clutter(rng, 45)
	r.run(2, func() {
		r.clutter(rng, rng.IntN(3))
		for id, b := range r.Bodies.All() {
			switch rng.IntN(150) {
			case 0:
				r.Bodies.Remove(id)
			case 1:
				b.Pos = randomPoint(rng)
			}
		}
		for id, s := range r.Shapes.All() {
			switch rng.IntN(200) {
			case 0:
				r.Shapes.Remove(id)
			case 1:
				s.Radius += 0.1
			}
		}
		shapes := map[sim.ID]Shape{}
		for id, s := range r.Outlines() {
			shapes[id] = s
		}
		from, move, radius := randomPoint(rng), randomPoint(rng).Mul(0.5), float64(rng.IntN(2))*0.4

		found, err := r.Overlaps(nil, Circle(2).At(from, 0), Filter{})
		r.ok(err)
		if want := touched(shapes, from, 2); !slices.EqualFunc(found, want, func(h Hit, id sim.ID) bool { return h.Shape == id && h.Body == shapes[id].Body }) {
			t.Fatalf("around %v: %v, want %v", from, found, want)
		}
		if len(touched(shapes, from, radius)) > 0 {
			return
		}
		hit, err := r.Raycast(from, move, Filter{})
		if radius > 0 {
			hit, err = r.Sweep(Circle(radius).At(from, 0), move, Filter{})
		}
		r.ok(err)
		for f := 0.0; f < hit.Fraction-1e-6; f += 0.01 {
			if ids := touched(shapes, from.Add(move.Mul(f)), radius); len(ids) > 0 {
				t.Fatalf("%+v passed through %v at %v", hit, ids, f)
			}
		}
		end := from.Add(move.Mul(hit.Fraction))
		if hit.Shape != 0 {
			hits++
			r.at("the point", hit.Point.Add(hit.Normal.Mul(radius)), end, 1e-6)
			if !slices.Contains(touched(shapes, end.Sub(hit.Normal.Mul(1e-6)), radius), hit.Shape) || len(touched(shapes, end.Add(hit.Normal.Mul(1e-6)), radius)) > 0 {
				t.Fatalf("%+v is not on the surface", hit)
			}
		}
	})
	if hits < 30 {
		t.Errorf("only %d queries hit", hits)
	}
}

func TestASweptBoxStopsAtItsCorner(t *testing.T) {
	r := newRig(t)
	r.floor()
	hit, err := r.Sweep(Box(2, 2).At(V(1, 10), math.Pi/4), V(10, -10), Filter{})
	r.ok(err)
	r.near("the fraction", hit.Fraction, (10-math.Sqrt2)/10, 1e-9)
	r.at("the point", hit.Point, V(11-math.Sqrt2, 0), 1e-9)
}

func TestFiltersAndChainsDecideWhatARaySees(t *testing.T) {
	r := newRig(t)
	shooter := r.add(Body{}, Circle(0.5))
	r.ok(r.AddGround(sensor(Circle(0.5).At(V(2, 0), 0)), with(Circle(0.5).At(V(4, 0), 0), func(s *Shape) { s.Layers = 2 })))
	r.ok(r.AddGround(Chain(V(6, 1), V(6, -1))...)) // solid on the ray's side
	r.ok(r.AddGround(Chain(V(8, -1), V(8, 0), V(8, 1))...))
	for f, want := range map[Filter]float64{
		{}: -0.2, {Except: shooter}: 3.5, {Except: shooter, Sensors: true}: 1.5, {Except: shooter, Ignores: 6}: 8,
	} {
		hit, err := r.Raycast(V(-0.2, 0), V(20, 0), f)
		r.ok(err)
		r.near("where it stops", -0.2+20*hit.Fraction, want, 1e-9)
	}
	hit, err := r.Raycast(V(7, 2), V(2, -0.9), Filter{})
	if err != nil || hit != (Hit{Fraction: 1, Point: V(9, 1.1)}) {
		t.Errorf("past the end of a chain: %+v, %v", hit, err)
	}
}
