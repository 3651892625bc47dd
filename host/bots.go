package host

import (
	"math/rand/v2"
	"strconv"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

func botName(number int) string { return "Bot " + strconv.Itoa(number) }

// randomBot returns a bot that holds a random input for up to a second, so that
// it gets somewhere, and presses a button once for each.
func randomBot[W, I any](plan *schema.Plan) func(*W, sim.Player) I {
	rng := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	in, ticksLeft := new(I), 0
	return func(*W, sim.Player) I {
		ticksLeft--
		if ticksLeft < 0 {
			ticksLeft = rng.IntN(plan.TickRate)
			plan.Input.Randomize(schema.RefOf(in), rng)
			return *in
		}
		for _, i := range plan.Input.Presses {
			plan.Input.Scalars[i].Store(schema.RefOf(in), 0)
		}
		return *in
	}
}
