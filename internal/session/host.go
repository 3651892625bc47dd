package session

import (
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/wire"
)

// A Host is what a match has around it: other rooms, and a place for profiles. Its
// methods must not block. Each sees to it that done is called, from any goroutine. An
// error that is a [wire.Ending] is told to the player; after any other, its client dials again.
type Host interface {
	// Fetch takes an account's profile for a stay in this match, and frees it from any other.
	// With polite set it leaves a profile that another room has, and fails.
	Fetch(account, stay string, polite bool, done func(profile []byte, err error))
	// Direct has another room expect a guest, and gives that room's exact name.
	Direct(room string, g Guest, done func(room string, err error))
	// Changed asks for a save soon: a stay is over, or a guest has joined.
	Changed()
}

// A Guest is someone who has been admitted elsewhere, and is let in by a secret.
type Guest struct {
	Secret    wire.Secret
	Identity  core.Identity
	Spectator bool
}

// An invitation is a guest who has not taken a seat yet.
type invitation struct {
	Guest
	until time.Duration
}

const maxInvitations = 2 * core.MaxSeats

// Invite has the match expect a guest, for about as long as a client keeps dialling. It reports
// false while the match is paused, since it might go on elsewhere without knowing of the guest.
func (d *Mailbox) Invite(g Guest) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.paused || d.ending != nil {
		return false
	}
	d.requests.guests = append(d.requests.guests, g)
	return true
}

func (m *Match) invite(g Guest) {
	if len(m.invited) == maxInvitations {
		for secret, i := range m.invited {
			if m.Now > i.until {
				delete(m.invited, secret)
			}
		}
	}
	if len(m.invited) < maxInvitations {
		m.invited[g.Secret] = invitation{g, m.Now + m.Grace + connectTime}
		delete(m.expelled.endings, g.Secret) // it may have left by a transfer before
	}
}

// guestOf returns the guest that a hello is from, if it is from one.
func (m *Match) guestOf(h wire.Hello) (Guest, bool) {
	i, ok := m.invited[h.Resume]
	return i.Guest, ok && m.Now <= i.until && i.Spectator == h.Spectator
}

// An answer is the outcome of work that is done outside the match. It is nil until then.
type answer[T any] struct{ atomic.Pointer[outcome[T]] }

type outcome[T any] struct {
	value T
	err   error
}

func (a *answer[T]) give(value T, err error) { a.Store(&outcome[T]{value, err}) }

// endingOf returns what to tell a player of a host's error.
func endingOf(err error) *wire.Ending {
	if e, ok := err.(*wire.Ending); ok { //nolint:errorlint // a wrapped one is not meant for the player
		return e
	}
	return &wire.Ending{Code: wire.Moved}
}
