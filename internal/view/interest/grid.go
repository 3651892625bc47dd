// Package interest finds the rows that lie within a player's sight, now and in recent snapshots.
package interest

import (
	"math"
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/core"
)

// Margin is how far out a row stays in view, as a multiple of the radius.
const Margin = 1.1

// A point has up to three coordinates; the rest are zero.
type point = [3]float64

// A grid is a spatial hash of some rows. It is built in time that is linear in their number.
// The zero value is empty.
type grid struct {
	ids     []core.ID // by row
	dims    int
	inverse float64 // of a cell's side
	starts  []int32 // by bucket, into members; a power of two and one more
	members []member
}

// A finder builds and searches grids, and holds the working memory for that.
type finder struct {
	buckets []int32   // by row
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
	at  point
	row int32
}

// build has g index points, which have dims coordinates, for radii of about the given size.
func (f *finder) build(g *grid, points []point, dims int, radius float64) {
	n := len(points)
	g.dims, g.inverse = dims, 1/max(radius*Margin/2, 1e-30)
	g.starts = zeros(g.starts, 1<<bits.Len(uint(n))+1)
	f.buckets, g.members = slices.Grow(f.buckets[:0], n)[:n], slices.Grow(g.members[:0], n)[:n]
	for i, p := range points {
		f.buckets[i] = g.bucket(g.cell(p[0]), g.cell(p[1]), g.cell(p[2]))
		g.starts[f.buckets[i]]++
	}
	for b := 1; b < len(g.starts); b++ {
		g.starts[b] += g.starts[b-1]
	}
	for i, b := range f.buckets { // each bucket fills from its end, which leaves its start
		g.starts[b]--
		g.members[g.starts[b]] = member{points[i], int32(i)}
	}
	if n >= len(f.squares) {
		f.found, f.squares = zeros(f.found, n/64+1), zeros(f.squares, n+1)
	}
}

func zeros[E any](s []E, n int) []E { return append(s[:0], make([]E, n)...) }

func (g *grid) cell(v float64) int64 {
	const far = 1 << 40
	if c := math.Floor(v * g.inverse); c > -far {
		return int64(min(c, far))
	}
	return -far
}

// bucket gives cells that are neighbours along x buckets that are neighbours too.
func (g *grid) bucket(x, y, z int64) int32 {
	h := (uint64(y)*0x9E3779B97F4A7C15 + uint64(z)*0xC2B2AE3D27D4EB4F) >> 32
	return int32((h*uint64(len(g.starts)-1)>>32 + uint64(x)) & uint64(len(g.starts)-2))
}

// query returns the rows of a grid that f has built that lie within the margin of a ball, in order.
// They are valid until the next call. Neither the cells nor the processor has a say in which they are.
func (f *finder) query(g *grid, centre point, radius float64) []Hit {
	const reach = Margin * 1.0001 // so that rounding loses no cell
	if !(radius > 0) || len(g.members) == 0 {
		return nil
	}
	var lo, hi [3]int64
	cells := 1.0
	for d := range centre {
		if d >= g.dims {
			centre[d] = 0
			continue
		}
		lo[d], hi[d] = g.cell(centre[d]-radius*reach), g.cell(centre[d]+radius*reach)
		cells *= float64(hi[d] - lo[d] + 1)
	}
	inner := radius * radius
	if outer := inner * Margin * Margin; cells > float64(len(g.members))/2 {
		f.mark(g.members, &centre, outer)
	} else {
		f.markCells(g, lo, hi, &centre, outer)
	}
	hits, scale := f.hits[:0], 239/inner
	for w, word := range f.found[:len(g.members)/64+1] {
		for f.found[w] = 0; word != 0; word &= word - 1 {
			row := w*64 + bits.TrailingZeros64(word)
			hits = append(hits, Hit{int32(row), nearness(f.squares[row], inner, scale)})
		}
	}
	f.hits = hits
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

func (f *finder) markCells(g *grid, lo, hi [3]int64, centre *point, outer float64) {
	buckets := int32(len(g.starts) - 1)
	for z := lo[2]; z <= hi[2]; z++ {
		for y := lo[1]; y <= hi[1]; y++ {
			from := g.bucket(lo[0], y, z)
			to := from + int32(hi[0]-lo[0]) + 1
			f.mark(g.members[g.starts[from]:g.starts[min(to, buckets)]], centre, outer)
			if to > buckets {
				f.mark(g.members[:g.starts[to-buckets]], centre, outer)
			}
		}
	}
}

// mark finds the members whose squared distance is at most outer. It takes no branch,
// since about half are.
func (f *finder) mark(members []member, centre *point, outer float64) {
	found, squares, cx, cy, cz := f.found, f.squares, centre[0], centre[1], centre[2]
	for i := range members {
		m := &members[i]
		x, y, z := m.at[0]-cx, m.at[1]-cy, m.at[2]-cz
		row, square, within := uint32(m.row), float64(x*x)+float64(y*y)+float64(z*z), uint64(0)
		if square <= outer {
			within = 1
		}
		found[row/64] |= within << (row % 64)
		squares[row] = square
	}
}
