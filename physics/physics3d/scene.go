package physics3d

import "github.com/entrain/entrain/sim"

// A Scene is a [Collider] that is all of its parts. The zero value is empty. Keep one in a
// [sim.Scratch], and in each tick call Reset and fill it from the rows: that allocates nothing.
//
// A query tries each part, so put what is large and still in Voxels or a Mesh.
// Boxes that have the same ID must move as one. Since IDs are unique only within a table,
// take those of a scene's boxes from one table.
type Scene struct {
	_ struct{}

	Voxels   Voxels
	Meshes   []*Mesh
	Boxes    []Box
	Capsules []CapsuleCollider
	Others   []Collider // the game's own kinds, or other scenes
	// Except, unless it is 0, leaves out the Capsules with this ID: the player who moves or shoots.
	Except sim.ID
}

// Reset empties the scene, and keeps its memory.
func (s *Scene) Reset() {
	*s = Scene{Meshes: s.Meshes[:0], Boxes: s.Boxes[:0], Capsules: s.Capsules[:0], Others: s.Others[:0]}
}

// Sweep implements [Collider].
func (s *Scene) Sweep(c Capsule, move Vec3) (Hit, bool) {
	var first best
	s.each(func(part Collider) { first.keepFirst(part.Sweep(c, move)) })
	return first.hit, first.found
}

// Overlap implements [Collider].
func (s *Scene) Overlap(c Capsule) (Hit, bool) {
	var deepest best
	s.each(func(part Collider) { deepest.keepDeepest(part.Overlap(c)) })
	return deepest.hit, deepest.found
}

// VelAt implements [Collider]. It returns the first velocity that is not zero.
func (s *Scene) VelAt(id sim.ID, point Vec3) Vec3 {
	var vel Vec3
	s.each(func(part Collider) {
		if vel == (Vec3{}) {
			vel = part.VelAt(id, point)
		}
	})
	return vel
}

func (s *Scene) each(visit func(Collider)) {
	visit(&s.Voxels)
	for _, mesh := range s.Meshes {
		visit(mesh)
	}
	for i := range s.Boxes {
		visit(&s.Boxes[i])
	}
	for i := range s.Capsules {
		if s.Except == 0 || s.Capsules[i].ID != s.Except {
			visit(&s.Capsules[i])
		}
	}
	for _, other := range s.Others {
		visit(other)
	}
}
