package scene

import (
	"image/color"
	"math/rand/v2"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/sim"
)

const (
	maxEffects  = 128
	tracerWidth = 2
)

// An animation draws itself at an age that runs from 0 to 1.
type animation func(b brush, age float64)

// An effect is an event's animation, which stops if the event is retracted.
type effect struct {
	event uint64
	start time.Time
	life  time.Duration
	draw  animation
}

func (s *Scene) start(e entrain.Event, life time.Duration, draw animation) {
	s.effects = keepLast(s.effects, effect{e.ID, s.now, life, draw}, maxEffects)
}

// shot draws a tracer between the shooter and the victim as this screen has them.
// The places in the event are the shooter's, and by them a hit would look like a
// miss to everyone else, and most of all to the victim.
func (s *Scene) shot(shot arena.Shot) animation {
	from, c := at(shot.From), white
	aim := from.angleTo(at(shot.To))
	if f := s.client.View().Fighters.Get(shot.Shooter); f != nil {
		from, c = muzzle(f), colourOf(f.Badge)
	}
	return func(b brush, age float64) {
		to := at(shot.To)
		if f := s.client.View().Fighters.Get(shot.Victim); f != nil {
			to = at(f.Pos)
		}
		if !s.FlashOnly {
			b.line(from, to, 7*(1-age)+1, fade(c, 0.45*(1-age)))
			b.line(from, to, tracerWidth, fade(white, 1-age))
			b.disc(to, 7*(1-age), fade(white, 1-age))
		}
		if flash := 1 - 2*age; flash > 0 {
			tip, left, right := from.toward(aim, 34*flash), from.toward(aim-90, 7), from.toward(aim+90, 7)
			b.disc(from, 16*flash, fade(flame, 0.4))
			b.Polygon(fade(white, flash), tip.x, tip.y, left.x, left.y, right.x, right.y)
		}
	}
}

// sparks mark a hit that the server has confirmed.
func (s *Scene) sparks(victim sim.ID, seed uint64) animation {
	return func(b brush, age float64) {
		if f := s.client.View().Fighters.Get(victim); f != nil && f.Alive() {
			b.disc(at(f.Pos), radius, fade(white, 0.8-3*age))
			burst(b, at(f.Pos), 7, 50, age, colourOf(f.Badge), seed)
		}
	}
}

// rewind shows the place that the server tested a shot against, with a line to
// where the target really was by then.
func rewind(v arena.Verdict) animation {
	rewound, present, c, label := at(v.Rewound), at(v.Present), red, "miss"
	if v.Hit {
		c, label = green, "hit"
	}
	return func(b brush, age float64) {
		c := fade(c, 2*(1-age))
		b.disc(rewound, radius, fade(c, 0.15))
		b.ring(rewound, radius, 2, c)
		b.line(rewound, present, 1.5, fade(c, 0.7))
		b.disc(present, 3, c)
		b.Text(label, rewound.x, rewound.y+radius+11, 12, 0.5, c)
	}
}

func blast(p point, seed uint64) animation {
	reach := arena.BlastRadius.Float()
	return func(b brush, age float64) {
		size := reach * easeOut(age)
		b.disc(p, size, fade(flame, 0.4*(1-age)))
		b.disc(p, size*0.55, fade(white, 0.9-2*age))
		b.ring(p, size, 1+5*(1-age), fade(flame, 1-age))
		burst(b, p, 12, reach*1.3, age, flame, seed)
	}
}

func death(p point, c color.NRGBA, seed uint64) animation {
	return func(b brush, age float64) {
		b.ring(p, radius+55*easeOut(age), 3, fade(c, 1-age))
		burst(b, p, 18, 110, age, c, seed)
	}
}

// burst draws streaks flying outward. The seed makes them the same in every frame.
func burst(b brush, p point, count int, reach, age float64, c color.NRGBA, seed uint64) {
	luck := rand.NewPCG(seed, 0)
	for range count {
		n := luck.Uint64()
		angle, far := float64(n%360), reach*(0.4+float64(n>>32%60)/100)*easeOut(age)
		b.line(p.toward(angle, far), p.toward(angle, far+12*(1-age)), 3, fade(c, 1-age))
	}
}

func easeOut(age float64) float64 { return 1 - (1-age)*(1-age)*(1-age) }
