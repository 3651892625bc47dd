package session

import (
	"encoding/hex"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/wire"
)

// A Stay is a time for which a match has an account's profile: from before its player is
// seated until the host has handed the profile back.
type Stay struct {
	Account, ID string
	Player      core.Player // 0 once the stay is over
	Profile     []byte      // as the plan encodes it; nil means as it was fetched
}

// A fetch is a profile on its way to the match.
type fetch struct {
	stay string
	answer[[]byte]
	joiner *joiner // who asked for it
}

// keeps reports whether the match is to have the profile of an identity.
func (m *Match) keeps(id core.Identity) bool {
	return m.Host != nil && m.Plan.Profile != nil && id.Account != ""
}

// stayFor returns the stay of a joiner who needs a new seat, or nil while there is none yet.
func (m *Match) stayFor(a *joiner, account string) (*Stay, *wire.Ending) {
	f := m.fetches[account]
	if f == nil {
		var id [12]byte
		m.Entropy(id[:])
		f = &fetch{stay: hex.EncodeToString(id[:]), joiner: a}
		m.fetches[account] = f
		m.Host.Fetch(account, f.stay, a.hello.Returning, f.give)
	}
	got := f.Load()
	if got == nil || f.joiner != a {
		return nil, nil
	}
	delete(m.fetches, account)
	if got.err != nil {
		return nil, endingOf(got.err)
	}
	return &Stay{Account: account, ID: f.stay, Profile: got.value}, nil
}

// dropFetches ends the stays that were fetched for joiners who have been turned away since.
func (m *Match) dropFetches() {
	for account, f := range m.fetches {
		if got := f.Load(); got != nil && !slices.Contains(m.admitting, f.joiner) {
			delete(m.fetches, account)
			m.noteOver(Stay{Account: account, ID: f.stay})
		}
	}
}

// keep asks the rules for a seat's profile, if they know of its player.
func (m *Match) keep(s *Seat) {
	if !s.Joined {
		return
	}
	if profile := m.Plan.Profile.Keep(m.World, s.Player); profile != nil {
		s.stay.Profile = profile
	}
}

// endStay fixes a seat's profile for good, if it has a stay.
func (m *Match) endStay(s *Seat) {
	if s.stay == nil {
		return
	}
	m.keep(s)
	if !s.Joined {
		s.stay.Profile = nil
	}
	m.noteOver(*s.stay)
	s.stay = nil
}

func (m *Match) noteOver(s Stay) {
	s.Player = 0
	m.over = append(m.over, s)
	m.Host.Changed()
}

// Stays returns all that the match has, each with its profile as of now. Together with a Save
// that follows at once, they are one moment. With last set, it first ends every stay.
func (m *Match) Stays(last bool) (stays []Stay, err error) {
	if m.failed() {
		return nil, m.ending
	}
	err = m.try(func() { stays = m.stays(last) })
	return stays, err
}

func (m *Match) stays(last bool) (stays []Stay) {
	for _, s := range m.seats {
		switch {
		case last:
			m.endStay(s)
		case s.stay != nil && !s.Joined: // the host has the profile as it is
			stays = append(stays, Stay{Account: s.stay.Account, ID: s.stay.ID, Player: s.Player})
		case s.stay != nil:
			m.keep(s)
			stays = append(stays, *s.stay)
		}
	}
	return append(stays, m.over...)
}

// Forget lets go of a stay that is over, once its profile has been handed back.
func (m *Match) Forget(stay string) {
	m.over = slices.DeleteFunc(m.over, func(s Stay) bool { return s.ID == stay })
}

// Accounts returns the seats of a restored match that need a stay, each as one with no ID.
func (m *Match) Accounts() (needed []Stay) {
	for _, s := range m.seats {
		if !s.bot && !s.leaving && m.keeps(s.identity) {
			needed = append(needed, Stay{Account: s.identity.Account, Player: s.Player})
		}
	}
	return needed
}

// Adopt gives a new match the stays that its room had, before the first Update. A
// restored seat that has none is given up, since its account has gone on elsewhere.
func (m *Match) Adopt(stays []Stay) {
	for _, stay := range stays {
		if i, ok := m.findSeat(stay.Player); ok && !m.seats[i].leaving {
			m.seats[i].stay = &stay
		} else {
			m.noteOver(stay)
		}
	}
	for _, s := range m.seats {
		if s.stay == nil && !s.bot && !s.leaving && m.keeps(s.identity) {
			m.dismiss(s)
		}
	}
}

// Release asks for a stay to end, since its account is wanted elsewhere. It need not be
// one that the match knows: a host can take a profile for a match that never hears of it.
func (mb *Mailbox) Release(account, stay string) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	mb.requests.releases = append(mb.requests.releases, Stay{Account: account, ID: stay})
}

func (m *Match) release(stay Stay) {
	same := func(s Stay) bool { return s.ID == stay.ID }
	i := slices.IndexFunc(m.seats, func(s *Seat) bool { return s.stay != nil && same(*s.stay) })
	switch f := m.fetches[stay.Account]; {
	case i >= 0:
		m.expel(m.seats[i], SignedInElsewhere())
	case f != nil && f.stay == stay.ID: // it will be asked again
	case !slices.ContainsFunc(m.over, same):
		m.noteOver(stay)
	}
}

// SignedInElsewhere returns the ending of a client whose account has taken a seat with another.
func SignedInElsewhere() *wire.Ending {
	return wire.Endingf(wire.Replaced, "the account has signed in elsewhere")
}
