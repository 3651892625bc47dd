package host

import (
	"flag"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/market"
)

var turmoilSeeds = flag.Int("turmoil", 4, "seeds to run while nodes and the store fail")

// turmoil has traders trade and travel while nodes and the store fail, and returns the audit.
// The seed picks the faults and the deeds, but goroutines still run in any order.
func turmoil(c *cluster, seed uint64) error {
	rng := rand.New(rand.NewPCG(seed, 0))
	rooms := []string{"world-1", "world-2", "duel-1", "duel-2"}
	nodes := []*member{c.start(market.Game), c.start(market.Game), c.start(market.Game)}
	traders := make([]*trader, 10)
	for step := range 1200 {
		c.set(func() { c.faults = []float64{0, 0.02, 0, 0.4}[step/50%4] })
		i, room := rng.IntN(len(traders)), rooms[rng.IntN(len(rooms))]
		switch dice := rng.IntN(30); {
		case traders[i] == nil || traders[i].err != nil || dice == 0:
			traders[i] = c.dial(market.Game, "room="+room, entrain.ClientConfig{Ticket: c.ticket(strconv.Itoa(i), "*", time.Hour)})
		case dice < 6:
			_ = traders[i].Send(market.Portal{Room: room, End: dice == 1 && step%4 == 0})
		default:
			_ = traders[i].Send(market.Pay{To: uint16(rng.Uint32()), Gold: uint8(rng.Uint32())})
		}
		if n := rng.IntN(len(nodes)); step%30 == 29 {
			switch m := nodes[n]; {
			case m.dead.Load():
				nodes[n] = c.start(market.Game)
			case m.cut.Load():
				m.rejoin()
			default:
				[]func(){m.kill, m.terminate, func() { m.cut.Store(true) }}[rng.IntN(3)]()
			}
		}
		c.pass(100 * time.Millisecond)
	}
	for _, m := range c.members {
		m.kill()
	}
	c.pass(time.Second)
	purses := map[string]market.Purse{}
	for i := range traders {
		purses[strconv.Itoa(i)] = c.stored(strconv.Itoa(i))
	}
	return market.Audit(purses)
}

func TestGoldAddsUpWhileNodesAndTheStoreFail(t *testing.T) {
	for seed := range uint64(*turmoilSeeds) {
		clustered(t, Config{Persist: worlds.Persist, SaveEvery: 2 * time.Second}, func(c *cluster) {
			if err := turmoil(c, seed); err != nil {
				c.Errorf("seed %d: %v", seed, err)
			}
		})
	}
}

func TestGoldDoesNotAddUpWithoutFencing(t *testing.T) {
	var failure error
	for seed := uint64(0); seed < 20 && failure == nil; seed++ {
		clustered(t, Config{Persist: worlds.Persist, SaveEvery: 2 * time.Second}, func(c *cluster) {
			c.unfenced = true
			failure = turmoil(c, seed)
		})
	}
	if failure == nil {
		t.Error("the audit passed")
	}
}
