package lan

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"net/netip"
	"slices"
	"time"
)

const (
	// electionRounds without word of a better candidate make a host. Rounds are
	// counted, not timed, so that a stalled program does not win unheard.
	electionRounds = 10
	maxAnswers     = 256
)

// A rank orders candidates and matches: the time of launch, then random bytes.
// Clocks that disagree change who comes first, but not that all agree on it.
type rank [16]byte

func (r rank) compare(other rank) int { return bytes.Compare(r[:], other[:]) }

func newCandidate(game, name string) answer {
	a := answer{game: gameIDOf(game), name: name}
	binary.BigEndian.PutUint64(a.rank[:], uint64(time.Now().UnixNano()))
	rand.Read(a.rank[8:])
	return a
}

// An election decides whether one candidate should host. Two can both win only
// if they hardly hear each other: whichever finishes first is heard as a host,
// and until then the better one holds the other back.
type election struct {
	rank  rank
	quiet int
}

// count takes a round's answers. A candidate that others cannot hear yields to all.
func (e *election) count(heard answers, audible bool) {
	e.quiet++
	if slices.ContainsFunc(heard, func(a answer) bool { return !audible || a.rank.compare(e.rank) < 0 }) {
		e.quiet = 0
	}
}

func (e *election) won() bool { return e.quiet >= electionRounds }

// answers holds the latest word from each program that was heard.
type answers []answer

func (as *answers) add(a answer) {
	i := slices.IndexFunc(*as, func(b answer) bool { return b.rank == a.rank })
	switch {
	case i < 0 && len(*as) < maxAnswers:
		*as = append(*as, a)
	case i >= 0 && a.hosting() && (!(*as)[i].hosting() || a.from.IsLoopback()):
		(*as)[i] = a // loopback is the address that outlasts a change of network
	}
}

// matches returns those that are hosting, oldest first.
func (as answers) matches(c Config) (found []Match) {
	slices.SortFunc(as, func(a, b answer) int { return a.rank.compare(b.rank) })
	for _, a := range as {
		if a.hosting() {
			found = append(found, Match{Name: a.name, Addr: netip.AddrPortFrom(a.from, a.port), Key: a.key, sendTicket: c.InsecureSendTicket})
		}
	}
	return found
}
