package physics3d

import (
	"math"

	"github.com/entrain/entrain/sim"
)

// A Cell is a place in a grid. With cells of size 1, it reaches from (X, Y, Z) up to (X+1, Y+1, Z+1).
type Cell struct{ X, Y, Z int32 }

// A Grid says which cells are solid. A game's world can be one, and look in its rows of chunks.
type Grid interface {
	// Solid is asked about any cell, also outside the map. It must not change anything.
	Solid(c Cell) bool
}

// Voxels is a [Collider] of cubes that do not move. It keeps nothing, so it sees a change to its grid at once.
// A query asks only about the cells on its way, and ends after about a million of them.
// The zero value is empty.
type Voxels struct {
	_ [0]func()

	Grid Grid
	Size float64 // of a cell; 0 means 1. If it is negative, NaN or beyond 1e9, nothing is hit.
}

// maxCells bounds the work of one query.
const maxCells = 1 << 20

// CellAt returns the cell that holds p, within ±2³⁰ on each axis. The empty cell in front of a ray's hit is
// CellAt(hit.Point.Add(hit.Normal.Mul(size / 2))).
func (v *Voxels) CellAt(p Vec3) Cell {
	index := func(x float64) int32 {
		const most = 1 << 30 // a conversion that overflows differs between processors
		if math.IsNaN(x) {
			return 0
		}
		return int32(clamp(math.Floor(x), -most, most))
	}
	p = p.Div(v.size())
	return Cell{index(p.X), index(p.Y), index(p.Z)}
}

// Sweep implements [Collider].
func (v *Voxels) Sweep(c Capsule, move Vec3) (Hit, bool) {
	if !v.valid() || !c.canSweep(move) {
		return Hit{}, false
	}
	if c.isRay() {
		return v.cast(c.A, move)
	}
	// Take the move a cell's length at a time, and try the cells that each piece newly reaches.
	var first best
	bounds, stride := c.bounds(), v.size()/move.Len()
	tried, budget := cellRange{lo: Cell{X: 1}}, float64(maxCells)
	for t := 0.0; t < first.limit(); t += stride {
		from, to := move.Mul(t), move.Mul(min(t+stride, 1))
		cells := v.cellsIn(aabb{bounds.lo.Add(from.min(to)), bounds.hi.Add(from.max(to))})
		budget -= cells.count()
		if budget < 0 {
			break
		}
		for cell := range cells.all {
			if !tried.contains(cell) && v.Grid.Solid(cell) {
				hit, ok := v.cube(cell).sweep(c, move)
				first.keepFirst(inCell(hit, cell), ok)
			}
		}
		tried = cells
	}
	return first.hit, first.found
}

// cast walks a ray from cell to cell, as Amanatides and Woo do.
func (v *Voxels) cast(from, move Vec3) (Hit, bool) {
	cell := v.CellAt(from)
	if v.Grid.Solid(cell) {
		if hit, ok := v.cube(cell).cast(from, move); ok {
			return inCell(hit, cell), true
		}
	}
	index, origin, d := [3]int32{cell.X, cell.Y, cell.Z}, from.array(), move.array()
	// leave returns the fraction at which the ray leaves the cell along an axis.
	leave := func(axis int) float64 {
		face := float64(index[axis])
		switch {
		case d[axis] == 0:
			return math.Inf(1)
		case d[axis] > 0:
			face++
		}
		return (float64(face*v.size()) - origin[axis]) / d[axis]
	}
	next := [3]float64{leave(0), leave(1), leave(2)}
	for range maxCells {
		axis := 0
		for i, t := range next {
			if t < next[axis] {
				axis = i
			}
		}
		if next[axis] > 1 {
			break
		}
		index[axis] += int32(math.Copysign(1, d[axis]))
		cell = Cell{index[0], index[1], index[2]}
		if v.Grid.Solid(cell) {
			return inCell(faceHit(from, move, max(next[axis], 0), axis), cell), true
		}
		next[axis] = leave(axis)
	}
	return Hit{}, false
}

// Overlap implements [Collider]. For a capsule whose segment is in a solid cell, it gives the shortest
// way along an axis to open cells, and not into the next solid one. If there are none within
// eight cells, it gives the way up.
func (v *Voxels) Overlap(c Capsule) (Hit, bool) {
	if !v.valid() || !c.valid() {
		return Hit{}, false
	}
	cells := v.cellsIn(c.bounds())
	if cells.count() > maxCells {
		return Hit{}, false
	}
	var deepest best
	for cell := range cells.all {
		if v.Grid.Solid(cell) {
			hit, ok := convex(v.cube(cell).separation).overlap(c)
			deepest.keepDeepest(inCell(hit, cell), ok)
		}
	}
	if deepest.found && deepest.hit.Depth >= c.Radius {
		return inCell(v.escape(c), deepest.hit.Cell), true
	}
	return deepest.hit, deepest.found
}

// escape returns the shortest move along an axis that ends with the back of c on the face of a cell,
// and its segment in open cells.
func (v *Voxels) escape(c Capsule) Hit {
	const maxLayers = 8
	size, bounds, core := v.size(), c.bounds(), Capsule{A: c.A, B: c.B}
	var shortest, upward Hit
	for i, way := range [...]Vec3{{Y: 1}, {X: 1}, {X: -1}, {Z: 1}, {Z: -1}, {Y: -1}} {
		back := min(bounds.lo.Dot(way), bounds.hi.Dot(way))
		face := math.Floor(back / size)
		for layer := range maxLayers {
			face++
			depth := float64(face*size) - back
			hit := Hit{Depth: depth, Normal: way, Point: bounds.center().onPlane(way).Add(way.Mul(back + depth))}
			if i == 0 && layer == 0 {
				upward = hit
			}
			if shortest.Depth > 0 && depth >= shortest.Depth {
				break
			}
			if depth > 0 && v.open(core.moved(way.Mul(depth+slop)).bounds()) {
				shortest = hit
				break
			}
		}
	}
	if shortest.Depth == 0 {
		return upward
	}
	return shortest
}

// VelAt implements [Collider]. It returns zero.
func (v *Voxels) VelAt(sim.ID, Vec3) Vec3 { return Vec3{} }

func (v *Voxels) valid() bool { return v.Grid != nil && v.Size >= 0 && v.Size <= maxCoordinate }

func (v *Voxels) size() float64 {
	if v.Size == 0 {
		return 1
	}
	return v.Size
}

func (v *Voxels) open(x aabb) bool {
	for cell := range v.cellsIn(x).all {
		if v.Grid.Solid(cell) {
			return false
		}
	}
	return true
}

func (v *Voxels) cube(c Cell) aabb {
	corner := Vec3{float64(c.X), float64(c.Y), float64(c.Z)}
	return aabb{corner.Mul(v.size()), corner.Add(Vec3{1, 1, 1}).Mul(v.size())}
}

func (v *Voxels) cellsIn(x aabb) cellRange { return cellRange{v.CellAt(x.lo), v.CellAt(x.hi)} }

func inCell(hit Hit, cell Cell) Hit {
	hit.Voxel, hit.Cell = true, cell
	return hit
}

// A cellRange is the cells from lo to hi, with both.
type cellRange struct{ lo, hi Cell }

func (r cellRange) contains(c Cell) bool {
	return r.lo.X <= c.X && c.X <= r.hi.X && r.lo.Y <= c.Y && c.Y <= r.hi.Y && r.lo.Z <= c.Z && c.Z <= r.hi.Z
}

func (r cellRange) count() float64 {
	side := func(lo, hi int32) float64 { return float64(hi) - float64(lo) + 1 }
	return float64(side(r.lo.X, r.hi.X) * side(r.lo.Y, r.hi.Y) * side(r.lo.Z, r.hi.Z))
}

func (r cellRange) all(yield func(Cell) bool) {
	for y := r.lo.Y; y <= r.hi.Y; y++ {
		for z := r.lo.Z; z <= r.hi.Z; z++ {
			for x := r.lo.X; x <= r.hi.X; x++ {
				if !yield(Cell{x, y, z}) {
					return
				}
			}
		}
	}
}
