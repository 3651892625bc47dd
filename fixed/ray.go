package fixed

// A Ray2 is a half-line in the plane. Dir may have any length; distances are
// always in the world's units. A ray that starts in a shape hits it at distance
// 0, and one with a zero Dir hits nothing else. To test a segment, compare the
// distance with its length.
type Ray2 struct{ Origin, Dir Vec2 }

// At returns the point at the given distance along r.
func (r Ray2) At(dist Num) Vec2 { return r.Origin.Add(r.Dir.WithLen(dist)) }

// HitCircle returns the distance at which r enters c, if it does.
func (r Ray2) HitCircle(c Circle) (dist Num, hit bool) {
	return r.ray3().HitSphere(Sphere{c.Center.vec3(), c.Radius})
}

// HitBox returns the distance at which r enters b, if it does.
func (r Ray2) HitBox(b Box2) (dist Num, hit bool) {
	return r.ray3().HitBox(Box3{b.Min.vec3(), b.Max.vec3()})
}

func (r Ray2) ray3() Ray3 { return Ray3{r.Origin.vec3(), r.Dir.vec3()} }

// A Ray3 is a half-line in space, and behaves as a [Ray2] does.
type Ray3 struct{ Origin, Dir Vec3 }

// At returns the point at the given distance along r.
func (r Ray3) At(dist Num) Vec3 { return r.Origin.Add(r.Dir.WithLen(dist)) }

// HitSphere returns the distance at which r enters s, if it does.
func (r Ray3) HitSphere(s Sphere) (dist Num, hit bool) {
	if s.Contains(r.Origin) {
		return 0, true
	}
	to := s.Center.Sub(r.Origin)
	if s.Radius < 0 || !(wide{}).minus(to.dot(r.Dir)).negative() {
		return 0, false // the centre is not ahead
	}
	// Measuring from the ray's nearest point avoids subtracting two large squares.
	dir := r.Dir.WithLen(unit)
	along := to.dot(dir).num(unitBits)
	aside := to.Sub(Vec3{mulShift(dir.X, along, unitBits), mulShift(dir.Y, along, unitBits), mulShift(dir.Z, along, unitBits)})
	depth := product(s.Radius, s.Radius).minus(aside.dot(aside))
	if depth.negative() {
		return 0, false
	}
	return max(along.Sub(depth.sqrt()), 0), true
}

// HitBox returns the distance at which r enters b, if it does. Whether it does
// is decided exactly, so no ray slips between boxes that touch.
func (r Ray3) HitBox(b Box3) (dist Num, hit bool) {
	if !b.Overlaps(b) {
		return 0, false
	}
	lo, hi := b.Min.Sub(r.Origin), b.Max.Sub(r.Origin)
	inside := span{enter: fraction{0, 1}, leave: fraction{1, 0}}
	if !inside.clip(lo.X, hi.X, r.Dir.X) || !inside.clip(lo.Y, hi.Y, r.Dir.Y) || !inside.clip(lo.Z, hi.Z, r.Dir.Z) {
		return 0, false
	}
	n, d := inside.enter.n, inside.enter.d
	return Vec3{r.Dir.X.MulDiv(n, d), r.Dir.Y.MulDiv(n, d), r.Dir.Z.MulDiv(n, d)}.Len(), true
}

// A fraction is n/d multiples of a ray's Dir. d is never negative, and 1/0 is infinity.
type fraction struct{ n, d Num }

func (f fraction) less(g fraction) bool {
	return product(f.n, g.d).minus(product(g.n, f.d)).negative()
}

// A span is a stretch of a ray.
type span struct{ enter, leave fraction }

// clip narrows s to where the ray, which moves by dir along one axis, is between
// lo and hi on it. It reports whether anything is left.
func (s *span) clip(lo, hi, dir Num) bool {
	if dir == 0 {
		return lo <= 0 && hi >= 0
	}
	if dir < 0 {
		lo, hi, dir = -hi, -lo, dir.Abs()
	}
	if f := (fraction{lo, dir}); s.enter.less(f) {
		s.enter = f
	}
	if f := (fraction{hi, dir}); f.less(s.leave) {
		s.leave = f
	}
	return !s.leave.less(s.enter)
}
