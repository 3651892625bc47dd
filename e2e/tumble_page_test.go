//go:build e2e && unix

package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/tumble"
	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/sim"
)

func TestE2ETumbleIsPlayedByTwoTabs(t *testing.T) {
	m := serveLive(t, tumble.Game, entrain.ServerConfig{Mode: entrain.Rollback, MinPlayers: 1}, browsertest.Page(t, "../examples/tumble/client"))
	b := browsertest.Start(t)
	var tabs []*browsertest.Tab
	for i, way := range []string{"a", "d"} { // the second joins after the first has woken a stack
		p := sim.Player(i + 1)
		tab := b.Open(m.url)
		tab.WaitUntil(kitIsPlaying)
		tab.KeyDown("s")
		m.until("a player has dropped between the towers", nil, func(w *tumble.World) bool {
			_, ball := w.Ball(p)
			return ball != nil && ball.Pos.Y < 4
		})
		tab.KeyDown(way)
		m.until("it has rolled into something and painted it", nil, func(w *tumble.World) bool {
			for _, body := range w.Space.Bodies.Owned(0) {
				if tumble.Painter(body) == p {
					return true
				}
			}
			return false
		})
		tabs = append(tabs, tab)
	}
	end := m.Stats().Tick + 4*tumble.TickRate
	m.until("both have dashed about for four seconds", func() {
		for _, tab := range tabs {
			tapKeys(tab, " ")
		}
	}, func(w *tumble.World) bool {
		for _, player := range w.Players.All() {
			if player.DashAt < end {
				return false
			}
		}
		return w.Players.Len() == len(tabs)
	})
	m.expectNoDesync()
}

// panelCount is what the panel's legend counts of one kind.
func panelCount(kind string) string {
	return fmt.Sprintf(`parseInt(document.querySelector(".entrain-panel .shapes .%s").textContent)`, kind)
}

// panelInk is the number of pixels of the panel's drawing that have the colour of one kind.
func panelInk(kind string) string {
	return fmt.Sprintf(`(() => {
		const canvas = document.querySelector(".entrain-panel .shapes canvas");
		const colour = getComputedStyle(document.querySelector(".entrain-panel .shapes .%s")).color.match(/\d+/g);
		const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		return data.filter((alpha, i) => i %% 4 === 3 && alpha > 100 && colour.every((c, k) => Math.abs(c - data[i - 3 + k]) < 8)).length;
	})()`, kind)
}

func TestE2EThePanelDrawsShapesAndContacts(t *testing.T) {
	tab := browsertest.Start(t).Open(serveExample(t, "tumble", "--bots", "0"))
	tab.WaitUntil(kitIsPlaying)
	if browsertest.Eval[bool](tab, `document.querySelector(".entrain-panel .shapes canvas").checkVisibility()`) {
		t.Error("the drawing is there before it is asked for")
	}
	tab.Run(`document.querySelector(".entrain-panel").open = true`)
	tab.Do(chromedp.Click(`.entrain-panel [name=shapes]`))
	for kind, least := range map[string]int{"static": 20, "asleep": 30, "kinematic": 1, "sensor": 1, "joint": 2, "contact": 30} {
		tab.WaitUntil(fmt.Sprintf("%s >= %d && %s > 20", panelCount(kind), least, panelInk(kind)))
	}

	tab.WaitUntil(panelCount("awake") + " === 0")
	tab.KeyDown("w")
	tab.WaitUntil(panelCount("awake") + " === 1 && " + panelInk("awake") + " > 10")
	tab.KeyUp("w")

	tab.Do(chromedp.Reload())
	tab.WaitUntil(panelCount("static") + " >= 20")
}
