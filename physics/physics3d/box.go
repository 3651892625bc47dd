package physics3d

import (
	"math"

	"github.com/entrain/entrain/sim"
)

// A Box is a [Collider] that may be turned and may move: a wall, a lift, or the deck of a vehicle.
// It is plain state, and gives a row that holds it a position. A box is never hit if it has a
// negative size, or if its place or size is NaN or beyond ±1e9.
//
// Vel and Spin do not move the box. They say how it came to where it is in this tick,
// so that it carries a [Mover] along. [Box.MoveTo] sets them.
type Box struct {
	_ struct{}

	Center Vec3 `net:"position"`
	Half   Vec3 // half the size along each of its own axes
	Rot    Quat
	Vel    Vec3   // of the point at Center, in units a second
	Spin   Vec3   // about Center: the axis, times radians a second
	ID     sim.ID // for hits; a box with ID 0 carries nothing
}

// MoveTo gives the box its place for this tick, which lasts dt seconds, and sets Vel and Spin so that
// a [Mover] keeps its exact spot on it. Call it in every tick, also when the box has stopped,
// and before the movers move. If dt is not positive, the box jumps there and carries nothing.
func (b *Box) MoveTo(center Vec3, rot Quat, dt float64) {
	var vel, spin Vec3
	if dt > 0 {
		// A mover follows the velocity at the middle of its way, which turns it by the Cayley
		// transform of the spin. These are the values for which that is the box's own motion.
		if turn := rot.Mul(b.Rot.conjugate()); rot != b.Rot && math.Abs(turn.W) > slop {
			spin = turn.vector().Mul(2 / turn.W / dt)
		}
		shift := center.Sub(b.Center)
		vel = shift.Div(dt).Add(spin.Cross(shift).Mul(0.5))
	}
	b.Center, b.Rot, b.Vel, b.Spin = center, rot, vel, spin
}

// Sweep implements [Collider].
func (b *Box) Sweep(c Capsule, move Vec3) (Hit, bool) {
	if !b.near(c, move) || !c.canSweep(move) {
		return Hit{}, false
	}
	return b.toWorld(b.local().sweep(b.toLocal(c), b.Rot.conjugate().Rotate(move)))
}

// Overlap implements [Collider].
func (b *Box) Overlap(c Capsule) (Hit, bool) {
	if !b.near(c, Vec3{}) || !c.valid() {
		return Hit{}, false
	}
	return b.toWorld(convex(b.local().separation).overlap(b.toLocal(c)))
}

// VelAt implements [Collider].
func (b *Box) VelAt(id sim.ID, point Vec3) Vec3 {
	if id == 0 || id != b.ID {
		return Vec3{}
	}
	return b.Vel.Add(b.Spin.Cross(point.Sub(b.Center)))
}

// near reports whether the box is valid, and the moving c may reach the sphere around it.
func (b *Box) near(c Capsule, move Vec3) bool {
	reach := b.Half.Len() + c.A.Dist(c.B) + c.Radius + slop
	return nearestOnSegment(c.A, move, b.Center).Dist(b.Center) <= reach &&
		b.Half == b.Half.abs() && b.Half.inRange() && b.Center.inRange() && b.Rot.dot(b.Rot) <= maxCoordinate
}

func (b *Box) local() aabb { return aabb{b.Half.Neg(), b.Half} }

func (b *Box) toLocal(c Capsule) Capsule {
	back := b.Rot.conjugate()
	return Capsule{back.Rotate(c.A.Sub(b.Center)), back.Rotate(c.B.Sub(b.Center)), c.Radius}
}

func (b *Box) toWorld(hit Hit, ok bool) (Hit, bool) {
	if ok {
		hit.Point, hit.Normal, hit.ID = b.Center.Add(b.Rot.Rotate(hit.Point)), b.Rot.Rotate(hit.Normal), b.ID
	}
	return hit, ok
}
