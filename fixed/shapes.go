package fixed

// A Circle is a disc in the plane, with its boundary. A negative radius makes it empty.
type Circle struct {
	Center Vec2
	Radius Num
}

// Contains reports whether p is in c.
func (c Circle) Contains(p Vec2) bool { return c.Center.Within(p, c.Radius) }

// Overlaps reports whether c and d share a point.
func (c Circle) Overlaps(d Circle) bool {
	return c.Radius|d.Radius >= 0 && c.Center.Within(d.Center, c.Radius.Add(d.Radius))
}

// OverlapsBox reports whether c and b share a point.
func (c Circle) OverlapsBox(b Box2) bool {
	p := b.Nearest(c.Center)
	return b.Contains(p) && c.Contains(p)
}

// A Sphere is a ball in space, with its boundary. A negative radius makes it empty.
type Sphere struct {
	Center Vec3
	Radius Num
}

// Contains reports whether p is in s.
func (s Sphere) Contains(p Vec3) bool { return s.Center.Within(p, s.Radius) }

// Overlaps reports whether s and t share a point.
func (s Sphere) Overlaps(t Sphere) bool {
	return s.Radius|t.Radius >= 0 && s.Center.Within(t.Center, s.Radius.Add(t.Radius))
}

// OverlapsBox reports whether s and b share a point.
func (s Sphere) OverlapsBox(b Box3) bool {
	p := b.Nearest(s.Center)
	return b.Contains(p) && s.Contains(p)
}

// A Box2 is a rectangle along the axes, with its boundary. It is empty if Min is
// above Max on either axis.
type Box2 struct{ Min, Max Vec2 }

// Contains reports whether p is in b.
func (b Box2) Contains(p Vec2) bool { return b.Overlaps(Box2{p, p}) }

// Overlaps reports whether b and c share a point.
func (b Box2) Overlaps(c Box2) bool {
	return max(b.Min.X, c.Min.X) <= min(b.Max.X, c.Max.X) && max(b.Min.Y, c.Min.Y) <= min(b.Max.Y, c.Max.Y)
}

// Nearest returns p clamped to b, as [Num.Clamp] clamps.
func (b Box2) Nearest(p Vec2) Vec2 {
	return Vec2{p.X.Clamp(b.Min.X, b.Max.X), p.Y.Clamp(b.Min.Y, b.Max.Y)}
}

// Add returns b moved by v.
func (b Box2) Add(v Vec2) Box2 { return Box2{b.Min.Add(v), b.Max.Add(v)} }

// A Box3 is a box along the axes, with its boundary. It is empty if Min is above
// Max on any axis.
type Box3 struct{ Min, Max Vec3 }

// Contains reports whether p is in b.
func (b Box3) Contains(p Vec3) bool { return b.Overlaps(Box3{p, p}) }

// Overlaps reports whether b and c share a point.
func (b Box3) Overlaps(c Box3) bool {
	return max(b.Min.X, c.Min.X) <= min(b.Max.X, c.Max.X) &&
		max(b.Min.Y, c.Min.Y) <= min(b.Max.Y, c.Max.Y) &&
		max(b.Min.Z, c.Min.Z) <= min(b.Max.Z, c.Max.Z)
}

// Nearest returns p clamped to b, as [Num.Clamp] clamps.
func (b Box3) Nearest(p Vec3) Vec3 {
	return Vec3{p.X.Clamp(b.Min.X, b.Max.X), p.Y.Clamp(b.Min.Y, b.Max.Y), p.Z.Clamp(b.Min.Z, b.Max.Z)}
}

// Add returns b moved by v.
func (b Box3) Add(v Vec3) Box3 { return Box3{b.Min.Add(v), b.Max.Add(v)} }
