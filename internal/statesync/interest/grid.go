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

	// Of the last query.
	found   []uint64  // a bit for each row
	squares []float64 // by row: its distance, squared
	hits    []Hit
}

// A Hit is a row that lies within the margin of a ball.
type Hit struct {
	Row int32
	// Nearness is 0 outside the ball itself, and from 16 at its edge to 255 at its centre.
	Nearness uint8
}

type member struct {
	at  Point
	row int32
}

// Build indexes Points, which have dims coordinates, for radii of about the given size.
func (g *Grid) Build(dims int, radius float64) {
	n := len(g.Points)
	g.dims, g.inverse = dims, 1/max(radius*Margin/2, 1e-30)
	g.starts = zeros(g.starts, 1<<bits.Len(uint(n))+1)
	g.found, g.squares = zeros(g.found, n/64+1), slices.Grow(g.squares[:0], n)[:n]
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

// bucket gives cells that are neighbours along x buckets that are neighbours too.
func (g *Grid) bucket(x, y, z int64) int32 {
	h := (uint64(y)*0x9E3779B97F4A7C15 + uint64(z)*0xC2B2AE3D27D4EB4F) >> 32
	return int32((h*uint64(len(g.starts)-1)>>32 + uint64(x)) & uint64(len(g.starts)-2))
}

// Query returns the rows within the margin of a ball, in order. They are valid until
// the next call.
func (g *Grid) Query(centre Point, radius float64) []Hit {
	if !(radius > 0) {
		return nil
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
	inner := radius * radius
	if outer := inner * Margin * Margin; cells > float64(len(g.members))/2 {
		g.mark(g.members, &centre, outer)
	} else {
		g.markCells(lo, hi, &centre, outer)
	}
	hits, scale := g.hits[:0], 239/inner
	for w, word := range g.found {
		for g.found[w] = 0; word != 0; word &= word - 1 {
			row := w*64 + bits.TrailingZeros64(word)
			hits = append(hits, Hit{int32(row), nearness(g.squares[row], inner, scale)})
		}
	}
	g.hits = hits
	return hits
}

func nearness(square, inner, scale float64) uint8 {
	near := 255
	if far := square * scale; far < 1000 { // which it is unless it overflowed
		near -= int(far)
	}
	if square > inner {
		near = 0
	}
	return uint8(near)
}

func (g *Grid) markCells(lo, hi [3]int64, centre *Point, outer float64) {
	buckets := int32(len(g.starts) - 1)
	for z := lo[2]; z <= hi[2]; z++ {
		for y := lo[1]; y <= hi[1]; y++ {
			from := g.bucket(lo[0], y, z)
			to := from + int32(hi[0]-lo[0]) + 1
			g.mark(g.members[g.starts[from]:g.starts[min(to, buckets)]], centre, outer)
			if to > buckets {
				g.mark(g.members[:g.starts[to-buckets]], centre, outer)
			}
		}
	}
}

// mark finds the members whose squared distance is at most outer. It takes no branch,
// since about half are.
func (g *Grid) mark(members []member, centre *Point, outer float64) {
	found, squares, cx, cy, cz := g.found, g.squares, centre[0], centre[1], centre[2]
	for i := range members {
		m := &members[i]
		x, y, z := m.at[0]-cx, m.at[1]-cy, m.at[2]-cz
		row, square, within := uint32(m.row), x*x+y*y+z*z, uint64(0)
		if square <= outer {
			within = 1
		}
		found[row/64] |= within << (row % 64)
		squares[row] = square
	}
}
