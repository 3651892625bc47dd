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

// findLink returns the contact that a pair had when the step began, or nil.
func (p *pair) findLink() *link {
	l := holder(p.a, p.b).links
	for l != nil && (l.a != p.a || l.b != p.b) {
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
	table, a, b := rows(&st.space.Contacts), p.a, p.b
	point := p.deepest().at.Add(a.move.Mul(p.when))
	row := Contact{a.body.id, b.body.id, a.id, b.id, a.shape.Sensor || b.shape.Sensor, point.Add(Vec2{}), impulses}
	if l == nil {
		table.Add(ownerOf(a.body, b.body), row)
		st.report.Began = append(st.report.Began, Impact{Contact: row, Point: point, Normal: p.normal, Speed: speed})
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
