package physics3d

// margin is the outermost part of Skin, which a mover leaves out of its queries. So a mover at
// rest touches nothing, and does not depend on how a collider treats a shape that just touches.
const margin = 1e-4

// maxContacts bounds the surfaces that one move slides along or is pushed out of.
const maxContacts = 8

// A probe asks a world where a mover can go.
type probe struct {
	world Collider
	shape Capsule // at the origin, and wider than the mover by Skin less margin
}

// advance returns the share of move that the mover can make from pos and keep its Skin, and what stops it.
func (p *probe) advance(pos, move Vec3) (share float64, hit Hit, blocked bool) {
	length := move.Len()
	if length < touching {
		return 0, Hit{}, false
	}
	reach := 1 + margin/length
	hit, blocked = p.world.Sweep(p.shape.moved(pos), move.Mul(reach))
	if !blocked {
		return 1, Hit{}, false
	}
	share = float64(hit.Fraction*reach) - margin/max(-hit.Normal.Dot(move), touching)
	if share*length < margin/10 {
		return 0, hit, true // it is there already, and must not creep
	}
	return min(share, 1), hit, true
}

// planes are the unit normals of the surfaces that a move has met.
type planes struct {
	normals [maxContacts]Vec3
	n       int
}

func (p *planes) add(normal Vec3) {
	p.normals[p.n] = normal
	p.n++
}

// clip returns the nearest vector to v that goes into no plane.
// That is v itself, or lies along one plane, or along the crease of two, or is zero.
func (p *planes) clip(v Vec3) Vec3 {
	if p.allow(v) {
		return v
	}
	var nearest Vec3
	try := func(w Vec3) {
		// Of two projections of v, the longer is the nearer.
		if w.Dot(w) > nearest.Dot(nearest) && p.allow(w) {
			nearest = w
		}
	}
	for i, normal := range p.normals[:p.n] {
		try(v.onPlane(normal))
		for _, other := range p.normals[:i] {
			if crease := normal.Cross(other); crease.Len() > slop {
				try(crease.Mul(v.Dot(crease) / crease.Dot(crease)))
			}
		}
	}
	return nearest
}

func (p *planes) allow(v Vec3) bool {
	least := -parallel * v.Len()
	for _, normal := range p.normals[:p.n] {
		if v.Dot(normal) < least {
			return false
		}
	}
	return true
}
