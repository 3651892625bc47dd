package fixed

import "math/bits"

// A Vec3 is a point or a direction in space.
type Vec3 struct{ X, Y, Z Num }

// V3 returns the vector with these whole coordinates.
func V3(x, y, z int) Vec3 { return Vec3{FromInt(x), FromInt(y), FromInt(z)} }

// Floats returns the coordinates for drawing.
func (v Vec3) Floats() (x, y, z float64) { return v.X.Float(), v.Y.Float(), v.Z.Float() }

// Add returns v+w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X.Add(w.X), v.Y.Add(w.Y), v.Z.Add(w.Z)} }

// Sub returns v-w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X.Sub(w.X), v.Y.Sub(w.Y), v.Z.Sub(w.Z)} }

// Neg returns -v.
func (v Vec3) Neg() Vec3 { return Vec3{}.Sub(v) }

// Mul returns v scaled by k.
func (v Vec3) Mul(k Num) Vec3 { return Vec3{v.X.Mul(k), v.Y.Mul(k), v.Z.Mul(k)} }

// Div returns v divided by k, as [Num.Div] divides.
func (v Vec3) Div(k Num) Vec3 { return Vec3{v.X.Div(k), v.Y.Div(k), v.Z.Div(k)} }

// Dot returns the dot product, with one rounding. Its sign survives saturation.
func (v Vec3) Dot(w Vec3) Num { return v.dot(w).num(fracBits) }

// Cross returns the right-handed cross product, with one rounding of each coordinate.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		determinant(v.Y, v.Z, w.Y, w.Z, fracBits),
		determinant(v.Z, v.X, w.Z, w.X, fracBits),
		determinant(v.X, v.Y, w.X, w.Y, fracBits),
	}
}

// Len returns the length of v.
func (v Vec3) Len() Num { return v.dot(v).sqrt() }

// Dist returns the distance from v to w.
func (v Vec3) Dist(w Vec3) Num { return v.Sub(w).Len() }

// DistSq returns the square of the distance from v to w. It is cheaper than Dist
// for finding the nearest of many points, but saturates beyond 46,340 units.
func (v Vec3) DistSq(w Vec3) Num {
	d := v.Sub(w)
	return d.Dot(d)
}

// Within reports whether w is at most r away from v. It is exact, and takes no root.
func (v Vec3) Within(w Vec3, r Num) bool {
	d := v.Sub(w)
	return max(d.X.Abs(), d.Y.Abs(), d.Z.Abs()) <= r && atMost(d.dot(d), r)
}

// Unit returns v with length one. The zero vector stays zero.
func (v Vec3) Unit() Vec3 { return v.WithLen(One) }

// WithLen returns v with the given length; a negative length reverses it. The
// zero vector stays zero.
func (v Vec3) WithLen(length Num) Vec3 {
	n := headroom(magnitude(v.X) | magnitude(v.Y) | magnitude(v.Z))
	v = Vec3{stretch(v.X, n), stretch(v.Y, n), stretch(v.Z, n)}
	l := v.Len()
	return Vec3{v.X.MulDiv(length, l), v.Y.MulDiv(length, l), v.Z.MulDiv(length, l)}
}

// Limit returns v, shortened if it is longer than length. A negative length
// counts as 0.
func (v Vec3) Limit(length Num) Vec3 {
	if atMost(v.dot(v), length) {
		return v
	}
	return v.WithLen(max(length, 0))
}

// Toward returns v moved toward to by at most step. It arrives exactly.
func (v Vec3) Toward(to Vec3, step Num) Vec3 { return v.Add(to.Sub(v).Limit(step)) }

// Mix returns v + (to-v)·t, which is v when t is 0 and to when t is One.
func (v Vec3) Mix(to Vec3, t Num) Vec3 {
	return Vec3{v.X.Mix(to.X, t), v.Y.Mix(to.Y, t), v.Z.Mix(to.Z, t)}
}

func (v Vec3) dot(w Vec3) wide {
	return product(v.X, w.X).plus(product(v.Y, w.Y)).plus(product(v.Z, w.Z))
}

// determinant returns the integer (a·d - b·c) / 2^shift.
func determinant(a, b, c, d Num, shift uint) Num {
	return product(a, d).minus(product(b, c)).num(shift)
}

// atMost reports whether a length, given by its square, is at most r.
func atMost(square wide, r Num) bool {
	return r >= 0 && !product(r, r).minus(square).negative()
}

// headroom and stretch scale a vector by a power of two, so that its greatest
// coordinate has 62 bits. Its length then fits a Num and loses no precision.
// headroom takes the union of the coordinates' magnitudes.
func headroom(union uint64) int { return bits.LeadingZeros64(union) }

func stretch(x Num, headroom int) Num { return signed(magnitude(x)<<headroom>>2, x) }
