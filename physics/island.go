package physics

import (
	"fmt"

	"github.com/entrain/entrain/internal/core"
)

// An island is a set of dynamic bodies that contacts and joints connect. It sleeps and wakes as one.

// sleepSpeed is the speed below which a body is at rest.
const sleepSpeed = 0.05

// A link is a row of Contacts whose shapes take part in the step.
type link struct {
	id   core.ID
	row  *Contact
	a, b *collider
	next *link // of the same holder
	kept bool  // the step has found that they still touch
}

// wake makes a body take part in the step, if it can.
func (st *stepper) wake(b *body) {
	if b.awake || b.frozen || b.id == 0 {
		return
	}
	b.awake, b.row.Asleep, st.awake = true, false, append(st.awake, b)
	rows(&st.space.Bodies).Note(core.ID(b.id))
}

// disturb wakes a dynamic body, which may be nil, and keeps it from resting in this step.
func (st *stepper) disturb(b *body) {
	if b != nil && b.dynamic {
		st.wake(b)
		b.restless = true
	}
}

// linkContacts finds the shapes of each contact, and ends those that have lost one.
func (st *stepper) linkContacts() {
	table, hints := rows(&st.space.Contacts), st.links
	st.links = st.links[:0]
	table.Scan(func(id core.ID, m core.Meta, row *Contact) bool {
		var a, b *collider
		if n := len(st.links); n < len(hints) {
			a, b = hints[n].a, hints[n].b
		}
		a, b = st.collider(row.ShapeA, a), st.collider(row.ShapeB, b)
		switch {
		case a != nil && b != nil && a.body != nil && b.body != nil:
			st.links = append(st.links, link{id: id, row: row, a: a, b: b})
			if owner := ownerOf(a.body, b.body); owner != m.Owner {
				table.SetOwner(id, owner)
			}
		case st.knowsGone(m.Owner):
			st.endContact(id, row)
			st.disturb(st.body(row.BodyA))
			st.disturb(st.body(row.BodyB))
		}
		return true
	})
}

func (st *stepper) endContact(id core.ID, row *Contact) {
	st.report.Ended = append(st.report.Ended, row.Touch)
	rows(&st.space.Contacts).Remove(id)
}

// linkJoints finds the bodies of each joint, and removes those that have lost one.
func (st *stepper) linkJoints() {
	table := rows(&st.space.Joints)
	st.joints = st.joints[:0]
	table.Scan(func(id core.ID, m core.Meta, row *Joint) bool {
		a, b := st.body(row.A), st.body(row.B)
		switch err := row.check(); {
		case a == nil || b == nil:
			if st.knowsGone(m.Owner) {
				table.Remove(id)
				st.disturb(a)
				st.disturb(b)
			}
		case err != nil:
			st.fault(fmt.Errorf("physics: joint %d is left out: %w", id, err))
		case a.valid && b.valid:
			st.joints = append(st.joints, jointConstraint{id: id, row: row, a: a, b: b})
			if owner := ownerOf(a, b); owner != m.Owner {
				table.SetOwner(id, owner)
			}
			if row.driven() {
				st.disturb(a)
				st.disturb(b)
			}
		}
		return true
	})
}

// findIslands connects the bodies, and wakes each island of which any part is awake.
func (st *stepper) findIslands() {
	for i := range st.links {
		if l := &st.links[i]; !l.row.Sensor {
			st.connect(l.a.body, l.b.body)
		}
	}
	for i := range st.joints {
		j := &st.joints[i]
		st.connect(j.a, j.b)
		j.list()
	}
	st.wakeIslands()
}

// connect notes that two bodies act on each other. One that is not dynamic joins no island, but disturbs it while it is awake.
func (st *stepper) connect(a, b *body) {
	switch {
	case a.dynamic && b.dynamic:
		if a, b := a.root(), b.root(); a != b {
			b.island = a
		}
	case !a.dynamic && !a.row.Asleep:
		st.disturb(b)
	case !b.dynamic && !b.row.Asleep:
		st.disturb(a)
	}
}

func (b *body) root() *body {
	for b.island != nil {
		if above := b.island.island; above != nil {
			b.island = above
		}
		b = b.island
	}
	return b
}

func (st *stepper) wakeIslands() {
	for _, b := range st.awake {
		st.wake(b.root())
	}
	for i := range st.bodies {
		if b := &st.bodies[i]; !b.awake && b.root().awake {
			st.wake(b)
		}
	}
}

// maxWakePasses bounds how far waking spreads in one step, through islands that are near but do not touch.
const maxWakePasses = 8

// wakeNeighbours wakes the islands that are in pairs with awake bodies, and reports whether there were any.
func (st *stepper) wakeNeighbours() bool {
	before := len(st.awake)
	for i := range st.pairs {
		for _, b := range [...]*body{st.pairs[i].a.body, st.pairs[i].b.body} {
			if b.dynamic {
				st.wake(b)
			}
		}
	}
	if len(st.awake) == before {
		return false
	}
	st.wakeIslands()
	return true
}

// sleep counts how long each body has been at rest, and stops the islands in which all have been for half a second.
func (st *stepper) sleep() {
	for i := range st.pairs { // neighbours would wake each other, so they must fall asleep together
		st.connect(st.pairs[i].a.body, st.pairs[i].b.body)
	}
	enough := uint16(st.rate+1) / 2
	for _, b := range st.awake {
		row := b.row
		switch {
		case !b.dynamic:
			b.restless = row.Kind == Kinematic && (row.Vel != Vec2{} || row.Spin != 0 || row.NeverSleep)
		case b.restless || row.NeverSleep || b.speed(st.rate) > sleepSpeed:
			row.still = 0
		default:
			row.still = min(row.still+1, enough)
		}
	}
	for _, b := range st.awake {
		if b.dynamic && b.row.still < enough {
			b.root().restless = true
		}
	}
	for _, b := range st.awake {
		if row := b.row; !b.root().restless {
			row.Asleep, row.Vel, row.Spin, row.still = true, Vec2{}, 0, 0
		}
	}
}
