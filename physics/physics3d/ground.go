package physics3d

import "github.com/entrain/entrain/sim"

func (k *walker) walkable(normal Vec3) bool { return normal.Y >= k.minNormalY && normal.Y > 0 }

// snap puts the mover on ground that is at most drop below it, and reports whether there is any.
//
// The first thing below may be a steep slope, whose foot the mover stands at, or one side of
// a gully. So it slides a little further, and asks whether all that it has met holds it.
func (k *walker) snap(drop float64) bool {
	var met planes
	pos, move := k.pos, up(-drop)
	k.grounded = false
	for range 4 {
		share, hit, ok := k.advance(pos, move)
		if !ok {
			break
		}
		pos = pos.Add(move.Mul(share))
		if !k.walkable(hit.Normal) && !k.isStep(hit) {
			met.add(hit.Normal)
			downhill := met.clip(up(-1))
			// This is the normal of a floor on which things would slide the same way.
			hit.Normal = withoutNoise(up(1).Add(downhill)).Unit()
			if !k.walkable(hit.Normal) {
				move = downhill.Mul(Skin)
				continue
			}
		}
		k.pos, k.grounded, k.ground = pos, true, hit
		break
	}
	return k.grounded
}

// overtaken lands the mover on a ground just below it that rises at least as fast, and reports whether there is one.
func (k *walker) overtaken(dt float64) bool {
	landed := *k
	if !landed.snap(2*margin) || landed.groundVelocity(landed.ground.ID, dt).Y < k.vel.Y {
		return false
	}
	*k = landed
	return true
}

// isStep reports whether a hit is on the edge between two floors that are at most a step apart.
// The round end of the capsule meets such an edge at a steep angle, and must stand on it to climb it.
func (k *walker) isStep(hit Hit) bool {
	if hit.Normal.Y < 0.01 || k.stepHeight == 0 {
		return false
	}
	out := hit.Normal.flat()
	beside := out.Unit().Mul(Skin / 2)
	if !k.floorBelow(hit.Point.Sub(beside).Add(up(2*Skin)), 4*Skin) {
		return false
	}
	// The lower floor is at the foot of the step, or else, across a gap, under the mover's middle.
	depth := k.stepHeight + Skin
	return k.floorBelow(hit.Point.Add(beside), depth) || k.floorBelow(hit.Point.Add(out.Mul(k.shape.Radius)), depth)
}

func (k *walker) floorBelow(p Vec3, depth float64) bool {
	hit, ok := k.world.Sweep(Ray(p), up(-depth))
	return ok && hit.Fraction > 0 && k.walkable(hit.Normal)
}

// groundVelocity returns the mean velocity of the mover's spot on a ground, over dt. It is the velocity
// at the middle of the way. That at the start would carry the mover outward on a turning ground.
func (k *walker) groundVelocity(ground sim.ID, dt float64) Vec3 {
	var vel Vec3
	if ground == 0 {
		return vel
	}
	for range 6 {
		next := k.world.VelAt(ground, k.pos.Add(vel.Mul(dt/2)))
		if next == vel {
			break
		}
		vel = next
	}
	return vel
}

// ride moves the mover with its ground, which has already moved, and returns the ground's velocity.
func (k *walker) ride(ground sim.ID, dt float64) Vec3 {
	carried := k.groundVelocity(ground, dt)
	var met planes
	vel := carried
	for range maxContacts {
		hit, ok := k.moveBy(vel.Mul(dt), &dt)
		if !ok {
			break
		}
		if hit.ID == ground {
			// It is in the way only because it moved first.
			k.pos = k.pos.Add(vel.Mul(dt))
			break
		}
		met.add(hit.Normal)
		vel = met.clip(carried)
	}
	return carried
}
