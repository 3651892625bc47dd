package session

import "slices"

// A Headcount says how many are in a match. It leaves out those who are leaving.
type Headcount struct {
	MaxPlayers int
	Connected  int // people
	Held       int // seats of people who have dropped
	Bots       int
}

// A standing is what a seat counts as.
type standing uint8

const (
	uncounted standing = iota // it is new, or leaving
	connected
	held
	automated
	standings
)

func (s *Seat) standingNow() standing {
	switch {
	case s.leaving:
		return uncounted
	case s.bot:
		return automated
	case s.Peer != nil:
		return connected
	}
	return held
}

// An accountStanding is the seats of one account that count as one thing.
type accountStanding struct {
	account  string
	standing standing
}

// recount follows each change to what a seat's standing depends on. It keeps the
// counts, and the index of seats by account, so that a joiner need not look at every seat.
func (m *Match) recount(s *Seat) {
	was, account := s.standing, s.identity.Account
	s.standing = s.standingNow()
	m.counts[was]--
	m.counts[s.standing]++
	if account == "" || s.bot || was == s.standing {
		return
	}
	from, to := accountStanding{account, was}, accountStanding{account, s.standing}
	if i, listed := searchSeats(m.byAccount[from], s.Player); listed && len(m.byAccount[from]) > 1 {
		m.byAccount[from] = slices.Delete(m.byAccount[from], i, i+1)
	} else if listed {
		delete(m.byAccount, from)
	}
	if s.standing != uncounted {
		i, _ := searchSeats(m.byAccount[to], s.Player)
		m.byAccount[to] = slices.Insert(m.byAccount[to], i, s)
	}
}

func (m *Match) publishHeadcount() {
	m.Mailbox.mu.Lock()
	defer m.Mailbox.mu.Unlock()
	m.Mailbox.headcount = Headcount{MaxPlayers: m.MaxPlayers, Connected: m.counts[connected], Held: m.counts[held], Bots: m.counts[automated]}
}

// Headcount returns the count as of the last Update. Unlike Stats, it takes constant time.
func (mb *Mailbox) Headcount() Headcount {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	return mb.headcount
}
