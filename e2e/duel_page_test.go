//go:build e2e

package e2e

import (
	"testing"

	"github.com/entrain/entrain/examples/duel"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/test/browsertest"
)

func TestE2EDuelSeatsTwoPlayersAtOneKeyboard(t *testing.T) {
	inEachMode(t, duel.Game, "../examples/duel/client", func(m liveMatch[duel.World, duel.Input], tab *browsertest.Tab) {
		hurt := func(corner int) func(*duel.World) bool {
			return func(w *duel.World) bool { return w.Corners()[corner].Health < duel.FullHealth }
		}
		m.until("the computer lands a blow", nil, hurt(0))

		tapKeys(tab, "Enter")
		m.until("both corners are held", nil, func(w *duel.World) bool { return w.Holder(0) != 0 && w.Holder(1) != 0 })
		// A fighter who attacks stands still, so each walks up first.
		near := func(w *duel.World) bool { return (w.Corners()[0].Pos.X - w.Corners()[1].Pos.X).Abs() < 100*fixed.One }
		tab.KeyDown("d")
		m.until("the first player has walked up", nil, near)
		m.until("the first player lands a punch", func() { tapKeys(tab, "f") }, hurt(1))
		tab.KeyUp("d")
		tab.KeyDown("ArrowLeft")
		m.until("the second player has walked up", nil, func(w *duel.World) bool { return near(w) && w.Corners()[1].Action == duel.Walk })
		m.until("the second player lands a kick", func() { tapKeys(tab, "k") }, hurt(0))
	})
}
