package physics

import "github.com/entrain/entrain/sim"

// A Touch names two shapes that touch.
type Touch struct {
	_ struct{}

	// BodyA and BodyB are 0 for the ground.
	BodyA, BodyB   sim.ID
	ShapeA, ShapeB sim.ID
	// Sensor says that ShapeA is a sensor. ShapeB never is.
	Sensor bool
}

// Other returns the body that touches the given one, and whether that is one of the two.
func (t Touch) Other(body sim.ID) (other sim.ID, ok bool) {
	switch body {
	case t.BodyA:
		return t.BodyB, true
	case t.BodyB:
		return t.BodyA, true
	}
	return 0, false
}

// A Contact is a row of [Space.Contacts]. [Step] adds and removes these rows, and rules only read them.
type Contact struct {
	Touch

	near     Vec2            `net:"position,step=1"` // for Sight
	impulses contactImpulses `net:"step=1e9"`        // the step keeps them from those who do not predict the contact
}

// contactImpulses are what a contact applied in the last substep, which is where the solver starts from in the next.
type contactImpulses struct {
	normal   [2]float32 // at each side of the line of contact
	friction float32
}

// An Impact is a contact as it begins. It may be sent as an event.
type Impact struct {
	_ struct{}

	Touch
	// Point is where the shapes met, and Normal the direction there from A to B.
	Point, Normal Vec2
	// Speed is how fast they were closing along Normal, in m/s.
	Speed float64
}

// A Report has the contacts that began and ended in a step. Its slices hold until the next step.
// Each contact that begins also ends, in a later step, be it because a body or a shape was removed.
type Report struct {
	_ struct{}

	Began []Impact
	Ended []Touch
}
