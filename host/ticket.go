package host

import (
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/entrain/entrain/host/internal/ticket"
)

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
