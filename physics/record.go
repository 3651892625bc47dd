package physics

// holder returns the one of two colliders that lists their link: the smaller, which has fewer.
func holder(a, b *collider) *collider {
	if p, q := a.tight.size(), b.tight.size(); p < q || p == q && a.id < b.id {
		return a
	}
	return b
}

// listLinks lets findLink find the contacts, until recordContacts.
func (st *stepper) listLinks() {
	for i := range st.links {
		l := &st.links[i]
		h := holder(l.a, l.b)
		l.next, h.links = h.links, l
	}
}

// sensorFirst returns the pair in the order of its contact.
func (p *pair) sensorFirst() (a, b *collider, normal Vec2) {
	if p.b.shape.Sensor {
		return p.b, p.a, p.normal.Neg()
	}
	return p.a, p.b, p.normal
}

// findLink returns the contact that a pair had when the step began, or nil.
func (p *pair) findLink() *link {
	a, b, _ := p.sensorFirst()
	l := holder(a, b).links
	for l != nil && (l.a != a || l.b != b) {
		l = l.next
	}
	return l
}

// recordContacts makes the table of contacts agree with what the step has found, and reports the differences.
func (st *stepper) recordContacts() {
	for i := range st.solver.contacts {
		c := &st.solver.contacts[i]
		gap := c.closest
		if c.link != nil {
			gap -= contactMargin - slop
		}
		if gap <= slop {
			st.keep(c.pair, c.link, c.impulses(), c.approach())
		}
	}
	for i := range st.sensed {
		if p := &st.sensed[i]; p.sense() {
			closing := p.a.body.velAt(p.points[0].at).Sub(p.b.body.velAt(p.points[0].at))
			st.keep(p, p.findLink(), contactImpulses{}, closing.Dot(p.normal))
		}
	}
	for i := range st.links {
		l := &st.links[i]
		l.a.links, l.b.links = nil, nil
		if !l.kept && (l.a.body.tested || l.b.body.tested) {
			st.endContact(l.id, l.row)
		}
	}
}

// sense reports whether a sensor and another shape have overlapped at any moment of the step, and sets where.
func (p *pair) sense() bool {
	a, b := &p.a.world, &p.b.world
	small := holder(p.a, p.b).world.center
	p.move = p.b.body.moveAt(small).Sub(p.a.body.moveAt(small))
	along, ok := overlap(a, b)
	if !ok {
		p.when, along, ok = cast(a, b, p.move)
	}
	if ok {
		moved := *b
		moved.shift(b, p.move.Mul(p.when))
		p.normal, p.count, p.points[0] = along.normal, 1, manifoldPoint{at: meeting(a, &moved, along)}
	}
	return ok
}

// keep stores a contact, which begins if it has no link.
func (st *stepper) keep(p *pair, l *link, impulses contactImpulses, speed float64) {
	table, point := rows(&st.space.Contacts), p.deepest().at.Add(p.a.move.Mul(p.when))
	a, b, normal := p.sensorFirst()
	row := Contact{Touch{BodyA: a.body.id, BodyB: b.body.id, ShapeA: a.id, ShapeB: b.id, Sensor: a.shape.Sensor}, point.Add(Vec2{}), impulses}
	if l == nil {
		table.Add(ownerOf(a.body, b.body), row)
		st.report.Began = append(st.report.Began, Impact{Touch: row.Touch, Point: point, Normal: normal, Speed: speed})
		return
	}
	if d := point.Sub(l.row.near); d.Dot(d) < 4 {
		row.near = l.row.near
	}
	l.kept = true
	if row != *l.row {
		*l.row = row
		table.Note(l.id)
	}
}
