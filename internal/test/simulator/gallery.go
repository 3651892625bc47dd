package simulator

import "github.com/entrain/entrain/sim"

// The gallery is a game in which all that moves is a known function of the tick. So a screen
// tells by itself which moment it shows, and whether it shows that moment rightly.
var galleryRules = sim.Game[gallery, galleryInput]{
	Name: "gallery", Commands: []any{shrug{}}, AdminCommands: []any{shove{}}, Events: []any{beep{}, tapped{}}, Init: openGallery, Step: stepGallery,
}

type gallery struct {
	Clock    float64 // the tick: drawn at the time of what a player does not predict
	Ahead    float64 `net:"predict"` // likewise, of what it does
	Targets  sim.Table[target]
	Shooters sim.Table[shooter]
	Lifts    sim.Table[lift]
}

// A lift's height is zigzag of the tick, and the tick. The server has one, and so has a player who is never there.
type lift struct {
	Height float64 `net:"position"`
}

const absentee sim.Player = 4000

// A target is born a tick into every targetPeriod, is teleported in the middle of its life, and is removed.
type target struct {
	Born  uint64
	Leapt bool
	X     float64 `net:"step=0.001"` // the tick, plus leap once it has leapt
	Y     float64 `net:"step=0.001"` // zigzag of the tick
	Turn  float64 `net:"wrap=1"`     // turnRate times the seconds
}

const (
	targetPeriod, targetLife = 1, 4 // seconds
	leap                     = 1e6
	turnRate                 = 0.3
)

// zigzag is no straight line over any three ticks, so that it matters which are blended.
func zigzag(tick uint64) float64 { return float64(tick * tick % 23) }

type shooter struct {
	X      float64 // moved by its own input alone
	DX     int8    // that input
	Shoves float64 // moved by the server's commands alone
	Lift   sim.ID  `net:"rides=Lifts"` // or none, as its player's number has it
	Height float64 `net:"position"`    // as that lift's

	// What Seen gave for its last shot.
	Shot   uint16     `net:"server"`
	SeenAt float64    `net:"server"`
	Seen   []sighting `net:"server,max=64"`
}

// A sighting is where a target or a shooter is.
type sighting struct {
	ID   sim.ID
	X, Y float64
}

type (
	galleryInput struct {
		DX   int8 `net:"min=-100,max=100"`
		Shot uint16
		Fire bool `net:"press"`
	}
	shove struct{}
	// A beep is for every other player.
	beep struct{ Parity sim.Player }
)

func (e beep) VisibleTo(_ *gallery, p sim.Player) bool { return p%2 == e.Parity }

func openGallery(w *gallery, _ *sim.Tick[gallery, galleryInput]) {
	w.Lifts.Add(lift{})
	w.Lifts.AddFor(absentee, lift{})
}

func stepGallery(w *gallery, t *sim.Tick[gallery, galleryInput]) {
	w.Clock, w.Ahead = float64(t.Number()), float64(t.Number())
	for p := range t.Joined() {
		me, n := shooter{}, p%3
		for id := range w.Lifts.All() {
			n--
			if n == 0 {
				me.Lift = id
			}
		}
		w.Shooters.AddFor(p, me)
	}
	for p := range t.Left() {
		w.Shooters.RemoveOwned(p)
	}
	if !t.Partial() {
		moveTargets(w, t.Number(), uint64(t.Rate()))
	}
	for _, l := range w.Lifts.All() {
		l.Height = zigzag(t.Number()) + float64(t.Number())
	}
	for _, s := range w.Shooters.All() {
		s.Height -= w.slip(s)
	}
	if t.Number()%7 == 0 {
		t.Emit(0, beep{sim.Player(t.Number() % 2)})
	}
	for p, in := range t.Inputs() {
		for _, me := range w.Shooters.Owned(p) {
			me.X, me.DX = me.X+float64(in.DX), in.DX
			if in.Fire {
				seen := t.Seen(p)
				me.Shot, me.SeenAt, me.Seen = in.Shot, seen.Clock, seen.sightings(p)
				t.Emit(p, tapped{int32(in.Shot)})
			}
		}
	}
	for _, command := range t.Commands() {
		for _, s := range w.Shooters.All() {
			if command == (shove{}) {
				s.Shoves++
			}
		}
	}
}

func moveTargets(w *gallery, tick, rate uint64) {
	if tick%(targetPeriod*rate) == 1 {
		w.Targets.Add(target{Born: tick})
	}
	for id, t := range w.Targets.All() {
		switch tick - t.Born {
		case targetLife * rate / 2:
			t.Leapt = true
			w.Targets.Teleport(id)
		case targetLife*rate + 1:
			w.Targets.Remove(id)
		}
		turns := turnRate * float64(tick) / float64(rate)
		t.X, t.Y, t.Turn = float64(tick), zigzag(tick), turns-float64(uint64(turns))
		if t.Leapt {
			t.X += leap
		}
	}
}

// slip returns how far a shooter is above its lift, if it has one.
func (w *gallery) slip(s *shooter) float64 {
	if l := w.Lifts.Get(s.Lift); l != nil {
		return s.Height - l.Height
	}
	return 0
}

// sightings lists what p can aim at.
func (w *gallery) sightings(p sim.Player) (all []sighting) {
	for id, t := range w.Targets.All() {
		all = append(all, sighting{id, t.X, t.Y})
	}
	for id, s := range w.Shooters.All() {
		if w.Shooters.Owner(id) != p {
			all = append(all, sighting{id, s.X, s.Shoves + w.slip(s)})
		} else {
			all = append(all, sighting{id, 0, w.slip(s)})
		}
	}
	return all
}
