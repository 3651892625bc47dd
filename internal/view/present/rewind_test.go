package present

import (
	"testing"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

func TestAViewTimeIsHeldWithinTheLimit(t *testing.T) {
	const limit = 500 * time.Millisecond // 30 ticks
	for _, c := range []struct {
		given core.ViewTime
		limit time.Duration
		want  core.ViewTime
	}{
		{at(980.5), limit, at(980.5)},
		{core.ViewTime{At: at(900).At, Behind: 2, Dry: true}, limit, at(970)},
		{at(1001), limit, at(1000)},
		{core.ViewTime{At: at(980).At, Behind: 200, Ahead: 2}, limit, core.ViewTime{At: at(980).At, Behind: 4, Ahead: 2}},
		{at(1), time.Hour, at(1000 - 55*3)},
		{at(980), 0, core.ViewTime{}},
		{core.ViewTime{}, limit, core.ViewTime{}},
	} {
		if got := Bound(c.given, 1000, cadence, c.limit); got != c.want {
			t.Errorf("%+v within %v is %+v, want %+v", c.given, c.limit, got, c.want)
		}
	}
}

func TestARewindHasOthersAsTheyWereAndOwnRowsAsTheyAre(t *testing.T) {
	r := newRig(t)
	var own, other, removed, jumped, later sim.ID
	r.snapshot(func() {
		secrets := dot{Gold: 5, Fate: 6}
		own, other, removed, jumped = r.Dots.AddFor(1, secrets), r.Dots.AddFor(2, secrets), r.Dots.Add(dot{}), r.Dots.Add(dot{})
	})
	move := func() {
		for _, d := range r.Dots.All() {
			d.X += 30
		}
	}
	r.snapshot(move)
	r.snapshot(func() {
		move()
		r.Dots.Remove(removed)
		r.Dots.Teleport(jumped)
		later = r.Dots.Add(dot{})
	})
	seen := NewRewinder(r.store, nil, r.w, true).Rewind(r.w, 1, at(4))
	wantX(t, "its own", seen, own, 60)
	wantX(t, "another's", seen, other, 10)
	wantX(t, "removed since", seen, removed, 10)
	wantX(t, "teleported since", seen, jumped, absent)
	wantX(t, "added since", seen, later, absent)
	dots := &schema.As[world](seen).Dots
	if mine, theirs := *dots.Get(own), *dots.Get(other); mine != (dot{X: 60, Gold: 5}) || theirs != (dot{X: 10}) {
		t.Errorf("the secrets are %+v and %+v", mine, theirs)
	}
}
