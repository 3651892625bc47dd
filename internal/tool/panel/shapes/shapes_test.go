package shapes

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/sim"
)

var v = physics.V

func add(t *testing.T, s *physics.Space, b physics.Body, shapes ...physics.Shape) sim.ID {
	t.Helper()
	id, err := s.Add(b, shapes...)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func floor(t *testing.T, halfWidth float64) *physics.Space {
	s := &physics.Space{Gravity: v(0, -10)}
	if err := s.AddGround(physics.Chain(v(-halfWidth, 0), v(halfWidth, 0))...); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSpacesAreFoundAtAnyDepth(t *testing.T) {
	type pit physics.Space
	type level struct {
		Number int
		pit    pit
	}
	var w struct {
		Scores sim.Table[int]
		physics.Space
		Deep struct{ level }
	}
	found := findSpaces(reflect.TypeOf(&w).Elem())
	if len(found) != 2 || found[0].path != "Space" || found[1].path != "Deep.level.pit" ||
		found[0].in(&w) != &w.Space || found[1].in(&w) != (*physics.Space)(&w.Deep.pit) {
		t.Errorf("found %+v", found)
	}
}

func TestTheCameraShowsTheBodiesAndNotTheStrays(t *testing.T) {
	row := []physics.Vec2{v(100, 1), v(102, 1), v(104, 3), v(110, 1)}
	for name, c := range map[string]struct {
		halfWidth     float64
		shown, strays []physics.Vec2
	}{
		"a huge floor":           {halfWidth: 1e5, shown: row},
		"one that fell":          {1e5, row, []physics.Vec2{v(100, -5000)}},
		"one that flew":          {1e5, row, []physics.Vec2{v(9000, 400)}},
		"most that fell":         {200, row[:1], []physics.Vec2{v(0, -300), v(3, -900)}},
		"one high above a floor": {1e5, []physics.Vec2{v(0, 8)}, nil},
		"a small floor alone":    {5, nil, []physics.Vec2{v(0, -300)}},
	} {
		s := floor(t, c.halfWidth)
		for _, at := range append(c.strays, c.shown...) {
			add(t, s, physics.Body{Pos: at}, physics.Box(1, 1))
		}
		var p picture
		p.draw(s)
		if view := p.view(); p.width > 25 || view.lo.Y > 0 || view.hi.Y < 0 {
			t.Errorf("with %s the camera shows %v, which is too much or lacks the floor", name, view)
		}
		for _, at := range c.shown {
			if !p.view().holds(around(at, 0.5)) {
				t.Errorf("with %s the camera shows %v, which lacks %v", name, p.view(), at)
			}
		}
	}
}

func TestTheCameraIgnoresSmallMovesAndFollowsLargeOnes(t *testing.T) {
	var f follower
	f.follow(around(v(0, 0), 5))
	first := f.camera
	f.follow(around(v(0.2, 0), 4.8))
	if f.camera != first {
		t.Errorf("it moved from %v to %v", first, f.camera)
	}
	for range 60 {
		f.follow(around(v(9, 3), 5))
	}
	if !f.view().holds(around(v(9, 3), 5)) {
		t.Errorf("after a second it shows %v", f.view())
	}
}

func TestEachKindHasItsLayer(t *testing.T) {
	s, sensor := floor(t, 10), physics.Circle(1)
	sensor.Sensor = true
	add(t, s, physics.Body{Kind: physics.Static}, physics.Circle(1), sensor)
	add(t, s, physics.Body{Kind: physics.Kinematic}, physics.Circle(1))
	add(t, s, physics.Body{Kind: physics.Character}, physics.Circle(1))
	add(t, s, physics.Body{Asleep: true}, physics.Circle(1))
	id := add(t, s, physics.Body{}, physics.Circle(1), physics.Box(1, 1), physics.Box(2, 1))
	if _, err := s.AddJoint(physics.Joint{B: id}); err != nil {
		t.Fatal(err)
	}
	s.Contacts.Add(physics.Contact{Touch: physics.Touch{ShapeA: 2, ShapeB: 4}})
	var p picture
	p.draw(s)
	if want := [layers]int{sensors: 1, static: 2, kinematic: 1, asleep: 1, awake: 3, characters: 1, joints: 1, contacts: 1}; p.counts != want {
		t.Errorf("counted %v, want %v", p.counts, want)
	}
	for l, path := range p.paths {
		if len(path) == 0 {
			t.Errorf("layer %d is empty", l)
		}
	}
}

// pathOf draws a shape at 100 units to the meter, around the picture's origin.
func pathOf(s physics.Shape) string {
	var path []byte
	pen{path: &path, unit: 0.01}.shape(&s, nil)
	return strings.Join(strings.Fields(string(path)), " ")
}

func TestACapsuleHasRoundEnds(t *testing.T) {
	const want = "M0 50 L200 50 A49 49 0 0 0 200 -50 L0 -50 A49 49 0 0 0 0 50 Z"
	if got := pathOf(physics.Capsule(v(0, 0), v(2, 0), 0.5)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAChainIsHatchedOnItsSolidSide(t *testing.T) {
	for _, halfWidth := range []float64{5, 1e5} {
		strokes := strings.Split(pathOf(physics.Chain(v(-halfWidth, 0), v(halfWidth, 0))[0]), "M")[2:]
		near := 0
		for _, stroke := range strokes {
			var x0, y0, x1, y1 int
			if _, err := fmt.Sscanf(stroke, "%d %d L%d %d", &x0, &y0, &x1, &y1); err != nil || y0 != 0 || y1 <= 0 {
				t.Fatalf("the stroke %q does not lead down from the floor: %v", stroke, err)
			}
			if x0 >= 0 && x0 < 500 {
				near++
			}
		}
		if near < 3 || len(strokes) > 1000 {
			t.Errorf("%d of %d strokes are in the picture", near, len(strokes))
		}
	}
}

func TestSpoiltRowsAreLeftOut(t *testing.T) {
	s := floor(t, 10)
	s.Bodies.Get(add(t, s, physics.Body{}, physics.Box(1, 1))).Pos.X = math.NaN()
	s.Shapes.Add(physics.Shape{})
	s.Joints.Add(physics.Joint{B: 99})
	var p picture
	p.draw(s)
	if !p.view().holds(box{v(-10, 0), v(10, 0)}) || len(p.paths[awake]) > 0 || len(p.paths[joints]) > 0 {
		t.Errorf("the camera shows %v, and the paths are %q", p.view(), p.paths)
	}
}
