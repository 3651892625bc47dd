package arena

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// The weapons' measures.
const (
	GunTicks    = 14 // between shots, in the long run
	GunDamage   = 20
	ReloadTicks = 90 // between rockets
	BlastRadius = 95 * fixed.One

	gunSlack    = 6 // a shot may be so much early, so that one after a late one still fires
	nearMiss    = 6 * Radius
	rocketSpeed = 10 * fixed.One
	blastDamage = 70
	blastPush   = 12 * fixed.One
)

// A Rocket flies straight until it meets something. Its owner predicts it, from
// the tick it is fired in.
type Rocket struct {
	Pos     fixed.Vec2 `net:"step=0.0625"`
	Heading fixed.Num  `net:"wrap=360,step=0.5"`
}

// Shot is emitted when a gun fires, so the shooter sees it at once. It names
// fighters as well as places, since each screen has them somewhere else.
type Shot struct {
	Shooter, Victim sim.ID     // Victim is 0 for a miss
	From, To        fixed.Vec2 `net:"step=0.25"`
}

// Verdict is announced for a shot that hit or came close: the server's own
// account of where the target was when it judged the shot.
type Verdict struct {
	Target sim.ID
	Hit    bool
	// Rewound is the place that the shot was tested against, and Present is where
	// the target had got to by then.
	Rewound, Present fixed.Vec2 `net:"step=0.25"`
}

// Blast is emitted when a rocket explodes.
type Blast struct {
	At fixed.Vec2 `net:"step=0.25"`
}

func useWeapons(w *World, t *tick, p sim.Player, f *Fighter, in Input) {
	if in.Fire && f.GunHeat <= gunSlack {
		f.GunHeat += GunTicks
		f.Shield = 0
		shoot(w, t, p, fixed.Ray2{Origin: f.Pos, Dir: fixed.Polar(fixed.One, f.Aim)})
	}
	if in.Rocket && f.Reload == 0 {
		f.Reload, f.Shield = ReloadTicks, 0
		w.Rockets.AddFor(p, Rocket{Pos: f.Pos, Heading: f.Aim})
	}
}

// shoot is all there is to lag compensation: aim in the world that p saw, and do
// the damage in the present one.
func shoot(w *World, t *tick, p sim.Player, ray fixed.Ray2) {
	seen := t.Seen(p)
	shooter, _ := w.Fighter(p)
	victim, reach := firstInLine(seen, shooter, ray, Reach(ray))
	t.Emit(p, Shot{Shooter: shooter, Victim: victim, From: ray.Origin, To: ray.At(reach)})
	if t.Partial() {
		return
	}
	target := victim
	if victim == 0 {
		target = nearestToLine(seen, shooter, ray, reach)
	}
	if f := w.Fighters.Get(target); f != nil {
		t.Announce(p, Verdict{Target: target, Hit: victim != 0, Rewound: seen.Fighters.Get(target).Pos, Present: f.Pos})
		if victim != 0 {
			f.hurt(GunDamage, shooter)
		}
	}
}

// firstInLine returns the first fighter that a ray meets within reach, or 0, and
// how far the ray gets.
func firstInLine(w *World, except sim.ID, ray fixed.Ray2, reach fixed.Num) (sim.ID, fixed.Num) {
	var first sim.ID
	for id, f := range w.Fighters.All() {
		if d, hit := ray.HitCircle(f.body()); hit && d < reach && id != except && f.Alive() {
			first, reach = id, d
		}
	}
	return first, reach
}

// nearestToLine returns the fighter that a shot missed most narrowly, or 0.
func nearestToLine(w *World, except sim.ID, ray fixed.Ray2, reach fixed.Num) sim.ID {
	nearest, gap := sim.ID(0), nearMiss
	for id, f := range w.Fighters.All() {
		to := f.Pos.Sub(ray.Origin)
		along, across := ray.Dir.Dot(to), ray.Dir.Cross(to).Abs()
		if along > 0 && along < reach && across < gap && id != except && f.Alive() {
			nearest, gap = id, across
		}
	}
	return nearest
}

// flyRockets moves p's rockets among the fighters as p sees them, so that a rocket
// bursts on the server where it did on its owner's screen.
func flyRockets(w *World, t *tick, p sim.Player) {
	owner, _ := w.Fighter(p)
	for id, r := range w.Rockets.Owned(p) {
		seen := t.Seen(p)
		ray := fixed.Ray2{Origin: r.Pos, Dir: fixed.Polar(fixed.One, r.Heading)}
		_, reach := firstInLine(seen, owner, ray, Reach(ray))
		if reach > rocketSpeed {
			r.Pos = ray.At(rocketSpeed)
			continue
		}
		at := ray.At(reach - fixed.One) // clear of the wall, which would block the blast
		w.Rockets.Remove(id)
		t.Emit(p, Blast{At: at})
		explode(w, seen, owner, at)
	}
}

// explode throws everyone near a point, and hurts all but the rocket's owner.
func explode(w, seen *World, owner sim.ID, at fixed.Vec2) {
	for id, was := range seen.Fighters.All() {
		f := w.Fighters.Get(id)
		force := fixed.One - max(at.Dist(was.Pos)-Radius, 0).Div(BlastRadius-Radius)
		if f == nil || !f.Alive() || force <= 0 || !inSight(at, was.Pos) {
			continue
		}
		if !f.DugIn() {
			f.Vel = f.Vel.Add(was.Pos.Sub(at).WithLen(blastPush.Mul(force)))
		}
		if id != owner {
			f.hurt(uint8((force * blastDamage).Ceil().Int()), owner)
		}
	}
}

func (f *Fighter) hurt(damage uint8, by sim.ID) {
	if f.Shield > 0 || f.Health == 0 {
		return
	}
	if f.DugIn() {
		damage /= 2
	}
	f.Health -= min(damage, f.Health)
	f.HurtBy = by
}
