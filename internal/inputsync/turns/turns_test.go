package turns

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

type (
	stick struct {
		Gear uint8 `net:"min=1,max=5"`
		Aim  float64
		Horn bool `net:"press"`
	}
	honk struct{ Times uint16 }
)

func testPlan(t testing.TB) *schema.Plan {
	plan, err := schema.Compile(sim.Game[struct{}, stick]{Name: "cars", Commands: []any{honk{}}, Step: func(*struct{}, *sim.Tick[struct{}, stick]) {}})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// improvise turns t into a random next turn.
func improvise(plan *schema.Plan, t *core.Turn, rng *rand.Rand) {
	Predict(plan, t)
	for len(t.Members) > 0 && rng.IntN(8) == 0 {
		t.Leave(rng.IntN(len(t.Members)))
	}
	slices.SortFunc(t.Left, func(a, b core.Member) int { return cmp.Compare(a.Player, b.Player) })
	for seat := 1; rng.IntN(6) == 0; seat++ {
		id := core.Identity{Account: "a", Name: fmt.Sprint(t.Tick), Data: []byte{byte(seat)}}
		t.Join(core.Member{Player: core.NewPlayer(seat, int(t.Tick%1000)), Identity: id, Connected: true}, plan.Input.Neutral)
	}
	for i := range t.Members {
		switch in := plan.Input.New(); rng.IntN(12) {
		case 0:
			t.Members[i].Connected = !t.Members[i].Connected
		case 1:
			data, _ := plan.Encode(honk{uint16(rng.Uint32())}, schema.Command)
			t.Commands = append(t.Commands, core.Command{Player: t.Members[i].Player, Data: data})
		case 2, 3, 4:
			plan.Input.Randomize(in, rng)
			plan.Input.Pack(t.Input(i), in)
		}
	}
}

func TestTurnsComeBackFromAnyStart(t *testing.T) {
	plan, rng := testPlan(t), rand.New(rand.NewPCG(1, 2))
	turn := core.Turn{Tick: 1<<32 - 400}
	var last, read core.Turn
	last.Set(&turn)
	for i := range 800 {
		var w bits.Writer
		if i%50 == 0 {
			WriteStart(&w, plan, &turn)
		}
		improvise(plan, &turn, rng)
		Write(&w, plan, &last, &turn)
		r := bits.NewReader(w.Bytes())
		if i%50 == 0 {
			read = ReadStart(&r, plan)
		}
		Read(&r, plan, &read)
		if r.Pos() != w.Len() || fmt.Sprint(read) != fmt.Sprint(turn) || !Same(&read, &last) {
			t.Fatalf("read %v\nwrote %v", read, turn)
		}
	}
}

func TestATurnInWhichNothingChangesTakesThreeBits(t *testing.T) {
	plan := testPlan(t)
	var turn, last core.Turn
	turn.Join(core.Member{Player: 1}, []int64{2, 3, 1})
	last.Set(&turn)
	pressed := core.Turn{Members: turn.Members, Inputs: slices.Clone(turn.Inputs)}
	Predict(plan, &turn)
	var w bits.Writer
	Write(&w, plan, &last, &turn)
	if w.Len() != 3 || Same(&turn, &pressed) {
		t.Errorf("%d bits for %v", w.Len(), turn)
	}
}

func FuzzRead(f *testing.F) {
	plan, rng := testPlan(f), rand.New(rand.NewPCG(3, 4))
	var turn, last core.Turn
	var w bits.Writer
	WriteStart(&w, plan, &turn)
	for range 40 {
		improvise(plan, &turn, rng)
		Write(&w, plan, &last, &turn)
	}
	f.Add(w.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		r := bits.NewReader(data)
		for turn := ReadStart(&r, plan); !r.Failed(); Read(&r, plan, &turn) {
			for i, m := range turn.Members {
				if at, ok := turn.Find(m.Player); !ok || at != i || len(turn.Inputs) != 3*len(turn.Members) {
					t.Fatalf("accepted %v", turn)
				}
			}
		}
	})
}
