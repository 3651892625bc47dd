package arena

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

const (
	botRange     = 280 * fixed.One // the distance it likes to fight at
	botTurn      = 7 * fixed.Degree
	botWobble    = 6 * fixed.Degree
	botReaction  = 5 * fixed.One // it aims at where the target was so many ticks ago
	botLookAhead = 45 * fixed.One
)

// Bot plays for p, and fits Server.AddBot. It circles the nearest enemy, shoots
// about as well as a casual player, and looks for a medkit when hurt. It keeps no
// memory: its moods follow the world's clock.
func Bot(w *World, p sim.Player) Input {
	id, me := w.Fighter(p)
	if me == nil {
		return Input{}
	}
	clock := w.Clock + 173*uint32(me.Colour)
	in := Input{Aim: me.Aim}
	heading := spawns[clock/(4*TickRate)%uint32(len(spawns))].Sub(me.Pos)

	if enemy, visible := nearestEnemy(w, id, me); enemy != nil {
		heading = enemy.Pos.Sub(me.Pos)
		if visible {
			in = attack(me, enemy, clock)
			heading = circle(heading, clock)
		}
	}
	for _, kit := range w.Medkits.All() {
		if me.Health <= MaxHealth/2 && kit.Taken == 0 && me.Pos.Within(kit.Pos, botRange) {
			heading = kit.Pos.Sub(me.Pos)
		}
	}
	in.MoveX, in.MoveY = steer(me, heading)
	return in
}

// nearestEnemy prefers one in sight to any that is not.
func nearestEnemy(w *World, id sim.ID, me *Fighter) (enemy *Fighter, visible bool) {
	best := fixed.Max
	for other, f := range w.Fighters.All() {
		if other == id || !f.Alive() || f.Away || f.Shield > 0 {
			continue
		}
		cost, seen := me.Pos.Dist(f.Pos), inSight(me.Pos, f.Pos)
		if !seen {
			cost += Width * fixed.One
		}
		if cost < best {
			best, enemy, visible = cost, f, seen
		}
	}
	return enemy, visible
}

func attack(me, enemy *Fighter, clock uint32) Input {
	to := enemy.Pos.Sub(enemy.Vel.Mul(botReaction)).Sub(me.Pos)
	wobble := botWobble.Mul(fixed.Sin(fixed.FromInt(clock % 360 * 7)))
	turn := fixed.AngleTo(me.Aim, to.Angle()+wobble)
	aimed := turn.Abs() < botTurn
	return Input{
		Aim:    (me.Aim + turn.Clamp(-botTurn, botTurn)).Mod(fixed.Turn),
		Fire:   aimed && clock%40 == 0,
		Rocket: aimed && clock%230 == 0,
		Dig:    clock%(15*TickRate) < 3*TickRate/2,
	}
}

// circle turns the way to an enemy into a way round it, which changes now and then.
func circle(to fixed.Vec2, clock uint32) fixed.Vec2 {
	side := to.Perp().WithLen(botRange / 2)
	if clock/100%2 == 0 {
		side = side.Neg()
	}
	return side.Add(to.WithLen(to.Len() - botRange))
}

// steer picks, of the eight ways that are free of walls, the one closest to a
// heading. Favouring the way it already goes carries a bot round a corner.
func steer(me *Fighter, heading fixed.Vec2) (moveX, moveY int8) {
	want := heading.Unit().Add(me.Vel.Div(runSpeed * 5 / 4))
	best := -fixed.Max
	for _, way := range [...][2]int8{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}} {
		dir := fixed.V2(int(way[0]), int(way[1])).Unit()
		if score := dir.Dot(want); score > best && Reach(fixed.Ray2{Origin: me.Pos, Dir: dir}) > botLookAhead {
			best, moveX, moveY = score, way[0], way[1]
		}
	}
	return moveX, moveY
}
