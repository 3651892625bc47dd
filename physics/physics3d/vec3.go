package physics3d

import "math"

// A Vec3 is a point or a direction in space. Its methods round every product before it is added,
// so they give the same bits on every processor.
type Vec3 struct{ X, Y, Z float64 }

// up returns the vertical vector of height y.
func up(y float64) Vec3 { return Vec3{Y: y} }

// Add returns v+w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v-w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Neg returns -v.
func (v Vec3) Neg() Vec3 { return Vec3{}.Sub(v) }

// Mul returns v scaled by k.
func (v Vec3) Mul(k float64) Vec3 { return Vec3{float64(v.X * k), float64(v.Y * k), float64(v.Z * k)} }

// Div returns v divided by k.
func (v Vec3) Div(k float64) Vec3 { return Vec3{v.X / k, v.Y / k, v.Z / k} }

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) + float64(v.Z*w.Z) }

// Cross returns the right-handed cross product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		float64(v.Y*w.Z) - float64(v.Z*w.Y),
		float64(v.Z*w.X) - float64(v.X*w.Z),
		float64(v.X*w.Y) - float64(v.Y*w.X),
	}
}

// Len returns the length of v.
func (v Vec3) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Dist returns the distance from v to w.
func (v Vec3) Dist(w Vec3) float64 { return v.Sub(w).Len() }

// Unit returns v with length one. The zero vector stays zero.
func (v Vec3) Unit() Vec3 {
	length := v.Len()
	if length == 0 {
		return Vec3{}
	}
	return v.Div(length)
}

// Limit returns v, shortened if it is longer than length. A negative length counts as 0.
func (v Vec3) Limit(length float64) Vec3 {
	if v.Len() <= length {
		return v
	}
	return v.Unit().Mul(max(length, 0))
}

// Mix returns v + (to-v)·t.
func (v Vec3) Mix(to Vec3, t float64) Vec3 { return v.Add(to.Sub(v).Mul(t)) }

// flat returns the horizontal part of v.
func (v Vec3) flat() Vec3 { return Vec3{X: v.X, Z: v.Z} }

// onPlane returns v without its part along a unit normal.
func (v Vec3) onPlane(normal Vec3) Vec3 { return v.Sub(normal.Mul(v.Dot(normal))) }

func (v Vec3) abs() Vec3 { return Vec3{math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z)} }

func (v Vec3) min(w Vec3) Vec3 { return Vec3{min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z)} }

func (v Vec3) max(w Vec3) Vec3 { return Vec3{max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z)} }

func (v Vec3) array() [3]float64 { return [3]float64{v.X, v.Y, v.Z} }

// maxCoordinate bounds all input, so that no product overflows.
const maxCoordinate = 1e9

// inRange reports whether each coordinate is a number within ±maxCoordinate.
func (v Vec3) inRange() bool {
	a := v.abs()
	return a.X <= maxCoordinate && a.Y <= maxCoordinate && a.Z <= maxCoordinate
}

// alongAxis returns the vector that has this coordinate on axis 0, 1 or 2, and no other.
func alongAxis(axis int, coordinate float64) Vec3 {
	var a [3]float64
	a[axis] = coordinate
	return Vec3{a[0], a[1], a[2]}
}

// clamp returns x held within lo and hi. It is much faster than min and max, which mind the sign of zero.
func clamp(x, lo, hi float64) float64 {
	switch {
	case x < lo:
		return lo
	case x > hi:
		return hi
	}
	return x
}
