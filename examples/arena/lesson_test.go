package arena

import (
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/session"
)

// A feel is what a player notices of the netcode.
type feel struct{ sluggish, dragged, jerky, missed bool }

// feelOf has a player shoot at a runner as it is drawn, and then run.
func feelOf(t *testing.T, lesson session.Lesson) (f feel) {
	b := newBout(t, entrain.Predicted, fixed.V2(450, 400), fixed.V2(150, 250))
	p, runner := b.players[0], b.players[1]
	(*driver.Client)(p.Client).Session().Hooks.Lesson = lesson
	drawn := func(who *player) fixed.Vec2 {
		_, f := p.View().Fighter(who.Player())
		return f.Pos
	}

	runner.SetInput(Input{MoveX: 1})
	last := drawn(runner)
	b.play(1300*time.Millisecond, func() {
		f.jerky = f.jerky || !drawn(runner).Within(last, 2*runSpeed)
		last = drawn(runner)
	})
	b.tap(p, Input{Fire: true, Aim: last.Sub(drawn(p)).Angle()}, time.Second)
	f.missed = b.truth(runner).Health == MaxHealth

	last = drawn(p)
	p.SetInput(Input{MoveY: -1})
	b.play(100*time.Millisecond, func() { f.sluggish = drawn(p) == last })
	last = drawn(p)
	b.play(time.Second, func() {
		f.dragged = f.dragged || drawn(p).Y > last.Y+fixed.One
		last = drawn(p)
	})
	return f
}

func TestEachSwitchOfTheLessonSpoilsWhatThePageSays(t *testing.T) {
	for lesson, want := range map[session.Lesson]feel{
		{}:                        {},
		{NoPrediction: true}:      {sluggish: true},
		{NoReconciliation: true}:  {dragged: true},
		{NoInterpolation: true}:   {jerky: true},
		{NoLagCompensation: true}: {missed: true},
	} {
		if got := feelOf(t, lesson); got != want {
			t.Errorf("%+v feels %+v, want %+v", lesson, got, want)
		}
	}
}
