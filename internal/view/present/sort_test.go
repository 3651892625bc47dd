package present

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/rules"
)

func TestEventsAreSortedFromAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 2, 3, 4, 10, 100, maxWaiting} {
		events := make([]rules.Event, n)
		for i, tick := range random.Perm(n) {
			events[i].Tick = uint64(tick)
		}
		sortEvents(events)
		for i, e := range events {
			if e.Tick != uint64(i) {
				t.Fatalf("of %d events, number %d has tick %d", n, i, e.Tick)
			}
		}
	}
}
