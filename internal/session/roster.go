package session

import (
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
	orphanBots []save.Seat // restored, and not yet taken up
}

type seatState struct {
	generations int // players that it has had
	taken       bool
}

// reserve returns a new player in the lowest free seat, or 0 if there is none.
func (d *Mailbox) reserve() core.Player {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.reserveLocked()
}

func (r *roster) reserveLocked() core.Player {
	i := slices.IndexFunc(r.seats, func(s seatState) bool { return !s.taken && s.generations <= core.MaxGeneration })
	if r.taken >= r.capacity || i < 0 && len(r.seats) == core.MaxSeats {
		return 0
	}
	if i < 0 {
		i, r.seats = len(r.seats), append(r.seats, seatState{})
	}
	r.seats[i] = seatState{r.seats[i].generations + 1, true}
	r.taken++
	return core.NewPlayer(i+1, r.seats[i].generations-1)
}

func (d *Mailbox) free(p core.Player) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seats[p.Seat()-1].taken = false
	d.taken--
	d.orphanBots = slices.DeleteFunc(d.orphanBots, func(s save.Seat) bool { return s.Player == p })
}

func (d *Mailbox) generationsNow() (generations []int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.seats {
		generations = append(generations, s.generations)
	}
	return generations
}

func (d *Mailbox) restore(saved *save.Match) {
	for _, n := range saved.Generations {
		d.seats = append(d.seats, seatState{generations: n})
	}
	for _, s := range saved.Seats {
		for len(d.seats) < s.Player.Seat() {
			d.seats = append(d.seats, seatState{})
		}
		d.seats[s.Player.Seat()-1] = seatState{s.Player.Generation() + 1, true}
		d.taken++
		if s.Bot {
			d.orphanBots = append(d.orphanBots, s)
		}
	}
}
