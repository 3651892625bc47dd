package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/host/internal/ticket"
	"github.com/entrain/entrain/internal/wire"
)

// newGuestTime outlasts the wait between two dials of a client whose welcome was lost.
const newGuestTime = 30 * time.Second

var (
	errGuestStores  = errors.New("guest accounts need one store for the whole cluster: give every node the same -store")
	errNoGuests     = errors.New("the server cannot take guests now; its log says why")
	errNotGuests    = errors.New("this server takes no ticket but those that it has given to guests: join without one")
	errGuestAccount = errors.New("the game gave this player an account that has the form of a guest's")
)

// A newGuest tells one client that has no account from another. That is too little to
// keep an account by, so it counts only for newGuestTime.
type newGuest struct {
	room, data string
	instance   uint32
}

func (n *node) openGuestKey(ctx context.Context) (ticket.GuestKey, error) {
	if n.store.id == "" && n.config.devState == "" {
		n.log.Warn("guest accounts last only as long as this process: set -data or -store")
	}
	ctx, cancel := context.WithTimeout(ctx, storeWait)
	defer cancel()
	key, err := records.GuestKey(ctx, n.store)
	if err != nil {
		return nil, fmt.Errorf("the store: %w", err)
	}
	return key, nil
}

// withGuestTicket returns the hello of a guest who has no account, as if it had
// shown the ticket of a new one. A client that dials again gets the same.
func (n *node) withGuestTicket(h wire.Hello, room string) []byte {
	account := n.tickets.newGuests.keep(newGuest{room, string(h.Data), h.Instance}, ticket.NewGuest(), time.Now(), newGuestTime)
	h.Ticket = n.tickets.Guests.Issue(account, h.Ticket)
	return h.Encode()
}

// guestTicket returns the ticket that a match is to hand to a client, or "". It is the
// one in the client's hello, so the secret of a seat does not give away its account.
func (n *node) guestTicket(shown, account string) string {
	if n.tickets.Reserves(account) && n.tickets.Guests.Account(shown) == account {
		return shown
	}
	return ""
}

// checkGuestStore refuses guests while nodes have different keys, which would give a guest an account on each.
func (n *node) checkGuestStore() error {
	if !n.clustered() || !slices.ContainsFunc(n.dir.Nodes(), func(d directory.Node) bool { return d.Store != n.store.id }) {
		return nil
	}
	n.log.Error("a guest is refused", "err", errGuestStores)
	n.metrics.Refused("failure")
	return errNoGuests
}
