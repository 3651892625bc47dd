package tumble_test

import (
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/tumble"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

// A stage is a match whose world a test can change. It is under Delayed, where only the server steps.
type stage struct {
	*match
	peers  []*peer
	world  *tumble.World // the server's, between runs
	change func(*tumble.World)
	events []any
}

func newStage(t *testing.T, players int) *stage {
	s, game := &stage{}, tumble.Game
	game.Step = func(w *tumble.World, t *sim.Tick[tumble.World, tumble.Input]) {
		if s.change != nil {
			s.change(w)
		}
		s.world, s.change = w, nil
		tumble.Game.Step(w, t)
	}
	s.match = gametest.NewMatch(t, game, entrain.ServerConfig{Mode: entrain.Delayed})
	s.Server().OnTick(func(_ *tumble.World, _ uint64, events []entrain.Event) {
		for _, e := range events {
			s.events = append(s.events, e.Value)
		}
	})
	for range players {
		s.peers = append(s.peers, s.Join(netsim.Link{}, entrain.ClientConfig{}))
	}
	s.Run(3*time.Second, nil)
	return s
}

// after changes the world in the next tick, and plays on.
func (s *stage) after(change func(*tumble.World), d time.Duration) {
	s.change = change
	s.Run(d, nil)
}

func (s *stage) ball(player int) (sim.ID, *physics.Body) {
	return s.world.Ball(s.peers[player].Player())
}

func (s *stage) bodies(tag int32) (ids []sim.ID) {
	for _, shape := range s.world.Space.Outlines() {
		if shape.Tag == tag {
			ids = append(ids, shape.Body)
		}
	}
	return ids
}

func only[T any](events []any) (values []T) {
	for _, e := range events {
		if v, ok := e.(T); ok {
			values = append(values, v)
		}
	}
	return values
}

var overTheSea = physics.V(20, 0)

func TestStacksStandAndSleepUntilTheyAreTouched(t *testing.T) {
	s := newStage(t, 8)
	s.Run(2*time.Second, nil)
	for id, b := range s.world.Space.Bodies.All() {
		if id != s.world.Lift && !b.Asleep || s.world.Space.Bodies.Owner(id) == 0 && b.Tag != 0 {
			t.Errorf("body %d is awake or painted: %+v", id, b)
		}
	}
	if blocks := len(s.bodies(tumble.Block)) + len(s.bodies(tumble.Gold)); blocks != s.world.Round.Blocks || len(only[tumble.Splash](s.events)) > 0 {
		t.Errorf("%d of %d blocks stand, after %v", blocks, s.world.Round.Blocks, s.events)
	}
}

func TestABallJumpsDropsThroughACloudAndWaitsBetweenDashes(t *testing.T) {
	s := newStage(t, 1)
	height := func(in tumble.Input, d time.Duration) float64 {
		s.peers[0].SetInput(in)
		s.Run(d, nil)
		_, ball := s.ball(0)
		return ball.Pos.Y
	}
	rest := height(tumble.Input{}, time.Second)
	if y := height(tumble.Input{Y: 1}, 600*time.Millisecond); y < rest+2 || y > rest+3.5 {
		t.Errorf("a jump from %v m reached %v m", rest, y)
	}
	height(tumble.Input{}, 3*time.Second)
	if y := height(tumble.Input{Y: -1}, time.Second); y > rest-4 {
		t.Errorf("a drop from %v m reached %v m", rest, y)
	}
	for i := range 12 { // for longer than one wait, and shorter than two
		height(tumble.Input{Y: 1, Dash: i%2 == 0}, 100*time.Millisecond)
	}
	if n := len(only[tumble.Dashed](s.events)); n != 2 {
		t.Errorf("%d dashes, want 2", n)
	}
}

func TestADashPaintsAWholeTowerWithAThud(t *testing.T) {
	s := newStage(t, 2)
	id, _ := s.ball(1)
	var tower []sim.ID
	for block, b := range s.world.Space.Bodies.All() {
		if b.Pos.Dist(physics.V(-3.9, b.Pos.Y)) < 0.1 && b.Pos.Y < 7 {
			tower = append(tower, block)
		}
	}
	s.after(func(w *tumble.World) { w.Space.Place(id, physics.V(-2.6, 1.1), 0) }, time.Second/4)
	s.events = nil
	s.peers[1].SetInput(tumble.Input{X: -1, Dash: true})
	s.Run(time.Second/3, nil)
	if len(tower) != 6 || len(only[tumble.Thud](s.events)) == 0 {
		t.Errorf("a tower of %d blocks gave the events %v", len(tower), s.events)
	}
	for _, block := range tower {
		if b := s.world.Space.Bodies.Get(block); b.Asleep || tumble.Painter(b) != s.peers[1].Player() {
			t.Errorf("block %d is %+v", block, b)
		}
	}
}

func TestABlockScoresForItsPainter(t *testing.T) {
	s := newStage(t, 2)
	sink := func(tag int32, painter sim.Player) {
		id := s.bodies(tag)[0]
		s.after(func(w *tumble.World) {
			w.Space.Bodies.Get(id).Tag = int32(painter)
			w.Space.Place(id, overTheSea, 0)
		}, time.Second)
	}
	sink(tumble.Gold, s.peers[0].Player())
	sink(tumble.Gold, 0)
	sink(tumble.Block, s.peers[1].Player())
	if got, want := scores(s.world), []int{tumble.GoldPoints, tumble.BlockPoints}; !slices.Equal(got, want) {
		t.Errorf("the scores are %v, want %v", got, want)
	}
}

func TestAShoveIntoTheSeaScoresOnlyWhileItIsFresh(t *testing.T) {
	for wait, want := range map[time.Duration]int{time.Second / 2: tumble.ShovePoints, 4 * time.Second: 0} {
		s := newStage(t, 2)
		shover, _ := s.ball(0)
		victim, _ := s.ball(1)
		s.after(func(w *tumble.World) {
			w.Space.Place(shover, physics.V(-3, 8.5), 0)
			w.Space.Place(victim, physics.V(-1.9, 8.5), 0)
			w.Space.Bodies.Get(shover).Vel.X = 8
		}, wait)
		s.after(func(w *tumble.World) { w.Space.Place(victim, overTheSea, 0) }, 2*time.Second)
		if _, ball := s.ball(1); !slices.Equal(scores(s.world), []int{want, 0}) || ball.Pos.Y < 8 {
			t.Errorf("after %v the scores are %v, want %d and 0; the ball is at %v", wait, scores(s.world), want, ball.Pos)
		}
	}
}

func TestTheLastBlockEndsTheRoundAndTheNextHasNewStacks(t *testing.T) {
	s := newStage(t, 2)
	winner, first, shapes := s.peers[1].Player(), s.world.Round, s.world.Space.Shapes.Len()
	blocks := append(s.bodies(tumble.Block), s.bodies(tumble.Gold)...)
	s.after(func(w *tumble.World) {
		for i, id := range blocks {
			w.Space.Bodies.Get(id).Tag = int32(winner)
			w.Space.Place(id, overTheSea.Add(physics.V(float64(3*i), 0)), 0)
		}
	}, time.Second)
	if got := only[tumble.RoundOver](s.events); !slices.Equal(got, []tumble.RoundOver{{Round: 1, Winner: winner}}) {
		t.Errorf("announced %v", got)
	}
	s.Run(tumble.BreakTicks*time.Second/tumble.TickRate, nil)
	w := s.world
	if r := w.Round; r.Number != 2 || r.Over || r.Blocks != first.Blocks || w.Space.Shapes.Len() != shapes || w.Player(winner).Wins != 1 || w.Player(winner).Score != 0 {
		t.Errorf("then came %+v with %d shapes, and the winner is %+v", r, w.Space.Shapes.Len(), w.Player(winner))
	}
}

func TestTimeEndsARoundAndEqualScoresAreADraw(t *testing.T) {
	s := newStage(t, 2)
	s.after(func(w *tumble.World) {
		for _, player := range w.Players.All() {
			player.Score = 7
		}
	}, tumble.RoundTicks*time.Second/tumble.TickRate)
	if got := only[tumble.RoundOver](s.events); !slices.Equal(got, []tumble.RoundOver{{Round: 1}}) {
		t.Errorf("announced %v", got)
	}
}

func TestALateJoinerGetsALeaversSeat(t *testing.T) {
	s := newStage(t, 3)
	seat := s.world.Player(s.peers[1].Player()).Seat
	_ = s.peers[1].Close()
	s.Run(time.Second, nil)
	late := s.Join(netsim.Link{}, entrain.ClientConfig{})
	s.Run(time.Second, nil)
	if p := s.world.Player(late.Player()); p.Seat != seat || len(s.bodies(tumble.Ball)) != 3 {
		t.Errorf("it is %+v, want seat %d; there are %d balls", p, seat, len(s.bodies(tumble.Ball)))
	}
}

func TestBotsKnockMostBlocksOverInARound(t *testing.T) {
	s := newStage(t, 1)
	blocks := s.world.Round.Blocks
	for range 3 {
		if _, err := s.Server().AddBot(sim.Identity{}, tumble.Bot); err != nil {
			t.Fatal(err)
		}
	}
	for !s.world.Round.Over {
		s.Run(time.Second, nil)
	}
	if got := scores(s.world); s.world.Round.Blocks > blocks/2 || slices.Min(got[1:]) == 0 {
		t.Errorf("%d of %d blocks are left, and the scores are %v", s.world.Round.Blocks, blocks, got)
	}
}
