package siege

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/entrain/entrain/fixed"
)

// The map runs from (0, 0) to (Width, Height), and has a mine in each lane.
const (
	Width  = 1600
	Height = 900
	Lanes  = 3
)

// MineRadius is how near troops must be to claim a mine.
const MineRadius = 60 * fixed.One

const (
	lakePairs = 6
	lakeGap   = 50 * fixed.One // so wide that troops flow round with no path-finding
)

// Land is the part of the world that never changes. Every machine makes its own
// from the setup, so it is never sent, copied or hashed.
type Land struct {
	Keeps [2]fixed.Vec2
	Mines [Lanes]fixed.Vec2
	Lakes []fixed.Circle

	formation [Army]fixed.Vec2 // places round a point, nearest first
}

func prepare(w *World, setup []byte) error {
	l := &Land{
		Keeps: [2]fixed.Vec2{fixed.V2(110, Height/2), fixed.V2(Width-110, Height/2)},
		Mines: [Lanes]fixed.Vec2{fixed.V2(Width/2, 170), fixed.V2(Width/2, Height/2), fixed.V2(Width/2, Height-170)},
	}
	const goldenAngle = 137508 * fixed.Degree / 1000 // packs a disc evenly, as a sunflower does
	for i := range l.formation {
		l.formation[i] = fixed.Polar(5*fixed.Sqrt(fixed.FromInt(i)), fixed.Num(i)*goldenAngle)
	}
	seed := fnv.New64a()
	seed.Write(setup)
	l.flood(rand.NewPCG(seed.Sum64(), 0))
	w.Land = l
	return nil
}

// flood places lakes in pairs, opposite about the centre, so that the map is fair.
func (l *Land) flood(random *rand.PCG) {
	between := func(lo, hi int) int { return lo + int(random.Uint64()%uint64(hi-lo)) }
	for tries := 0; len(l.Lakes) < 2*lakePairs && tries < 1000; tries++ {
		x, y, radius := between(260, Width/2-90), between(110, Height-110), fixed.FromInt(between(22, 52))
		shore := fixed.Circle{Center: fixed.V2(x, y), Radius: radius + lakeGap}
		if !l.wet(shore) && !l.nearMine(shore) {
			l.Lakes = append(l.Lakes,
				fixed.Circle{Center: shore.Center, Radius: radius},
				fixed.Circle{Center: fixed.V2(Width-x, Height-y), Radius: radius})
		}
	}
}

func (l *Land) wet(c fixed.Circle) bool { return slices.ContainsFunc(l.Lakes, c.Overlaps) }

func (l *Land) nearMine(c fixed.Circle) bool {
	for _, mine := range l.Mines {
		if c.Center.Within(mine, c.Radius+MineRadius) {
			return true
		}
	}
	return false
}

// inland returns the nearest point to p that is at least margin inside the map.
func inland(p fixed.Vec2, margin fixed.Num) fixed.Vec2 {
	return fixed.Vec2{X: p.X.Clamp(margin, Width*fixed.One-margin), Y: p.Y.Clamp(margin, Height*fixed.One-margin)}
}
