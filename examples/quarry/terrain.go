package quarry

import (
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// The world is Width by Height by Width voxels of one meter, in 2,304 chunks.
const (
	Width     = 192
	Height    = 32
	ChunkSide = 8

	across = Width / ChunkSide
	chunks = across * across * Height / ChunkSide
)

// A Block is what a voxel is made of.
type Block uint8

// The blocks. Bedrock cannot be removed, and each team builds with its own brick.
const (
	Air Block = iota
	Bedrock
	Stone
	Seam
	Soil
	Turf
	Wood
	Leaves
	RedBrick
	BlueBrick
	blockKinds
)

// A Chunk is a cube of voxels. Its place gives its ID, so the rules never walk the
// table, and a chunk that no one is near costs nothing.
type Chunk struct {
	Center physics3d.Cell `net:"position"`
	// Blocks has X changing fastest, then Z, then Y.
	Blocks [ChunkSide * ChunkSide * ChunkSide]Block
}

// addChunks must be the first to add to the table, so that the IDs are 1, 2, 3 and so on.
func (w *World) addChunks() {
	middle := func(i int32) int32 { return i*ChunkSide + ChunkSide/2 }
	for i := range int32(chunks) {
		w.Chunks.Add(Chunk{Center: physics3d.Cell{X: middle(i % across), Z: middle(i / across % across), Y: middle(i / across / across)}})
	}
}

// block returns nil outside the world, and for a chunk that a client has not been sent.
func (w *World) block(c physics3d.Cell) *Block {
	if walled(c) || c.Y >= Height {
		return nil
	}
	const n = ChunkSide
	chunk := w.Chunks.Get(sim.ID(1 + c.X/n + across*(c.Z/n+across*(c.Y/n))))
	if chunk == nil {
		return nil
	}
	return &chunk.Blocks[c.X%n+n*(c.Z%n+n*(c.Y%n))]
}

// walled reports whether c is under the world or beside it.
func walled(c physics3d.Cell) bool {
	return c.Y < 0 || c.X < 0 || c.X >= Width || c.Z < 0 || c.Z >= Width
}

// Solid makes the world a physics3d.Grid, with unseen walls around it.
func (w *World) Solid(c physics3d.Cell) bool {
	if b := w.block(c); b != nil {
		return *b != Air
	}
	return walled(c)
}

// put changes a block, and returns what it was. Where none can be changed, that is Bedrock.
func (w *World) put(c physics3d.Cell, to Block) (was Block) {
	b := w.block(c)
	if b == nil || *b == Bedrock {
		return Bedrock
	}
	was, *b = *b, to
	return was
}

// fill puts a block in each voxel within radius of a point.
func (w *World) fill(center vec, radius float64, b Block) {
	low, high := cellAt(center.Sub(vec{X: radius, Y: radius, Z: radius})), cellAt(center.Add(vec{X: radius, Y: radius, Z: radius}))
	eachCell(low, high, func(c physics3d.Cell) {
		if middleOf(c).Dist(center) <= radius {
			w.put(c, b)
		}
	})
}

// eachCell visits the box of cells that has low and high as corners.
func eachCell(low, high physics3d.Cell, visit func(physics3d.Cell)) {
	for y := low.Y; y <= high.Y; y++ {
		for z := low.Z; z <= high.Z; z++ {
			for x := low.X; x <= high.X; x++ {
				visit(physics3d.Cell{X: x, Y: y, Z: z})
			}
		}
	}
}

// ground returns the top of the highest block at a place, just clear of it.
func (w *World) ground(x, z int32) vec {
	c := physics3d.Cell{X: x, Y: Height - 1, Z: z}
	for !w.Solid(c) {
		c.Y--
	}
	return middleOf(c).Add(vec{Y: 0.5 + physics3d.Skin})
}

func cellAt(p vec) physics3d.Cell { return new(physics3d.Voxels).CellAt(p) }

func middleOf(c physics3d.Cell) vec {
	return vec{X: float64(c.X) + 0.5, Y: float64(c.Y) + 0.5, Z: float64(c.Z) + 0.5}
}
