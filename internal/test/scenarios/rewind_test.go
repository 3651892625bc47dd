package scenarios

import (
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

func TestShotsBeyondMaxRewindAreCountedOnBothSides(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, c := range []struct {
			limit            time.Duration
			rewinds, clamped uint64
			hits             int
		}{{150 * ms, 50, 50, 0}, {second, 50, 0, 50}, {entrain.None, 0, 0, 0}} {
			m, p := startGame(t, shootingGallery, entrain.ServerConfig{Mode: mode, MaxRewind: c.limit}, rough, rough)
			server, _, _ := shoot(m, p[0], 50, 0)
			equal(t, "hits", server.Hits, c.hits)
			equal(t, "rewinds", statsOf(m, p[0]).Rewinds, c.rewinds)
			equal(t, "clamped rewinds", statsOf(m, p[0]).ClampedRewinds, c.clamped)
			equal(t, "those that the client knows of", p[0].Stats().ClampedRewinds, c.clamped)
			equal(t, "those of a player who did not shoot", p[1].Stats().ClampedRewinds, 0)
			equal(t, "the match's rewinds", m.Server().Stats().Total.Rewinds, c.rewinds)
			equal(t, "the match's clamped rewinds", m.Server().Stats().Total.ClampedRewinds, c.clamped)
		}
	})
}

func TestATickCountsOneRewindHoweverOftenSeenIsCalled(t *testing.T) {
	g := shootingGallery
	g.Step = func(w *gallery, t *sim.Tick[gallery, aim]) {
		shootingGallery.Step(w, t)
		shootingGallery.Step(w, t)
	}
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startGame(t, g, entrain.ServerConfig{Mode: mode, MaxRewind: 50 * ms}, clean)
		shoot(m, p[0], 5, 0)
		equal(t, "rewinds", statsOf(m, p[0]).Rewinds, 5)
		equal(t, "clamped rewinds", statsOf(m, p[0]).ClampedRewinds, 5)
	})
}

func TestTheClientsCountsSurviveLostPacketsAndANewConnection(t *testing.T) {
	lossy := netsim.Link{RTT: 100 * ms, Loss: 0.4}
	m, p := startGame(t, shootingGallery, entrain.ServerConfig{MaxRewind: 50 * ms}, clean)
	for shots := range uint64(20) {
		if shots == 10 {
			p[0].SetLink(clean)
			p[0].Disconnect()
			m.Run(3*second, nil)
		}
		p[0].SetLink(lossy)
		shoot(m, p[0], 1, 0)
		equal(t, "clamped rewinds", p[0].Stats().ClampedRewinds, shots+1)
	}
	p[0].SetLink(clean)
	m.Run(second, nil)
	equal(t, "late inputs", p[0].Stats().LateInputs, statsOf(m, p[0]).LateInputs)
}
