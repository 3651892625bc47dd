package scenarios

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/replay"
	"github.com/entrain/entrain/sim"
)

// A pit is seams that every client predicts, and that rest until a command works on one.
type (
	pit struct {
		Seams sim.Table[seam] `net:"predict"`
	}
	seam struct{ Ore [512]uint8 }
	work struct {
		Hew, Close sim.ID
		Open, Load bool
	}
)

var mining = sim.Game[pit, input]{
	Name: "pit", Commands: []any{work{}},
	Init: func(w *pit, _ *sim.Tick[pit, input]) {
		for range 300 {
			w.Seams.Add(seam{})
		}
	},
	Step: func(w *pit, t *sim.Tick[pit, input]) {
		w.Seams.Get(1) // it is touched, and never changed
		for _, c := range t.Commands() {
			c := c.(work)
			if s := w.Seams.Get(c.Hew); s != nil {
				s.Ore[7]++
			}
			w.Seams.Remove(c.Close)
			if c.Open {
				w.Seams.Add(seam{})
			}
			if c.Load {
				t.Load(nil)
			}
		}
	},
}

func assign(t *testing.T, p *gametest.Peer[pit, input], w work) {
	t.Helper()
	if err := p.Send(w); err != nil {
		t.Fatal(err)
	}
}

func TestARendererIsToldWhichRowsCameChangedAndWentSinceItLastAsked(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m := gametest.NewMatch(t, mining, entrain.ServerConfig{Mode: mode})
		p, other := m.Join(clean, player), m.Join(clean, player)
		var c sim.Changes
		since := func() string {
			m.Run(3*second, nil)
			p.View().Seams.Track(&c)
			return fmt.Sprint(len(c.Added), c.Changed, c.Removed)
		}
		p.View().Seams.Track(&c)
		equal(t, "the first rows", since(), "300 [] []")
		equal(t, "at rest", since(), "0 [] []")
		assign(t, other, work{Hew: 200, Close: 9})
		assign(t, p, work{Hew: 5, Open: true})
		equal(t, "after some work", since(), "1 [5 200] [9]")
		young := c.Added[0]
		assign(t, other, work{Hew: 6, Close: young})
		m.Run(second, nil)
		assign(t, other, work{Close: 6})
		equal(t, "a row that changed and went", since(), fmt.Sprint(0, []sim.ID{}, []sim.ID{6, young}))
		assign(t, other, work{Hew: 3, Close: 4, Load: true})
		since()
		if len(c.Added) > 0 || !slices.Contains(c.Changed, 3) || !slices.Equal(c.Removed, []sim.ID{4}) {
			t.Errorf("over a change of level: %v, %v, %v", c.Added, c.Changed, c.Removed)
		}
	})
}

func TestDiggingInAPredictedWorldAtRestShowsAtOnceAndIsNeverCorrected(t *testing.T) {
	m := gametest.NewMatch(t, mining, entrain.ServerConfig{})
	p, other := m.Join(clean, player), m.Join(clean, player)
	m.Run(5*second, nil)
	for _, id := range []sim.ID{100, 100, 300} {
		want := p.View().Seams.Get(id).Ore[7] + 1
		assign(t, p, work{Hew: id})
		m.Run(34*ms, nil)
		m.Run(3*second, func() { equal(t, "the digger's seam", p.View().Seams.Get(id).Ore[7], want) })
		equal(t, "the other's seam", other.View().Seams.Get(id).Ore[7], want)
	}
	equal(t, "the digger's corrections", p.Stats().Corrections, 0)
	within(t, "the other's corrections", other.Stats().Corrections, 3, 9)
}

func TestSeenHasTheRowsThatWereInSightThenAndNoOthers(t *testing.T) {
	type (
		post struct {
			X float32 `net:"position"`
		}
		fence struct {
			Eye   float64
			Saw   uint64 // so that a replay must find the same
			Posts sim.Table[post]
		}
	)
	var seen []sim.ID
	g := sim.Game[fence, input]{
		Name:  "fence",
		Sight: func(w *fence, _ sim.Player) sim.Sight { return sim.Sight{X: w.Eye, Radius: 2.5} },
		Init: func(w *fence, _ *sim.Tick[fence, input]) {
			for i := range 100 {
				w.Posts.Add(post{float32(i + 1)})
			}
		},
		Step: func(w *fence, t *sim.Tick[fence, input]) {
			w.Eye = 20
			for p, in := range t.Inputs() {
				if in.DX != 0 { // the sight leaps away a few ticks before the shot
					w.Eye = 70
				}
				if in.Fire && !t.Partial() {
					seen = nil
					for id := range t.Seen(p).Posts.All() {
						seen, w.Saw = append(seen, id), 31*w.Saw+uint64(id)
					}
				}
			}
		},
	}
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		var file bytes.Buffer
		m := gametest.NewMatch(t, g, entrain.ServerConfig{Mode: mode, Record: &file})
		p := m.Join(clean, player)
		m.Run(3*second, nil)
		for _, want := range []string{"[18 19 20 21 22]", "[68 69 70 71 72]"} {
			p.SetInput(input{DX: 1})
			m.Run(70*ms, nil)
			p.SetInput(input{DX: 1, Fire: true})
			m.Run(second, func() { p.SetInput(input{DX: 1}) })
			equal(t, "the posts that were seen", fmt.Sprint(seen), want)
		}
		r, err := replay.Open(g, &file)
		if err == nil {
			err = r.Verify()
		}
		if err != nil {
			t.Error(err)
		}
	})
}

func TestRulesThatOverwriteTheWorldAndPanicLeaveARecording(t *testing.T) {
	g, file := mining, new(bytes.Buffer)
	g.Step = func(w *pit, t *sim.Tick[pit, input]) {
		if t.Number() == 5 {
			*w = pit{}
			panic("a cave-in")
		}
	}
	s, err := entrain.NewServer(g, entrain.ServerConfig{Record: file})
	for now := time.Unix(0, 0); err == nil; now = now.Add(10 * ms) {
		err = s.Update(now)
	}
	if !errors.Is(err, entrain.ErrRules) {
		t.Fatal(err)
	}
	s.Close()
	if info, err := replay.ReadInfo(file); err != nil || !info.Complete {
		t.Errorf("the recording is %+v, %v", info, err)
	}
}
