package quarry

import (
	"fmt"

	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// A Setup says how a round is played. An empty setup gives five minutes on the first map.
type Setup struct{ Map, Seconds uint16 }

// Bytes returns s as ServerConfig.Setup and Tick.Load take it.
func (s Setup) Bytes() []byte { return fmt.Append(nil, s.Map, s.Seconds) }

// A Map is the look and the shape of the land.
type Map struct {
	Name string
	// Sky and Colours, of each Block, are 0xRRGGBB.
	Sky     uint32
	Colours [blockKinds]uint32

	rim, middle int32 // the ground's height at the bases, and between them
	trees       int
}

var maps = []Map{
	{"Old Pit", 0xa9d4f5, [...]uint32{0, 0x3b3a42, 0x9c9a98, 0xc9b48c, 0x8a6240, 0x74ad4a, 0x6b4a2e, 0x3f8a3c, 0xd9483b, 0x3b7fd9}, 16, 4, 220},
	{"Red Mesa", 0xf7cfa0, [...]uint32{0, 0x4a3430, 0xb9623e, 0xe6b984, 0xc98550, 0xe3c083, 0x5c4030, 0x7d9440, 0xd9483b, 0x3b7fd9}, 8, 19, 50},
	{"Frost Hollow", 0xc5d2e6, [...]uint32{0, 0x2c3140, 0x6f7b91, 0x9fd0e0, 0x8c96a8, 0xf0f5fa, 0x4a3a30, 0x2f6655, 0xd9483b, 0x3b7fd9}, 14, 7, 300},
}

func prepare(w *World, setup []byte) error {
	w.Setup = Setup{Seconds: 300}
	if len(setup) > 0 {
		if _, err := fmt.Sscan(string(setup), &w.Setup.Map, &w.Setup.Seconds); err != nil || int(w.Setup.Map) >= len(maps) || w.Setup.Seconds == 0 {
			return fmt.Errorf("the setup %q is not a map's number below %d, and a round's seconds", setup, len(maps))
		}
	}
	w.Map = maps[w.Setup.Map]
	return nil
}

// baseX is where each team's line of spawns crosses the map.
var baseX = [...]int32{Red: 44, Blue: Width - 44}

// landscape replaces the terrain, the lifts and the trucks. Only the server runs it.
func (w *World) landscape(m Map, r *sim.Rand) {
	hills := newHills(r)
	eachCell(physics3d.Cell{}, physics3d.Cell{X: Width - 1, Z: Width - 1}, func(c physics3d.Cell) {
		top := m.height(c, hills.at(c))
		for ; c.Y < Height; c.Y++ {
			*w.block(c) = stratum(c.Y, top, top >= m.rim-2 && top <= m.rim+3)
		}
	})
	for range m.trees {
		w.plant(int32(r.IntN(Width)), int32(r.IntN(Width)))
	}
	w.Lifts.Clear()
	w.Trucks.Clear()
	w.tower(Width/2, Width/2, Seam)
	for team := Red; team <= Blue; team++ {
		w.tower(baseX[team], Width/2, team.brick())
		w.parkTruck(team)
	}
}

// height goes from the rim to the middle in terraces. Along the two axes it has ramps, for trucks.
func (m Map) height(c physics3d.Cell, hill float64) int32 {
	const flat, slope, terrace = 14, 30, 2
	x, z := float64(c.X-Width/2), float64(c.Z-Width/2)
	out := min(max((vec{X: x, Z: z}.Len()-flat+2*hill)/slope, 0), 1)
	top := m.middle + int32(float64(float64(m.rim-m.middle)*out)+float64(hill*out))
	if out < 1 && min(x*x, z*z) > 16 {
		top -= (top - m.middle) % terrace
	}
	return top
}

func stratum(y, top int32, grown bool) Block {
	switch {
	case y == 0:
		return Bedrock
	case y > top:
		return Air
	case y == top && grown:
		return Turf
	case y > top-3 && grown:
		return Soil
	case y%4 == 2:
		return Seam
	}
	return Stone
}

// hills has a random height for every sixteenth column.
type hills [Width/16 + 1][Width/16 + 1]float64

func newHills(r *sim.Rand) (h hills) {
	for x := range h {
		for z := range h[x] {
			h[x][z] = float64(r.IntN(6) - 2)
		}
	}
	return h
}

func (h *hills) at(c physics3d.Cell) float64 {
	mix := func(a, b float64, at int32) float64 { return a + (b-a)*float64(at%16)/16 }
	x, z := c.X/16, c.Z/16
	return mix(mix(h[x][z], h[x+1][z], c.X), mix(h[x][z+1], h[x+1][z+1], c.X), c.Z)
}

// plant grows a tree, if the place has turf and is clear of the bases and the road between them.
func (w *World) plant(x, z int32) {
	near := func(a, b int32) bool { return max(a-b, b-a) < 9 }
	root := cellAt(w.ground(x, z).Sub(vec{Y: 1}))
	if *w.block(root) != Turf || near(x, baseX[Red]) || near(x, baseX[Blue]) || near(z, Width/2) {
		return
	}
	crown := root
	crown.Y += 5 + x%2
	w.fill(middleOf(crown), 2.5, Leaves)
	eachCell(root, crown, func(c physics3d.Cell) { w.put(c, Wood) })
}

// tower builds a platform on four legs, with a lift up through its middle.
func (w *World) tower(x, z int32, b Block) {
	const half, rise = 3, 8
	floor := cellAt(w.ground(x, z)).Y
	low, high := physics3d.Cell{X: x - half, Y: floor - 2, Z: z - half}, physics3d.Cell{X: x + half, Y: floor + rise, Z: z + half}
	eachCell(low, high, func(c physics3d.Cell) {
		dx, dz := max(c.X-x, x-c.X), max(c.Z-z, z-c.Z)
		leg, shaft := min(dx, dz) == half, max(dx, dz) <= 1
		if leg || c.Y < floor || c.Y == high.Y-1 && !shaft {
			w.put(c, b)
		} else {
			w.put(c, Air)
		}
	})
	w.addLift(middleOf(physics3d.Cell{X: x, Y: floor, Z: z}).Sub(vec{Y: 0.5}), rise)
}
