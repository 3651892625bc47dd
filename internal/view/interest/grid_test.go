package interest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type scene struct {
	finder
	grid
	points []point
}

func TestAQueryFindsWhatAScanDoes(t *testing.T) {
	d := rand.New(rand.NewPCG(1, 0))
	var g scene
	for range 300 {
		dims, scale := 1+d.IntN(3), math.Pow(10, float64(d.IntN(24)-8))
		offset := scale * float64(d.IntN(3)-1) * 1000
		draw := func() (p point) {
			for i := range dims {
				p[i] = offset + scale*d.NormFloat64()
			}
			return p
		}
		g.points = g.points[:0]
		for range d.IntN(600) {
			g.points = append(g.points, draw())
		}
		g.build(&g.grid, g.points, dims, scale*d.Float64())
		for range 5 {
			checkQuery(t, &g, draw(), scale*d.ExpFloat64()/2)
		}
	}
}

func checkQuery(t *testing.T, g *scene, centre point, radius float64) {
	distance := func(p point) float64 { return math.Hypot(math.Hypot(p[0]-centre[0], p[1]-centre[1]), p[2]-centre[2]) }
	var got, want []int32
	for i, p := range g.points {
		if distance(p) <= radius*Margin {
			want = append(want, int32(i))
		}
	}
	for _, hit := range g.query(&g.grid, centre, radius) {
		row, nearness, share := hit.Row, hit.Nearness, distance(g.points[hit.Row])/radius
		got = append(got, row)
		if share > 1 && nearness != 0 || share <= 1 && math.Abs(float64(nearness)-(255-239*share*share)) > 1 {
			t.Fatalf("a row at %.3f of the radius has the nearness %d", share, nearness)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("within %v of %v, it found %v, want %v", radius, centre, got, want)
	}
}

func TestOddRadiiSeeNothingOrEverything(t *testing.T) {
	g := scene{points: []point{{0, 0}, {1e100, -1e100}, {-5, 5}}}
	g.build(&g.grid, g.points, 2, 1)
	for _, c := range []struct {
		radius float64
		want   int
	}{{0, 0}, {-1, 0}, {math.NaN(), 0}, {math.Inf(1), 3}, {math.MaxFloat64, 3}} {
		if got := len(g.query(&g.grid, point{}, c.radius)); got != c.want {
			t.Errorf("the radius %v sees %d rows, want %d", c.radius, got, c.want)
		}
	}
}
