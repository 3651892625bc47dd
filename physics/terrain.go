package physics

import (
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

func spatial(v Vec2) physics3d.Vec3 { return physics3d.Vec3{X: v.X, Y: v.Y} }
func planar(v physics3d.Vec3) Vec2  { return Vec2{v.X, v.Y} }

// terrain is the scene as the physics3d.Collider of one character.
type terrain struct {
	*stepper
	walker *collider
}

func (t *terrain) blocks(c *collider) bool {
	return !c.shape.Sensor && meets(t.walker, c) && !t.crossing(c)
}

// crossing reports whether the character is on its way through a chain from behind, which must not push it out at once.
func (t *terrain) crossing(c *collider) bool {
	if !c.shape.OneSided {
		return false
	}
	depth, rising := -separate(&c.world, &t.walker.world, 0).gap, t.walker.body.row.Vel.Dot(c.world.normals[0]) > 0
	return depth >= t.walker.shape.Radius || rising && depth > physics3d.Skin && !t.walker.body.row.Grounded
}

func (*terrain) hull(c physics3d.Capsule) (h hull) {
	shape := Capsule(planar(c.A), planar(c.B), c.Radius)
	h.set(&shape)
	return h
}

func (t *terrain) hit(c *collider, point, normal Vec2) physics3d.Hit {
	hit := physics3d.Hit{Point: spatial(point), Normal: spatial(normal)}
	if c.body.row.Kind != Static {
		hit.ID = c.body.id
	}
	return hit
}

// Sweep implements physics3d.Collider.
func (t *terrain) Sweep(capsule physics3d.Capsule, move physics3d.Vec3) (physics3d.Hit, bool) {
	h := t.hull(capsule)
	first, found := t.sweep(&h, planar(move), t.blocks)
	if first == nil {
		return physics3d.Hit{}, false
	}
	hit := t.hit(first, found.Point, found.Normal)
	hit.Fraction = found.Fraction
	return hit, true
}

// Overlap implements physics3d.Collider.
func (t *terrain) Overlap(capsule physics3d.Capsule) (deepest physics3d.Hit, ok bool) {
	h := t.hull(capsule)
	for _, c := range t.along(h.bounds(), Vec2{}) {
		if !t.blocks(c) || !c.world.admits(&h) {
			continue
		}
		if along := separate(&c.world, &h, 0); -along.gap > deepest.Depth {
			deepest = t.hit(c, meeting(&c.world, &h, along), along.normal)
			deepest.Depth = -along.gap
		}
	}
	return deepest, deepest.Depth > 0
}

// VelAt implements physics3d.Collider.
func (t *terrain) VelAt(id sim.ID, point physics3d.Vec3) physics3d.Vec3 {
	if b := t.body(id); b != nil {
		return spatial(b.moveAt(planar(point)).Mul(float64(t.rate)))
	}
	return physics3d.Vec3{}
}
