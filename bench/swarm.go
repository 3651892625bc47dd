package main

import (
	"math"
	"strconv"

	"github.com/entrain/entrain/sim"
)

// A mote is what is sent of a row of the swarm.
type mote struct {
	X, Y   uint16
	VX, VY int8
	HP     uint8
}

// A placedMote is a mote that Sight can find.
type placedMote struct {
	X, Y   uint16 `net:"position"`
	VX, VY int8
	HP     uint8
}

// A wideRow is 20 numbers that move as four motes do, with a string and a hook.
type wideRow struct {
	Motes [4]mote
	Name  string `net:"max=16"`
}

func (r *wideRow) VisibleTo(*stage[wideRow], sim.Player) bool { return r.Name != "" }

// wideScene gives each row an owner, who is never the one who watches.
func wideScene(n int) scene[wideRow] {
	s := &swarm{random: swarmSeed, targets: make([][2]int, n*len(wideRow{}.Motes))}
	return scene[wideRow]{tickRate: 60, sendRate: 20, ticks: swarmTicks, play: func(rows *sim.Table[wideRow], tick uint64) {
		for rows.Len() < n {
			rows.AddFor(sim.Player(2+rows.Len()%7), wideRow{Name: "unit " + strconv.Itoa(rows.Len())})
		}
		i := 0
		for _, row := range rows.All() {
			for k := range row.Motes {
				s.play(&row.Motes[k], i, tick)
				i++
			}
		}
	}}
}

const swarmSeed = 2463534242

const swarmTicks = 3600

// swarm is the state that is not sent: the random stream, and the velocity that each
// row is steering toward.
type swarm struct {
	random  uint32
	targets [][2]int
}

func swarmScene(rows int) scene[mote] { return newSwarm(rows, func(m *mote) *mote { return m }) }

func placedSwarmScene(rows int) scene[placedMote] {
	return newSwarm(rows, func(m *placedMote) *mote { return (*mote)(m) })
}

func newSwarm[R any](n int, as func(*R) *mote) scene[R] {
	s := &swarm{random: swarmSeed, targets: make([][2]int, n)}
	return scene[R]{tickRate: 60, sendRate: 20, ticks: swarmTicks, play: func(rows *sim.Table[R], tick uint64) {
		for rows.Len() < n {
			rows.Add(*new(R))
		}
		i := 0
		for _, row := range rows.All() {
			s.play(as(row), i, tick)
			i++
		}
	}}
}

// play places the ith mote in tick 0, and moves it in the others.
func (s *swarm) play(m *mote, i int, tick uint64) {
	if tick > 0 {
		s.move(m, &s.targets[i])
		return
	}
	*m = mote{X: uint16(s.next()), Y: uint16(s.next()), HP: 100}
	s.targets[i] = s.draw()
}

// next is xorshift32.
func (s *swarm) next() uint32 {
	s.random ^= s.random << 13
	s.random ^= s.random >> 17
	s.random ^= s.random << 5
	return s.random
}

func (s *swarm) draw() [2]int { return [2]int{int(s.next()%129) - 64, int(s.next()%129) - 64} }

func (s *swarm) move(m *mote, target *[2]int) {
	r := s.next()
	if r%60 == 0 {
		*target = [2]int{}
		if (r>>8)%4 != 0 {
			*target = s.draw()
		}
	}
	if r%601 == 0 {
		m.HP = uint8(1 + s.next()%100)
	}
	m.X, m.VX = steer(m.X, m.VX, &target[0])
	m.Y, m.VY = steer(m.Y, m.VY, &target[1])
}

// steer moves along one axis, and bounces off its ends.
func steer(at uint16, speed int8, target *int) (uint16, int8) {
	v := int(speed) + min(max(*target-int(speed), -4), 4)
	x := int(at) + v
	if x < 0 || x > math.MaxUint16 {
		x, v, *target = min(max(x, 0), math.MaxUint16), -v, -*target
	}
	return uint16(x), int8(v)
}
