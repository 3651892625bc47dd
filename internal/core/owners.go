package core

import "slices"

// scanLimit is the table size up to which a scan beats an index by owner.
const scanLimit = 32

// An ownerIndex lists the rows of each seat. A row that is removed or handed on stays in
// its list until half of that is stale, so no change costs more than a search.
type ownerIndex struct {
	built  bool
	seats  []seatRows
	untidy []int // seats whose lists are half stale
}

type seatRows struct {
	ids    []ID // in order
	stale  int
	untidy bool
}

// gain lists a row under its new owner.
func (o *ownerIndex) gain(p Player, id ID) {
	seat := p.Seat()
	if !o.built || seat == 0 {
		return
	}
	if seat >= len(o.seats) {
		o.seats = slices.Grow(o.seats, seat+1-len(o.seats))[:seat+1]
	}
	list := &o.seats[seat]
	if i, listed := Seek(list.ids, 0, id); !listed {
		list.ids = InsertAt(list.ids, []int{i}, []ID{id})
	}
}

// lose notes that p has lost a row.
func (o *ownerIndex) lose(p Player) {
	if seat := p.Seat(); o.built && seat != 0 {
		list := &o.seats[seat]
		list.stale++
		if 2*list.stale >= len(list.ids) && !list.untidy {
			o.untidy, list.untidy = append(o.untidy, seat), true
		}
	}
}

// indexOwners makes the index current and compact, between steps or during one.
func (x *Index) indexOwners() {
	o := &x.owners
	for _, seat := range o.untidy {
		list := &o.seats[seat]
		list.stale, list.untidy = 0, false
		list.ids = slices.DeleteFunc(list.ids, func(id ID) bool {
			i := x.Find(id)
			return i < 0 || x.Metas[i].Owner.Seat() != seat
		})
	}
	o.untidy = o.untidy[:0]
	if o.built {
		return
	}
	for i := range o.seats {
		o.seats[i] = seatRows{ids: o.seats[i].ids[:0]}
	}
	o.built = true
	for i, m := range x.Metas {
		if m.Owner != 0 {
			o.gain(m.Owner, x.IDs[i])
		}
	}
}

// listed returns the first row after an ID in the list of p's seat, or 0.
func (o *ownerIndex) listed(p Player, after ID) ID {
	if seat := p.Seat(); seat < len(o.seats) {
		ids := o.seats[seat].ids
		if i, _ := Seek(ids, 0, after+1); i < len(ids) {
			return ids[i]
		}
	}
	return 0
}

// Owner returns the owner of a live row, or 0.
func (x *Index) Owner(id ID) Player {
	if m := x.meta(id); m != nil {
		return m.Owner
	}
	return 0
}

// SetOwner gives a row, if it is there, to p.
func (x *Index) SetOwner(id ID, p Player) {
	if m := x.meta(id); m != nil && m.Owner != p {
		x.owners.lose(m.Owner)
		x.owners.gain(p, id)
		m.Owner = p
		x.Note(id)
	}
}

// nextOwned returns p's first live row after an ID, or 0. Of those added in this step, only
// the ones in the first so many cells count.
func (x *Index) nextOwned(p Player, after ID, cells int) ID {
	if x.owners.built && p.Seat() != 0 {
		for id := x.owners.listed(p, after); id != 0; id = x.owners.listed(p, id) {
			if i, n := x.locate(id); i >= 0 && x.Metas[i].Owner == p || n != nil && n.meta.Owner == p && n.cell < cells {
				return id
			}
		}
		return 0
	}
	for i, _ := Seek(x.IDs, 0, after+1); i < len(x.IDs); i++ {
		if m := x.Metas[i]; m.Owner == p && !m.dead {
			return x.IDs[i]
		}
	}
	if x.Find(after) >= 0 {
		after = 0
	}
	id, n := x.nextAdded(after, cells)
	for n != nil && n.meta.Owner != p {
		id, n = x.nextAdded(id, cells)
	}
	return id
}

// AppendOwned is AppendIDs for the rows of one owner.
func (x *Index) AppendOwned(ids []ID, p Player) []ID {
	for id := x.nextOwned(p, 0, x.added); id != 0; id = x.nextOwned(p, id, x.added) {
		ids = append(ids, id)
	}
	return ids
}

// SetMeta gives the ith row a meta, between steps.
func (x *Index) SetMeta(i int, m Meta) {
	if was := x.Metas[i].Owner; was != m.Owner {
		x.owners.lose(was)
		x.owners.gain(m.Owner, x.IDs[i])
	}
	x.Metas[i] = m
}

// Players yields, between steps, the positions of the rows that players own. Each player's are in order.
func (x *Index) Players(yield func(int) bool) {
	listed := 0
	for i := range x.owners.seats {
		listed += len(x.owners.seats[i].ids)
	}
	scan := !x.owners.built || listed > len(x.IDs)/8
	for i := 0; scan && i < len(x.Metas); i++ {
		if x.Metas[i].Owner.Seat() != 0 && !yield(i) {
			return
		}
	}
	for seat := 0; !scan && seat < len(x.owners.seats); seat++ {
		for _, id := range x.owners.seats[seat].ids {
			if i := x.Find(id); i >= 0 && x.Metas[i].Owner.Seat() == seat && !yield(i) {
				return
			}
		}
	}
}
