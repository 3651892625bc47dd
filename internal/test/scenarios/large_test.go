package scenarios

import (
	"fmt"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/sim"
)

// In the ropes game a player has rows too large for a packet, and every part of
// them changes in every tick.
type (
	ropes struct{ Ropes sim.Table[rope] }
	rope  struct {
		X      int32
		Pulled int      // by the server alone
		Knots  []uint64 `net:"max=300"`
	}
)

func swinging(rows int) sim.Game[ropes, input] {
	return sim.Game[ropes, input]{Name: "ropes", Step: func(w *ropes, t *sim.Tick[ropes, input]) {
		for p := range t.Joined() {
			for range rows {
				w.Ropes.AddFor(p, rope{Knots: make([]uint64, 300)})
			}
		}
		for p, in := range t.Inputs() {
			for _, r := range w.Ropes.Owned(p) {
				r.X += int32(in.DX)
				if !t.Partial() && t.Number()%60 == 0 {
					r.Pulled++
				}
				for i := range r.Knots {
					r.Knots[i] = t.RandFor(p).Uint64()
				}
			}
		}
	}}
}

func TestRowsThatNeverFitAPacketArePredictedAndReconciled(t *testing.T) {
	for _, rows := range []int{1, 3} {
		t.Run(fmt.Sprint(rows), func(t *testing.T) {
			m, p := startGame(t, swinging(rows), entrain.ServerConfig{}, rough)
			p[0].SetInput(input{DX: 1})
			m.Run(2*second, nil)
			last, stalls, behind := map[sim.ID]int32{}, 0, 0
			m.Run(20*second, func() {
				for id, r := range p[0].View().Ropes.All() {
					if r.X == last[id] {
						stalls++
					}
					last[id], behind = r.X, max(behind, int(p[0].Tick())/60-r.Pulled)
				}
			})
			within(t, "rows", len(last), rows, rows)
			within(t, "frames of 1,200 in which a row stood still", stalls/rows, 0, 30)
			within(t, "pulls not yet heard of", behind, 0, 2)
		})
	}
}
