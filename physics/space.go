package physics

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

// A Space is all the state of a physical world. Make it a field of the game's world. The zero value is empty, and has no gravity.
//
// Add rows with its methods, and read or change them in the tables. To remove a body, remove its row: the
// next step removes its shapes, joints and contacts, and wakes what they held.
//
// Raycast, Sweep and Overlaps see the space as it is at the call. They change no state, so they work in the rules, on
// what Tick.Seen returns and on a client's view. But only one goroutine at a time may query one copy of the world.
//
// An error names its cause: a shape or a field that is not valid, a number that is NaN or beyond ±1e9, or [ErrNoBody].
type Space struct {
	// Gravity is in m/s². A change does not wake any body.
	Gravity Vec2
	// Substeps is how many times the solver runs in a tick. More make stacks and joints stiffer, and cost
	// as much more time. 0 means enough for 240 in a second.
	Substeps uint8
	// PredictRange is how near, in meters, to one of a player's own bodies another must be for the player to predict it. 0 means 4 m.
	PredictRange float64

	Bodies   sim.Table[Body]
	Shapes   sim.Table[Shape]   `net:"snap"`
	Joints   sim.Table[Joint]   `net:"snap"`
	Contacts sim.Table[Contact] `net:"snap"`

	scratch sim.Scratch[stepper]
}

// rows returns the storage of a table, which can be read without touching rows.
func rows[T any](t *sim.Table[T]) *core.Table[T] { return core.RowsOf((*core.Opaque[T])(t)) }

// Add adds a body that belongs to the server, with its shapes. After an error it has added nothing.
func (s *Space) Add(b Body, shapes ...Shape) (sim.ID, error) { return s.AddFor(0, b, shapes...) }

// AddFor is Add for a body that belongs to a player, whose client predicts it and the bodies near it.
//
//go:noinline
func (s *Space) AddFor(owner sim.Player, b Body, shapes ...Shape) (sim.ID, error) {
	if err := b.fit(shapes); err != nil {
		return 0, fmt.Errorf("physics: cannot add the body: %w", err)
	}
	id := s.Bodies.AddFor(owner, b)
	s.attach(id, owner, shapes)
	return id, nil
}

// AddGround adds shapes that belong to no body and never move. They cost no time until something comes near,
// and every player is sent them. They wake no body that is asleep. After an error it has added nothing.
//
//go:noinline
func (s *Space) AddGround(shapes ...Shape) error {
	if err := checkShapes(shapes); err != nil {
		return fmt.Errorf("physics: cannot add the ground: %w", err)
	}
	s.attach(0, 0, shapes)
	return nil
}

// Reshape replaces the shapes of a body, and wakes it. It keeps its Mass, unless that is set to 0 first.
// After an error it has changed nothing.
//
//go:noinline
func (s *Space) Reshape(body sim.ID, shapes ...Shape) error {
	row := s.Bodies.Get(body)
	if row == nil {
		return fmt.Errorf("physics: cannot reshape body %d: %w", body, ErrNoBody)
	}
	b := *row
	if err := b.fit(shapes); err != nil {
		return fmt.Errorf("physics: cannot reshape body %d: %w", body, err)
	}
	b.Asleep = false
	*row = b
	rows(&s.Shapes).Scan(func(id core.ID, _ core.Meta, shape *Shape) bool {
		if shape.Body == body {
			s.Shapes.Remove(sim.ID(id))
		}
		return true
	})
	s.attach(body, s.Bodies.Owner(body), shapes)
	return nil
}

// ErrNoBody is the cause of an error about a body that is not in the space. A partial step may lack one that the server has.
var ErrNoBody = errors.New("there is no such body")

// fit checks a body and its shapes, and gives it their mass.
func (b *Body) fit(shapes []Shape) error {
	if err := checkShapes(shapes); err != nil {
		return err
	}
	b.weigh(shapes)
	if b.Kind == Character {
		return cmp.Or(checkCharacterShapes(shapes), b.check())
	}
	return b.check()
}

func checkShapes(shapes []Shape) error {
	for i := range shapes {
		if err := shapes[i].check(); err != nil {
			return fmt.Errorf("shape %d: %w", i, err)
		}
	}
	return nil
}

func (s *Space) attach(body sim.ID, owner sim.Player, shapes []Shape) {
	for _, shape := range shapes {
		shape.Body = body
		s.Shapes.AddFor(owner, shape)
	}
}

// Place moves a body, if it is there, at once. It wakes the body and what that touched, and no view draws it sliding there.
func (s *Space) Place(body sim.ID, pos Vec2, angle float64) {
	if b := s.Bodies.Get(body); b != nil {
		b.Pos, b.Angle, b.Asleep, b.Grounded, b.Ground = pos, angle, false, false, 0
		s.Bodies.Teleport(body)
	}
}

// AddJoint adds a joint, and wakes its bodies. After an error it has added nothing.
//
//go:noinline
func (s *Space) AddJoint(j Joint) (sim.ID, error) {
	if err := j.check(); err != nil {
		return 0, fmt.Errorf("physics: cannot add the joint: %w", err)
	}
	var ends [2]Body // the ground lies at the origin
	for i, id := range [...]sim.ID{j.A, j.B} {
		switch b := s.Bodies.Get(id); {
		case b != nil && b.Kind == Character:
			return 0, fmt.Errorf("physics: cannot add the joint: body %d is a Character: make it Dynamic while it is tied", id)
		case b != nil:
			ends[i] = *b
		case id != 0:
			return 0, fmt.Errorf("physics: cannot add the joint to body %d: %w", id, ErrNoBody)
		}
	}
	j.angle, j.impulses = ends[1].Angle-ends[0].Angle, jointImpulses{}
	if j.Kind == Distance && j.Rest == 0 {
		j.Rest = ends[0].World(j.AnchorA).Dist(ends[1].World(j.AnchorB))
	}
	s.wakeEnds(&j)
	return s.Joints.AddFor(cmp.Or(s.Bodies.Owner(j.B), s.Bodies.Owner(j.A)), j), nil
}

// RemoveJoint removes a joint, if it is there, and wakes its bodies.
func (s *Space) RemoveJoint(id sim.ID) {
	if j := s.Joints.Get(id); j != nil {
		s.wakeEnds(j)
		s.Joints.Remove(id)
	}
}

func (s *Space) wakeEnds(j *Joint) {
	for _, id := range [...]sim.ID{j.A, j.B} {
		if b := s.Bodies.Get(id); b != nil {
			b.Asleep = false
		}
	}
}

// Clear removes all bodies, shapes, joints and contacts, as for a new level. No step reports those contacts as ended.
func (s *Space) Clear() {
	s.Bodies.Clear()
	s.Shapes.Clear()
	s.Joints.Clear()
	s.Contacts.Clear()
}
