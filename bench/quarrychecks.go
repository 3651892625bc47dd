package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/quarry"
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/sim"
)

// A shotCheck follows perfect shots from their screens to the server. One is perfect if it is aimed at the
// drawn middle of an enemy's trunk or head, which nothing hides and which is within range.
type shotCheck struct {
	aims  map[sim.Player][]perfectAim // the last sixty
	alive map[sim.Player]bool         // on the server, before the tick
	tally shotTally
}

type shotTally struct{ hit, missed, tooLate float64 }

type perfectAim struct {
	along    vec3
	distance float64
	target   sim.Player
}

// marksman moves as it is told, and holds the trigger only while it has a perfect shot. Every other one goes for heads.
func (c *shotCheck) marksman(p *quarryPlayer, me *quarry.Soldier, move quarry.Input) quarry.Input {
	in, least := quarry.Input{Forward: move.Forward, Right: move.Right, Yaw: move.Yaw, Jump: move.Jump, Lag: math.Ceil(p.Tick()) - p.Tick()}, quarry.Range-1.0
	var aim perfectAim
	for id, s := range p.View().Soldiers.All() {
		path := s.Body.Pos.Add(vec3{Y: [...]float64{0.7, quarry.EyeHeight}[p.Player()%2]}).Sub(me.Eye())
		yaw, pitch := angles(path)
		if !s.Alive() || s.Team == me.Team || path.Len() >= least || math.Abs(pitch) > 1.5 {
			continue
		}
		if _, hidden := firstSolid(p.View(), me.Eye(), path); !hidden {
			in.Yaw, in.Pitch, in.Fire = yaw, pitch, true
			least, aim = path.Len(), perfectAim{path.Unit(), path.Len(), p.View().Soldiers.Owner(id)}
		}
	}
	if in.Fire {
		aims := c.aims[p.Player()]
		c.aims[p.Player()] = append(aims[max(0, len(aims)-60):], aim)
	}
	return in
}

func (c *shotCheck) judge(w *quarry.World, events []entrain.Event) {
	for _, e := range events {
		shot, ok := e.Value.(quarry.Shot)
		if !ok || c.aims[e.Cause] == nil {
			continue
		}
		along := shot.To.Sub(shot.From).Unit()
		aim := slices.MaxFunc(c.aims[e.Cause], func(a, b perfectAim) int { return cmp.Compare(a.along.Dot(along), b.along.Dot(along)) })
		hit := slices.ContainsFunc(events, func(other entrain.Event) bool {
			hurt, ok := other.Value.(quarry.Hurt)
			return ok && hurt.By == e.Cause && (hurt.Victim == aim.target || shot.To.Dist(shot.From) < aim.distance)
		})
		switch {
		case !c.alive[aim.target] || !hit && !w.Soldier(aim.target).Alive():
			c.tally.tooLate++
		case hit:
			c.tally.hit++
		default:
			c.tally.missed++
		}
	}
	for id, s := range w.Soldiers.All() {
		c.alive[w.Soldiers.Owner(id)] = s.Alive()
	}
}

func (c *shotCheck) report(t *trial) {
	fired := c.tally.hit + c.tally.missed
	t.note("perfect shots", fired, "")
	t.note("that hit", 100*c.tally.hit/fired, "%").atLeast(99)
	t.note("others, whose target had died meanwhile", c.tally.tooLate, "")
}

// A digCheck counts the frames that pass a dig's tick and still have the block.
type digCheck struct {
	pending map[sim.Player]dig
	tally   digTally
}

type digTally struct{ digs, late float64 }

type dig struct {
	cell physics3d.Cell
	tick float64 // the next, as of the press
}

// digger plays as a bot, and once in two seconds stops to dig out the ground ahead, and to build.
func (c *digCheck) digger(p *quarryPlayer, me *quarry.Soldier, bot quarry.Input) quarry.Input {
	d, pending := c.pending[p.Player()]
	switch {
	case pending && !p.View().Solid(d.cell):
		c.tally.digs++
		delete(c.pending, p.Player())
	case pending && p.Tick() >= d.tick:
		c.tally.digs, c.tally.late = c.tally.digs+1, c.tally.late+1
		delete(c.pending, p.Player())
	}
	phase := int(p.Tick()) % 120
	in := quarry.Input{Yaw: me.Yaw, Pitch: -0.7, Build: phase == 50}
	if phase > 55 {
		return bot
	}
	hit, _ := firstSolid(p.View(), me.Eye(), physics3d.YawPitch(in.Yaw, in.Pitch).Rotate(vec3{Z: 0.5 - quarry.Reach}))
	if phase == 30 && !pending && hit.Voxel && hit.Cell.Y > 0 && me.Body.Grounded && me.Busy == 0 {
		in.Dig, c.pending[p.Player()] = true, dig{hit.Cell, math.Ceil(p.Tick())}
	}
	return in
}

func (c *digCheck) report(t *trial) {
	t.note("timed digs", c.tally.digs, "").atLeast(1)
	t.note("not shown in the frame after the next tick", c.tally.late, "").atMost(0)
}

// A riderCheck measures, on every screen, how far each rider is drawn from its place on a lift or in a truck.
type riderCheck struct {
	rides map[rideKey]*ride
	tally riderTally
}

type rideKey struct {
	screen sim.Player
	rider  sim.ID
}

// A riderTally has the greatest distances, in centimetres.
type riderTally struct{ lift, truck slip }

type slip struct{ frames, most float64 }

// A ride is a soldier's stay on one carrier, or on none, as one screen has shown it without a break.
type ride struct {
	carrier sim.ID
	fading  int       // frames
	frame   uint64    // the last that had it
	recent  []float64 // distances that do not count yet
}

// Getting on and off fades, so the frames around those do not count.
const onFrames, offFrames = 60, 15

func (c *riderCheck) look(p *quarryPlayer, frame uint64) {
	w := p.View()
	for id, s := range w.Soldiers.All() {
		carrier, tally, off := sim.ID(0), &c.tally.truck, 0.0
		if truck := w.Trucks.Get(s.Truck); truck != nil {
			carrier, off = s.Truck, s.Body.Pos.Dist(truck.SeatAt(s.Seat))
		} else if lift := w.Lifts.Get(s.Lift); lift != nil {
			carrier, tally, off = s.Lift, &c.tally.lift, math.Abs(s.Body.Pos.Y-physics3d.Skin-lift.Deck.Center.Y-lift.Deck.Half.Y)
		}
		key := rideKey{p.Player(), id}
		r := c.rides[key]
		if r == nil || r.frame != frame-1 {
			r = &ride{carrier: carrier}
		} else if r.carrier != carrier {
			r = &ride{carrier: carrier, fading: onFrames}
		}
		c.rides[key], r.frame = r, frame
		if r.fading > 0 {
			r.fading--
		} else if carrier != 0 {
			r.add(tally, off)
		}
	}
}

func (r *ride) add(to *slip, meters float64) {
	r.recent = append(r.recent, 100*meters)
	if len(r.recent) > offFrames {
		*to, r.recent = slip{to.frames + 1, max(to.most, r.recent[0])}, r.recent[1:]
	}
}

func (c *riderCheck) report(t *trial) {
	if c.tally.lift.frames == 0 || c.tally.truck.frames == 0 {
		t.Fatalf("riders were drawn %v times on a lift and %v times in a truck", c.tally.lift.frames, c.tally.truck.frames)
	}
	t.note("a rider from its lift's deck, at most", c.tally.lift.most, "cm").atMost(2)
	t.note("from its seat in a truck, at most", c.tally.truck.most, "cm").atMost(2)
}

// A pathCheck compares where each player on foot saw itself with where the server then had it.
type pathCheck struct {
	seen  map[sim.Player][]sighting
	last  map[sim.Player]vec3
	tally pathTally
}

type pathTally struct{ frames, off float64 }

type sighting struct {
	tick float64
	at   vec3
}

func (c *pathCheck) look(p *quarryPlayer) {
	if me := p.View().Soldier(p.Player()); me.Alive() && me.Seat == quarry.OnFoot {
		c.seen[p.Player()] = append(c.seen[p.Player()], sighting{p.Tick(), me.Body.Pos})
	}
}

func (c *pathCheck) judge(w *quarry.World, tick uint64) {
	for p, seen := range c.seen {
		s := w.Soldier(p)
		for ; len(seen) > 0 && seen[0].tick <= float64(tick); seen = seen[1:] {
			if s.Alive() {
				c.tally.frames++
				if seen[0].at.Dist(c.last[p].Mix(s.Body.Pos, seen[0].tick-float64(tick-1))) > 0.05 {
					c.tally.off++
				}
			}
		}
		c.seen[p], c.last[p] = seen, s.Body.Pos
	}
}

func (c *pathCheck) report(t *trial) {
	t.note("frames with the player over 5 cm from its true place", 100*c.tally.off/c.tally.frames, "%")
}
