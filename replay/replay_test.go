package replay_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/replay"
	"github.com/entrain/entrain/sim"
)

type (
	world struct {
		Wind    int    `net:"-"`
		Said    string `net:"max=8"`
		Archers sim.Table[archer]
		Arrows  sim.Table[arrow]
	}
	archer struct {
		X     float32 `net:"step=0.01,position"`
		Score int64
	}
	arrow struct{ Age int }
	input struct {
		DX    int8 `net:"min=-1,max=1"`
		Shoot bool `net:"press"`
	}
	say struct {
		Text string `net:"max=8"`
	}
	shot struct{ Rewound bool }
	tick = sim.Tick[world, input]
)

var game = sim.Game[world, input]{
	Name: "archery", Commands: []any{say{}}, Events: []any{shot{}}, Step: step,
	Prepare: func(w *world, setup []byte) error { w.Wind = len(setup); return nil },
	Sight:   func(*world, sim.Player) sim.Sight { return sim.Sight{Radius: 30} },
}

func step(w *world, t *tick) {
	for p := range t.Joined() {
		w.Archers.AddFor(p, archer{X: float32(t.Rand().IntN(40))})
	}
	for p := range t.Left() {
		w.Archers.RemoveOwned(p)
	}
	for _, c := range t.Commands() {
		w.Said = c.(say).Text
	}
	for id, a := range w.Arrows.All() {
		a.Age += w.Wind
		if a.Age > 50 {
			w.Arrows.Remove(id)
		}
	}
	for p, in := range t.Inputs() {
		for _, a := range w.Archers.Owned(p) {
			a.X += float32(float32(in.DX) * 0.37)
			if !in.Shoot {
				continue
			}
			seen := t.Seen(p)
			for _, other := range seen.Archers.All() { // every bit of what was seen counts
				a.Score += int64(other.X*4096) + int64(seen.Arrows.Len())
			}
			w.Arrows.AddFor(p, arrow{})
			t.Emit(p, shot{seen != w})
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inEveryMode(t *testing.T, test func(*testing.T, entrain.Mode)) {
	for mode := range entrain.Rollback + 1 {
		t.Run(mode.String(), func(t *testing.T) { test(t, mode) })
	}
}

func picture(w *world, events []entrain.Event) string {
	text, _ := json.Marshal(w)
	return fmt.Sprintf("%s %v", text, events)
}

// A recording is a match with what its server showed after each tick.
type recording struct {
	*gametest.Match[world, input]
	file  bytes.Buffer
	truth map[uint64]string
	last  uint64
	rng   *rand.Rand
	peers []*gametest.Peer[world, input]
}

func record(t *testing.T, c entrain.ServerConfig) *recording {
	r := &recording{truth: map[uint64]string{}, rng: rand.New(rand.NewPCG(1, 2))}
	c.Record = &r.file
	c.Admit = func(j entrain.Join) (sim.Identity, error) {
		return sim.Identity{Account: j.Ticket, Name: j.Ticket}, nil
	}
	r.Match = gametest.NewMatch(t, game, c)
	r.Server().OnTick(func(w *world, tick uint64, events []entrain.Event) { r.truth[tick], r.last = picture(w, events), tick })
	return r
}

func (r *recording) join(c entrain.ClientConfig) *gametest.Peer[world, input] {
	r.peers = append(r.peers, r.Join(netsim.Link{RTT: 150 * time.Millisecond, Jitter: 15 * time.Millisecond, Loss: 0.08}, c))
	return r.peers[len(r.peers)-1]
}

func (r *recording) play(d time.Duration) {
	r.Run(d, func() {
		for _, p := range r.peers {
			if r.rng.IntN(6) == 0 {
				p.SetInput(input{int8(r.rng.IntN(3) - 1), r.rng.IntN(2) == 0})
			} else if r.rng.IntN(100) == 0 {
				_ = p.Send(say{fmt.Sprint(r.last % 1000)}) // some have left
			}
		}
	})
}

func (r *recording) open(t *testing.T) *replay.Replay[world] {
	t.Helper()
	p, err := replay.Open(game, bytes.NewReader(r.file.Bytes()))
	must(t, err)
	return p
}

func (r *recording) expect(t *testing.T, p *replay.Replay[world]) {
	t.Helper()
	if got := picture(p.World(), slices.Collect(p.Events())); got != r.truth[p.Tick()] {
		t.Fatalf("tick %d is\n%s\nand was\n%s", p.Tick(), got, r.truth[p.Tick()])
	}
}

func TestAMatchOnARoughLinkPlaysBackExactly(t *testing.T) {
	inEveryMode(t, func(t *testing.T, mode entrain.Mode) {
		r := record(t, entrain.ServerConfig{Mode: mode, Setup: []byte("gale")})
		_, err := r.Server().AddBot(sim.Identity{Name: "bot"}, func(w *world, _ sim.Player) input { return input{1, w.Arrows.Len() == 0} })
		must(t, err)
		a, b := r.join(entrain.ClientConfig{Ticket: "a"}), r.join(entrain.ClientConfig{Ticket: "b"})
		r.play(8 * time.Second)
		a.Disconnect()
		r.Server().Kick(b.Player(), "enough")
		r.join(entrain.ClientConfig{Ticket: "c"})
		r.play(12 * time.Second)

		if crashed := r.open(t); crashed.Info().Complete || crashed.Info().Last != r.last || crashed.Verify() != nil {
			t.Errorf("before Close, at tick %d: %+v", r.last, crashed.Info())
		}
		must(t, r.Server().Close())
		p := r.open(t)
		info := p.Info()
		if !info.Complete || info.Mode != mode || info.Last != r.last || len(info.Players) != 4 || info.Players[3].Identity.Name != "c" || info.Players[3].Joined < 300 {
			t.Errorf("after Close: %+v", info)
		}
		rewound := 0
		for err = p.Next(); err == nil; err = p.Next() {
			r.expect(t, p)
			rewound += strings.Count(r.truth[p.Tick()], "{true}")
		}
		if !errors.Is(err, io.EOF) || (rewound > 50) != (mode <= entrain.Delayed) {
			t.Errorf("%v, after %d lag-compensated shots", err, rewound)
		}
		for range 60 {
			must(t, p.Seek(1+r.rng.Uint64N(r.last)))
			r.expect(t, p)
		}
	})
}

func TestOtherRulesAndOtherFilesSaySo(t *testing.T) {
	r := record(t, entrain.ServerConfig{Setup: []byte("gale")})
	r.join(entrain.ClientConfig{})
	r.play(2 * time.Second)
	must(t, r.Server().Close())

	next := game
	next.Version = "2"
	if _, err := replay.Open(next, bytes.NewReader(r.file.Bytes())); !errors.Is(err, replay.ErrOtherRules) {
		t.Errorf("another version: %v", err)
	}
	if info, err := replay.ReadInfo(bytes.NewReader(r.file.Bytes())); err != nil || info.Game != "archery" || string(info.Setup) != "gale" || info.Duration.Round(time.Second) != 2*time.Second {
		t.Errorf("got %+v, %v", info, err)
	}
	if _, err := replay.ReadInfo(strings.NewReader("PK\x03\x04")); !errors.Is(err, replay.ErrFormat) {
		t.Errorf("a zip file: %v", err)
	}
	tweaked := game
	tweaked.Step = func(w *world, t *tick) {
		step(w, t)
		if t.Number() >= 70 {
			w.Said = "tweak"
		}
	}
	p, err := replay.Open(tweaked, bytes.NewReader(r.file.Bytes()))
	must(t, err)
	if err := p.Verify(); !errors.Is(err, replay.ErrMismatch) || !strings.Contains(err.Error(), "tick 70 differs") || !strings.HasSuffix(err.Error(), `replayed "tweak"`) {
		t.Errorf("another Step: %v", err)
	}
}

func TestDiffFindsWhereTwoMatchesPart(t *testing.T) {
	var replays []*replay.Replay[world]
	for _, text := range []string{"left", "left", "right"} {
		r := record(t, entrain.ServerConfig{})
		r.Run(time.Second+time.Millisecond, nil)
		must(t, r.Server().Send(say{text}))
		r.Run(time.Second, nil)
		replays = append(replays, r.open(t))
	}
	same, err := replay.Diff(replays[0], replays[1])
	must(t, err)
	d, err := replay.Diff(replays[0], replays[2])
	if want := `tick 61: Said: "left" against "right"`; same != nil || err != nil || fmt.Sprint(d) != want {
		t.Errorf("got %v, and %v, %v", same, d, err)
	}
	if w, err := replays[2].View(60.5); err != nil || w.Said != "right" || replays[2].Tick() != 61 {
		t.Errorf("the view at 60.5 is %+v; %v", w, err)
	}
}
