package duel

import "github.com/entrain/entrain/fixed"

// Speeds are in stage units a tick.
const (
	walkSpeed    = 6 * fixed.One
	retreatSpeed = 9 * fixed.One / 2
	leapSpeed    = 15 * fixed.One / 2
	jumpSpeed    = 30 * fixed.One
	gravity      = 3 * fixed.One / 2
	friction     = 3 * fixed.One / 4

	halfWidth    = 48 * fixed.One
	height       = 300 * fixed.One
	crouchHeight = 190 * fixed.One

	bufferTicks = 8 // how early a button may be pressed
)

// A Fighter belongs to the player who controls it, or to the server.
type Fighter struct {
	Corner   int8       `net:"min=0,max=1"`
	Pos, Vel fixed.Vec2 `net:"step=0.125"` // of the feet
	Facing   int8       // 1 is right, -1 is left
	Health   int8
	Action   Action
	Frame    int16 // ticks spent in Action
	Stun     int16 // how long Hurt, Block or Down lasts
	Low      bool  // crouching
	Guard    bool  // holding away
	Spent    bool  // this attack has connected
	Combo    int8  // hits taken with no chance to act

	Next     Action // an attack that waits for the fighter to be free
	NextLeft int8   // ticks until it is forgotten
}

// An Action is what a fighter is doing.
type Action uint8

// The actions. Those from Jab on are attacks, each with a [Move].
const (
	Stand Action = iota
	Walk
	Crouch
	Jump
	Block
	Hurt
	Down
	Jab
	Kick
	Uppercut
	Sweep
	DiveKick
	Throw // a fireball
)

func (f *Fighter) airborne() bool { return f.Pos.Y > 0 }

// free reports whether the fighter is on the ground and can do as it likes.
func (f *Fighter) free() bool { return f.Action <= Crouch }

func (f *Fighter) begin(a Action) {
	if f.Action != a {
		f.Action, f.Frame = a, 0
	}
}

// remember keeps a button press for a few ticks, so that one made just before
// the fighter is free still counts.
func (f *Fighter) remember(in Input) {
	next := Stand
	switch {
	case in.Special:
		next = Throw
	case in.Kick && in.Y < 0:
		next = Sweep
	case in.Kick:
		next = Kick
	case in.Punch && in.Y < 0:
		next = Uppercut
	case in.Punch:
		next = Jab
	}
	if next != Stand {
		f.Next, f.NextLeft = next, bufferTicks
	}
}

// act ends what is finished and starts what the input asks for.
func (f *Fighter) act(w *World, in Input, foe *Fighter) {
	f.Frame++
	if f.finished() {
		f.begin(Stand)
		f.Combo = 0
	}
	if f.free() && foe.Pos.X != f.Pos.X {
		f.Facing = int8((foe.Pos.X - f.Pos.X).Sign().Int())
	}
	f.Guard = in.X == -f.Facing
	if f.free() || f.Action == Block {
		f.Low = in.Y < 0
	}
	if f.free() {
		f.steer(in)
	}
	if f.NextLeft > 0 {
		f.NextLeft--
		f.attack(w)
	}
	if f.Action == Throw && f.Frame == moves[Throw].Startup {
		w.throwFireball(f)
	}
}

func (f *Fighter) finished() bool {
	switch f.Action {
	case Stand, Walk, Crouch:
		return false
	case Jump, DiveKick:
		return !f.airborne()
	case Block, Hurt, Down:
		return f.Frame >= f.Stun && !f.airborne() && f.Health > 0
	default:
		return f.Frame >= moves[f.Action].Ticks()
	}
}

func (f *Fighter) steer(in Input) {
	dir := fixed.Num(in.X)
	switch {
	case in.Y > 0:
		f.begin(Jump)
		f.Vel = fixed.Vec2{X: dir * leapSpeed, Y: jumpSpeed}
	case in.Y < 0:
		f.begin(Crouch)
		f.Vel.X = 0
	case in.X == 0:
		f.begin(Stand)
		f.Vel.X = 0
	case f.Guard:
		f.begin(Walk)
		f.Vel.X = dir * retreatSpeed
	default:
		f.begin(Walk)
		f.Vel.X = dir * walkSpeed
	}
}

// attack starts the remembered attack if it can. A jab that has connected can be
// cut short by any other attack, which makes a combo.
func (f *Fighter) attack(w *World) {
	cancels := f.Action == Jab && f.Spent && f.Next != Jab
	switch {
	case f.Action == Jump:
		f.begin(DiveKick)
	case !f.free() && !cancels, f.Next == Throw && w.hasFireball(f.Corner):
		return
	default:
		f.begin(f.Next)
		f.Vel.X = 0
	}
	f.Low, f.Spent, f.NextLeft = f.Action == Sweep, false, 0
}

func (f *Fighter) move() {
	f.Pos = f.Pos.Add(f.Vel)
	f.Pos.X = f.Pos.X.Clamp(-StageEdge, StageEdge)
	if f.airborne() {
		f.Vel.Y -= gravity
		return
	}
	f.Pos.Y, f.Vel.Y = 0, 0
	if f.Action != Walk {
		f.Vel.X = f.Vel.X.Toward(0, friction)
	}
}

// body returns where the fighter can be hit.
func (f *Fighter) body() fixed.Box2 {
	top := height
	if f.Low || f.airborne() {
		top = crouchHeight
	}
	return fixed.Box2{Min: fixed.Vec2{X: -halfWidth}, Max: fixed.Vec2{X: halfWidth, Y: top}}.Add(f.Pos)
}

// separate moves two fighters apart until they only touch, both on the stage.
func separate(a, b *Fighter) {
	if (a.Pos.X-b.Pos.X).Abs() >= 2*halfWidth || (a.Pos.Y-b.Pos.Y).Abs() >= crouchHeight {
		return
	}
	if a.Pos.X > b.Pos.X || a.Pos.X == b.Pos.X && a.Facing < 0 {
		a, b = b, a
	}
	middle := ((a.Pos.X + b.Pos.X) / 2).Clamp(halfWidth-StageEdge, StageEdge-halfWidth)
	a.Pos.X, b.Pos.X = middle-halfWidth, middle+halfWidth
}
