package scenarios

import (
	"errors"
	"iter"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

const (
	ms     = time.Millisecond
	second = time.Second
)

var (
	clean  = netsim.Link{RTT: 100 * ms}
	rough  = netsim.Link{RTT: 100 * ms, Jitter: 10 * ms, Loss: 0.05}
	outage = netsim.Link{RTT: 100 * ms, Loss: 1}
	player = entrain.ClientConfig{}
	viewer = entrain.ClientConfig{Spectator: true}
)

func eachMode(t *testing.T, f func(*testing.T, entrain.Mode)) {
	inModes(t, f, entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback)
}

func eachStateMode(t *testing.T, f func(*testing.T, entrain.Mode)) {
	inModes(t, f, entrain.Predicted, entrain.Delayed)
}

func eachInputMode(t *testing.T, f func(*testing.T, entrain.Mode)) {
	inModes(t, f, entrain.Lockstep, entrain.Rollback)
}

func inModes(t *testing.T, f func(*testing.T, entrain.Mode), modes ...entrain.Mode) {
	for _, mode := range modes {
		t.Run(mode.String(), func(t *testing.T) { f(t, mode) })
	}
}

// The walkers game has a row for each player, which counts what the rules were given.
type (
	world struct {
		Walkers sim.Table[walker]
		Draws   uint64
		Joins   int
		Leaves  int
	}
	walker struct {
		X       int32   `net:"smooth"`
		Aim     float32 `net:"step=0.01"`
		Shots   int
		Said    int
		Garbled bool // a Say came out of order
		Away    bool
	}
	input struct {
		DX   int8    `net:"min=-1,max=1"`
		Aim  float32 `net:"step=0.01,min=-10,max=10,hold"`
		Fire bool    `net:"press"`
	}
	say struct {
		N    int
		Text string `net:"max=5000"`
	}
	finish struct{}
	shot   struct{ N int }
	heard  struct{ N int }

	tick  = sim.Tick[world, input]
	match = gametest.Match[world, input]
	peer  = gametest.Peer[world, input]
)

var walkers = sim.Game[world, input]{
	Name: "walkers", Commands: []any{say{}}, AdminCommands: []any{finish{}}, Events: []any{shot{}, heard{}}, Step: walk,
}

func walk(w *world, t *tick) {
	if !t.Partial() {
		w.Draws += t.Rand().Uint64() % 3
	}
	for p := range t.Joined() {
		w.Walkers.AddFor(p, walker{})
		w.Joins++
	}
	for p := range t.Left() {
		w.Walkers.RemoveOwned(p)
		w.Leaves++
	}
	for p, in := range t.Inputs() {
		for _, me := range w.Walkers.Owned(p) {
			me.X, me.Aim, me.Away = me.X+int32(in.DX), in.Aim, !t.Connected(p)
			if in.Fire {
				me.Shots++
				t.Emit(p, shot{me.Shots})
			}
		}
	}
	for p, c := range t.Commands() {
		if c == (finish{}) {
			t.End()
		}
		for _, me := range w.Walkers.Owned(p) {
			me.Garbled, me.Said = me.Garbled || c.(say).N != me.Said, me.Said+1
			t.Announce(p, heard{c.(say).N})
		}
	}
}

// start returns a match of walkers in which a player behind each link is playing.
func start(t *testing.T, c entrain.ServerConfig, links ...netsim.Link) (*match, []*peer) {
	t.Helper()
	return startGame(t, walkers, c, links...)
}

func startGame[W, I any](t *testing.T, g sim.Game[W, I], c entrain.ServerConfig, links ...netsim.Link) (*gametest.Match[W, I], []*gametest.Peer[W, I]) {
	t.Helper()
	m := gametest.NewMatch(t, g, c)
	var peers []*gametest.Peer[W, I]
	for _, l := range links {
		peers = append(peers, m.Join(l, player))
	}
	m.Run(3*second, nil)
	for _, p := range peers {
		wantStatus(t, p, entrain.Playing)
	}
	return m, peers
}

func wantStatus[W, I any](t *testing.T, p *gametest.Peer[W, I], want entrain.Status) {
	t.Helper()
	if p.Status() != want {
		t.Fatalf("status is %v (error %v), want %v", p.Status(), p.Err(), want)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("error is %v, want %v", got, want)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func within[T int | int32 | uint64 | float64 | time.Duration](t *testing.T, what string, got, lo, hi T) {
	t.Helper()
	if got < lo || got > hi {
		t.Errorf("%s is %v, want %v to %v", what, got, lo, hi)
	}
}

// first returns a copy of the first row of a sequence, or the zero value.
func first[T any](rows iter.Seq2[sim.ID, *T]) (row T) {
	for _, r := range rows {
		return *r
	}
	return row
}

func count[T any](seq iter.Seq[T]) (n int) {
	for range seq {
		n++
	}
	return n
}

// truth returns a player's walker as the server has it.
func truth(m *match, p *peer) (w walker) {
	m.Server().Read(func(world *world, _ uint64) { w = first(world.Walkers.Owned(p.Player())) })
	return w
}

// seen returns a player's walker as another draws it.
func seen(by, p *peer) walker { return first(by.View().Walkers.Owned(p.Player())) }

func statsOf[W, I any](m *gametest.Match[W, I], p *gametest.Peer[W, I]) entrain.PlayerStats {
	for _, s := range m.Server().Stats().Players {
		if s.Player == p.Player() {
			return s
		}
	}
	return entrain.PlayerStats{}
}

// answersWithin checks that a player's input works again within a time.
func answersWithin(t *testing.T, m *match, p *peer, d time.Duration) {
	t.Helper()
	aim := truth(m, p).Aim + 1
	p.SetInput(input{Aim: aim})
	m.Run(d, nil)
	equal(t, "aim on the server", truth(m, p).Aim, aim)
	equal(t, "aim in the view", seen(p, p).Aim, aim)
	wantStatus(t, p, entrain.Playing)
}

func inside[W, I any](p *gametest.Peer[W, I]) *session.Client {
	return (*driver.Client)(p.Client).Session()
}

// A tap sits on a client's connection.
type tap struct {
	transport.Conn
	// up, if set, is given each packet in place of the connection.
	up   func(c transport.Conn, now time.Time, packet []byte)
	down func(packet []byte)
}

func (c *tap) Send(now time.Time, packets [][]byte) error {
	if c.up == nil {
		return c.Conn.Send(now, packets)
	}
	for _, p := range packets {
		c.up(c.Conn, now, p)
	}
	return nil
}

func (c *tap) Receive(now time.Time, into []transport.Packet) (int, error) {
	n, err := c.Conn.Receive(now, into)
	for i := 0; c.down != nil && i < n; i++ {
		c.down(into[i].Data)
	}
	return n, err
}

type dialFunc func(hello []byte) transport.Conn

func (f dialFunc) Dial(hello []byte) transport.Conn { return f(hello) }

// attach puts a tap on a peer's connection and all its later ones.
func attach[W, I any](p *gametest.Peer[W, I], model tap) {
	c := inside(p)
	wrap := func(conn transport.Conn) transport.Conn { return &tap{conn, model.up, model.down} }
	dialer := c.Dialer()
	c.Link.Conn, c.Hooks.Dialer = wrap(c.Link.Conn), dialFunc(func(hello []byte) transport.Conn { return wrap(dialer.Dial(hello)) })
}

// A loop drives a server and clients by hand, for tests that choose the times.
type loop[W, I any] struct {
	server *entrain.Server[W, I]
	now    time.Time
	frames []func(time.Time) error
}

func newLoop[W, I any](t *testing.T, g sim.Game[W, I], c entrain.ServerConfig) *loop[W, I] {
	t.Helper()
	s, err := entrain.NewServer(g, c)
	if err != nil {
		t.Fatal(err)
	}
	return &loop[W, I]{server: s, now: time.Unix(0, 0)}
}

// joinLoop adds a client, which may be of another game.
func joinLoop[W, I, CW, CI any](t *testing.T, l *loop[W, I], g sim.Game[CW, CI], d transport.Dialer) *entrain.Client[CW, CI] {
	t.Helper()
	c, err := entrain.NewClient(g, d, player)
	if err != nil {
		t.Fatal(err)
	}
	l.frames = append(l.frames, c.Update)
	return c
}

func (l *loop[W, I]) run(d, step time.Duration) {
	for end := l.now.Add(d); !l.now.Add(step).After(end); {
		l.now = l.now.Add(step)
		_ = l.server.Update(l.now)
		for _, update := range l.frames {
			_ = update(l.now)
		}
	}
}

// mostBacklog returns the most unacknowledged reliable bytes that the server holds for a peer.
func mostBacklog[W, I any](m *gametest.Match[W, I]) (most int) {
	(*driver.Server)(m.Server()).Inspect(func(m *session.Match) {
		for p := range m.Peers() {
			most = max(most, p.Backlog())
		}
	})
	return most
}

// newest returns the newest state that a client knows for certain, and its tick.
func newest[W, I any](p *gametest.Peer[W, I]) (*W, uint64) {
	w, tick := inside(p).Certain()
	return schema.As[W](w), tick
}
