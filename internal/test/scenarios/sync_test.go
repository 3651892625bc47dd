package scenarios

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// mash returns a frame function that gives players random input, and now and then a command.
func mash(peers ...*peer) func() {
	rng, said := rand.New(rand.NewPCG(3, 4)), map[*peer]int{}
	return func() {
		for _, p := range peers {
			if rng.IntN(6) == 0 {
				p.SetInput(input{DX: int8(rng.IntN(3) - 1), Fire: rng.IntN(4) == 0})
			}
			if rng.IntN(50) == 0 && p.Send(say{N: said[p]}) == nil {
				said[p]++
			}
		}
	}
}

// agree returns a frame function that checks each peer's sealed state against the
// server's for that tick, and counts the checks.
func agree[W, I any](t *testing.T, m *gametest.Match[W, I], checks *int, peers ...*gametest.Peer[W, I]) func() {
	hashes := map[uint64]uint64{}
	(*driver.Server)(m.Server()).OnTick(func(w *schema.World, tick uint64, _ []rules.Event) { hashes[tick] = w.Hash() })
	return func() {
		for _, p := range peers {
			if w, tick := inside(p).Certain(); hashes[tick] != 0 {
				*checks++
				if w.Hash() != hashes[tick] {
					t.Fatalf("player %d differs at tick %d", p.Player(), tick)
				}
			}
		}
	}
}

func both(a, b func()) func() { return func() { a(); b() } }

func meanDepth(p *peer, since entrain.ClientStats) float64 {
	return float64(p.Stats().Replayed-since.Replayed) / float64(p.Stats().Rollbacks-since.Rollbacks)
}

func TestALateSlowPeerSharesRollbacksFairly(t *testing.T) {
	m := gametest.NewMatch(t, walkers, entrain.ServerConfig{Mode: entrain.Rollback, MinPlayers: 2})
	a, b := m.Join(netsim.Link{}, player), m.Join(netsim.Link{RTT: 160 * ms}, player)
	m.Run(250*ms, nil)
	b.Freeze(second / 10)
	b.SetDrift(-0.01)
	m.Run(10*second, mash(a, b))
	sa, sb := a.Stats(), b.Stats()
	m.Run(20*second, mash(a, b))
	within(t, "the difference in mean depth", math.Abs(meanDepth(a, sa)-meanDepth(b, sb)), 0, 1)
}

func TestPlayersVanishOneAfterAnotherAndTheRestAgree(t *testing.T) {
	eachInputMode(t, func(t *testing.T, mode entrain.Mode) {
		for _, at := range []time.Duration{0, 3 * second} {
			m := gametest.NewMatch(t, walkers, entrain.ServerConfig{Mode: mode, MinPlayers: 4, Grace: 2 * second})
			p := []*peer{m.Join(rough, player), m.Join(rough, player), m.Join(rough, player), m.Join(rough, player)}
			checks := 0
			frame := both(mash(p...), agree(t, m, &checks, p...))
			for !m.Server().Stats().Started {
				m.Run(ms, frame)
			}
			m.Run(at, frame)
			p[2].SetLink(outage)
			m.Run(250*ms, frame)
			p[3].SetLink(outage)
			m.Run(20*second, frame)
			_ = m.Server().Send(finish{})
			m.Run(2*second, nil)
			within(t, "checks", checks, 2000, 10_000)
			for _, q := range p[:2] {
				wantError(t, q.Err(), entrain.ErrEnded)
				equal(t, "leaves", q.View().Leaves, 2)
				(*driver.Server)(m.Server()).Read(func(w *schema.World, _ uint64) { equal(t, "the last hash", inside(q).View().Hash(), w.Hash()) })
			}
		}
	})
}

func TestLockstepWaitsForASlowPlayerUpToMaxWaitAndSaysForWhom(t *testing.T) {
	m, p := start(t, entrain.ServerConfig{Mode: entrain.Lockstep, MaxWait: 600 * ms}, clean, clean)
	p[1].Freeze(3 * second)
	stalled, last := 0, p[0].Tick()
	var awaited []sim.Player
	m.Run(3*second, func() {
		if p[0].Tick() == last {
			stalled++
		}
		last, awaited = p[0].Tick(), slices.AppendSeq(awaited, p[0].Waiting())
		within(t, "the view's tick", last, 0, float64(m.Server().Stats().Tick))
	})
	within(t, "frames stalled", stalled, 30, 37)
	awaited = slices.Compact(awaited)
	if len(awaited) != 1 || awaited[0] != p[1].Player() || count(p[0].Waiting()) > 0 {
		t.Errorf("the match waited for %v", awaited)
	}
	m.Run(2*second, nil)

	late := statsOf(m, p[1]).LateInputs // once it has caught up, it is waited for again
	p[1].Freeze(200 * ms)
	m.Run(second, nil)
	equal(t, "late inputs", statsOf(m, p[1]).LateInputs, late)
}

func TestAClientStalledAtItsLimitTakesADifferentInputRight(t *testing.T) {
	m, p := start(t, entrain.ServerConfig{Mode: entrain.Rollback, MaxRollback: 100 * ms}, netsim.Link{}, netsim.Link{})
	checks := 0
	check := agree(t, m, &checks, p...)
	for i := range 20 {
		rollbacks := p[0].Stats().Rollbacks
		p[0].SetLink(netsim.Link{LossDown: 1})
		p[1].SetInput(input{DX: int8(1 - i%2)})
		m.Run(300*ms, check)
		_, sealed := newest(p[0])
		equal(t, "ticks guessed", p[0].Tick(), float64(sealed+6))
		p[0].SetLink(netsim.Link{})
		m.Run(500*ms, check)
		within(t, "rollbacks", p[0].Stats().Rollbacks-rollbacks, 1, 3)
		if i%2 == 1 { // at rest, the guess is the truth too
			equal(t, "the other, as it is drawn", seen(p[0], p[1]), truth(m, p[1]))
		}
	}
	within(t, "checks", checks, 1000, 2000)
	equal(t, "desyncs", p[0].Stats().Desyncs, 0)
}

func TestNoFalseDesyncAndAFlippedBitIsNamedAndHealed(t *testing.T) {
	eachInputMode(t, func(t *testing.T, mode entrain.Mode) {
		far := netsim.Link{RTT: 300 * ms, Jitter: 10 * ms, Loss: 0.02}
		m, p := start(t, entrain.ServerConfig{Mode: mode}, far, far)
		// Each client has a plan of its own, so only the second one's rules go wrong.
		plan, flipAt := inside(p[1]).Plan, uint64(0)
		step := plan.Step
		plan.Step = func(w *schema.World, t *core.Tick) {
			step(w, t)
			for _, me := range schema.As[world](w).Walkers.Owned(1) {
				if core.StepOf(t).Tick == flipAt {
					me.Shots ^= 1 << 20
				}
			}
		}
		heard := 0
		m.Run(10_000*second/60, both(mash(p[0]), listen(t, p[1], &heard)))
		equal(t, "desyncs", p[0].Stats().Desyncs+p[1].Stats().Desyncs, 0)

		tick := m.Server().Stats().Tick + 60
		flipAt = tick
		m.Run(3*second, listen(t, p[1], &heard))
		equal(t, "desyncs", p[1].Stats().Desyncs, 1)
		report := regexp.MustCompile(`^tick (\d+): Walkers\[\d+\]\.Shots: server \d+, client \d+$`).FindStringSubmatch(p[1].Stats().Desync)
		if report == nil || report[1] != strconv.FormatUint(tick, 10) {
			t.Errorf("after a flip at tick %d, the report is %q", tick, p[1].Stats().Desync)
		}
		equal(t, "the server's copy of it", statsOf(m, p[1]).Desync, p[1].Stats().Desync)
		equal(t, "announcements", heard, truth(m, p[0]).Said)
		checks := 0
		m.Run(2*second, agree(t, m, &checks, p...))
		within(t, "checks after healing", checks, 100, 240)
	})
}

func TestSilentOrFrozenSpectatorsNeverStallThePlayers(t *testing.T) {
	eachInputMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, clean, clean)
		silent, frozen := m.Join(clean, viewer), m.Join(clean, viewer)
		m.Run(2*second, mash(p...))
		silent.SetLink(netsim.Link{LossUp: 1})
		frozen.Freeze(10 * second)
		dry := p[0].Stats().DryFrames
		m.Run(10*second, func() {
			p[0].SetInput(input{Aim: float32(m.Now().Nanosecond()%1000) / 100})
			within(t, "backlog", mostBacklog(m), 0, 4096)
		})
		equal(t, "dry frames", p[0].Stats().DryFrames, dry)
		m.Run(second, nil)
		within(t, "the thawed spectator's lag in ticks", float64(m.Server().Stats().Tick)-frozen.Tick(), 0, 10)
	})
}

func TestRollbacksRepeatNoEventAndRetractAWrongOneOnce(t *testing.T) {
	type (
		always   struct{}
		ifMoving struct{}
		ifStill  struct{}
	)
	g := walkers
	g.Events = []any{always{}, ifMoving{}, ifStill{}}
	g.Step = func(w *world, t *tick) {
		walk(w, t)
		for p, in := range t.Inputs() {
			if p == 2 && t.Number() == cue {
				t.Emit(0, always{})
				if in.DX == 0 {
					t.Emit(0, ifStill{})
				} else {
					t.Emit(0, ifMoving{})
				}
			}
		}
	}
	far := netsim.Link{RTT: 200 * ms}
	m, p := startGame(t, g, entrain.ServerConfig{Mode: entrain.Rollback}, far, far)
	var shown, retracted []any
	over := 0
	m.Run(3*second, func() {
		if tick := p[1].Tick(); tick > cue-12 && tick < cue+3 {
			p[1].SetInput(input{Aim: float32(int(tick) % 5), DX: int8(min(1, max(0, tick-cue+4)))})
		}
		if p[0].Tick() < cue {
			over = -int(p[0].Stats().Rollbacks)
		}
		for e := range p[0].Events() {
			shown = append(shown, e.Value)
		}
		for e := range p[0].Retracted() {
			retracted = append(retracted, e.Value)
		}
	})
	within(t, "rollbacks since the event", over+int(p[0].Stats().Rollbacks), 5, 20)
	if !slices.Equal(shown, []any{always{}, ifStill{}, ifMoving{}}) || !slices.Equal(retracted, []any{ifStill{}}) {
		t.Errorf("shown were %#v, and retracted %#v", shown, retracted)
	}
}

func TestALateJoinerMatchesHashesForTenThousandTicks(t *testing.T) {
	eachInputMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := start(t, entrain.ServerConfig{Mode: mode}, rough, rough)
		play := mash(p...)
		m.Run(5000*second/60-3*second, play)
		late, checks := m.Join(rough, player), 0
		before := m.Server().Stats().Tick
		m.Run(10_000*second/60, both(both(play, mash(late)), agree(t, m, &checks, late)))
		within(t, "ticks", m.Server().Stats().Tick-before, 9990, 10_010)
		within(t, "checks", checks, 9900, 10_000)
		equal(t, "desyncs", late.Stats().Desyncs, 0)
	})
}

func TestThreeGeneratedLevelsAreCrossedWithNoDesync(t *testing.T) {
	type maze struct {
		Levels  [][]int32 `net:"-"`
		Level   int
		Runners sim.Table[walker]
	}
	g := sim.Game[maze, input]{
		Name: "maze",
		Prepare: func(w *maze, setup []byte) error {
			rng := rand.New(rand.NewPCG(uint64(setup[0]), 0))
			for range 3 {
				w.Levels = append(w.Levels, []int32{50 + rng.Int32N(50), 1 + rng.Int32N(3)})
			}
			return nil
		},
		Step: func(w *maze, t *sim.Tick[maze, input]) {
			for p := range t.Joined() {
				w.Runners.AddFor(p, walker{Said: int(t.Number())})
			}
			length, speed, through := w.Levels[w.Level][0], w.Levels[w.Level][1], 0
			for p, in := range t.Inputs() {
				for _, r := range w.Runners.Owned(p) {
					r.X += int32(in.DX) * (speed + int32(t.Rand().IntN(2)))
					if r.X >= length {
						through++
					}
				}
			}
			if through == 3 && w.Level == 2 {
				t.End()
			} else if through == 3 {
				w.Level++
				for id, r := range w.Runners.All() {
					r.X = 0
					w.Runners.Teleport(id)
				}
			}
		},
	}
	eachInputMode(t, func(t *testing.T, mode entrain.Mode) {
		m := gametest.NewMatch(t, g, entrain.ServerConfig{Mode: mode, MinPlayers: 3, Setup: []byte{42}})
		var peers []*gametest.Peer[maze, input]
		for range 3 {
			peers = append(peers, m.Join(rough, player))
			peers[len(peers)-1].SetInput(input{DX: 1})
			m.Run(700*ms, nil)
		}
		m.Run(10*second, nil)
		for _, p := range peers {
			wantError(t, p.Err(), entrain.ErrEnded)
			equal(t, "level", p.View().Level, 2)
			equal(t, "desyncs", p.Stats().Desyncs, 0)
			equal(t, "the tick it began on", first(p.View().Runners.Owned(p.Player())).Said, 1)
		}
	})
}
