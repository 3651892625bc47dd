package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/ticket"
	"github.com/entrain/entrain/internal/net/roomname"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

// fetchWait is how long a provider that is up may be expected to take over its keys.
const fetchWait = 2 * time.Second

// A Ticket admits a player to a server that has a [Config.TicketKey]. Signed, it is a
// JSON Web Token under HS256 with the claims sub, name, room, kind, rating, iss, aud
// and exp, which any JWT library can make as well.
type Ticket struct {
	_ [0]func()

	// Account and Name become the player's identity. Account must be set.
	Account, Name string
	// Room is the name of the one room that the ticket is for, which it opens as a private
	// room if need be, or "*" to let the player choose. A UUID loses its hyphens.
	Room string
	// Kind, if set, is the kind of any room that the player opens or quick-matches.
	Kind string
	// Rating is the player's skill, for a [Queue], which refuses one beyond ±1e15.
	Rating float64
	// Issuer and Audience are for a server that has a [Config.TicketIssuer] or a
	// [Config.TicketAudience]. An empty one is left out of the token.
	Issuer, Audience string
	// Expires must be set. It limits joining; a seat can be resumed after it.
	Expires time.Time
}

// Sign returns the text for [entrain.ClientConfig.Ticket]. It fails if Account, Room or Expires is
// missing or cannot be used, Rating is not finite, key has under 32 bytes, or a client could not send so long a text.
func (t Ticket) Sign(key []byte) (string, error) {
	if t.Account == "" || t.Room == "" || t.Expires.IsZero() {
		return "", errors.New("host: a ticket needs an Account, a Room and a time when it Expires")
	}
	claims := ticket.Claims{
		RegisteredClaims: jwt.RegisteredClaims{Subject: t.Account, Issuer: t.Issuer, ExpiresAt: jwt.NewNumericDate(t.Expires)},
		Name:             t.Name, Room: t.Room, Kind: t.Kind, Rating: t.Rating,
	}
	if t.Audience != "" {
		claims.Audience = jwt.ClaimStrings{t.Audience}
	}
	return ticket.Key(key).Sign(claims)
}

func (c Config) checkTickets() error {
	if c.TicketKey != nil {
		if err := ticket.Key(c.TicketKey).Validate(); err != nil {
			return err
		}
	}
	switch {
	case c.GuestAccounts && c.NATS != "" && !c.hasStore():
		return errGuestStores
	case c.TicketJWKS == "" && c.TicketKey == nil && c.TicketIssuer+c.TicketAudience != "":
		return errors.New("with no key, a ticket's issuer and audience cannot be checked: set -ticket-jwks or -ticket-key-file")
	case c.TicketJWKS == "":
		return nil
	case c.TicketIssuer == "" || c.TicketAudience == "":
		return errors.New("a provider's keys sign the tokens of other applications too: with -ticket-jwks, set -ticket-issuer and -ticket-audience")
	}
	return ticket.CheckURL(c.TicketJWKS)
}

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
