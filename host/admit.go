package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/ticket"
	"github.com/entrain/entrain/internal/net/roomname"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

// fetchWait is how long a provider that is up may be expected to take over its keys.
const fetchWait = 2 * time.Second

// tickets is all that a node needs to tell who a client is.
type tickets struct {
	ticket.Checker
	newGuests recent[newGuest, string] // their accounts
	awaiting  atomic.Int32             // connections that wait for the provider's keys
}

func (n *node) openTickets(ctx context.Context) (err error) {
	c, t := n.config, &n.tickets
	t.Checker = ticket.Checker{Key: c.TicketKey, Issuer: c.TicketIssuer, Audience: c.TicketAudience}
	if c.GuestAccounts {
		t.Guests, err = n.openGuestKey(ctx)
	}
	if err == nil && c.TicketJWKS != "" {
		var tried <-chan struct{}
		t.Provider, tried = ticket.NewProvider(n.closing, c.TicketJWKS, n.log)
		ctx, cancel := context.WithTimeout(ctx, fetchWait)
		defer cancel()
		_ = wait(ctx, tried) // a node starts without its provider if it must
	}
	return err
}

// claims checks a ticket with the keys that the node has. With none, everyone may go anywhere.
func (n *node) claims(token string) (ticket.Claims, error) { return n.tickets.Check(token, time.Now()) }

func resumes(h wire.Hello) bool { return h.Returning || h.Resume != wire.Secret{} }

// A pass is a ticket that gets a client as far as its room.
type pass struct {
	ticket.Claims
	// expired is allowed only to a client that says it has a seat, and so is another room than
	// the ticket's, to which the rules may have sent it. If it has none, admit refuses it.
	expired, resumes bool
	// lapse is why the pass counts as expired. If that is for want of its key, it has no claims.
	lapse error
}

// checkPass checks a client's ticket, and waits for the provider's keys if it has to.
// Its error matches [directory.ErrUnavailable] if those might admit the client.
func (n *node) checkPass(ctx context.Context, h wire.Hello) (pass, error) {
	c, err := n.claims(h.Ticket)
	if !needsKeys(h, err) {
		return passOf(h, c, err)
	}
	patience := ticket.FetchGap + fetchWait
	if resumes(h) { // its seat needs no key
		patience = fetchWait / 2
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := n.tickets.Provider.Refresh(ctx); err != nil && !resumes(h) {
		return pass{}, fmt.Errorf("%w: %w", directory.ErrUnavailable, err)
	}
	c, err = n.claims(h.Ticket)
	return passOf(h, c, err)
}

// needsKeys reports whether a check that gave err is worth making again with the provider's latest keys.
func needsKeys(h wire.Hello, err error) bool {
	return errors.Is(err, ticket.ErrUnknownKey) && !h.Returning
}

// passOf returns what a checked ticket is good for. A seat belongs to its
// secret, so it outlasts both the ticket and the key that signed that.
func passOf(h wire.Hello, c ticket.Claims, err error) (pass, error) {
	if resumes(h) && (errors.Is(err, ticket.ErrExpired) || errors.Is(err, ticket.ErrUnknownKey)) {
		return pass{Claims: c, expired: true, resumes: true, lapse: err}, nil
	}
	return pass{Claims: c, resumes: resumes(h)}, err
}

// admit wraps a game's Admit, which may be nil, for the room.
func (r *room) admit(game func(entrain.Join) (sim.Identity, error)) func(entrain.Join) (sim.Identity, error) {
	n := r.node
	return func(j entrain.Join) (sim.Identity, error) {
		claims, err := n.claims(j.Ticket) // they come with ticket.ErrExpired too
		if errors.Is(err, ticket.ErrExpired) && !j.Spectator && r.reserves(j.Ticket) {
			err = nil
		}
		if err == nil && claims.Source == ticket.ByGuestKey {
			err = n.checkGuestStore()
		}
		n.mu.Lock()
		closing, crowded := r.turnsAway(), reached(n.conns-1, n.config.Limits.Players)
		n.mu.Unlock()
		switch {
		case err != nil:
			return sim.Identity{}, err
		case !claims.Allows(r.name):
			return sim.Identity{}, ticket.ErrWrongRoom
		case closing:
			return sim.Identity{}, errDraining
		case crowded: // it got past the door by claiming a seat
			return sim.Identity{}, errFull
		}
		return n.identify(j, claims, game)
	}
}

// identify returns who a joiner is, by its ticket's claims and by the game's Admit, which may be nil.
func (n *node) identify(j entrain.Join, claims ticket.Claims, game func(entrain.Join) (sim.Identity, error)) (id sim.Identity, err error) {
	id.Data = j.Data
	switch name := strings.TrimSpace(string(j.Data)); {
	case game != nil:
		if failure := contain(func() error { id, err = game(j); return nil }); failure != nil {
			n.log.Error("the Admit hook failed", n.failureAttr(failure))
			return sim.Identity{}, entrain.ErrRules // of which the joiner hears only that the server failed
		}
	case claims.Source == ticket.ByNobody && n.config.GuestAccounts: // it would play on, and keep nothing
		return sim.Identity{}, errNotGuests
	case claims.Source != ticket.ByKey && roomname.IsPlain(name):
		id.Name = name
	}
	if err == nil && claims.Source == ticket.ByNobody && n.tickets.Reserves(id.Account) {
		return sim.Identity{}, errGuestAccount
	}
	id.Account, id.Name = cmp.Or(claims.Subject, id.Account), cmp.Or(claims.Name, id.Name)
	return id, err
}
