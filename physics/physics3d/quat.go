package physics3d

import (
	"math"

	"github.com/entrain/entrain/physics/internal/trig"
)

// A Quat is a rotation. The zero value is the identity, as is Quat{W: 1}. Methods accept a Quat
// of any length, such as one that was rounded for the wire, and return one of length one.
type Quat struct{ X, Y, Z, W float64 }

// AxisAngle returns the rotation by angle radians about axis, counterclockwise when the axis
// points at the viewer. The axis may have any length; a zero one gives the identity.
func AxisAngle(axis Vec3, angle float64) Quat {
	sin, cos := trig.SinCos(float64(angle / 2))
	return quat(axis.Unit().Mul(sin), cos).unit()
}

// YawPitch returns the rotation by pitch radians about X, and then by yaw about Y.
// For a camera that looks along -Z, a positive yaw turns left and a positive pitch looks up.
func YawPitch(yaw, pitch float64) Quat {
	return AxisAngle(Vec3{Y: 1}, yaw).Mul(AxisAngle(Vec3{X: 1}, pitch))
}

// Mul returns the rotation by r and then by q.
func (q Quat) Mul(r Quat) Quat {
	q, r = q.orIdentity(), r.orIdentity()
	u, v := q.vector(), r.vector()
	return quat(v.Mul(q.W).Add(u.Mul(r.W)).Add(u.Cross(v)), float64(q.W*r.W)-u.Dot(v)).unit()
}

// Inverse returns the rotation that undoes q.
func (q Quat) Inverse() Quat { return q.conjugate().unit() }

// Rotate returns v turned by q.
func (q Quat) Rotate(v Vec3) Vec3 {
	u := q.vector()
	if u == (Vec3{}) {
		return v
	}
	t := u.Cross(v).Mul(2 / q.dot(q))
	return v.Add(t.Mul(q.W)).Add(u.Cross(t))
}

// Lerp returns the rotation that is the share f of the shortest way from q to to. Entrain calls it
// to blend a field of this type. It is a normalized linear blend: over a quarter turn, it is
// within one degree of a turn at constant speed.
func (q Quat) Lerp(to Quat, f float64) Quat {
	q, to = q.unit(), to.unit()
	keep := 1 - f
	if q.dot(to) < 0 {
		f = -f
	}
	return quat(q.vector().Mul(keep).Add(to.vector().Mul(f)), float64(q.W*keep)+float64(to.W*f)).unit()
}

func quat(v Vec3, w float64) Quat { return Quat{v.X, v.Y, v.Z, w} }

func (q Quat) vector() Vec3 { return Vec3{q.X, q.Y, q.Z} }

func (q Quat) dot(r Quat) float64 { return q.vector().Dot(r.vector()) + float64(q.W*r.W) }

func (q Quat) conjugate() Quat { return quat(q.vector().Neg(), q.W) }

func (q Quat) orIdentity() Quat {
	if q.dot(q) == 0 {
		return Quat{W: 1}
	}
	return q
}

func (q Quat) unit() Quat {
	q = q.orIdentity()
	length := math.Sqrt(q.dot(q))
	return quat(q.vector().Div(length), q.W/length)
}
