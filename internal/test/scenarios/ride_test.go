package scenarios

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/replay"
	"github.com/entrain/entrain/sim"
)

// In the harbour, people and crates ride decks, and decks may ride in turn.
type (
	harbour struct {
		Crates sim.Table[crate] // before its carriers, which must be placed first all the same
		Decks  sim.Table[deck]
		Ferry  sim.Table[deck] `net:"predict"`
		People sim.Table[person]
		Buoys  sim.Table[buoy]
	}
	// A pose is a place and a heading.
	pose struct {
		X, Y float64 `net:"step=0.001,position"`
		Yaw  float64 `net:"step=0.0001"`
	}
	deck struct {
		pose
		Speed, Turn float64 // in a second
		On          sim.ID  `net:"rides=Decks"`
	}
	person struct {
		pose
		Deck        sim.ID `net:"rides=Decks"`
		Ferry       sim.ID `net:"rides=Ferry"`
		Shots, Hits int
	}
	crate struct {
		X, Y   float64 `net:"step=0.001,position"`
		Holder sim.ID  `net:"rides=People"`
	}
	buoy struct{ X, Y float64 }
	helm struct {
		Steer  int8
		On     uint8   `net:"hold"` // which of the decks to stand on, from 1
		Board  bool    `net:"press"`
		DX, DY float64 // from the shooter to the target
		Fire   bool    `net:"press"`
	}
	// A board puts a player on a deck, in the middle of which it then stands.
	board struct {
		Who         sim.Player
		Deck, Ferry sim.ID
		Drives      bool
	}
	sailor = gametest.Peer[harbour, helm]
)

func (p *pose) follow(from, to pose) {
	*p = to.place(from.local(*p))
}

// local returns another pose as seen from p, and place undoes that.
func (p pose) local(o pose) pose {
	sin, cos := math.Sincos(p.Yaw)
	return pose{(o.X-p.X)*cos + (o.Y-p.Y)*sin, (o.Y-p.Y)*cos - (o.X-p.X)*sin, o.Yaw - p.Yaw}
}

func (p pose) place(o pose) pose {
	sin, cos := math.Sincos(p.Yaw)
	return pose{p.X + o.X*cos - o.Y*sin, p.Y + o.X*sin + o.Y*cos, p.Yaw + o.Yaw}
}

func (p pose) distance(o pose) float64 { return math.Hypot(p.X-o.X, p.Y-o.Y) }

func (p *person) Carry(from, to *deck) { p.follow(from.pose, to.pose) }

func (d *deck) Carry(from, to *deck) { d.follow(from.pose, to.pose) }

// station is where on its deck a person stands.
var station = pose{X: 2, Y: 1}

// harbourGame returns the game with some decks, of which each but the first rides the one before.
func harbourGame(decks ...deck) sim.Game[harbour, helm] {
	return sim.Game[harbour, helm]{
		Name: "harbour", AdminCommands: []any{board{}}, Step: stepHarbour,
		Init: func(w *harbour, _ *sim.Tick[harbour, helm]) {
			var under sim.ID
			for _, d := range decks {
				d.On = under
				under = w.Decks.Add(d)
			}
			w.Ferry.Add(decks[0])
			w.Buoys.Add(buoy{0, 50})
		},
	}
}

func stepHarbour(w *harbour, t *sim.Tick[harbour, helm]) {
	for p := range t.Joined() {
		w.Crates.Add(crate{Holder: w.People.AddFor(p, person{})})
	}
	for p, in := range t.Inputs() {
		for id, me := range w.People.Owned(p) {
			if in.Fire {
				me.Shots++
				me.Hits += hits(t.Seen(p), id, in)
			}
			if in.Board {
				me.Deck = sim.ID(in.On)
			}
		}
		for _, d := range w.Decks.Owned(p) {
			d.Turn = float64(in.Steer) / 100
		}
	}
	for _, c := range t.Commands() {
		b := c.(board)
		for _, who := range w.People.Owned(b.Who) {
			who.Deck, who.Ferry = b.Deck, b.Ferry
			if d := w.deckOf(who); d != nil {
				who.pose = d.place(station)
			}
		}
		if b.Drives {
			w.Decks.SetOwner(b.Deck, b.Who)
		}
	}
	for _, table := range []*sim.Table[deck]{&w.Decks, &w.Ferry} {
		for _, d := range table.All() {
			w.move(d, d.place(pose{X: d.Speed / 60, Yaw: d.Turn / 60}))
		}
	}
	for _, c := range w.Crates.All() {
		if holder := w.People.Get(c.Holder); holder != nil {
			c.X, c.Y = holder.X, holder.Y
		}
	}
}

// move moves a deck, and all that is on it.
func (w *harbour) move(d *deck, to pose) {
	for _, who := range w.People.All() {
		if w.deckOf(who) == d {
			who.follow(d.pose, to)
		}
	}
	for _, upper := range w.Decks.All() {
		if w.Decks.Get(upper.On) == d {
			w.move(upper, to.place(d.local(upper.pose)))
		}
	}
	d.pose = to
}

func (w *harbour) deckOf(who *person) *deck {
	if d := w.Decks.Get(who.Deck); d != nil {
		return d
	}
	return w.Ferry.Get(who.Ferry)
}

// hits counts the buoys and other people at which a shot from one person ends.
func hits(w *harbour, shooter sim.ID, in helm) (n int) {
	me := w.People.Get(shooter)
	end := pose{X: me.X + in.DX, Y: me.Y + in.DY}
	for _, b := range w.Buoys.All() {
		if end.distance(pose{X: b.X, Y: b.Y}) < 0.05 {
			n++
		}
	}
	for id, other := range w.People.All() {
		if id != shooter && end.distance(other.pose) < 0.05 {
			n++
		}
	}
	return n
}

func embark(t *testing.T, m *gametest.Match[harbour, helm], commands ...board) {
	t.Helper()
	for _, c := range commands {
		if err := m.Server().Send(c); err != nil {
			t.Fatal(err)
		}
		m.Run(50*ms, nil)
	}
}

// slip returns how far from its seat a screen draws a player, and from that player its crate.
func slip(screen, who *sailor) (fromSeat, fromHolder float64) {
	w := screen.View()
	for id, p := range w.People.Owned(who.Player()) {
		fromSeat = w.deckOf(p).place(station).distance(p.pose)
		for _, c := range w.Crates.All() {
			if c.Holder == id {
				fromHolder = p.distance(pose{X: c.X, Y: c.Y})
			}
		}
	}
	return fromSeat, fromHolder
}

// A stride follows how far something moves from frame to frame.
type stride struct {
	last        *pose
	least, most float64
}

func (s *stride) add(p pose) {
	if s.last == nil {
		s.least = math.Inf(1)
	} else {
		s.least, s.most = min(s.least, s.last.distance(p)), max(s.most, s.last.distance(p))
	}
	s.last = &p
}

func TestRidersStayInPlaceOnEveryScreen(t *testing.T) {
	lift, ship, turntable := deck{Speed: 5}, deck{Speed: 5, Turn: 0.5}, deck{pose: pose{X: 4}, Turn: 1}
	for name, c := range map[string]struct {
		decks []deck
		on    board
	}{
		"lift":                   {[]deck{lift}, board{Deck: 1}},
		"turning ship":           {[]deck{ship}, board{Deck: 1}},
		"turntable on a ship":    {[]deck{ship, turntable}, board{Deck: 2}},
		"ferry that all predict": {[]deck{ship}, board{Ferry: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, func(t *testing.T, mode entrain.Mode) {
				for _, link := range []netsim.Link{clean, rough} {
					m, p := startGame(t, harbourGame(c.decks...), entrain.ServerConfig{Mode: mode}, link, link, link)
					screens := []*sailor{p[0], p[1], p[2], m.Join(link, viewer)}
					for _, rider := range p[:2] {
						c.on.Who = rider.Player()
						embark(t, m, c.on)
					}
					m.Run(2*second, nil)
					worst := 0.0
					m.Run(4*second, func() {
						for _, screen := range screens {
							for _, rider := range p[:2] {
								fromSeat, fromHolder := slip(screen, rider)
								worst = max(worst, fromSeat, fromHolder)
							}
						}
					})
					within(t, fmt.Sprint("the worst slip behind ", link), worst, 0, 0.02)
				}
			})
		})
	}
}

func TestGettingOnAndOffALiftMovesNoOneFarInAFrame(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startGame(t, harbourGame(deck{Speed: 5}), entrain.ServerConfig{Mode: mode}, clean, clean, clean)
		p[1].SetInput(helm{On: 1, Board: true})
		m.Run(2*second, nil)
		var people, lifts [3]stride
		for _, on := range []uint8{1, 0, 1, 0} {
			p[0].SetInput(helm{On: on, Board: true})
			m.Run(2*second, func() {
				p[0].SetInput(helm{On: on})
				for i, screen := range p {
					people[i].add(first(screen.View().People.Owned(p[0].Player())).pose)
					lifts[i].add(first(screen.View().Decks.All()).pose)
				}
			})
			equal(t, "its deck", first(p[2].View().People.Owned(p[0].Player())).Deck, sim.ID(on))
		}
		for i := range p {
			within(t, "a rider's longest move in a frame", people[i].most, 0.08, 0.2)
			within(t, "the lift's longest", lifts[i].most, 0.08, 0.12)
			within(t, "and its shortest", lifts[i].least, 0.05, 0.09)
		}
	})
}

// drive returns a match in which the first player steers a car to and fro, with the second in its seat.
func drive(t *testing.T, c entrain.ServerConfig) (m *gametest.Match[harbour, helm], p []*sailor, steer func()) {
	m, p = startGame(t, harbourGame(deck{Speed: 15}), c, clean, clean, clean)
	embark(t, m, board{Who: p[0].Player(), Deck: 1, Drives: true}, board{Who: p[1].Player(), Deck: 1})
	embark(t, m, board{Who: p[0].Player()})
	frames := 0
	steer = func() {
		frames++
		p[0].SetInput(helm{Steer: int8(frames/25%3*60 - 60)})
	}
	m.Run(2*second, steer)
	return m, p, steer
}

func TestAGunnerSitsInACarThatAnotherSteersAndTheCarMovesEvenly(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p, steer := drive(t, entrain.ServerConfig{Mode: mode})
		var cars [3]stride
		worst := 0.0
		m.Run(5*second, func() {
			steer()
			for i, screen := range p {
				fromSeat, _ := slip(screen, p[1])
				worst = max(worst, fromSeat)
				cars[i].add(first(screen.View().Decks.All()).pose)
			}
		})
		within(t, "the gunner's worst slip", worst, 0, 0.02)
		for _, car := range cars {
			within(t, "the car's least speed", 60*car.least, 14, 15)
			within(t, "its greatest", 60*car.most, 14.9, 16)
		}
	})
}

// fireAt has a player shoot 40 times at where its screen shows something, and returns its hits on the server.
func fireAt(m *gametest.Match[harbour, helm], p *sailor, target func(*harbour) pose, frame func()) (hits int) {
	frames := 0
	m.Run(5*second, func() {
		frame()
		frames++
		me, at := first(p.View().People.Owned(p.Player())), target(p.View())
		p.SetInput(helm{DX: at.X - me.X, DY: at.Y - me.Y, Fire: frames%5 == 0 && frames <= 200})
	})
	m.Server().Read(func(w *harbour, _ uint64) { hits = first(w.People.Owned(p.Player())).Hits })
	return hits
}

func TestAGunnersShotsHitWhatItsScreenShowsAndTheReplayAgrees(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		var file bytes.Buffer
		m, p, steer := drive(t, entrain.ServerConfig{Mode: mode, Record: &file})
		equal(t, "hits", fireAt(m, p[1], func(*harbour) pose { return pose{Y: 50} }, steer), 40)
		verify(t, m, harbourGame(deck{Speed: 15}), &file)
	})
}

func TestTwoRidersOfOneLiftCanHitEachOther(t *testing.T) {
	for _, on := range []board{{Deck: 1}, {Ferry: 1}} {
		eachMode(t, func(t *testing.T, mode entrain.Mode) {
			var file bytes.Buffer
			g := harbourGame(deck{Speed: 5})
			m, p := startGame(t, g, entrain.ServerConfig{Mode: mode, Record: &file}, clean, clean)
			for _, rider := range p {
				on.Who = rider.Player()
				embark(t, m, on)
			}
			m.Run(2*second, nil)
			other := func(w *harbour) pose { return first(w.People.Owned(p[1].Player())).pose }
			equal(t, "hits", fireAt(m, p[0], other, func() {}), 40)
			verify(t, m, g, &file)
		})
	}
}

// verify closes a match, and plays its recording back, whole and from each key frame.
func verify[W, I any](t *testing.T, m *gametest.Match[W, I], g sim.Game[W, I], file *bytes.Buffer) *replay.Replay[W] {
	t.Helper()
	if err := m.Server().Close(); err != nil {
		t.Fatal(err)
	}
	r, err := replay.Open(g, file)
	if err == nil {
		err = r.Verify()
	}
	for back := uint64(0); err == nil && back < r.Info().Last; back += 97 {
		err = r.Seek(r.Info().Last - back)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAMissingCarrierOrALoopCountsAsNone(t *testing.T) {
	type (
		link struct {
			X  float64 `net:"position"`
			On sim.ID  `net:"rides=Links"`
		}
		chain struct{ Links sim.Table[link] }
	)
	for name, carrier := range map[string]func(mine, theirs sim.ID) (ofMine, ofTheirs sim.ID){
		"missing": func(_, _ sim.ID) (sim.ID, sim.ID) { return 77, 78 },
		"itself":  func(mine, theirs sim.ID) (sim.ID, sim.ID) { return mine, theirs },
		"a loop":  func(mine, theirs sim.ID) (sim.ID, sim.ID) { return theirs, mine },
	} {
		g := sim.Game[chain, input]{Name: "chain", Step: func(w *chain, t *sim.Tick[chain, input]) {
			for p := range t.Joined() {
				mine, theirs := w.Links.AddFor(p, link{}), w.Links.AddFor(99, link{})
				w.Links.Get(mine).On, w.Links.Get(theirs).On = carrier(mine, theirs)
			}
			for _, l := range w.Links.All() {
				l.X = float64(t.Number())
			}
			t.Seen(1)
		}}
		m, p := startGame(t, g, entrain.ServerConfig{}, clean)
		m.Run(second, func() {
			within(t, name+": its own row, from its own time", first(p[0].View().Links.Owned(1)).X-p[0].Tick(), -0.01, 0.01)
			within(t, name+": the other", first(p[0].View().Links.Owned(99)).X-p[0].Tick(), -20, -8)
		})
	}
}

func TestACarrierIsSentToItsRiderFromBeyondItsSight(t *testing.T) {
	g := harbourGame(deck{Speed: 5})
	g.Sight = func(w *harbour, p sim.Player) sim.Sight {
		me := first(w.People.Owned(p))
		return sim.Sight{X: me.X, Y: me.Y, Radius: 1}
	}
	m, p := startGame(t, g, entrain.ServerConfig{}, clean)
	equal(t, "decks in sight ashore", p[0].View().Decks.Len(), 0)
	embark(t, m, board{Who: p[0].Player(), Deck: 1})
	m.Run(2*second, nil)
	before := p[0].Stats().Corrections
	m.Run(2*second, nil)
	fromSeat, _ := slip(p[0], p[0])
	within(t, "its slip", fromSeat, 0, 0.02)
	equal(t, "corrections aboard", p[0].Stats().Corrections, before)
}

func TestRidingAndAHistoryAllocateNothing(t *testing.T) {
	m, p, steer := drive(t, entrain.ServerConfig{})
	embark(t, m, board{Who: p[2].Player(), Deck: 1})
	m.Join(clean, entrain.ClientConfig{History: second})
	m.Run(40*second, steer)
	if n := testing.AllocsPerRun(10, func() { m.Run(second/2, steer) }); n > 0 {
		t.Errorf("half a second allocates %v times", n)
	}
}
