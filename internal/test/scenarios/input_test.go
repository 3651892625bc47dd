package scenarios

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

func TestAHundredShortTapsCountAHundred(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, c := range []struct {
			link           netsim.Link
			sendRate, gaps int
		}{{clean, 0, 11}, {rough, 0, 11}, {rough, 15, 11}, {rough, 0, 7}} {
			g := walkers
			g.TickRate = 30
			m := gametest.NewMatch(t, g, entrain.ServerConfig{Mode: mode})
			p := m.Join(c.link, entrain.ClientConfig{SendRate: c.sendRate})
			m.SetFrameRate(240)
			m.Run(2*second, nil)
			n := 0
			m.Run(7*second, func() {
				p.SetInput(input{Fire: n%c.gaps == 0 && n/c.gaps < 100})
				n++
			})
			equal(t, "shots", truth(m, p).Shots, 100)
		}
	})
}

func TestAPressBeforeTenLostInputsFiresOnceAndMovementStops(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean)
		p[0].SetInput(input{DX: 1, Aim: 3, Fire: true})
		p[0].SetLink(netsim.Link{RTT: clean.RTT, LossUp: 1})
		m.Run(170*ms, nil)
		p[0].SetLink(clean)
		m.Run(second, nil)
		equal(t, "shots", truth(m, p[0]).Shots, 1)

		before := truth(m, p[0]).X
		p[0].SetLink(netsim.Link{RTT: clean.RTT, LossUp: 1})
		m.Run(1500*ms, nil)
		stopped := truth(m, p[0])
		within(t, "distance after the link went", stopped.X-before, 6, 16)
		m.Run(second, nil)
		equal(t, "the walker later, with its aim held", truth(m, p[0]), walker{X: stopped.X, Aim: 3, Shots: 1})
	})
}

func TestAKeyDuringAClockJumpArrivesOnce(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, jump := range []time.Duration{second / 6, -second / 6} {
			m, p := start(t, entrain.ServerConfig{Mode: mode}, clean)
			p[0].SetInput(input{DX: 1})
			m.Run(second, nil)
			before := truth(m, p[0]).X
			p[0].JumpClock(jump)
			p[0].SetInput(input{Fire: true})
			p[0].SetInput(input{})
			m.Run(second, nil)
			after := truth(m, p[0])
			within(t, "distance after the release: what was in flight, and the jump", after.X-before, 3, 16)
			m.Run(5*second, nil)
			equal(t, "the walker", truth(m, p[0]), walker{X: after.X, Shots: 1})
			equal(t, "the view", seen(p[0], p[0]), truth(m, p[0]))
		}
	})
}

func TestHoardedOrHurriedInputsMoveOneStepATick(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean, clean)
		var hoard [][]byte
		attach(p[0], tap{up: func(c transport.Conn, now time.Time, packet []byte) {
			hoard = append(hoard, slices.Clone(packet))
			if len(hoard) == 60 {
				_ = c.Send(now, hoard)
				hoard = nil
			}
		}})
		p[1].SetDrift(1)
		last := map[sim.ID]int32{}
		m.Server().OnTick(func(w *world, _ uint64, _ []entrain.Event) {
			for id, me := range w.Walkers.All() {
				within(t, "a tick's move", me.X-last[id], 0, 1)
				last[id] = me.X
			}
		})
		m.Run(10*second, func() { p[0].SetInput(input{DX: 1}); p[1].SetInput(input{DX: 1}) })
		within(t, "the hoarder's distance", truth(m, p[0]).X, 1, 600)
		within(t, "the hurrier's distance", truth(m, p[1]).X, 1, 600)
	})
}

// forge returns a dialer whose client passes for one of the server's build.
func forge[W, I any](t *testing.T, g sim.Game[W, I], d transport.Dialer) transport.Dialer {
	plan, err := schema.Compile(g)
	if err != nil {
		t.Fatal(err)
	}
	return dialFunc(func(hello []byte) transport.Conn {
		h, _ := wire.ParseHello(hello)
		h.Print = plan.Print
		return d.Dial(h.Encode())
	})
}

func TestNaNAndInfinityInInputsLeaveTheWorldFinite(t *testing.T) {
	type (
		field struct{ Rows sim.Table[[3]float64] }
		stick struct {
			Free    float64
			Stepped float64 `net:"step=0.1"`
			Bounded float64 `net:"min=-1,max=1"`
		}
		rawStick struct{ Free, Stepped, Bounded int64 } // any bits at all
	)
	g := sim.Game[field, stick]{Name: "sticks", Step: func(w *field, t *sim.Tick[field, stick]) {
		for p := range t.Joined() {
			w.Rows.AddFor(p, [3]float64{})
		}
		for p, in := range t.Inputs() {
			for _, r := range w.Rows.Owned(p) {
				*r = [3]float64{r[0] + in.Free, r[1] + in.Stepped*in.Stepped, r[2] + in.Bounded}
			}
		}
	}}
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		l := newLoop(t, g, entrain.ServerConfig{Mode: mode})
		honest, careless := joinLoop(t, l, g, l.server.Local()), joinLoop(t, l, g, l.server.Local())
		cheat := joinLoop(t, l, sim.Game[field, rawStick]{Name: "raw", Step: func(*field, *sim.Tick[field, rawStick]) {}}, forge(t, g, l.server.Local()))
		l.run(second, 4*ms)
		for _, v := range []float64{math.NaN(), math.Inf(1), 1e308, math.Inf(-1), -1e308} {
			bits := int64(math.Float64bits(v))
			careless.SetInput(stick{v, v, v})
			cheat.SetInput(rawStick{bits, bits, bits})
			for range 50 {
				l.run(8*ms, 4*ms)
				for _, r := range honest.View().Rows.All() {
					if sum := r[0]*0 + r[1]*0 + r[2]*0; sum != 0 {
						t.Fatalf("with %v, a row is %v", v, *r)
					}
				}
			}
		}
		equal(t, "the honest player's row", first(honest.View().Rows.Owned(honest.Player())), [3]float64{})
		equal(t, "its corrections and desyncs", honest.Stats().Corrections+honest.Stats().Desyncs, 0)
		for _, s := range l.server.Stats().Players {
			equal(t, "whether inputs were clamped", s.ClampedInputs > 0, s.Player == cheat.Player())
		}
	})
}

func TestAnIdleClientSendsLess(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean, clean)
		slow := m.Join(clean, entrain.ClientConfig{SendRate: 15})
		m.Run(2*second, nil)
		idle, busy, few := p[0].Stats().PacketsOut, p[1].Stats().PacketsOut, slow.Stats().PacketsOut
		a, b := wiggle(p[1]), wiggle(slow)
		m.Run(10*second, func() { a(); b() })
		within(t, "packets while idle", p[0].Stats().PacketsOut-idle, 190, 210)
		within(t, "packets while busy", p[1].Stats().PacketsOut-busy, 590, 610)
		within(t, "packets at SendRate 15", slow.Stats().PacketsOut-few, 148, 152)
		equal(t, "late inputs while idle", statsOf(m, p[0]).LateInputs, 0)
		answersWithin(t, m, p[0], 300*ms)
	})
}

func TestTheLocalPlayerAnswersInTheFrameAfterTheNextTick(t *testing.T) {
	inModes(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, netsim.Link{RTT: 150 * ms, Loss: 0.05})
		m.SetFrameRate(240)
		for i := range 50 {
			p[0].SetInput(input{Fire: true})
			m.Run(second/60+2*second/240, nil)
			equal(t, "shots in the view", seen(p[0], p[0]).Shots, i+1)
			p[0].SetInput(input{})
			m.Run(413*ms, nil)
		}
	}, entrain.Predicted, entrain.Rollback)
}

func TestBadPacketsCostOnlyTheirSender(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode, MaxWait: entrain.None}, clean, clean, clean, clean)
		rng := rand.New(rand.NewPCG(1, 2))
		spoil := []func([]byte) []byte{
			func(b []byte) []byte { return b[:1+rng.IntN(len(b))] },
			func(b []byte) []byte { return append(slices.Clone(b), make([]byte, transport.MaxPacket)...) },
			func([]byte) []byte {
				b := make([]byte, 1+rng.IntN(transport.MaxPacket))
				for i := range b {
					b[i] = byte(rng.Uint32())
				}
				return b
			},
		}
		for i, f := range spoil {
			attach(p[i+1], tap{up: func(c transport.Conn, now time.Time, packet []byte) { _ = c.Send(now, [][]byte{f(packet)}) }})
		}
		m.Run(2*second, wiggle(p[0]))
		before := p[0].Stats()
		m.Run(10*second, wiggle(p[0]))
		equal(t, "the honest player's corrections", p[0].Stats().Corrections, 0)
		equal(t, "its late inputs", p[0].Stats().LateInputs, before.LateInputs)
		within(t, "bad packets", m.Server().Stats().Total.BadPackets, 10, math.MaxUint64)
		answersWithin(t, m, p[0], 400*ms)
	})
}
