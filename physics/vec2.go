package physics

import (
	"math"

	"github.com/entrain/entrain/physics/internal/trig"
)

// A Vec2 is a point or a direction. Its methods give the same bits on every processor.
type Vec2 struct{ X, Y float64 }

// V returns the vector (x, y).
func V(x, y float64) Vec2 { return Vec2{x, y} }

// Add returns v + w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X - w.X, v.Y - w.Y} }

// Neg returns -v.
func (v Vec2) Neg() Vec2 { return Vec2{-v.X, -v.Y} }

// Mul returns v scaled by k.
func (v Vec2) Mul(k float64) Vec2 { return Vec2{float64(v.X * k), float64(v.Y * k)} }

// Dot returns the dot product.
func (v Vec2) Dot(w Vec2) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) }

// Cross returns the cross product, which is positive if w lies counterclockwise of v.
func (v Vec2) Cross(w Vec2) float64 { return float64(v.X*w.Y) - float64(v.Y*w.X) }

// Len returns the length.
func (v Vec2) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Dist returns the distance to w.
func (v Vec2) Dist(w Vec2) float64 { return v.Sub(w).Len() }

// Unit returns v with length 1, or the zero vector if v has no length.
func (v Vec2) Unit() Vec2 {
	length := v.Len()
	if length == 0 {
		return Vec2{}
	}
	return Vec2{v.X / length, v.Y / length}
}

// Limit returns v, shortened if it is longer than length. A negative length counts as 0.
func (v Vec2) Limit(length float64) Vec2 {
	if length < 0 {
		return Vec2{}
	}
	if v.Dot(v) > length*length {
		return v.Unit().Mul(length)
	}
	return v
}

// Perp returns v turned counterclockwise by a quarter turn.
func (v Vec2) Perp() Vec2 { return Vec2{-v.Y, v.X} }

// Rotate returns v turned counterclockwise by an angle in radians.
func (v Vec2) Rotate(angle float64) Vec2 { return rotationBy(angle).apply(v) }

// Angle returns the direction of v in radians, from -π to π. That of the zero vector is 0.
func (v Vec2) Angle() float64 { return trig.Atan2(v.Y, v.X) }

// A rotation is an angle as its sine and cosine.
type rotation struct{ sin, cos float64 }

func rotationBy(angle float64) rotation {
	sin, cos := trig.SinCos(angle)
	return rotation{sin, cos}
}

func (r rotation) apply(v Vec2) Vec2 {
	return Vec2{float64(r.cos*v.X) - float64(r.sin*v.Y), float64(r.sin*v.X) + float64(r.cos*v.Y)}
}

// bounds is an axis-aligned bounding box.
type bounds struct{ lo, hi Vec2 }

func (b bounds) union(o bounds) bounds {
	return bounds{Vec2{min(b.lo.X, o.lo.X), min(b.lo.Y, o.lo.Y)}, Vec2{max(b.hi.X, o.hi.X), max(b.hi.Y, o.hi.Y)}}
}

func (b bounds) grown(by float64) bounds {
	return bounds{b.lo.Sub(Vec2{by, by}), b.hi.Add(Vec2{by, by})}
}

func (b bounds) swept(move Vec2) bounds { return b.union(bounds{b.lo.Add(move), b.hi.Add(move)}) }

func (b *bounds) overlaps(o *bounds) bool {
	return b.lo.X <= o.hi.X && o.lo.X <= b.hi.X && b.lo.Y <= o.hi.Y && o.lo.Y <= b.hi.Y
}

// size returns half the perimeter.
func (b bounds) size() float64 { return b.hi.X - b.lo.X + b.hi.Y - b.lo.Y }
