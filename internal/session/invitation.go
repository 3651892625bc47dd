package session

import (
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/wire"
)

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
func (mb *Mailbox) Invite(g Guest) bool {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	if mb.paused || mb.ending != nil {
		return false
	}
	mb.requests.guests = append(mb.requests.guests, g)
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
