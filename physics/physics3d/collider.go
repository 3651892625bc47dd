// Package physics3d moves characters, shots and grenades through a 3D world. It has no rigid bodies.
//
// A [Mover] is a character: plain state that sits in a row. It moves through a [Collider], which
// also answers the sweeps of a [Ray] or a [Sphere]. The colliders are [Voxels], [Box], [Mesh] and
// [CapsuleCollider], and a [Scene] combines them. Y is up, angles are in radians, and the
// tolerances suit a world in meters.
//
// Results have the same bits on every processor. Moves and queries allocate nothing and change
// no collider, so several goroutines may query one. See docs/physics3d.md.
package physics3d

import "github.com/entrain/entrain/sim"

// A Collider is something solid. A game may write its own: the interface will not gain a method.
// This package's colliders find no hit for a query with a negative radius, or with a number that is
// NaN or beyond ±1e9, or for a move of no length. With no hit they return the zero Hit.
type Collider interface {
	// Sweep returns the first hit of c as it moves by move. It ignores a surface that c leaves
	// or slides along. If c overlaps something at the start and moves deeper, Fraction is 0.
	Sweep(c Capsule, move Vec3) (Hit, bool)
	// Overlap returns the deepest overlap with c. To touch is not to overlap.
	Overlap(c Capsule) (Hit, bool)
	// VelAt returns the velocity at point, in units a second, of the part with this ID, or zero if there is none.
	// A Mover that stands on that part is carried by it.
	VelAt(id sim.ID, point Vec3) Vec3
}

// A Hit is a contact with a [Collider].
type Hit struct {
	_ struct{}

	Fraction float64 // from Sweep: the share of the move that is free, from 0 to 1
	Depth    float64 // from Overlap: how far along Normal the capsule must move to be clear of what it hit
	Point    Vec3    // on the collider's surface
	Normal   Vec3    // of length one, out of the collider
	ID       sim.ID  // of the Box or CapsuleCollider; 0 for Voxels and a Mesh
	Voxel    bool    // whether the collider is Voxels
	Cell     Cell    // the solid cell, if Voxel is true
}

// A Capsule is all points within Radius of the segment from A to B.
type Capsule struct {
	A, B   Vec3
	Radius float64
}

// Sphere returns the capsule that is a sphere.
func Sphere(center Vec3, radius float64) Capsule { return Capsule{center, center, radius} }

// Ray returns the capsule that is a point. To sweep it is to cast a ray.
// A ray that starts inside a box or a solid cell hits it at once, whichever way it points.
func Ray(origin Vec3) Capsule { return Capsule{A: origin, B: origin} }

func (c Capsule) isRay() bool { return c.Radius == 0 && c.A == c.B }

func (c Capsule) valid() bool {
	return c.A.inRange() && c.B.inRange() && c.Radius >= 0 && c.Radius <= maxCoordinate
}

func (c Capsule) canSweep(move Vec3) bool { return c.valid() && move.inRange() && move.Dot(move) > 0 }

func (c Capsule) moved(by Vec3) Capsule { return Capsule{c.A.Add(by), c.B.Add(by), c.Radius} }

func (c Capsule) bounds() aabb {
	return aabb{c.A.min(c.B), c.A.max(c.B)}.grown(Vec3{c.Radius, c.Radius, c.Radius})
}

// best keeps the first of several sweeps' hits, or the deepest of several overlaps. The earlier wins a tie.
type best struct {
	hit   Hit
	found bool
}

func (b *best) keepFirst(hit Hit, ok bool) {
	if ok && (!b.found || hit.Fraction < b.hit.Fraction) {
		*b = best{hit, true}
	}
}

func (b *best) keepDeepest(hit Hit, ok bool) {
	if ok && (!b.found || hit.Depth > b.hit.Depth) {
		*b = best{hit, true}
	}
}

// limit returns the fraction of a sweep beyond which no hit can be the first.
func (b *best) limit() float64 {
	if b.found {
		return b.hit.Fraction
	}
	return 1
}
