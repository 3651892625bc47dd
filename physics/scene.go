package physics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

// A scene is where the shapes of a Space are. It is a cache: load makes it the same, but for the form of its tree, whatever it held.
type scene struct {
	ground    body // stands for the ID 0
	groundRow Body
	bodies    []body
	bodyIDs   []core.ID

	colliders []*collider // in ID order
	shapeIDs  []core.ID
	attached  []*collider // those that have a body
	loose     []*collider // those of them that take part, and are not in the tree
	faulty    []*collider
	spare     []*collider
	tree      tree // of the ground, and of the bodies that are asleep

	cursor  core.Cursor // in Shapes
	changed core.RowSet
	found   []*collider
}

// A body is a row of Bodies, from one load to the next.
type body struct {
	row   *Body
	id    sim.ID
	owner core.Player
	valid bool
	bodyStep
}

// A collider is a row of Shapes. It is kept for as long as that does not change.
type collider struct {
	id     sim.ID // 0 once it is dropped
	body   *body  // nil unless it takes part: it is valid, and its body is there and valid
	rank   uint32 // its place in colliders
	placed bool
	hint   int // where its body was last found
	owner  core.Player
	pos    Vec2 // the pose of world
	angle  float64
	tight  bounds // of world
	leaf   *node
	colliderStep

	shape        Shape
	fault        error
	local, world hull
}

// load brings the scene up to date. Ground that has not changed costs nothing, and a body that has not moved little.
func (sc *scene) load(s *Space) {
	sc.groundRow = Body{Kind: Static, Asleep: true}
	sc.ground = body{row: &sc.groundRow, valid: true}
	sc.loadBodies(rows(&s.Bodies))
	sc.loadShapes(rows(&s.Shapes))
	sc.placeAll()
}

// placeAll puts each collider where its body is.
func (sc *scene) placeAll() {
	sc.loose = sc.loose[:0]
	for _, c := range sc.attached {
		if c.hint >= len(sc.bodies) || sc.bodies[c.hint].id != c.shape.Body {
			c.hint, _ = core.Seek(sc.bodyIDs, 0, core.ID(c.shape.Body))
		}
		if c.hint == len(sc.bodies) || sc.bodies[c.hint].id != c.shape.Body || !sc.bodies[c.hint].valid {
			c.body = nil
			sc.tree.remove(c)
			continue
		}
		c.body = &sc.bodies[c.hint]
		row := c.body.row
		if !c.placed || c.pos != row.Pos || c.angle != row.Angle {
			sc.tree.remove(c)
			c.place(row.Pos, row.Angle)
		}
		if !row.Asleep {
			sc.tree.remove(c)
			sc.loose = append(sc.loose, c)
		} else if c.leaf == nil {
			sc.tree.add(c)
		}
	}
}

func (sc *scene) loadBodies(table *core.Table[Body]) {
	n, i := table.Len(), 0
	sc.bodies, sc.bodyIDs = slices.Grow(sc.bodies[:0], n)[:n], slices.Grow(sc.bodyIDs[:0], n)[:n]
	table.Scan(func(id core.ID, m core.Meta, row *Body) bool {
		b := &sc.bodies[i]
		b.row, b.id, b.owner, b.valid = row, sim.ID(id), m.Owner, row.plausible() || row.check() == nil
		sc.bodyIDs[i] = id
		i++
		return true
	})
}

// loadShapes redoes the colliders of the rows that have changed since the last call.
func (sc *scene) loadShapes(table *core.Table[Shape]) {
	sc.changed.Reset()
	sc.cursor.Advance(&sc.changed, &table.Index)
	sc.changed.Sort()
	redone := false
	for i := range sc.changed.In(sc.shapeIDs) {
		c := sc.colliders[i]
		c.owner = table.Owner(core.ID(c.id))
		if row := table.Look(core.ID(c.id)); row == nil || *row != c.shape {
			sc.tree.remove(c)
			c.id, sc.spare, redone = 0, append(sc.spare, c), true
		}
	}
	if redone {
		sc.colliders, sc.shapeIDs = slices.DeleteFunc(sc.colliders, func(c *collider) bool { return c.id == 0 }), sc.shapeIDs[:0]
		for _, c := range sc.colliders {
			sc.shapeIDs = append(sc.shapeIDs, core.ID(c.id))
		}
	}
	if sc.changed.All {
		sc.changed.IDs = table.AppendIDs(sc.changed.IDs[:0])
	}
	for _, id := range sc.changed.IDs {
		if i, known := core.Seek(sc.shapeIDs, 0, id); !known && table.Has(id) {
			sc.colliders = slices.Insert(sc.colliders, i, sc.newCollider(sim.ID(id), table.Owner(id), table.Look(id)))
			sc.shapeIDs, redone = slices.Insert(sc.shapeIDs, i, id), true
		}
	}
	if redone {
		sc.sortColliders()
	}
}

func (sc *scene) newCollider(id sim.ID, owner core.Player, shape *Shape) *collider {
	c := reuse(&sc.spare)
	*c = collider{id: id, owner: owner, shape: *shape, fault: shape.check()}
	if c.fault != nil {
		c.fault = fmt.Errorf("physics: shape %d is left out: %w", id, c.fault)
		return c
	}
	c.local.set(shape)
	c.world = c.local
	if shape.Body == 0 {
		c.body = &sc.ground
		c.place(Vec2{}, 0)
		sc.tree.add(c)
	}
	return c
}

func (sc *scene) sortColliders() {
	sc.attached, sc.faulty = sc.attached[:0], sc.faulty[:0]
	for i, c := range sc.colliders {
		c.rank = uint32(i)
		switch {
		case c.fault != nil:
			sc.faulty = append(sc.faulty, c)
		case c.shape.Body != 0:
			sc.attached = append(sc.attached, c)
		}
	}
}

func (c *collider) place(pos Vec2, angle float64) {
	c.placed, c.pos, c.angle = true, pos, angle
	c.world.place(&c.local, pos, rotationBy(angle))
	c.tight = c.world.bounds()
}

// body returns the body with an ID, or nil.
func (sc *scene) body(id sim.ID) *body {
	if id == 0 {
		return &sc.ground
	}
	if i, ok := core.Seek(sc.bodyIDs, 0, core.ID(id)); ok {
		return &sc.bodies[i]
	}
	return nil
}

// collider returns the collider with an ID, or nil. hint may be it.
func (sc *scene) collider(id sim.ID, hint *collider) *collider {
	if hint != nil && hint.id == id && id != 0 {
		return hint
	}
	if i, ok := core.Seek(sc.shapeIDs, 0, core.ID(id)); ok {
		return sc.colliders[i]
	}
	return nil
}

// along returns the colliders whose bounds b meets as it moves, in ID order, until the next search.
func (sc *scene) along(b bounds, move Vec2) []*collider {
	path := newCorridor(b.grown(minEdge), move) // so that rounding in the tree cannot hide one that matters
	sc.found = sc.tree.root.along(sc.found[:0], &path)
	for _, c := range sc.loose {
		if path.bounds.overlaps(&c.tight) && path.crosses(&c.tight) {
			sc.found = append(sc.found, c)
		}
	}
	slices.SortFunc(sc.found, func(a, b *collider) int { return cmp.Compare(a.id, b.id) })
	return sc.found
}
