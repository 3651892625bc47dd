package scenarios

import (
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// The murals game has rows too large for a packet, which change wholly in every tick.
// They go by the stream.
type (
	murals struct{ Murals sim.Table[mural] }
	mural  struct {
		Tick  uint64
		Paint []uint64 `net:"max=200"`
	}
)

const muralCount = 4

var painting = sim.Game[murals, input]{Name: "murals", TickRate: 30, Step: func(w *murals, t *sim.Tick[murals, input]) {
	for w.Murals.Len() < muralCount {
		w.Murals.Add(mural{Paint: make([]uint64, 200)})
	}
	for _, r := range w.Murals.All() {
		r.Tick = t.Number()
		for i := range r.Paint {
			r.Paint[i] = t.Rand().Uint64()
		}
	}
}}

// muralRecovery plays on a narrow link, widens it, and returns for how long after that the
// client lacked a row or had one that was over a second old.
func muralRecovery(t *testing.T, seed, rate int) (took time.Duration) {
	m := gametest.NewMatch(t, painting, entrain.ServerConfig{Mode: entrain.Delayed, SendRate: 5, Seed: uint64(seed + 1)})
	p := m.Join(netsim.Link{RTT: 100 * ms, Rate: rate}, entrain.ClientConfig{SendRate: 10})
	move := func() { p.SetInput(input{DX: int8(m.Now().UnixMilli() / 100 % 2)}) }
	m.Run(6*second+time.Duration(seed)*170*ms, move)
	p.SetLink(netsim.Link{RTT: 120 * ms, Jitter: 3 * ms})
	widened := m.Now()
	m.Run(4*second, func() {
		move()
		var now uint64
		m.Server().Read(func(_ *murals, tick uint64) { now = tick })
		w, _ := newest(p)
		fresh := 0
		for _, r := range w.Murals.All() {
			if r.Tick+30 >= now {
				fresh++
			}
		}
		if fresh < muralCount {
			took = m.Now().Sub(widened)
		}
	})
	return took
}

func TestLargeRowsAreFreshSoonAfterALinkWidens(t *testing.T) {
	for _, rate := range []int{3000, 5000} {
		for seed := range 12 {
			within(t, fmt.Sprintf("the recovery from %d B/s with seed %d", rate, seed), muralRecovery(t, seed, rate), 0, 1800*ms)
		}
	}
}

// viewLag returns how many ticks a client's view is behind the server.
func viewLag(m *match, p *peer) (lag float64) {
	m.Server().Read(func(_ *world, tick uint64) { lag = float64(tick) - p.Tick() })
	return lag
}

// The client has only just joined, so it has timed fewer seals than the hold releases.
func TestALockstepViewCatchesUpAfterALongHold(t *testing.T) {
	for _, hold := range []time.Duration{second, 1500 * ms} {
		m, p := start(t, entrain.ServerConfig{Mode: entrain.Lockstep, MaxWait: hold}, clean)
		late := m.Join(netsim.Link{RTT: 20 * ms}, player)
		m.Run(300*ms, nil)
		wantStatus(t, late, entrain.Playing)
		p[0].Freeze(time.Minute)
		m.Run(hold+700*ms, nil)
		within(t, fmt.Sprintf("ticks behind after a hold of %v", hold), viewLag(m, late), 0, 10)
	}
}

func TestAViewCatchesUpAfterAReliableLinkStalls(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, _ := start(t, entrain.ServerConfig{Mode: mode}, clean)
		link := netsim.Link{RTT: 20 * ms, Reliable: true}
		p := m.Join(link, viewer)
		m.Run(400*ms, nil)
		wantStatus(t, p, entrain.Playing)
		p.SetLink(netsim.Link{RTT: 20 * ms, Reliable: true, LossDown: 1})
		m.Run(second, nil)
		p.SetLink(link)
		m.Run(600*ms, nil)
		within(t, "ticks behind", viewLag(m, p), 0, 10)
	})
}
