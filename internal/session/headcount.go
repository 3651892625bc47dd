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

// recount follows each change to what a seat's standing depends on. It keeps the
// counts, and the index of held seats, so that a joiner need not look at every seat.
func (m *Match) recount(s *Seat) {
	was, account := s.standing, s.identity.Account
	s.standing = s.standingNow()
	m.counts[was]--
	m.counts[s.standing]++
	if account == "" || (was == held) == (s.standing == held) {
		return
	}
	seats := m.heldByAccount[account]
	switch i, _ := searchSeats(seats, s.Player); {
	case s.standing == held:
		m.heldByAccount[account] = slices.Insert(seats, i, s)
	case len(seats) > 1:
		m.heldByAccount[account] = slices.Delete(seats, i, i+1)
	default:
		delete(m.heldByAccount, account)
	}
}

func (m *Match) publishHeadcount() {
	m.Mailbox.mu.Lock()
	defer m.Mailbox.mu.Unlock()
	m.Mailbox.headcount = Headcount{MaxPlayers: m.MaxPlayers, Connected: m.counts[connected], Held: m.counts[held], Bots: m.counts[automated]}
}

// Headcount returns the count as of the last Update. Unlike Stats, it takes constant time.
func (d *Mailbox) Headcount() Headcount {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.headcount
}
