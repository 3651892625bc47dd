package sim_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

func stream(key core.Key, tick uint64) *sim.Rand {
	r := new(core.Rand)
	core.Seed(r, key, tick)
	return (*sim.Rand)(r)
}

// Replays depend on these values, so no release may change them.
func TestPortableRandGivesItsGoldenValues(t *testing.T) {
	r, deck := stream(core.KeyOf(42), 1<<32), []int{0, 1, 2, 3, 4, 5, 6, 7}
	r.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	got := fmt.Sprintln(deck, r.Uint64(), r.IntN(1), r.IntN(6), r.IntN(math.MaxInt32), r.Float64())
	for range 1000 {
		r.Uint64()
	}
	got += fmt.Sprint(r.Uint64(), stream(core.KeyOf(42).For(3), 0).Uint64())
	if want := "[3 4 0 6 2 1 7 5] 17900661344185391186 0 4 385137634 0.8628187253740774\n428302605167826865 828077489640396897"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestRandIsUniform(t *testing.T) {
	const n = 60000
	r, orders, tenths := stream(core.KeyOf(1), 1), map[[3]int]int{}, map[int]int{}
	for range n {
		order := [3]int{0, 1, 2}
		r.Shuffle(3, func(i, j int) { order[i], order[j] = order[j], order[i] })
		orders[order]++
		tenths[int(10*r.Float64())]++
	}
	for order, count := range orders {
		if math.Abs(float64(count)-n/6) > 400 {
			t.Errorf("%v came %d times", order, count)
		}
	}
	for tenth := range 10 {
		if math.Abs(float64(tenths[tenth])-n/10) > 300 {
			t.Errorf("tenth %d came %d times", tenth, tenths[tenth])
		}
	}
}

func TestIntNRefusesAnEmptyRange(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("IntN(0) returned")
		}
	}()
	stream(core.Key{}, 0).IntN(0)
}
