package physics3d

import "github.com/entrain/entrain/sim"

func (k *walker) walkable(normal Vec3) bool { return normal.Y >= k.minNormalY && normal.Y > 0 }

// snap puts the mover on ground that is at most drop below it, and reports whether there is any.
func (k *walker) snap(drop float64) bool {
	from := k.pos
	share, hit, ok := k.advance(from, up(-drop))
	if ok && !k.walkable(hit.Normal) && !k.isStep(hit) {
		// At the foot of a steep slope, the slope may be a little nearer than the floor.
		from = from.Add(up(-drop).Mul(share)).Add(hit.Normal.flat().Mul(2 * margin))
		drop = Skin
		share, hit, ok = k.advance(from, up(-drop))
		ok = ok && k.walkable(hit.Normal)
	}
	k.grounded, k.ground = ok, hit
	if ok {
		k.pos = from.Add(up(-drop).Mul(share))
	}
	return ok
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
		next := k.world.Carry(ground, k.pos.Add(vel.Mul(dt/2)))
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
