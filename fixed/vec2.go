package fixed

// A Vec2 is a point or a direction in the plane.
type Vec2 struct{ X, Y Num }

// V2 returns the vector with these whole coordinates.
func V2(x, y int) Vec2 { return Vec2{FromInt(x), FromInt(y)} }

// Polar returns the vector of the given length that points along angle.
func Polar(length, angle Num) Vec2 { return Vec2{X: length}.Rotate(angle) }

// Floats returns the coordinates for drawing.
func (v Vec2) Floats() (x, y float64) { return v.X.Float(), v.Y.Float() }

// Add returns v+w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X.Add(w.X), v.Y.Add(w.Y)} }

// Sub returns v-w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X.Sub(w.X), v.Y.Sub(w.Y)} }

// Neg returns -v.
func (v Vec2) Neg() Vec2 { return Vec2{}.Sub(v) }

// Mul returns v scaled by k.
func (v Vec2) Mul(k Num) Vec2 { return Vec2{v.X.Mul(k), v.Y.Mul(k)} }

// Div returns v divided by k, as [Num.Div] divides.
func (v Vec2) Div(k Num) Vec2 { return Vec2{v.X.Div(k), v.Y.Div(k)} }

// Dot returns the dot product, with one rounding. Its sign survives saturation.
func (v Vec2) Dot(w Vec2) Num { return v.dot(w).num(fracBits) }

// Cross returns the signed area that v and w span, with one rounding. It is
// positive if w lies at a greater angle than v, by less than a half turn.
func (v Vec2) Cross(w Vec2) Num { return determinant(v.X, v.Y, w.X, w.Y, fracBits) }

// Len returns the length of v.
func (v Vec2) Len() Num { return v.dot(v).sqrt() }

// Dist returns the distance from v to w.
func (v Vec2) Dist(w Vec2) Num { return v.Sub(w).Len() }

// DistSq returns the square of the distance from v to w. It is cheaper than Dist
// for finding the nearest of many points, but saturates beyond 46,340 units.
func (v Vec2) DistSq(w Vec2) Num {
	d := v.Sub(w)
	return d.Dot(d)
}

// Within reports whether w is at most r away from v. It is exact, and takes no root.
func (v Vec2) Within(w Vec2, r Num) bool {
	d := v.Sub(w)
	return max(d.X.Abs(), d.Y.Abs()) <= r && atMost(d.dot(d), r)
}

// Unit returns v with length one. The zero vector stays zero.
func (v Vec2) Unit() Vec2 { return v.WithLen(One) }

// WithLen returns v with the given length; a negative length reverses it. The
// zero vector stays zero.
func (v Vec2) WithLen(length Num) Vec2 {
	n := headroom(magnitude(v.X) | magnitude(v.Y))
	v = Vec2{stretch(v.X, n), stretch(v.Y, n)}
	l := v.Len()
	return Vec2{v.X.MulDiv(length, l), v.Y.MulDiv(length, l)}
}

// Limit returns v, shortened if it is longer than length. A negative length
// counts as 0.
func (v Vec2) Limit(length Num) Vec2 {
	if atMost(v.dot(v), length) {
		return v
	}
	return v.WithLen(max(length, 0))
}

// Toward returns v moved toward to by at most step. It arrives exactly.
func (v Vec2) Toward(to Vec2, step Num) Vec2 { return v.Add(to.Sub(v).Limit(step)) }

// Mix returns v + (to-v)·t, which is v when t is 0 and to when t is One.
func (v Vec2) Mix(to Vec2, t Num) Vec2 { return Vec2{v.X.Mix(to.X, t), v.Y.Mix(to.Y, t)} }

// Angle returns the direction of v, as [Atan2] does.
func (v Vec2) Angle() Num { return Atan2(v.Y, v.X) }

// Perp returns v turned by 90°.
func (v Vec2) Perp() Vec2 { return Vec2{Num(0).Sub(v.Y), v.X} }

// Rotate returns v turned by angle. Each coordinate is within one [Epsilon] plus
// one part in 10¹² of the length, and quarter turns are exact.
func (v Vec2) Rotate(angle Num) Vec2 {
	sin, cos := sine(angle, 0), sine(angle, 1)
	return Vec2{determinant(v.X, v.Y, sin, cos, unitBits), v.dot(Vec2{sin, cos}).num(unitBits)}
}

func (v Vec2) dot(w Vec2) wide { return product(v.X, w.X).plus(product(v.Y, w.Y)) }

func (v Vec2) vec3() Vec3 { return Vec3{X: v.X, Y: v.Y} }
