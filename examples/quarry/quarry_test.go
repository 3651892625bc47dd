package quarry

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/physics/physics3d"
	"github.com/entrain/entrain/replay"
	"github.com/entrain/entrain/sim"
)

type (
	cell   = physics3d.Cell
	client = gametest.Peer[World, Input]
)

var link = netsim.Link{RTT: 150 * time.Millisecond}

// floor is the height that soldiers stand at, in a match of onAPlain.
const floor = 4 + physics3d.Skin

// A place command puts a soldier somewhere.
type place struct {
	Who sim.Player
	At  vec
}

// onAPlain is the game with flat land, a lift at (100, 100) and a red truck at (44, 104).
func onAPlain() sim.Game[World, Input] {
	g := Game
	g.AdminCommands = []any{place{}}
	g.Init = func(w *World, t *tick) {
		start(w, t)
		eachCell(cell{Y: 1}, cell{X: Width - 1, Y: Height - 1, Z: Width - 1}, func(c cell) { *w.block(c) = Air })
		eachCell(cell{Y: 1}, cell{X: Width - 1, Y: 3, Z: Width - 1}, func(c cell) { *w.block(c) = Stone })
		w.Lifts.Clear()
		w.addLift(vec{X: 100, Y: 4, Z: 100}, 8)
		w.Trucks.Clear()
		w.parkTruck(Red)
	}
	g.Step = func(w *World, t *tick) {
		step(w, t)
		for _, c := range t.Commands() {
			for id, s := range w.Soldiers.Owned(c.(place).Who) {
				s.Body.Pos = c.(place).At
				w.Soldiers.Teleport(id)
			}
		}
	}
	return g
}

type match struct {
	*gametest.Match[World, Input]
	t *testing.T
}

func newMatch(t *testing.T) match {
	t.Parallel()
	return match{gametest.NewMatch(t, onAPlain(), entrain.ServerConfig{}), t}
}

func (m match) join(team Team, x, z float64) *client {
	return m.put(m.JoinTeam(int(team), link, entrain.ClientConfig{}), x, z)
}

func (m match) put(c *client, x, z float64) *client {
	m.Run(2*time.Second, nil)
	if err := m.Server().Send(place{c.Player(), vec{X: x, Y: floor, Z: z}}); err != nil {
		m.t.Fatal(err)
	}
	m.Run(time.Second, nil)
	return c
}

// tap gives an input for a tick or two, and then only its angles for a time.
func (m match) tap(c *client, in Input, then time.Duration) {
	c.SetInput(in)
	m.Run(2*time.Second/TickRate, nil)
	c.SetInput(Input{Yaw: in.Yaw, Pitch: in.Pitch})
	m.Run(then, nil)
}

func soldier(c *client) Soldier { return *c.View().Soldier(c.Player()) }

func totals(c *client) Totals { return owned(&c.View().Players, c.Player()).Totals }

// aimAt aims at a height on another's soldier, as c's screen draws the two.
func aimAt(c, other *client, height float64) Input {
	to := c.View().Soldier(other.Player()).Body.Pos.Add(vec{Y: height}).Sub(c.View().Soldier(c.Player()).Eye())
	return Input{Yaw: math.Atan2(-to.X, -to.Z), Pitch: math.Atan2(to.Y, math.Hypot(to.X, to.Z)), Lag: math.Ceil(c.Tick()) - c.Tick(), Fire: true}
}

func TestChunksStreamByNearness(t *testing.T) {
	m := newMatch(t)
	c := m.join(Red, 20, 20)
	west, east := cell{X: 20, Y: 3, Z: 20}, cell{X: 170, Y: 3, Z: 170}
	if w := c.View(); chunks < 2000 || w.Chunks.Len() > chunks/4 || !w.Solid(west) || w.Solid(east) {
		t.Errorf("in the west it has %d of %d chunks", w.Chunks.Len(), chunks)
	}
	if w := m.put(c, 170, 170).View(); w.Solid(west) || !w.Solid(east) {
		t.Error("the chunks did not follow it east")
	}
}

func TestASoldierRunsAndJumps(t *testing.T) {
	m := newMatch(t)
	c, top := m.join(Red, 20, 50), 0.0
	c.SetInput(Input{Forward: 1, Jump: true})
	m.Run(2*time.Second, func() { top = max(top, soldier(c).Body.Pos.Y-floor) })
	if at := soldier(c).Body.Pos; at.Dist(vec{X: 20, Y: floor, Z: 36}) > 0.3 || top < 2.05 || top > 2.5 {
		t.Errorf("it ran to %v, and jumped %v high", at, top)
	}
}

func TestDiggingAndBuildingShowAtOnceAndReachOthers(t *testing.T) {
	m := newMatch(t)
	c, other := m.join(Red, 20.5, 50.5), m.join(Blue, 30, 50)
	hole, brick := cell{X: 20, Y: 3, Z: 48}, cell{X: 20, Y: 4, Z: 52}
	down := -math.Atan2(EyeHeight, 2)
	m.tap(c, Input{Pitch: down, Dig: true}, 0)
	if c.View().Solid(hole) || !other.View().Solid(hole) {
		t.Error("a dig is to show for its player at once, and for others later")
	}
	m.Run(time.Second/2, nil)
	m.tap(c, Input{Yaw: math.Pi, Pitch: down, Build: true}, time.Second/2)
	m.tap(c, Input{Pitch: -1.5, Build: true}, time.Second/2) // in its own place
	w := other.View()
	if w.Solid(hole) || *w.block(brick) != RedBrick || w.Solid(cell{X: 20, Y: 4, Z: 50}) || totals(c).Dug != 1 {
		t.Errorf("the other sees %v in the hole and %v for the brick, and the totals are %+v", *w.block(hole), *w.block(brick), totals(c))
	}
}

func TestShotsHitARunnerAsItIsDrawn(t *testing.T) {
	for name, c := range map[string]struct {
		team   Team
		height float64
		health int
	}{"trunk": {Blue, 0.7, 75}, "head": {Blue, EyeHeight, 30}, "over the head": {Blue, 2, 100}, "a friend": {Red, 0.7, 100}} {
		t.Run(name, func(t *testing.T) {
			m := newMatch(t)
			shooter, runner := m.join(Red, 20, 50), m.join(c.team, 50, 60)
			runner.SetInput(Input{Forward: 1})
			m.Run(time.Second, nil)
			m.tap(shooter, aimAt(shooter, runner, c.height), time.Second/2)
			if got := soldier(runner).Health; got != c.health {
				t.Errorf("its health is %d, want %d", got, c.health)
			}
		})
	}
}

func TestAKillCountsAndItsVictimComesBackAtItsBase(t *testing.T) {
	m := newMatch(t)
	shooter, victim := m.join(Red, 20, 50), m.join(Blue, 40, 50)
	var kills []entrain.Event
	shooter.SetInput(aimAt(shooter, victim, EyeHeight))
	m.Run(time.Second, func() {
		for e := range victim.Events() {
			if _, ok := e.Value.(Killed); ok {
				kills = append(kills, e)
			}
		}
	})
	if len(kills) != 1 || kills[0].Cause != shooter.Player() || kills[0].Value != (Killed{Victim: victim.Player(), Headshot: true}) {
		t.Fatalf("the kills are %+v", kills)
	}
	if totals(shooter) != (Totals{Kills: 1, Headshots: 1}) || totals(victim) != (Totals{Deaths: 1}) || victim.View().Round.Score != [3]int{Red: 1} {
		t.Errorf("the totals are %+v and %+v, in %+v", totals(shooter), totals(victim), victim.View().Round)
	}
	m.Run(4*time.Second, nil)
	if s := soldier(victim); s.Health != MaxHealth || math.Abs(s.Body.Pos.X-148) > 5 {
		t.Errorf("it came back as %+v", s)
	}
}

func TestTwoSoldiersCanKillEachOther(t *testing.T) {
	m := newMatch(t)
	a, b := m.join(Red, 20, 50), m.join(Blue, 40, 50)
	a.SetInput(aimAt(a, b, EyeHeight))
	b.SetInput(aimAt(b, a, EyeHeight))
	m.Run(time.Second, nil)
	if want := (Totals{Kills: 1, Headshots: 1, Deaths: 1}); totals(a) != want || totals(b) != want {
		t.Errorf("the totals are %+v and %+v", totals(a), totals(b))
	}
}

func TestNoInputEndsTheMatch(t *testing.T) {
	m := newMatch(t)
	c := m.join(Red, 20, 50)
	for _, v := range []float64{1e300, -math.MaxFloat64, math.Inf(1), math.NaN()} {
		m.tap(c, Input{Forward: v, Right: 1, Yaw: v, Pitch: v, Lag: v, Fire: true, Throw: true}, time.Second/2)
	}
	if s := soldier(c); m.Err() != nil || !(s.Body.Pos.Dist(vec{X: 20, Y: floor, Z: 50}) < 2) {
		t.Errorf("the match has %v, and the soldier is %+v", m.Err(), s)
	}
}

func TestAGunnerPredictsNoneOfItsDriversWeapons(t *testing.T) {
	m := newMatch(t)
	driver, gunner := m.join(Red, 44, 102), m.join(Red, 44, 106)
	m.tap(driver, Input{Throw: true}, time.Second/4)
	m.tap(driver, Input{Use: true}, time.Second/4)
	m.tap(gunner, Input{Use: true}, 0)
	m.Run(time.Second, func() {
		for z := range int32(20) {
			if c := (cell{X: 44, Y: 3, Z: 80 + z}); !gunner.View().Solid(c) {
				t.Fatalf("there is a hole at %v before the blast", c)
			}
		}
	})
	// The truck is still the driver's while it rolls on.
	driver.SetInput(Input{Forward: 1})
	m.Run(2*time.Second, nil)
	driver.SetInput(Input{Use: true, Fire: true})
	m.Run(3*time.Second, nil)
	if a, b := soldier(driver).Seat, soldier(gunner).Seat; a != OnFoot || b != Gunner {
		t.Errorf("the seats are %v and %v", a, b)
	}
}

func TestAGrenadeBouncesAndBlastsAHole(t *testing.T) {
	m := newMatch(t)
	c, bounces, falling, last := m.join(Red, 20, 80), 0, false, vec{}
	m.tap(c, Input{Throw: true}, 0)
	m.Run(3*time.Second, func() {
		for _, g := range c.View().Grenades.All() {
			if falling && g.Pos.Y > last.Y+0.01 {
				bounces++
			}
			falling, last = g.Pos.Y < last.Y, g.Pos
		}
	})
	under := cellAt(last.Sub(vec{Y: 2}))
	if w := c.View(); bounces < 2 || last.Z > 70 || w.Solid(under) || !w.Solid(cell{X: under.X + 4, Y: 3, Z: under.Z}) || w.Grenades.Len() != 0 {
		t.Errorf("it bounced %d times to %v, and left %v under it", bounces, last, *w.block(under))
	}
	m.Run(3*time.Second, nil)
	m.tap(c, Input{Pitch: -1.55, Throw: true}, 3*time.Second)
	if totals(c) != (Totals{Deaths: 1}) {
		t.Errorf("after one at its own feet, its totals are %+v", totals(c))
	}
}

func TestALiftCarriesItsRider(t *testing.T) {
	m := newMatch(t)
	c, top := m.join(Red, 100, 100), 0.0
	m.Run(16*time.Second, func() { top = max(top, soldier(c).Body.Pos.Y) })
	if math.Abs(top-floor-8) > 0.1 {
		t.Errorf("it rose to %v", top)
	}
}

func TestAGunnerHitsFromATruckThatAnotherDrives(t *testing.T) {
	m := newMatch(t)
	driver, gunner, third, enemy := m.join(Red, 44, 102), m.join(Red, 44, 106), m.join(Red, 42, 104), m.join(Blue, 70, 130)
	for _, c := range []*client{driver, gunner, third} {
		m.tap(c, Input{Use: true}, time.Second)
	}
	if a, b, c := soldier(driver).Seat, soldier(gunner).Seat, soldier(third).Seat; a != Driver || b != Gunner || c != OnFoot {
		t.Fatalf("the seats are %v, %v and %v", a, b, c)
	}
	driver.SetInput(Input{Forward: 1, Right: 0.125})
	m.Run(2*time.Second, nil)
	m.tap(gunner, aimAt(gunner, enemy, EyeHeight), time.Second/2)
	if at, health := soldier(gunner).Body.Pos, soldier(enemy).Health; at.X < 60 || health != 30 {
		t.Errorf("the gunner is at %v, and its target has %d health", at, health)
	}
	_ = driver.Close()
	m.Run(3*time.Second, nil)
	if id := soldier(gunner).Truck; gunner.View().Trucks.Owner(id) != 0 || gunner.View().Trucks.Get(id).Speed != 0 {
		t.Errorf("without its driver the truck is %+v", gunner.View().Trucks.Get(id))
	}
}

func TestBotsPlayThroughTheMapsWhileARoomMovesAndTotalsAreKept(t *testing.T) {
	t.Parallel()
	h := gametest.NewHost(t, Game, func(string) entrain.ServerConfig { return entrain.ServerConfig{Setup: Setup{Seconds: 25}.Bytes()} })
	h.SetProfile("ada", Totals{Dug: 1000})
	m := h.Room("main")
	players := []*client{m.Join(link, entrain.ClientConfig{Ticket: "ada"})}
	for range 5 {
		players = append(players, m.Join(link, entrain.ClientConfig{}))
	}
	var seen []string
	fights := 0
	play := func() {
		for _, c := range players {
			c.SetInput(Bot(c.View(), c.Player()))
		}
		if w := players[0].View(); w.Round.Over && (len(seen) == 0 || seen[len(seen)-1] != w.Map.Name) {
			seen, fights = append(seen, w.Map.Name), fights+min(1, w.Round.Score[Red]+w.Round.Score[Blue])
		}
	}
	h.Run(40*time.Second, play)
	h.Move("main")
	h.Run(55*time.Second, play)
	if got := strings.Join(seen, ", "); got != "Old Pit, Red Mesa, Frost Hollow" || fights != 3 {
		t.Errorf("the rounds were on %s, and %d had kills", got, fights)
	}
	if kept := h.Profile("ada").(Totals); kept.Dug < 1000 || kept.Kills+kept.Deaths == 0 {
		t.Errorf("the profile is %+v", kept)
	}
}

func TestAMatchReplays(t *testing.T) {
	t.Parallel()
	var file bytes.Buffer
	m := gametest.NewMatch(t, Game, entrain.ServerConfig{Record: &file, Setup: Setup{Seconds: 12}.Bytes()})
	players := []*client{m.Join(link, entrain.ClientConfig{}), m.Join(link, entrain.ClientConfig{})}
	m.Run(20*time.Second, func() {
		for _, c := range players {
			c.SetInput(Bot(c.View(), c.Player()))
		}
	})
	if err := m.Server().Close(); err != nil {
		t.Fatal(err)
	}
	r, err := replay.Open(Game, bytes.NewReader(file.Bytes()))
	if err == nil {
		err = r.Verify()
	}
	if err != nil {
		t.Error(err)
	}
}

func TestTheRulesAreDeterministic(t *testing.T) {
	gametest.CheckDeterminism(t, Game, gametest.CheckConfig{Ticks: 150})
}

func TestABadSetupIsNamed(t *testing.T) {
	for _, setup := range []string{"3 60", "0 0", "pit", "1"} {
		if _, err := entrain.NewServer(Game, entrain.ServerConfig{Setup: []byte(setup)}); err == nil || !strings.Contains(err.Error(), setup) {
			t.Errorf("%q gives %v", setup, err)
		}
	}
}
