package physics3d

// A walker is a Mover during one Move. A copy of it can try another way.
type walker struct {
	probe
	stepHeight float64
	minNormalY float64 // of a walkable surface
	maxGrade   float64 // the rise of the steepest such surface over one unit

	pos, vel Vec3
	grounded bool
	ground   Hit // if grounded
}

// depenetrate pushes the mover out of what it overlaps, as far as it can, and reports whether there was anything.
func (k *walker) depenetrate() (pushed bool) {
	for range maxContacts {
		hit, ok := k.world.Overlap(k.shape.moved(k.pos))
		if !ok {
			break
		}
		k.pos, pushed = k.pos.Add(hit.Normal.Mul(hit.Depth+margin)), true
	}
	return pushed
}

// walk moves over the ground. If something is in the way it also tries to step onto it,
// and takes the way that leads further.
func (k *walker) walk(dt float64) {
	k.vel.Y = 0
	move := k.vel.Mul(dt)
	if move.Len() < touching {
		return
	}
	start := *k
	// Over a crest, the ground may fall as far below the level as the mover has risen above it.
	drop := k.stepHeight + float64(move.Len()*k.maxGrade) + Skin
	blocked := k.slideOver(k.ground.Normal, dt)
	k.snap(drop + max(k.pos.Y-start.pos.Y, 0))
	if !blocked || k.stepHeight == 0 {
		return
	}

	high := start
	share, _, _ := high.advance(high.pos, up(k.stepHeight))
	high.pos.Y += float64(share * k.stepHeight)
	high.slideOver(up(1), dt)
	further := func() bool { return high.pos.Sub(k.pos).Dot(move.Unit()) > margin }
	if !further() || !high.snap(high.pos.Y-start.pos.Y+drop) {
		return
	}
	if further() && high.ground.Point.Y-start.ground.Point.Y <= k.stepHeight+Skin {
		*k = high
	}
}

// slideOver moves by the horizontal velocity, up or down the floor with this normal and any that
// follow it, and along walls. It reports whether it met a wall.
func (k *walker) slideOver(floor Vec3, dt float64) (blocked bool) {
	if !k.walkable(floor) {
		floor = up(1) // the edge of a step
	}
	var walls planes
	want := k.vel
	for range maxContacts {
		move := k.vel.Mul(dt)
		move.Y = -move.Dot(floor) / floor.Y
		hit, ok := k.moveBy(move, &dt)
		if !ok {
			break
		}
		if k.walkable(hit.Normal) {
			floor = hit.Normal
			continue
		}
		// A steep slope or a ceiling acts as an upright wall on the line where it meets the floor.
		walls.add(hit.Normal.Sub(floor.Mul(hit.Normal.Y / floor.Y)).flat().Unit())
		k.vel = walls.clip(want)
	}
	return walls.n > 0
}

// fly moves through the air and along what it meets. If it lands, it walks for the rest of the time.
func (k *walker) fly(dt float64) {
	var met, slopes planes
	start := k.vel
	for range maxContacts {
		hit, ok := k.moveBy(k.vel.Mul(dt), &dt)
		if !ok {
			break
		}
		if k.walkable(hit.Normal) || k.vel.Y <= 0 && k.isStep(hit) {
			k.grounded, k.ground = true, hit
			k.walk(dt)
			return
		}
		met.add(hit.Normal)
		if hit.Normal.Y > parallel {
			// A steep slope first acts as an upright wall, or to push against it would lift the mover.
			slopes.add(hit.Normal.flat().Unit())
		}
		k.vel = met.clip(slopes.clip(start))
	}
	drop := 2 * margin
	if slopes.n > 0 {
		drop = Skin // the margin to a steep slope is much more when it is measured straight down
	}
	if k.vel.Y < touching && k.snap(drop) {
		k.vel.Y = 0
	}
}

// moveBy moves until something is hit, and takes the share of the move that it made from *left.
func (k *walker) moveBy(move Vec3, left *float64) (Hit, bool) {
	share, hit, blocked := k.advance(k.pos, move)
	k.pos = k.pos.Add(move.Mul(share))
	*left = float64(*left * (1 - share))
	return hit, blocked
}
