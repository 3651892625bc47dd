package scenarios

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/format/save"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/netsim"
)

// wiggle keeps a player's input changing, so that the client is never idle.
func wiggle(p *peer) func() {
	n := 0
	return func() {
		n++
		p.SetInput(input{DX: int8(n/7%2*2 - 1)})
	}
}

func TestAMatchThatCrossesTick2To32BehavesLikeAFreshOne(t *testing.T) {
	plan, err := schema.Compile(walkers)
	if err != nil {
		t.Fatal(err)
	}
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		play := func(from uint64) string {
			var file bytes.Buffer
			if err := save.Write(&file, &save.Match{Tick: from, Seed: 1, World: plan.NewWorld()}); err != nil {
				t.Fatal(err)
			}
			m, p := start(t, entrain.ServerConfig{Mode: mode, Restore: &file}, clean, clean)
			n, events := 0, 0
			m.Run(6*second, func() {
				n++
				p[0].SetInput(input{DX: 1, Fire: n%10 == 0 && n < 300})
				events += count(p[1].Events())
			})
			s := p[0].Stats()
			return fmt.Sprint(truth(m, p[0]), seen(p[1], p[0]), events, s.Corrections, s.DryFrames, s.Desyncs, s.LateInputs)
		}
		equal(t, "the outcome", play(1<<32-256), play(0))
	})
}

func TestAClockThatStartsAt60DaysBehavesLikeAFreshOne(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		play := func(from time.Duration) (w walker) {
			l := newLoop(t, walkers, entrain.ServerConfig{Mode: mode})
			l.now = l.now.Add(from)
			c := joinLoop(t, l, walkers, l.server.Local())
			l.run(second, 4*ms)
			c.SetInput(input{DX: 1})
			l.run(2*second, 4*ms)
			return first(c.View().Walkers.All())
		}
		fresh := play(0)
		within(t, "distance", fresh.X, 110, 121)
		equal(t, "the walker", play(60*24*time.Hour), fresh)
	})
}

func TestCoarseWakeUpsStillMake3600TicksAMinute(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		const coarse = 15600 * time.Microsecond
		l := newLoop(t, walkers, entrain.ServerConfig{Mode: mode})
		joinLoop(t, l, walkers, l.server.Local())
		l.run(2*second, coarse)
		before := l.server.Stats().Tick
		l.run(time.Minute, coarse)
		within(t, "ticks", l.server.Stats().Tick-before, 3599, 3601)
	})
}

func TestAServerThatStallsCatchesUpOnlyAQuarterOfASecond(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		l := newLoop(t, walkers, entrain.ServerConfig{Mode: mode})
		c := joinLoop(t, l, walkers, l.server.Local())
		l.run(2*second, 4*ms)
		before := l.server.Stats().Tick
		for range 1000 { // the client runs on
			l.now = l.now.Add(10 * ms)
			_ = c.Update(l.now)
		}
		l.run(4*ms, 4*ms)
		within(t, "ticks made up", l.server.Stats().Tick-before, 1, 16)
		c.SetInput(input{Aim: 2})
		l.run(3*second, 4*ms)
		equal(t, "aim", first(c.View().Walkers.All()).Aim, 2)
	})
}

func TestAFrozenClientCatchesUpOnceWithinTheCap(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		g, steps := walkers, 0
		g.Step = func(w *world, t *tick) { steps++; walk(w, t) }
		m, p := startGame(t, g, entrain.ServerConfig{Mode: mode}, clean)
		p[0].Freeze(5 * second)
		most := 0
		steps = 0
		m.Run(5*second+20*ms, func() { most, steps = max(most, steps), 0 })
		m.Run(200*ms, func() { most, steps = max(most, steps), 0 })
		within(t, "most steps in a frame, the server's included", most, 1, 62)
		answersWithin(t, m, p[0], 780*ms)
		before := p[0].Stats()
		most, steps = 0, 0
		m.Run(5*second, func() { most, steps = max(most, steps), 0 })
		within(t, "most steps in a frame after that", most, 1, 6)
		equal(t, "ticks run again after that", p[0].Stats().Replayed, before.Replayed)
		equal(t, "late inputs after that", p[0].Stats().LateInputs, before.LateInputs)
	})
}

func TestAHiddenTabKeepsItsSeatAndPlaysASecondLater(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, gap := range []time.Duration{120 * second, second} {
			m, p := start(t, entrain.ServerConfig{Mode: mode}, clean, clean)
			who, before, backlog := p[0].Player(), p[1].Stats(), 0
			for range 120 * second / gap {
				p[0].Freeze(gap - 10*ms)
				m.Run(gap, wiggle(p[1]))
				backlog = max(backlog, mostBacklog(m))
			}
			within(t, "the server's backlog in bytes", backlog, 0, 16<<10)
			answersWithin(t, m, p[0], second)
			equal(t, "player", p[0].Player(), who)
			within(t, "the other player's dry frames", p[1].Stats().DryFrames-before.DryFrames, 0, 60)
		}
	})
}

func TestADriftingClockKeepsInputsOnTime(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, rough, rough)
		p[0].SetDrift(0.01)
		p[1].SetDrift(-0.01)
		a, b := wiggle(p[0]), wiggle(p[1])
		m.Run(10*time.Minute, func() { a(); b() })
		for _, p := range p {
			s := statsOf(m, p)
			within(t, "share of late inputs", float64(s.LateInputs)/float64(s.Inputs), 0, 0.006)
		}
	})
}

func TestWithNoLatencyNoInputIsLate(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, rate := range []int{15, 60, 128} {
			g := walkers
			g.TickRate = rate
			m, p := startGame(t, g, entrain.ServerConfig{Mode: mode}, netsim.Link{})
			m.Run(2*second, wiggle(p[0]))
			before := statsOf(m, p[0])
			m.Run(30*second, wiggle(p[0]))
			after := statsOf(m, p[0])
			within(t, "inputs", after.Inputs-before.Inputs, uint64(30*rate-1), uint64(30*rate+1))
			equal(t, fmt.Sprint("late inputs at ", rate, " Hz"), after.LateInputs, before.LateInputs)
		}
	})
}

func TestAChangeOfRouteIsFollowedWithinSeconds(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, netsim.Link{RTT: 20 * ms})
		for _, rtt := range []time.Duration{400 * ms, 20 * ms} {
			m.Run(20*second, wiggle(p[0]))
			p[0].SetLink(netsim.Link{RTT: rtt})
			m.Run(6*second, wiggle(p[0]))
			late, dry := statsOf(m, p[0]).LateInputs, p[0].Stats().DryFrames
			m.Run(5*second, wiggle(p[0]))
			equal(t, "late inputs", statsOf(m, p[0]).LateInputs, late)
			within(t, "view delay", p[0].Stats().ViewDelay, 0, rtt/2+100*ms)
			if mode != entrain.Rollback { // which is at its limit on such a route
				equal(t, "dry frames", p[0].Stats().DryFrames, dry)
			}
		}
	})
}

func TestSendRate40WorksAt60Ticks(t *testing.T) {
	m, p := start(t, entrain.ServerConfig{SendRate: 40}, clean, clean)
	p[1].SetInput(input{DX: 1})
	m.Run(second, nil)
	before, last := p[0].Stats(), seen(p[0], p[1]).X
	m.Run(10*second, func() {
		x := seen(p[0], p[1]).X
		within(t, "a frame's move", x-last, 0, 2)
		last = x
	})
	equal(t, "snapshots", p[0].Stats().Snapshots-before.Snapshots, 400)
	equal(t, "dry frames", p[0].Stats().DryFrames, before.DryFrames)
}

func TestAPlayerPlaysAtOnceThoughItsServerSendsTooSeldomToTimeARoundTrip(t *testing.T) {
	g := walkers
	g.TickRate = 10
	for phase := range time.Duration(10) {
		m, _ := startGame(t, g, entrain.ServerConfig{SendRate: 5})
		m.SetFrameRate(15)
		m.Run(phase*23*ms, nil)
		p := m.Join(netsim.Link{}, player)
		m.Run(second, nil)
		answersWithin(t, m, p, 600*ms)
	}
}
