package physics

import "testing"

func BenchmarkPyramid(b *testing.B) {
	for name, sleeps := range map[string]bool{"awake": false, "asleep": true} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b)
			r.floor()
			r.pyramid(20, Body{NeverSleep: !sleeps})
			r.run(10, nil)
			b.ReportAllocs()
			for b.Loop() {
				r.do(nil)
			}
		})
	}
}

func BenchmarkTumbler(b *testing.B) {
	r := newRig(b)
	r.add(Body{Kind: Kinematic, Spin: 0.5}, Box(1, 21).At(V(10, 0), 0), Box(1, 21).At(V(-10, 0), 0), Box(21, 1).At(V(0, 10), 0), Box(21, 1).At(V(0, -10), 0))
	for i := range 400 {
		r.add(Body{Pos: V(float64(i%20), float64(i/20)).Mul(0.6).Sub(V(5.7, 5.7))}, Box(0.5, 0.5))
	}
	r.run(10, nil)
	b.ReportAllocs()
	for b.Loop() {
		r.do(nil)
	}
}
