package main

import (
	"math"
	"math/rand/v2"

	"github.com/entrain/entrain/sim"
)

// A pose is a position and a quaternion.
type pose struct {
	X, Y, Z        float32 `net:"step=0.001"`
	QX, QY, QZ, QW float32 `net:"step=0.001"`
}

// near reports whether no field differs by more than half a step and a float's rounding.
func (p pose) near(o pose) bool {
	a, b := [...]float32{p.X, p.Y, p.Z, p.QX, p.QY, p.QZ, p.QW}, [...]float32{o.X, o.Y, o.Z, o.QX, o.QY, o.QZ, o.QW}
	for i := range a {
		if math.Abs(float64(a[i]-b[i])) > 0.0005+math.Abs(float64(a[i]))/(1<<23) {
			return false
		}
	}
	return true
}

type vec struct{ x, y, z float64 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) times(k float64) vec { return vec{a.x * k, a.y * k, a.z * k} }
func (a vec) cross(b vec) vec     { return vec{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x} }
func (a vec) length() float64     { return math.Sqrt(a.x*a.x + a.y*a.y + a.z*a.z) }
func (a vec) unit() vec           { return a.times(1 / a.length()) }
func (a vec) pose() pose          { return pose{X: float32(a.x), Y: float32(a.y), Z: float32(a.z), QW: 1} }

func uniform(r *rand.Rand, lo, hi float64) float64 { return lo + (hi-lo)*r.Float64() }

func inCube(r *rand.Rand, half float64) vec {
	return vec{uniform(r, -half, half), uniform(r, -half, half), uniform(r, -half, half)}
}

// A motion draws one row's constants, and returns its pose for each tick in turn.
type motion func(r *rand.Rand) func(seconds float64) pose

const motionStep = 0.05 // seconds

func motionScene(seed uint64, m motion) scene[pose] {
	r, paths := rand.New(rand.NewPCG(seed, 0)), map[sim.ID]func(float64) pose{}
	return scene[pose]{tickRate: 20, sendRate: 20, ticks: 1200, play: func(rows *sim.Table[pose], tick uint64) {
		for rows.Len() < 500 {
			paths[rows.Add(pose{})] = m(r)
		}
		for id, p := range rows.All() {
			*p = paths[id](float64(tick) * motionStep)
		}
	}}
}

// movey bobs up and down.
func movey(r *rand.Rand) func(float64) pose {
	home, height, speed := inCube(r, 100), uniform(r, 0.5, 1), uniform(r, 0.5, 1)
	return func(t float64) pose { return home.add(vec{y: height * math.Sin(speed*t)}).pose() }
}

// allaxis swings through the origin.
func allaxis(r *rand.Rand) func(float64) pose {
	way, speed := inCube(r, 1), uniform(r, 0.5, 1)
	return func(t float64) pose { return way.times(50 * math.Sin(speed*t)).pose() }
}

// wander flies toward a heading that changes now and then, and faces the way it goes.
func wander(r *rand.Rand) func(float64) pose {
	p, v := inCube(r, 100), vec{r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}.unit()
	heading := v
	return func(t float64) pose {
		if t > 0 {
			if r.Float64() < 0.05 {
				heading = v.unit().add(inDisc(r, v.unit()).times(35))
			}
			v = v.add(heading.unit().times(3).add(v.times(-1)).times(1.0 / 15))
			v = v.times(min(1, 3/v.length()))
			p = p.add(v.times(motionStep))
		}
		return facing(p.pose(), v)
	}
}

// inDisc returns a random point of the unit disc that has the given normal.
func inDisc(r *rand.Rand, normal vec) vec {
	other := vec{y: 1}
	if math.Abs(normal.y) > 0.9 {
		other = vec{x: 1}
	}
	u := normal.cross(other).unit()
	sin, cos := math.Sincos(uniform(r, 0, 2*math.Pi))
	return u.times(cos).add(normal.cross(u).times(sin)).times(math.Sqrt(r.Float64()))
}

// facing turns p by a yaw about y, and then a pitch, so that its z axis lies along v.
func facing(p pose, v vec) pose {
	sy, cy := math.Sincos(math.Atan2(v.x, v.z) / 2)
	sp, cp := math.Sincos(math.Atan2(-v.y, math.Hypot(v.x, v.z)) / 2)
	p.QX, p.QY, p.QZ, p.QW = float32(cy*sp), float32(sy*cp), float32(-sy*sp), float32(cy*cp)
	return p
}
