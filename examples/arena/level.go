package arena

import "github.com/entrain/entrain/fixed"

// The size of the floor. X runs to the right and Y down.
const (
	Width  = 1120
	Height = 760
)

// Walls stop fighters, shots and rockets. The first four are the border.
var Walls = [...]fixed.Box2{
	box(-90, -90, Width+180, 100), box(-90, Height-10, Width+180, 100),
	box(-90, -90, 100, Height+180), box(Width-10, -90, 100, Height+180),

	box(520, 340, 80, 80),
	box(200, 160, 160, 30), box(760, 570, 160, 30),
	box(200, 460, 30, 140), box(890, 160, 30, 140),
	box(640, 130, 30, 110), box(450, 520, 30, 110),
	box(330, 310, 60, 60), box(730, 390, 60, 60),
}

var spawns = [...]fixed.Vec2{
	fixed.V2(110, 260), fixed.V2(1010, 500), fixed.V2(330, 680), fixed.V2(790, 80),
	fixed.V2(450, 90), fixed.V2(670, 670), fixed.V2(100, 520), fixed.V2(1020, 260),
}

var medkitPlaces = [...]fixed.Vec2{fixed.V2(530, 200), fixed.V2(590, 560)}

func showWalls(w *World, _ []byte) error {
	w.Walls = Walls[:]
	return nil
}

func box(x, y, w, h int) fixed.Box2 {
	return fixed.Box2{Min: fixed.V2(x, y), Max: fixed.V2(x+w, y+h)}
}

// Reach returns how far a ray goes before it meets a wall.
func Reach(ray fixed.Ray2) fixed.Num {
	reach := (Width + Height) * fixed.One
	for _, wall := range Walls {
		if d, hit := ray.HitBox(wall); hit {
			reach = min(reach, d)
		}
	}
	return reach
}

// inSight reports whether no wall stands between two points.
func inSight(from, to fixed.Vec2) bool {
	return Reach(fixed.Ray2{Origin: from, Dir: to.Sub(from)}) >= from.Dist(to)
}
