package siege

import (
	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

// The grid measures in grains, small integers that are cheap to square.
const (
	grain     = fixed.One / 16
	cellSize  = int32(16 * fixed.One / grain)
	elbowRoom = int32(8 * fixed.One / grain)

	columns  = Width/16 + 1
	rows     = Height/16 + 1
	maxUnits = 2 * (Army + MaxBuildings)
)

// A grid finds the units near a point, as they stood when it was filled. It is
// a counting sort by team, row and column, so neighbouring cells of a row are one
// slice, and a search for enemies never meets a friend.
type grid struct {
	starts [2*rows*columns + 1]uint16 // where each cell's bodies begin
	bodies [maxUnits]body
	count  int
}

type body struct {
	point
	id   sim.ID
	unit *Unit
}

type point struct{ x, y int32 }

func pointOf(p fixed.Vec2) point { return point{int32(p.X / grain), int32(p.Y / grain)} }

func (p point) distSq(q point) int32 { return (p.x-q.x)*(p.x-q.x) + (p.y-q.y)*(p.y-q.y) }

func column(x int32) int32 { return min(max(x/cellSize, 0), columns-1) }
func row(y int32) int32    { return min(max(y/cellSize, 0), rows-1) }

func cell(team Team, row, column int32) int32 { return (int32(team)*rows+row)*columns + column }

func (g *grid) fill(units *sim.Table[Unit]) {
	for _, u := range units.All() {
		p := pointOf(u.Pos)
		g.starts[cell(u.Team, row(p.y), column(p.x))]++
	}
	for i := 1; i < len(g.starts); i++ {
		g.starts[i] += g.starts[i-1]
	}
	for id, u := range units.All() { // each start counts down from the end of its cell
		p := pointOf(u.Pos)
		start := &g.starts[cell(u.Team, row(p.y), column(p.x))]
		*start--
		g.bodies[*start] = body{p, id, u}
	}
	g.count = units.Len()
}

// strip returns a team's bodies in those cells of a row that are within reach of x.
func (g *grid) strip(team Team, row, x, reach int32) []body {
	return g.bodies[g.starts[cell(team, row, column(x-reach))]:g.starts[cell(team, row, column(x+reach))+1]]
}

// nearest returns the team's nearest unit within radius, or 0.
func (g *grid) nearest(team Team, to fixed.Vec2, radius fixed.Num) (id sim.ID) {
	p, reach := pointOf(to), int32(radius/grain)
	best := reach * reach
	for r := row(p.y - reach); r <= row(p.y+reach); r++ {
		for _, b := range g.strip(team, r, p.x, reach) {
			if d := p.distSq(b.point); d < best {
				best, id = d, b.id
			}
		}
	}
	return id
}

// pressure returns how far its neighbours push a body in one tick.
func (g *grid) pressure(b *body) fixed.Vec2 {
	const full, most = elbowRoom * elbowRoom, elbowRoom / 3
	var x, y int32
	for team := range Team(2) {
		for r := row(b.y - elbowRoom); r <= row(b.y+elbowRoom); r++ {
			for _, other := range g.strip(team, r, b.x, elbowRoom) {
				switch overlap := full - b.distSq(other.point); {
				case overlap == full && other.id < b.id:
					x += elbowRoom * full / 8 // on one spot, the younger steps aside
				case overlap > 0:
					x += (b.x - other.x) * overlap
					y += (b.y - other.y) * overlap
				}
			}
		}
	}
	return fixed.Vec2{
		X: grain * fixed.Num(min(max(x/full/2, -most), most)),
		Y: grain * fixed.Num(min(max(y/full/2, -most), most)),
	}
}

// evict moves the soldiers that are in an obstacle to its edge. One who walks
// into it therefore slides round.
func (g *grid) evict(obstacle fixed.Circle) {
	edge := obstacle.Radius + traits[Spearman].Radius
	p, reach := pointOf(obstacle.Center), int32(edge/grain)+elbowRoom // they have moved since fill
	for team := range Team(2) {
		for r := row(p.y - reach); r <= row(p.y+reach); r++ {
			for _, b := range g.strip(team, r, p.x, reach) {
				if u := b.unit; !u.Kind.Building() && u.Pos.Within(obstacle.Center, edge) {
					u.Pos = obstacle.Center.Add(u.Pos.Sub(obstacle.Center).WithLen(edge))
				}
			}
		}
	}
}
