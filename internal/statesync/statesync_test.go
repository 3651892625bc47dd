package statesync_test

import (
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

type (
	world struct {
		Clock  float64
		Heroes sim.Table[hero]
		Posts  sim.Table[post]
	}
	hero struct {
		X      float64 `net:"step=1"`
		Gold   int     `net:"owner"`
		SeenAt float64 // the Clock that Seen gave for its last shot
	}
	post struct {
		X      float64    `net:"position"`
		For    sim.Player // if not 0, only that player sees it
		Steers sim.Player // predicts it
		Age    float64
	}
	input struct {
		DX   int8
		Fire bool `net:"press"`
	}
	push struct{ By float64 }
	bang struct {
		X float64 `net:"position"`
	}
	tick  = sim.Tick[world, input]
	match = gametest.Match[world, input]
	peer  = gametest.Peer[world, input]
)

func (p *post) VisibleTo(_ *world, viewer sim.Player) bool   { return p.For == 0 || p.For == viewer }
func (p *post) PredictedBy(_ *world, viewer sim.Player) bool { return p.Steers == viewer }

func heroOf(w *world, p sim.Player) *hero {
	for _, h := range w.Heroes.Owned(p) {
		return h
	}
	return new(hero)
}

func step(w *world, t *tick) {
	w.Clock = float64(t.Number())
	for p := range t.Joined() {
		w.Heroes.AddFor(p, hero{Gold: 7})
	}
	for _, p := range w.Posts.All() {
		p.Age = w.Clock
	}
	for p, in := range t.Inputs() {
		h := heroOf(w, p)
		h.X += float64(in.DX)
		if in.Fire {
			h.SeenAt = t.Seen(p).Clock
			t.Emit(p, bang{h.X})
		}
	}
	for _, c := range t.Commands() {
		heroOf(w, 1).X += c.(push).By
	}
}

var clean = netsim.Link{RTT: 100 * time.Millisecond}

// start seats players 1 and 2 among some posts. Each sees 100 around its hero.
func start(t *testing.T, c entrain.ServerConfig, posts ...post) (m *match, one, two *peer) {
	m = gametest.NewMatch(t, sim.Game[world, input]{
		Name: "posts", AdminCommands: []any{push{}}, Events: []any{bang{}}, Step: step,
		Init: func(w *world, _ *tick) {
			for _, p := range posts {
				w.Posts.Add(p)
			}
		},
		Sight: func(w *world, p sim.Player) sim.Sight { return sim.Sight{X: heroOf(w, p).X, Radius: 100} },
	}, c)
	one, two = m.Join(clean, entrain.ClientConfig{}), m.Join(clean, entrain.ClientConfig{})
	m.Run(3*time.Second, nil)
	return m, one, two
}

// pushBy moves player 1 by a command that no client can predict, and lets that settle.
func pushBy(t *testing.T, m *match, by float64) {
	if err := m.Server().Send(push{by}); err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second, nil)
}

func wantPosts(t *testing.T, p *peer, want ...float64) {
	t.Helper()
	var got []float64
	for _, post := range p.View().Posts.All() {
		got = append(got, post.X)
	}
	if !slices.Equal(got, want) {
		t.Errorf("player %d sees the posts at %v, want %v", p.Player(), got, want)
	}
}

func TestARowComesAtTheRadiusAndStaysForATenthMore(t *testing.T) {
	m, one, two := start(t, entrain.ServerConfig{}, post{X: -99}, post{X: 5, For: 2}, post{X: 105})
	wantPosts(t, one, -99)
	wantPosts(t, two, -99, 5)
	pushBy(t, m, 10)
	wantPosts(t, one, -99, 105)
	pushBy(t, m, 2)
	wantPosts(t, one, 105)
}

func TestAnOwnerGetsItsRowExactAndOthersRoundedWithoutItsSecrets(t *testing.T) {
	m, one, two := start(t, entrain.ServerConfig{})
	pushBy(t, m, 3.25)
	if own, other := *heroOf(one.View(), 1), *heroOf(two.View(), 1); own != (hero{X: 3.25, Gold: 7}) || other != (hero{X: 3}) {
		t.Errorf("the owner sees %+v, and another %+v", own, other)
	}
}

func TestOnlyThoseWhoPredictARowSeeItAhead(t *testing.T) {
	for mode, wantAhead := range map[entrain.Mode]map[sim.Player]bool{
		entrain.Predicted: {1: true, 2: false}, entrain.Delayed: {1: false, 2: false},
	} {
		m, one, two := start(t, entrain.ServerConfig{Mode: mode}, post{Steers: 1})
		ahead := map[sim.Player]bool{}
		for _, p := range []*peer{one, two} {
			for _, post := range p.View().Posts.All() {
				ahead[p.Player()] = post.Age > p.View().Clock+1
			}
		}
		if !maps.Equal(ahead, wantAhead) || m.Err() != nil {
			t.Errorf("%v: ahead for %v, want %v", mode, ahead, wantAhead)
		}
	}
}

func TestAnInputShowsAtOnceAndIsNeverCorrected(t *testing.T) {
	m, one, _ := start(t, entrain.ServerConfig{})
	one.SetInput(input{DX: 1})
	m.Run(50*time.Millisecond, nil)
	if x := heroOf(one.View(), 1).X; x < 1 {
		t.Errorf("after three frames the hero is at %v", x)
	}
	m.Run(2*time.Second, nil)
	if client, server := one.Stats().Corrections, m.Server().Stats().Total.Corrections; client+server != 0 {
		t.Errorf("the client counts %d corrections, and the server %d", client, server)
	}
}

func TestEvenAnErrorBelowHalfAStepIsCorrected(t *testing.T) {
	m, one, _ := start(t, entrain.ServerConfig{})
	frames := 0
	if err := m.Server().Send(push{0.125}); err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second, func() {
		frames++
		one.SetInput(input{Fire: frames%2 == 0}) // so that the client is not idle
	})
	if x := heroOf(one.View(), 1).X; x != 0.125 || one.Stats().Corrections == 0 {
		t.Errorf("the hero is at %v after %d corrections", x, one.Stats().Corrections)
	}
}

func TestSeenGoesBackToTheScreenOrToMaxRewind(t *testing.T) {
	for _, limit := range []time.Duration{time.Second, 50 * time.Millisecond} {
		m, one, _ := start(t, entrain.ServerConfig{MaxRewind: limit})
		screen := one.View().Clock
		var firedIn, seenAt float64
		m.Server().OnTick(func(w *world, _ uint64, events []entrain.Event) {
			if len(events) > 0 {
				firedIn, seenAt = w.Clock, heroOf(w, 1).SeenAt
			}
		})
		one.SetInput(input{Fire: true})
		m.Run(time.Second, nil)
		if want := max(screen, firedIn-60*limit.Seconds()); math.Abs(seenAt-want) > 1e-9 || firedIn < screen+6 {
			t.Errorf("within %v: in tick %v Seen gave tick %v, want %v", limit, firedIn, seenAt, want)
		}
	}
}

func TestAnEmittedEventComesOnceThroughLossToThoseInSight(t *testing.T) {
	m, one, two := start(t, entrain.ServerConfig{})
	two.SetLink(netsim.Link{RTT: clean.RTT, Loss: 0.3})
	fire := func() (own, other int) {
		frames := 0
		m.Run(5*time.Second, func() {
			frames++
			one.SetInput(input{Fire: frames%10 == 1 && frames < 200})
			own, other = own+len(slices.Collect(one.Events())), other+len(slices.Collect(two.Events()))
		})
		return own, other
	}
	if own, other := fire(); own != 20 || other != 20 {
		t.Errorf("of 20 shots, the shooter heard %d and one beside it %d", own, other)
	}
	pushBy(t, m, 101)
	if own, other := fire(); own != 20 || other != 0 {
		t.Errorf("of 20 shots, the shooter heard %d and one out of sight %d", own, other)
	}
}
