package host

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/host/internal/store"
	"github.com/entrain/entrain/internal/session"
)

// A past is what a room that is opening had before.
type past struct {
	records.Room // Match is nil unless the match goes on, and Handover unless it is moving
	hold         *records.Hold
}

func (p *past) moving() bool { return p.Handover != nil }

// unavailable makes a store's failure one that clients wait for, unless waiting is of no use.
func unavailable(err error) error {
	if err == nil || errors.Is(err, records.ErrDamaged) {
		return err
	}
	return fmt.Errorf("%w: %w", directory.ErrUnavailable, err)
}

// recall reads a room's record.
func (n *node) recall(ctx context.Context, req directory.Request) (p past, err error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout/2)
	defer cancel()
	var from store.Store = n.store
	move := n.config.devState
	if req.Move != nil {
		move = req.Move.ID
	}
	if req.Move != nil && req.Move.Transit {
		from, err = n.dir.Transit(ctx)
		if err != nil {
			return p, err
		}
	}
	saved, hold, err := records.ReadRoom(ctx, from, req.Room)
	if errors.Is(err, records.ErrDamaged) {
		return p, n.keptSave(req.Room, err)
	} else if err != nil {
		n.log.Warn("the store could not be read", "room", req.Room, "err", err)
		return p, unavailable(err)
	}
	p.hold = hold
	if saved != nil {
		p.Room = *saved
	}
	if move == "" || p.Move != move {
		p.forgetMove()
	}
	if req.Move != nil && !p.moving() {
		return p, directory.ErrAbsent // its node has taken it back
	}
	return p, nil
}

// forgetMove leaves what outlasts a move that came to nothing.
func (p *past) forgetMove() {
	p.Handover = nil
	if p.Transient {
		p.Match = nil
	}
}

func (n *node) keptSave(room string, err error) error {
	return fmt.Errorf("%w (the save is left as it is: move %s away to start afresh)", err, n.store.describe(room))
}

// takeUp gives a new match its past, and makes this node the only one that can save the room.
func (r *room) takeUp(ctx context.Context, req directory.Request, o *opening, p past) (err error) {
	n, plan := r.node, o.match.Plan()
	o.match.Inspect(func(m *session.Match) {
		m.Host, m.Issue = matchHost{r, plan}, n.guestTicket
		if p.moving() {
			err = m.TakeOver(p.Handover)
		}
	})
	own, transit := p, req.Move != nil && req.Move.Transit
	if transit {
		own = past{}
	}
	if err == nil && transit && plan.Profile != nil { // which the build that it comes from had not
		own, err = n.recall(ctx, directory.Request{Room: r.name})
	}
	if err != nil {
		return err
	}
	if plan.Profile != nil && own.Match != nil && !own.Transient {
		o.spec.Persistent = true // or its record would lose the world
	}
	stays, err := o.sortStays(&own)
	if err != nil {
		return n.keptSave(r.name, err)
	}
	if o.spec.Persistent || plan.Profile != nil || own.Transient && len(own.Stays) > 0 {
		o.hold = own.hold
		err = r.writeFirst(ctx, o, own)
	}
	if err == nil && p.moving() && p.hold != o.hold {
		err = retryWrite(ctx, func(ctx context.Context) error { return records.Dissolve(ctx, p.hold, records.Room{}) })
	}
	if err == nil && req.Move != nil {
		err = retryWrite(ctx, func(ctx context.Context) error { return n.dir.Claim(ctx, r.name, req.Move.From) })
	}
	if err == nil {
		err = r.adopt(ctx, o, stays)
	}
	return unavailable(err)
}

// retryWrite tries a write again for a while, since a room that is moving has no node if that fails halfway.
func retryWrite(ctx context.Context, write func(context.Context) error) error {
	return retry(ctx, storeTimeout, openTimeout/2, write)
}

// sortStays returns the stays of a record that go on in the new match. It marks the others as over, and as owed.
func (o *opening) sortStays(p *past) (stays []session.Stay, err error) {
	plan := o.match.Plan()
	for i, s := range p.Stays {
		if s.Player == 0 || p.Match == nil || plan.Profile == nil {
			p.Stays[i].Player = 0
			o.owed = append(o.owed, p.Stays[i])
			continue
		}
		profile, err := records.Unpack(plan, s.Profile)
		if err != nil {
			return nil, fmt.Errorf("the profile of %q: %w", s.Account, err)
		}
		stays = append(stays, session.Stay{Account: s.Account, ID: s.ID, Player: s.Player, Profile: profile})
	}
	return stays, nil
}

// writeFirst writes the room's record, which fences whoever had the room before.
func (r *room) writeFirst(ctx context.Context, o *opening, p past) error {
	n, began := r.node, time.Now()
	record := o.header(n)
	record.Stays = p.Stays
	if o.spec.Persistent {
		record.Match = p.Match
		if err := n.dir.Pin(ctx, r.name, true); err != nil {
			return err
		}
	}
	if o.spec.Persistent && record.Match == nil {
		var first bytes.Buffer
		if err := o.match.Save(&first); err != nil {
			return err
		}
		record.Match = first.Bytes()
	}
	err := retryWrite(ctx, func(ctx context.Context) error { return o.hold.Write(ctx, record) })
	n.metrics.Saved(time.Since(began), err)
	if err != nil && !records.IsLost(err) {
		r.log.Error("a room cannot open, because it could not be saved", "err", err)
	}
	return err
}

// adopt gives the match its stays. A seat that was saved before the game had profiles gets one
// now, unless its account has gone on without it.
func (r *room) adopt(ctx context.Context, o *opening, stays []session.Stay) error {
	var seats []session.Stay
	o.match.Inspect(func(m *session.Match) { seats = m.Accounts() })
	known := map[string]bool{}
	for _, s := range stays {
		known[s.Account] = true
	}
	for _, s := range o.owed {
		known[s.Account] = true
	}
	for _, s := range seats {
		if known[s.Account] {
			continue
		}
		p, err := records.ReadProfile(ctx, r.node.store, s.Account)
		if err == nil && p.Value == nil && (p.Room == "" || p.Room == r.name) {
			s.ID = rand.Text()
			p.Room, p.Stay, known[s.Account] = r.name, s.ID, true
			stays, err = append(stays, s), p.Write(ctx, r.node.store)
		}
		if err != nil {
			return err
		}
	}
	o.match.Inspect(func(m *session.Match) { m.Adopt(stays) })
	return nil
}
