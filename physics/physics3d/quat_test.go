package physics3d_test

import (
	"math"
	"testing"

	. "github.com/entrain/entrain/physics/physics3d"
)

func TestQuatAgreesWithRodrigues(t *testing.T) {
	r := seeded(1)
	for range 200 {
		axis, angle, v := r.vec(3), r.in(-7, 7), r.vec(5)
		k, q, other := axis.Unit(), AxisAngle(axis, angle), r.quat()
		sin, cos := math.Sincos(angle)
		want := v.Mul(cos).Add(k.Cross(v).Mul(sin)).Add(k.Mul(k.Dot(v) * (1 - cos)))
		wantVec(t, "Rotate", q.Rotate(v), want, 1e-12)
		wantVec(t, "Rotate by a longer Quat", Quat{X: 3 * q.X, Y: 3 * q.Y, Z: 3 * q.Z, W: 3 * q.W}.Rotate(v), want, 1e-12)
		wantVec(t, "Inverse", q.Inverse().Rotate(want), v, 1e-12)
		wantVec(t, "Mul", other.Mul(q).Rotate(v), other.Rotate(want), 1e-12)
		wantVec(t, "Mul by the zero value", Quat{}.Mul(q).Mul(Quat{}).Rotate(v), want, 1e-12)

		yaw, pitch := r.in(-4, 4), r.in(-1.5, 1.5)
		ahead := V(-math.Sin(yaw)*math.Cos(pitch), math.Sin(pitch), -math.Cos(yaw)*math.Cos(pitch))
		wantVec(t, "YawPitch", YawPitch(yaw, pitch).Rotate(V(0, 0, -1)), ahead, 1e-12)
	}
	wantVec(t, "a turn about no axis", AxisAngle(Vec3{}, math.Pi).Rotate(V(1, 2, 3)), V(1, 2, 3), 0)
}

func yawOf(q Quat) float64 {
	ahead := q.Rotate(V(0, 0, -1))
	return math.Atan2(-ahead.X, -ahead.Z)
}

func TestLerpTakesTheShortestWay(t *testing.T) {
	for f := 0.0; f <= 1; f += 1.0 / 16 {
		q := Quat{}.Lerp(YawPitch(270*degree, 0), f)
		wantNear(t, "the yaw", yawOf(q), -90*degree*f, degree)
		wantNear(t, "the length", math.Hypot(q.Y, q.W), 1, 1e-15)
	}
}

func TestLimit(t *testing.T) {
	wantVec(t, "a long vector", V(2, 3, 6).Limit(3.5), V(1, 1.5, 3), 1e-15)
	wantVec(t, "a short vector", V(2, 3, 6).Limit(8), V(2, 3, 6), 0)
	wantVec(t, "a negative limit", V(2, 3, 6).Limit(-1), Vec3{}, 0)
}
