package session

import (
	"math/bits"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/format/save"
)

// A roster says which seats are taken, and so which player comes next. It is part of a
// Mailbox, since bots are seated from any goroutine.
type roster struct {
	capacity   int
	seats      []seatState // by seat, less one
	taken      int
	vacant     seatSet                   // those of seats that can be given out again
	orphanBots map[botName][]core.Player // restored, and not yet taken up; some may have left
}

type seatState struct {
	generations int // players that it has had
	taken       bool
	kicked      bool // its player has been
}

type botName struct{ account, name string }

// A seatSet has one bit for each index of roster.seats.
type seatSet [(core.MaxSeats + 63) / 64]uint64

func (s *seatSet) add(i int) { s[i/64] |= 1 << (i % 64) }

// takeLowest removes the lowest index and returns it, unless the set is empty.
func (s *seatSet) takeLowest() (i int, ok bool) {
	word := slices.IndexFunc(s[:], func(w uint64) bool { return w != 0 })
	if word < 0 {
		return 0, false
	}
	bit := bits.TrailingZeros64(s[word])
	s[word] &^= 1 << bit
	return word*64 + bit, true
}

// reserve returns a new player in the lowest free seat, or 0 if there is none. So many seats
// do not count as taken, since their players leave in the next tick.
func (mb *Mailbox) reserve(leaving int) core.Player {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	return mb.reserveLocked(leaving)
}

func (r *roster) reserveLocked(leaving int) core.Player {
	if r.taken-leaving >= r.capacity {
		return 0
	}
	i, ok := r.vacant.takeLowest()
	if !ok && len(r.seats) == core.MaxSeats {
		return 0
	}
	if !ok {
		i, r.seats = len(r.seats), append(r.seats, seatState{})
	}
	r.seats[i] = seatState{generations: r.seats[i].generations + 1, taken: true}
	r.taken++
	return core.NewPlayer(i+1, r.seats[i].generations-1)
}

// holds reports whether p has a seat.
func (r *roster) holds(p core.Player) bool {
	i := p.Seat() - 1
	return i >= 0 && i < len(r.seats) && r.seats[i].taken && r.seats[i].generations == p.Generation()+1
}

// adoptBot returns the first restored bot of an identity that has not been taken up, or 0.
func (r *roster) adoptBot(id core.Identity) core.Player {
	name := botName{id.Account, id.Name}
	for _, p := range r.orphanBots[name] {
		r.orphanBots[name] = r.orphanBots[name][1:]
		if r.holds(p) {
			return p
		}
	}
	return 0
}

// AwaitsBot reports whether AddBot would give a restored bot of that identity its seat back.
func (mb *Mailbox) AwaitsBot(id core.Identity) bool {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	return slices.ContainsFunc(mb.orphanBots[botName{id.Account, id.Name}], mb.holds)
}

// hasRoom reports whether reserve would find a seat.
func (mb *Mailbox) hasRoom(leaving int) bool {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	return mb.taken-leaving < mb.capacity
}

// offer lets a seat be given out, if it is free and has a generation left.
func (r *roster) offer(i int) {
	if s := r.seats[i]; !s.taken && s.generations <= core.MaxGeneration {
		r.vacant.add(i)
	}
}

func (mb *Mailbox) free(p core.Player) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	mb.seats[p.Seat()-1].taken = false
	mb.taken--
	mb.offer(p.Seat() - 1)
}

func (mb *Mailbox) generationsNow() (generations []int) {
	mb.mu.Lock()
	defer mb.mu.Unlock()
	for _, s := range mb.seats {
		generations = append(generations, s.generations)
	}
	return generations
}

func (mb *Mailbox) restore(saved *save.Match) {
	mb.orphanBots = map[botName][]core.Player{}
	for _, n := range saved.Generations {
		mb.seats = append(mb.seats, seatState{generations: n})
	}
	for _, s := range saved.Seats {
		for len(mb.seats) < s.Player.Seat() {
			mb.seats = append(mb.seats, seatState{})
		}
		mb.seats[s.Player.Seat()-1] = seatState{generations: s.Player.Generation() + 1, taken: true}
		mb.taken++
		if s.Bot {
			name := botName{s.Identity.Account, s.Identity.Name}
			mb.orphanBots[name] = append(mb.orphanBots[name], s.Player)
		}
	}
	for i := range mb.seats {
		mb.offer(i)
	}
}
