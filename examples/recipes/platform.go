package recipes

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// PlatformGame is seen from the side. Runners jump from the ground onto a moving platform.
var PlatformGame = sim.Game[PlatformWorld, PlatformInput]{Name: "platform", Init: initPlatform, Step: stepPlatform}

// PlatformWorld is the state of [PlatformGame].
type PlatformWorld struct {
	Platforms sim.Table[Platform] `net:"predict"`
	Runners   sim.Table[Runner]
}

// A Platform moves back and forth. At is the middle of its top.
type Platform struct {
	At    fixed.Vec2 `net:"step=0.01,position"`
	Speed fixed.Num  `net:"snap"`
}

// A Runner is a player's body.
type Runner struct {
	At   fixed.Vec2 `net:"step=0.01,position"`
	On   sim.ID     `net:"rides=Platforms"` // 0 on the ground and in the air
	Rise fixed.Num  `net:"snap"`
}

// PlatformInput is the input of [PlatformGame].
type PlatformInput struct {
	Run  int8 `net:"min=-1,max=1"`
	Jump bool `net:"press"`
}

// Lengths are in metres, and times in ticks.
const (
	platformReach = 12 * fixed.One // it turns at this distance from X = 0
	platformHalf  = fixed.One      // of its width
	runSpeed      = fixed.One / 8
	jumpSpeed     = fixed.One / 4
	gravity       = fixed.One / 64
)

func initPlatform(w *PlatformWorld, _ *sim.Tick[PlatformWorld, PlatformInput]) {
	w.Platforms.Add(Platform{At: fixed.Vec2{X: -platformReach, Y: fixed.One}, Speed: fixed.One / 8})
}

func stepPlatform(w *PlatformWorld, t *sim.Tick[PlatformWorld, PlatformInput]) {
	for p := range t.Joined() {
		w.Runners.AddFor(p, Runner{})
	}
	for p := range t.Left() {
		w.Runners.RemoveOwned(p)
	}
	for _, r := range w.Runners.All() {
		if under := w.Platforms.Get(r.On); under != nil {
			r.At.X += under.Speed
		}
	}
	for _, p := range w.Platforms.All() {
		p.At.X += p.Speed
		if p.At.X.Abs() >= platformReach {
			p.Speed = -p.Speed
		}
	}
	for p, in := range t.Inputs() {
		for _, r := range w.Runners.Owned(p) {
			r.move(w, in)
		}
	}
}

func (r *Runner) move(w *PlatformWorld, in PlatformInput) {
	if in.Jump && (r.On != 0 || r.At.Y == 0) {
		r.Rise = jumpSpeed
	}
	before := r.At.Y
	r.Rise -= gravity
	r.At = r.At.Add(fixed.Vec2{X: runSpeed * fixed.Num(in.Run), Y: r.Rise})
	r.On = 0
	for id, p := range w.Platforms.All() {
		if before >= p.At.Y && r.At.Y <= p.At.Y && (r.At.X-p.At.X).Abs() <= platformHalf {
			r.At.Y, r.Rise, r.On = p.At.Y, 0, id
		}
	}
	if r.At.Y <= 0 {
		r.At.Y, r.Rise = 0, 0
	}
}
