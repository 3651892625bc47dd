package present

import (
	"math"
	"testing"
	"time"
)

func TestACanvasBlendsTwoTicksUnlessARowIsNewOrTeleported(t *testing.T) {
	r := newRig(t)
	sliding, jumping := r.path(10), r.path(10)
	from, born := r.copyWorld(), sliding
	r.snapshot(func() {
		r.Dots.Get(sliding).X, r.Dots.Get(jumping).X, born = 20, 20, r.Dots.Add(dot{X: 20})
		r.Dots.Teleport(jumping)
	})
	c := NewCanvas(r.w)
	c.Draw(Tween{from, r.w, 0.25})
	wantX(t, "sliding", c.World, sliding, 12.5)
	wantX(t, "teleported", c.World, jumping, 20)
	wantX(t, "new", c.World, born, 20)
}

func TestACorrectionFadesAndATeleportEndsIt(t *testing.T) {
	r := newRig(t)
	fading, jumping := r.path(0), r.path(0)
	c, now := NewCanvas(r.w), Tween{r.w, r.w, 1}
	var f Fader
	draw := func(elapsed time.Duration) {
		c.Draw(now)
		f.Apply(c, elapsed)
	}
	draw(0)
	r.Dots.Get(fading).X, r.Dots.Get(jumping).X = 100, 100
	f.Correct(c, now)
	draw(0)
	wantX(t, "at first", c.World, fading, 0)
	r.Dots.Teleport(jumping)
	draw(70 * time.Millisecond)
	wantX(t, "after 70 ms", c.World, fading, 100-100/math.E)
	wantX(t, "teleported", c.World, jumping, 100)

	r.Dots.Get(fading).X = 200
	f.Correct(c, now)
	draw(0)
	wantX(t, "corrected again", c.World, fading, 100-100/math.E)
	draw(time.Second / 2)
	wantX(t, "in the end", c.World, fading, 200)
	wantX(t, "the state", r.w, fading, 200)
}

func TestAWrongExtrapolationFadesWhenTheSnapshotComes(t *testing.T) {
	r := newRig(t)
	id := r.path(0, 30)
	s := NewInterpolator(r.store, r.w)
	var f Fader
	draw := func(tick float64, elapsed time.Duration) {
		s.Show(Frame{ViewTime: at(tick), Fader: &f})
		f.Apply(s.Canvas, elapsed)
	}
	draw(7, 0)
	r.snapshot(func() {})
	draw(8, 0)
	wantX(t, "as the snapshot comes", s.World, id, 50)
	draw(8, time.Second)
	wantX(t, "in the end", s.World, id, 30)
}
