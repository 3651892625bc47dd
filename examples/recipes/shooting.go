package recipes

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// ShootingGame is seen from above. Each player has a lane, steps along it, and shoots at the others.
var ShootingGame = sim.Game[ShootingWorld, ShootingInput]{
	Name: "shooting", Events: []any{Shot{}, Killed{}}, Step: stepShooting,
}

// ShootingWorld is the state of [ShootingGame].
type ShootingWorld struct {
	Soldiers sim.Table[Soldier]
	Lanes    int
}

// A Soldier is a player's body.
type Soldier struct {
	At fixed.Vec2 `net:"step=0.01,position"`
}

// ShootingInput is the input of [ShootingGame].
type ShootingInput struct {
	Strafe int8      `net:"min=-1,max=1"`
	Aim    fixed.Num `net:"wrap=360,step=0.01,hold"`
	Fire   bool      `net:"press"`
}

// Shot is emitted for a tracer and a sound.
type Shot struct {
	From fixed.Vec2 `net:"position"`
	Aim  fixed.Num
}

// Killed is announced for each hit. Its cause is the killer.
type Killed struct{ Victim sim.Player }

// Lengths are in metres, and times in ticks.
const (
	laneWidth     = 10
	strafeSpeed   = fixed.One / 4
	soldierRadius = fixed.One / 2
)

type shootingTick = sim.Tick[ShootingWorld, ShootingInput]

func stepShooting(w *ShootingWorld, t *shootingTick) {
	for p := range t.Joined() {
		w.Soldiers.AddFor(p, Soldier{At: fixed.V2(laneWidth*w.Lanes, 0)})
		w.Lanes++
	}
	for p := range t.Left() {
		w.Soldiers.RemoveOwned(p)
	}
	var victims []sim.ID
	for p, in := range t.Inputs() {
		if in.Fire {
			victims = append(victims, fire(t, p, in.Aim)...)
		}
	}
	for p, in := range t.Inputs() {
		for _, s := range w.Soldiers.Owned(p) {
			s.At.Y += strafeSpeed * fixed.Num(in.Strafe)
		}
	}
	for _, id := range victims {
		if s := w.Soldiers.Get(id); s != nil {
			s.At.Y = 0
			w.Soldiers.Teleport(id)
		}
	}
}

// fire returns the soldiers that p's shot passes through. A partial step guesses only the shot.
func fire(t *shootingTick, p sim.Player, aim fixed.Num) (victims []sim.ID) {
	seen := t.Seen(p)
	for shooter, me := range seen.Soldiers.Owned(p) {
		t.Emit(p, Shot{From: me.At, Aim: aim})
		ray := fixed.Ray2{Origin: me.At, Dir: fixed.Polar(fixed.One, aim)}
		for id, s := range seen.Soldiers.All() {
			_, hit := ray.HitCircle(fixed.Circle{Center: s.At, Radius: soldierRadius})
			if hit && id != shooter && !t.Partial() {
				t.Announce(p, Killed{Victim: seen.Soldiers.Owner(id)})
				victims = append(victims, id)
			}
		}
	}
	return victims
}
