package physics

import (
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
)

// predictAs makes the rig's steps partial ones.
func (r *rig) predictAs(p core.Player) {
	r.runner = rules.NewPartialRunner(r.world.Plan, p, core.KeyOf(1))
}

func TestAPartialStepTakesFarBodiesForObstacles(t *testing.T) {
	r := newRig(t)
	r.Gravity = Vec2{}
	_, err := r.AddFor(1, Body{}, Circle(0.5))
	r.ok(err)
	near := r.add(Body{Pos: V(3, 0), Vel: V(1, 0)}, Box(2, 1))
	far := r.add(Body{Pos: V(5.9, 0), Vel: V(0, 1)}, Box(1, 1))
	lift := r.add(Body{Kind: Kinematic, Pos: V(50, 0), Vel: V(0, 1)}, Box(1, 1))
	r.predictAs(1)
	r.run(2, nil)
	r.at("the near body", r.body(near).Pos, V(4.4, 0), 0.005)
	r.at("the far one", r.body(far).Pos, V(5.9, 0), 0)
	r.at("the lift", r.body(lift).Pos, V(50, 2), 1e-9)
}

func TestAPartialStepRemovesOnlyThePlayersOwnOrphans(t *testing.T) {
	r := newRig(t)
	r.floor()
	own, err := r.AddFor(1, Body{Pos: V(0, 0.5)}, Box(1, 1))
	r.ok(err)
	unseen := r.add(Body{Pos: V(3, 0.5)}, Box(1, 1))
	r.join(Joint{Kind: Distance, B: unseen})
	r.run(1, nil)
	r.predictAs(1)
	r.do(func() {
		r.Bodies.Remove(own)
		r.Bodies.Remove(unseen)
	})
	if s, j, c := r.Shapes.Len(), r.Joints.Len(), r.Contacts.Len(); s != 2 || j != 1 || c != 1 || len(r.report.Ended) != 1 {
		t.Errorf("%d shapes, %d joints and %d contacts are left, and %d ended", s, j, c, len(r.report.Ended))
	}
}

func TestALongFloorDoesNotBringItsFarContactsIntoPrediction(t *testing.T) {
	r := newRig(t)
	r.add(Body{Kind: Static, Pos: V(0, -0.5)}, Box(100, 1))
	_, err := r.AddFor(1, Body{Pos: V(0, 0.5)}, Box(1, 1))
	r.ok(err)
	far := r.add(Body{Pos: V(30, 0.5)}, Box(1, 1))
	r.run(1, nil)
	predicted := map[bool]bool{}
	for _, c := range r.Contacts.All() {
		predicted[c.BodyB == far] = c.PredictedBy(r.Space, 1)
	}
	if len(predicted) != 2 || predicted[true] || !predicted[false] {
		t.Errorf("by whether a contact is the far one, it is predicted: %v", predicted)
	}
}
