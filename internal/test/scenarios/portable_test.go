package scenarios

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

func TestPortableAHundredThousandTicksGiveOneHash(t *testing.T) {
	type (
		ship struct {
			At      fixed.Vec2
			Heading fixed.Num `net:"wrap=360"`
			Heat    float32
			Age     int
			Log     []uint8 `net:"max=5"`
		}
		space struct {
			Ships sim.Table[ship]
			Sum   uint64
		}
	)
	plan, err := schema.Compile(sim.Game[space, input]{Name: "space", Step: func(w *space, t *sim.Tick[space, input]) {
		for p, in := range t.Inputs() {
			if in.Fire {
				w.Ships.AddFor(p, ship{Heading: fixed.FromInt(t.RandFor(p).IntN(360))})
			}
			for id, s := range w.Ships.Owned(p) {
				s.Heading += fixed.FromInt(in.DX)
				s.At.X, s.At.Y = s.At.X+fixed.Cos(s.Heading), s.At.Y+fixed.Sin(s.Heading)
				s.Heat = float32(s.Heat*0.9) + float32(in.Aim*float32(t.Rand().Float64()))
				s.Log, s.Age = append([]uint8{uint8(s.At.Len() / fixed.One)}, s.Log...), s.Age+1
				if s.Age > 4+t.Rand().IntN(20) {
					w.Sum = w.Sum*31 + uint64(id) + uint64(s.At.X)
					w.Ships.Remove(id)
				}
			}
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	w, runner, rng := plan.NewWorld(), rules.NewRunner(plan, core.KeyOf(1)), rand.New(rand.NewPCG(1, 1))
	var turn core.Turn
	turn.Seat(core.Member{Player: 1}, slices.Clone(plan.Input.Neutral))
	var all uint64
	for range 100_000 {
		turn.Next()
		bits := rng.Uint64()
		plan.Input.Pack(turn.Input(0), schema.RefOf(&input{DX: int8(bits%3) - 1, Aim: float32(bits>>8%999) / 97, Fire: bits>>32%8 == 0}))
		if err := runner.Step(w, &turn); err != nil {
			t.Fatal(err)
		}
		all = all*31 + xxh3.Hash(w.AppendState(nil))
	}
	equal(t, "the hash", all, 16271400429808871019)
}
