package physics3d

import "github.com/entrain/entrain/sim"

// A CapsuleCollider is a [Collider] in the shape of a capsule or a sphere: another player, or a head.
// It carries nothing, and is never hit if its shape would not be valid in a query.
type CapsuleCollider struct {
	_ struct{}

	Shape Capsule
	ID    sim.ID // for hits
}

// Sweep implements [Collider].
func (k *CapsuleCollider) Sweep(c Capsule, move Vec3) (Hit, bool) {
	if !k.near(c, move) || !c.canSweep(move) {
		return Hit{}, false
	}
	c.Radius += k.Shape.Radius
	return k.toSurface(convex(k.separation).sweep(c, move))
}

// Overlap implements [Collider].
func (k *CapsuleCollider) Overlap(c Capsule) (Hit, bool) {
	if !k.near(c, Vec3{}) || !c.valid() {
		return Hit{}, false
	}
	c.Radius += k.Shape.Radius
	return k.toSurface(convex(k.separation).overlap(c))
}

// VelAt implements [Collider]. It returns zero.
func (k *CapsuleCollider) VelAt(sim.ID, Vec3) Vec3 { return Vec3{} }

// near reports whether the shape is valid, and the moving c may reach a sphere around it.
func (k *CapsuleCollider) near(c Capsule, move Vec3) bool {
	s := k.Shape
	reach := s.A.Dist(s.B) + s.Radius + c.A.Dist(c.B) + c.Radius + slop
	return nearestOnSegment(c.A, move, s.A).Dist(s.A) <= reach && s.valid()
}

// separation is that from the collider's segment, without its radius.
func (k *CapsuleCollider) separation(a, b Vec3) separation {
	s := between(nearestOnSegments(a, b, k.Shape.A, k.Shape.B))
	if s.distance > 0 {
		return s
	}
	// The segments meet, as when two players spawn in one place. Any way across both leads out.
	u, v := b.Sub(a), k.Shape.B.Sub(k.Shape.A)
	for _, across := range [...]Vec3{u.Cross(v), u.Cross(Vec3{Z: 1}), v.Cross(Vec3{Z: 1}), {X: 1}} {
		if across.Len() > touching {
			s.normal = across.Unit()
			break
		}
	}
	return s
}

func (k *CapsuleCollider) toSurface(hit Hit, ok bool) (Hit, bool) {
	if ok {
		hit.Point, hit.ID = hit.Point.Add(hit.Normal.Mul(k.Shape.Radius)), k.ID
	}
	return hit, ok
}
