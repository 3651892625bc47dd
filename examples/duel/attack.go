package duel

import "github.com/entrain/entrain/fixed"

// A Move is an attack's frame data: it winds up, can hit, and then recovers, for
// so many ticks each.
type Move struct {
	Startup, Active, Recovery int16

	reach  fixed.Box2 // from the feet of a fighter who faces right
	damage int8
	stun   int16      // ticks
	knock  fixed.Vec2 // the victim's speed; any lift is a knockdown
	aim    aim
}

// An aim says which guard stops an attack.
type aim uint8

const (
	middle   aim = iota // either
	low                 // crouching
	overhead            // standing
)

var moves = [...]Move{
	Jab:      {4, 3, 9, box(40, 170, 140, 260), 5, 17, fixed.V2(6, 0), middle},
	Kick:     {9, 4, 16, box(40, 130, 185, 230), 10, 21, fixed.V2(12, 0), middle},
	Uppercut: {5, 7, 24, box(20, 150, 110, 400), 13, 58, fixed.V2(5, 24), middle},
	Sweep:    {9, 4, 22, box(40, 0, 190, 50), 9, 44, fixed.V2(4, 10), low},
	DiveKick: {5, 14, 0, box(10, -10, 130, 90), 9, 20, fixed.V2(6, 0), overhead},
	Throw:    {14, 0, 24, fixed.Box2{}, 8, 20, fixed.V2(9, 0), middle},
}

func box(left, bottom, right, top int) fixed.Box2 {
	return fixed.Box2{Min: fixed.V2(left, bottom), Max: fixed.V2(right, top)}
}

// Move returns an attack's frame data, or the zero Move for any other action.
func (a Action) Move() Move { return moves[a] }

// Ticks returns how long the move takes.
func (m Move) Ticks() int16 { return m.Startup + m.Active + m.Recovery }

// A blow is an attack that has reached its victim.
type blow struct {
	attack Action
	at     fixed.Vec2
	facing int8
}

// strike finds both fighters' blows before it lands either, so that neither
// corner wins a tie.
func (w *World) strike(t *tick, fighters [2]*Fighter) {
	blows := [2]blow{fighters[0].swing(fighters[1]), fighters[1].swing(fighters[0])}
	for corner, b := range blows {
		if b.attack != Stand {
			fighters[corner].Spent = true
			w.land(t, b, fighters[1-corner])
		}
	}
}

// swing returns the blow that f deals foe in this tick, or the zero blow.
func (f *Fighter) swing(foe *Fighter) blow {
	m := moves[f.Action]
	if f.Spent || f.Frame < m.Startup || f.Frame >= m.Startup+m.Active || foe.Action == Down {
		return blow{}
	}
	reach := m.reach
	if f.Facing < 0 {
		reach.Min.X, reach.Max.X = -reach.Max.X, -reach.Min.X
	}
	reach = reach.Add(f.Pos)
	if !reach.Overlaps(foe.body()) {
		return blow{}
	}
	return blow{f.Action, foe.body().Nearest(reach.Min.Mix(reach.Max, fixed.Half)), f.Facing}
}

func (w *World) land(t *tick, b blow, victim *Fighter) {
	if w.Bout.Phase != Fight {
		return
	}
	m := moves[b.attack]
	hit := Hit{At: b.at, Blocked: victim.blocks(m.aim)}
	victim.Vel = fixed.Vec2{X: m.knock.X * fixed.Num(b.facing)}
	if hit.Blocked {
		victim.Action, victim.Frame, victim.Stun = Block, 0, min(m.stun, 18)-4
	} else {
		hit.Damage = victim.suffer(m)
	}
	w.Bout.Freeze = 4 + hit.Damage/3
	t.Emit(0, hit)
}

func (f *Fighter) blocks(a aim) bool {
	able := f.Guard && (f.free() || f.Action == Block)
	return able && (a == middle || f.Low == (a == low))
}

// suffer applies a clean hit and returns its damage, which falls along a combo.
func (f *Fighter) suffer(m Move) int8 {
	damage := min(max(m.damage-f.Combo, 1), f.Health)
	f.Health -= damage
	f.Combo++
	f.Action, f.Frame, f.Stun = Hurt, 0, m.stun
	if m.knock.Y > 0 || f.airborne() || f.Health == 0 {
		f.Action, f.Low = Down, false
		f.Stun = max(m.stun, moves[Sweep].stun)
		f.Vel.Y = max(m.knock.Y, 12*fixed.One)
	}
	return damage
}

// FireballRadius is the size of a fireball.
const FireballRadius = 30 * fixed.One

const fireballSpeed = 11 * fixed.One

// A Fireball flies level. Each corner has one at a time.
type Fireball struct {
	Pos    fixed.Vec2 `net:"step=0.125"`
	Corner int8       `net:"min=0,max=1"`
	Facing int8
}

func (b *Fireball) circle() fixed.Circle { return fixed.Circle{Center: b.Pos, Radius: FireballRadius} }

func (w *World) throwFireball(f *Fighter) {
	w.Fireballs.Add(Fireball{Pos: f.Pos.Add(fixed.V2(110*int(f.Facing), 185)), Corner: f.Corner, Facing: f.Facing})
}

func (w *World) hasFireball(corner int8) bool {
	for _, b := range w.Fireballs.All() {
		if b.Corner == corner {
			return true
		}
	}
	return false
}

func (w *World) flyFireballs(t *tick, fighters [2]*Fighter) {
	for _, b := range w.Fireballs.All() {
		b.Pos.X += fireballSpeed * fixed.Num(b.Facing)
	}
	for id, b := range w.Fireballs.All() {
		switch foe := fighters[1-b.Corner]; {
		case w.meetsFireball(b):
			t.Emit(0, Hit{At: b.Pos, Blocked: true})
			w.Fireballs.Clear()
		case foe.Action != Down && b.circle().OverlapsBox(foe.body()):
			w.land(t, blow{Throw, b.Pos, b.Facing}, foe)
			w.Fireballs.Remove(id)
		case b.Pos.X.Abs() > StageEdge+5*FireballRadius:
			w.Fireballs.Remove(id)
		}
	}
}

func (w *World) meetsFireball(b *Fireball) bool {
	for _, other := range w.Fireballs.All() {
		if other.Corner != b.Corner && other.circle().Overlaps(b.circle()) {
			return true
		}
	}
	return false
}
