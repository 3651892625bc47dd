package fixed

import "testing"

func BenchmarkOperations(b *testing.B) {
	var s source
	var points [1024]Vec2
	for i := range points {
		points[i] = Vec2{Num(s.next()) % (4096 * One), Num(s.next()) % (4096 * One)}
	}
	for _, op := range []struct {
		name string
		run  func(v, w Vec2) Num
	}{
		{"Mul", func(v, _ Vec2) Num { return v.X.Mul(v.Y) }},
		{"Div", func(v, _ Vec2) Num { return v.X.Div(v.Y) }},
		{"Sin", func(v, _ Vec2) Num { return Sin(v.X) }},
		{"Atan2", func(v, _ Vec2) Num { return v.Angle() }},
		{"DistSq", func(v, w Vec2) Num { return v.DistSq(w) }},
		{"Within", func(v, w Vec2) Num {
			if v.Within(w, 100*One) {
				return One
			}
			return 0
		}},
		{"Len", func(v, _ Vec2) Num { return v.Len() }},
		{"Unit", func(v, _ Vec2) Num { return v.Unit().X }},
		{"HitCircle", func(v, w Vec2) Num { d, _ := Ray2{v, w.Sub(v)}.HitCircle(Circle{w, One}); return d }},
		{"HitBox", func(v, w Vec2) Num { d, _ := Ray2{v, w.Sub(v)}.HitBox(Box2{w, w}); return d }},
	} {
		b.Run(op.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := uint(0); b.Loop(); i++ {
				op.run(points[i%1024], points[(i+1)%1024])
			}
		})
	}
}
