package present

import (
	"fmt"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

func TestARowIsBlendedBetweenSnapshotsAndThenExtrapolatedFor100ms(t *testing.T) {
	r := newRig(t)
	id := r.path(0, 30, 90)
	s := NewInterpolator(r.store, r.w)
	for _, c := range [][2]float64{{2, absent}, {3, 0}, {4.5, 15}, {6, 30}, {8, 70}, {9, 90}, {10, 110}, {15, 210}, {40, 210}, {4, 10}} {
		s.Show(Frame{ViewTime: at(c[0])})
		wantX(t, fmt.Sprint("tick ", c[0]), s.World, id, c[1])
	}
	if d := schema.As[world](s.World).Dots.Get(id); d.Score != 0 {
		t.Errorf("an integer is %d, want the earlier snapshot's", d.Score)
	}
	s.Show(Frame{ViewTime: at(8), Still: true})
	wantX(t, "with no blending", s.World, id, 30)
}

func TestAViewTimeLeavesOutTheSnapshotsThatItLacked(t *testing.T) {
	r := newRig(t)
	id := r.path(0, 30, 90, 0, 600)
	s := NewInterpolator(r.store, r.w)
	for want, v := range map[float64]core.ViewTime{60: {}, 10: {Behind: 1}, 175: {Ahead: 1}, 350: {Behind: 2, Ahead: 1}, 110: {Dry: true}} {
		v.At = at(10).At
		s.Show(Frame{ViewTime: v})
		wantX(t, fmt.Sprintf("%+v", v), s.World, id, want)
	}
}

func TestARowDoesNotSlideThroughATeleportOrOutliveItsRemoval(t *testing.T) {
	r := newRig(t)
	id := r.path(0, 30)
	r.snapshot(func() {
		r.Dots.Get(id).X = 1000
		r.Dots.Teleport(id)
	})
	r.snapshot(func() { r.Dots.Get(id).X = 1030 })
	r.snapshot(func() { r.Dots.Remove(id) })
	s := NewInterpolator(r.store, r.w)
	for _, c := range [][2]float64{{8.9, 30}, {9, 1000}, {10, 1010}, {14.5, 1055}, {15, absent}} {
		s.Show(Frame{ViewTime: at(c[0])})
		wantX(t, fmt.Sprint("tick ", c[0]), s.World, id, c[1])
	}
}

func TestPredictedRowsAreDrawnInPlaceOfTheHistorys(t *testing.T) {
	r := newRig(t)
	id := r.path(0, 30, 60)
	from, to := r.copyWorld(), r.copyWorld()
	schema.As[world](to).Dots.Get(id).X = 70
	s := NewInterpolator(r.store, r.w)
	s.Show(Frame{ViewTime: at(4), Over: Tween{from, to, 0.25}})
	wantX(t, "predicted", s.World, id, 62.5)
}

func TestOnlyARowThatChangesGetsANewRevision(t *testing.T) {
	r := newRig(t)
	resting := r.path(5)
	moving := r.path(0, 30, 60)
	s := NewInterpolator(r.store, r.w)
	dots := &schema.As[world](s.World).Dots
	s.Show(Frame{ViewTime: at(7)})
	rested, moved := dots.Revision(resting), dots.Revision(moving)
	s.Show(Frame{ViewTime: at(10)})
	if rested == 0 || dots.Revision(resting) != rested || dots.Revision(moving) == moved {
		t.Errorf("revisions went from %d and %d to %d and %d", rested, moved, dots.Revision(resting), dots.Revision(moving))
	}
}
