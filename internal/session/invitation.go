package session

import (
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/wire"
)

// An Invitee is someone who has been admitted elsewhere, and is let in by a secret.
type Invitee struct {
	Secret    wire.Secret
	Identity  core.Identity
	Spectator bool
}

// An invitation is an invitee who has not taken a seat yet.
type invitation struct {
	Invitee
	until time.Duration
}

const maxInvitations = 2 * core.MaxSeats

// Invite has the match expect an invitee, for about as long as a client keeps dialling. It reports
// false while the match is paused, since it might go on elsewhere without knowing of the invitee.
func (mb *Mailbox) Invite(who Invitee) bool {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	if mb.paused || mb.ending != nil {
		return false
	}
	mb.requests.invitees = append(mb.requests.invitees, who)
	return true
}

func (m *Match) invite(who Invitee) {
	if len(m.invited) == maxInvitations {
		for secret, i := range m.invited {
			if m.Now > i.until {
				delete(m.invited, secret)
			}
		}
	}
	if len(m.invited) < maxInvitations {
		m.invited[who.Secret] = invitation{who, m.Now + m.Grace + connectTime}
		delete(m.expelled.endings, who.Secret) // it may have left by a transfer before
	}
}

// inviteeOf returns the invitee that a hello is from, if it is from one.
func (m *Match) inviteeOf(h wire.Hello) (Invitee, bool) {
	i, ok := m.invited[h.Resume]
	return i.Invitee, ok && m.Now <= i.until && i.Spectator == h.Spectator
}
