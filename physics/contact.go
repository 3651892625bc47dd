package physics

import "github.com/entrain/entrain/sim"

// A Contact is a row of [Space.Contacts]: two shapes that touch. [Step] adds and removes these rows, and rules only read them.
type Contact struct {
	// BodyA and BodyB are 0 for the ground.
	BodyA, BodyB   sim.ID
	ShapeA, ShapeB sim.ID
	// Sensor says that one of the shapes is a sensor.
	Sensor bool

	near     Vec2            `net:"position,step=1"` // for Sight
	impulses contactImpulses `net:"step=1e9"`        // the step keeps them from those who do not predict the contact
}

// contactImpulses are what a contact applied in the last substep, which is where the solver starts from in the next.
type contactImpulses struct {
	normal   [2]float32 // at each side of the line of contact
	friction float32
}

// Other returns the body that touches the given one, and whether that is one of the two.
func (c *Contact) Other(body sim.ID) (other sim.ID, ok bool) {
	switch body {
	case c.BodyA:
		return c.BodyB, true
	case c.BodyB:
		return c.BodyA, true
	}
	return 0, false
}

// An Impact is a contact as it begins.
type Impact struct {
	_ struct{}

	Contact
	// Point is where the shapes met, and Normal the direction there from A to B.
	Point, Normal Vec2
	// Speed is how fast they were closing along Normal.
	Speed float64
}

// A Report has the contacts that began and ended in a step. Its slices hold until the next step.
// Each contact that begins also ends, in a later step, be it because a body or a shape was removed.
type Report struct {
	_ struct{}

	Began []Impact
	Ended []Contact
}
