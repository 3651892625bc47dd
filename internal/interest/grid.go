// Package interest finds the rows that lie within a player's sight.
package interest

import (
	"math"
	"math/bits"
	"slices"
)

// Margin is how far out a row stays in view, as a multiple of the radius.
const Margin = 1.1

// A Point has up to three coordinates; the rest are zero.
type Point = [3]float64

// A Grid is a spatial hash of one table's rows. It is rebuilt for each snapshot, in
// time that is linear in the rows. The zero value is empty.
type Grid struct {
	Points []Point // by row; filled by the caller before Build

	dims    int
	inverse float64 // of a cell's side
	starts  []int32 // by bucket, into members; a power of two and one more
	members []member
	buckets []int32 // by row
	found   []uint64
	weights []uint8
}

type member struct {
	at  Point
	row int32
}

// Build indexes Points, which have dims coordinates, for radii of about the given size.
func (g *Grid) Build(dims int, radius float64) {
	n := len(g.Points)
	g.dims, g.inverse = dims, 1/max(radius*Margin*0.7, 1e-30)
	g.starts = zeros(g.starts, 1<<bits.Len(uint(n))+1)
	g.found, g.weights = zeros(g.found, n/64+1), zeros(g.weights, n)
	g.buckets, g.members = slices.Grow(g.buckets[:0], n)[:n], slices.Grow(g.members[:0], n)[:n]
	for i, p := range g.Points {
		g.buckets[i] = g.bucket(g.cell(p[0]), g.cell(p[1]), g.cell(p[2]))
		g.starts[g.buckets[i]]++
	}
	for b := 1; b < len(g.starts); b++ {
		g.starts[b] += g.starts[b-1]
	}
	for i, b := range g.buckets { // each bucket fills from its end, which leaves its start
		g.starts[b]--
		g.members[g.starts[b]] = member{g.Points[i], int32(i)}
	}
}

func zeros[E any](s []E, n int) []E { return append(s[:0], make([]E, n)...) }

func (g *Grid) cell(v float64) int64 {
	const far = 1 << 40
	if c := math.Floor(v * g.inverse); c > -far {
		return int64(min(c, far))
	}
	return -far
}

func (g *Grid) bucket(x, y, z int64) int32 {
	h := (uint64(x)*0x9E3779B97F4A7C15 ^ uint64(y)*0xC2B2AE3D27D4EB4F ^ uint64(z)*0x165667B19E3779F9) * 0x9E3779B97F4A7C15
	return int32(h >> 40 & uint64(len(g.starts)-2))
}

// Query calls yield, in order, for the rows within the margin of a ball. nearness
// is 0 for a row outside the ball itself, and from 16 at its edge to 255 at its centre.
func (g *Grid) Query(centre Point, radius float64, yield func(row int32, nearness uint8)) {
	if !(radius > 0) {
		return
	}
	var lo, hi [3]int64
	cells := 1.0
	for d := range centre {
		if d >= g.dims {
			centre[d] = 0
			continue
		}
		lo[d], hi[d] = g.cell(centre[d]-radius*Margin), g.cell(centre[d]+radius*Margin)
		cells *= float64(hi[d] - lo[d] + 1)
	}
	if cells > float64(len(g.members))/4 {
		g.mark(g.members, centre, radius)
	} else {
		g.markCells(lo, hi, centre, radius)
	}
	for w, word := range g.found {
		for g.found[w] = 0; word != 0; word &= word - 1 {
			row := w*64 + bits.TrailingZeros64(word)
			yield(int32(row), g.weights[row])
		}
	}
}

func (g *Grid) markCells(lo, hi [3]int64, centre Point, radius float64) {
	for z := lo[2]; z <= hi[2]; z++ {
		for y := lo[1]; y <= hi[1]; y++ {
			for x := lo[0]; x <= hi[0]; x++ {
				b := g.bucket(x, y, z)
				g.mark(g.members[g.starts[b]:g.starts[b+1]], centre, radius)
			}
		}
	}
}

func (g *Grid) mark(members []member, centre Point, radius float64) {
	inner := radius * radius
	outer, scale := inner*Margin*Margin, 239/inner
	for i := range members {
		m := &members[i]
		x, y, z := m.at[0]-centre[0], m.at[1]-centre[1], m.at[2]-centre[2]
		if d := x*x + y*y + z*z; d <= outer {
			g.found[m.row/64] |= 1 << (m.row % 64)
			if g.weights[m.row] = 0; d <= inner {
				g.weights[m.row] = 255
				if far := d * scale; far < 240 { // which it is unless it overflowed
					g.weights[m.row] -= uint8(far)
				}
			}
		}
	}
}
