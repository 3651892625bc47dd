package scenarios

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// The crier game makes as many numbered events as it is ordered to. A player who fires
// emits one of its own, and its client also guesses one that never happens.
type (
	crierWorld struct {
		Ticks              int
		Announced, Emitted int
		Order              order
		Over               bool
	}
	order struct {
		Announce, Emit int // in each tick
		Ticks, Bytes   int
		To             sim.Player // of announcements, or 0 for everyone
		End            bool
	}
	notice struct {
		N    int
		To   sim.Player
		Text string `net:"max=60000"`
	}
	ember struct {
		N    int
		Text string `net:"max=1000"`
	}
	misfire struct{}

	crierMatch = gametest.Match[crierWorld, input]
	crierPeer  = gametest.Peer[crierWorld, input]
)

func (n *notice) VisibleTo(_ *crierWorld, p sim.Player) bool { return n.To == 0 || n.To == p }

var crier = sim.Game[crierWorld, input]{
	Name: "crier", AdminCommands: []any{order{}}, Events: []any{notice{}, ember{}, shot{}, misfire{}}, Step: cry,
}

func cry(w *crierWorld, t *sim.Tick[crierWorld, input]) {
	for p, in := range t.Inputs() {
		if in.Fire {
			t.Emit(p, shot{})
		}
		if in.Fire && t.Partial() {
			t.Emit(p, misfire{})
		}
	}
	if t.Partial() {
		return
	}
	w.Ticks++
	for _, c := range t.Commands() {
		w.Order = c.(order)
	}
	o := w.Order
	text := strings.Repeat("x", o.Bytes)
	for range o.Announce {
		t.Announce(0, notice{w.Announced, o.To, text})
		w.Announced++
	}
	for range o.Emit {
		t.Emit(0, ember{w.Emitted, text})
		w.Emitted++
	}
	w.Order.Ticks--
	if w.Order.Ticks <= 0 {
		w.Order = order{}
	}
	if o.End {
		w.Over = true
		t.End()
	}
}

// A hearer counts what a client of crier is shown.
type hearer struct {
	*crierPeer
	notices, embers, shots, misfires int
	retractedShots, retractedMisfire int
	disordered                       bool
}

type crierRig struct {
	*crierMatch
	t       *testing.T
	hearers []*hearer
}

func startCrier(t *testing.T, c entrain.ServerConfig, links ...netsim.Link) (*crierRig, []*hearer) {
	t.Helper()
	c.InsecureRevealState = c.Mode >= entrain.Lockstep
	m, peers := startGame(t, crier, c, links...)
	r := &crierRig{crierMatch: m, t: t}
	for _, p := range peers {
		r.hearers = append(r.hearers, &hearer{crierPeer: p})
	}
	return r, r.hearers
}

func (r *crierRig) order(o order) {
	r.t.Helper()
	if err := r.Server().Send(o); err != nil {
		r.t.Fatal(err)
	}
}

func (r *crierRig) run(d time.Duration) {
	r.t.Helper()
	r.Run(d, func() {
		for _, h := range r.hearers {
			h.listen()
		}
	})
}

func (h *hearer) listen() {
	for e := range h.Events() {
		switch v := e.Value.(type) {
		case notice:
			h.disordered = h.disordered || v.N != h.notices
			h.notices++
		case ember:
			h.embers++
		case shot:
			h.shots++
		case misfire:
			h.misfires++
		}
	}
	for e := range h.Retracted() {
		if e.Value == (misfire{}) {
			h.retractedMisfire++
		} else {
			h.retractedShots++
		}
	}
}

func (h *hearer) wantNotices(t *testing.T, n int) {
	t.Helper()
	equal(t, "the count of announcements", h.notices, n)
	equal(t, "a gap or a wrong order", h.disordered, false)
}

func (h *hearer) wantEnding(t *testing.T, code error, reason string) {
	t.Helper()
	wantError(t, h.Err(), code)
	if got := entrain.Reason(h.Err()); !strings.HasSuffix(got, reason) {
		t.Errorf("the reason is %q, want it to end in %q", got, reason)
	}
}

const (
	endedWhole  = "the match has ended"
	endedUnseen = "its last state and events did not arrive in time"
	fellBehind  = "announcements that the server no longer keeps"
)

// cut starts an outage, which breaks the connection or only silences it.
func (h *hearer) cut(broken bool) {
	if broken {
		h.Disconnect()
	}
	h.SetLink(outage)
}

func eachCut(t *testing.T, f func(t *testing.T, mode entrain.Mode, broken bool)) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		t.Run("broken", func(t *testing.T) { f(t, mode, true) })
		t.Run("silent", func(t *testing.T) { f(t, mode, false) })
	})
}

func TestAPlayerWhoIsAwayAtTheEndComesBackToTheResult(t *testing.T) {
	eachCut(t, func(t *testing.T, mode entrain.Mode, broken bool) {
		for _, away := range []time.Duration{2 * second, 6 * second} {
			m, p := startCrier(t, entrain.ServerConfig{Mode: mode}, clean, clean)
			p[0].cut(broken)
			m.run(500 * ms)
			m.order(order{Announce: 1, End: true})
			m.run(away - 500*ms)
			p[1].wantEnding(t, entrain.ErrEnded, endedWhole)
			p[0].SetLink(clean)
			m.run(3 * second)
			for _, h := range p {
				h.wantNotices(t, 1)
				equal(t, "the last state is shown", h.View().Over, true)
				h.wantEnding(t, entrain.ErrEnded, endedWhole)
			}
			wantError(t, m.Err(), entrain.ErrEnded)
		}
	})
}

func TestAPlayerWhoMissesTheResultIsToldSo(t *testing.T) {
	eachCut(t, func(t *testing.T, mode entrain.Mode, broken bool) {
		for _, away := range []time.Duration{10700 * ms, 13 * second} {
			m, p := startCrier(t, entrain.ServerConfig{Mode: mode}, clean)
			p[0].cut(broken)
			m.run(100 * ms)
			m.order(order{Announce: 1, End: true})
			m.run(away)
			p[0].SetLink(clean)
			m.run(8 * second)
			p[0].wantEnding(t, entrain.ErrEnded, endedUnseen)
			wantError(t, m.Err(), entrain.ErrEnded)
		}
	})
}

func TestAnEndedMatchWaitsOnlyForSeatsThatAreStillHeld(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startCrier(t, entrain.ServerConfig{Mode: mode, Grace: 4 * second}, clean, clean, clean, clean)
		p[0].cut(true)
		m.run(second)
		_ = p[1].Close()
		m.Server().Kick(p[2].Player(), "")
		m.order(order{End: true})
		m.run(2 * second)
		equal(t, "the server's error within Grace", m.Err(), nil)
		m.run(2 * second)
		wantError(t, m.Err(), entrain.ErrEnded)
	})
}

func TestEveryAnnouncementOfABurstComesInOrder(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		const n = 100_000
		m, p := startCrier(t, entrain.ServerConfig{Mode: mode}, clean, rough)
		p[1].cut(true)
		m.order(order{Announce: n})
		m.run(20 * second)
		p[0].wantNotices(t, n)
		p[1].SetLink(rough)
		m.run(20 * second)
		p[1].wantNotices(t, n)
		wantStatus(t, p[1].crierPeer, entrain.Playing)
	})
}

func TestAnnouncementsAreKeptForASlowClientThatStaysConnected(t *testing.T) {
	m, p := startCrier(t, entrain.ServerConfig{Bandwidth: 8000, Grace: second}, clean)
	m.order(order{Announce: 30_000})
	m.run(150 * second)
	p[0].wantNotices(t, 30_000)
}

// flood is more than a match keeps.
var flood = order{Announce: 50, Ticks: 30, Bytes: 50_000}

func TestAClientThatLacksAnAnnouncementThatIsGoneIsToldSoAndKeepsItsSeat(t *testing.T) {
	inModes(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startCrier(t, entrain.ServerConfig{Mode: mode}, clean, clean)
		p[0].cut(mode == entrain.Lockstep)
		p[1].cut(true)
		o := flood
		o.To = p[0].Player()
		m.order(o)
		m.run(2 * second)
		p[0].SetLink(clean)
		p[1].SetLink(clean)
		m.run(20 * second)
		p[0].wantEnding(t, entrain.ErrConnection, fellBehind)
		equal(t, "a gap or a wrong order", p[0].disordered, false)
		wantStatus(t, p[1].crierPeer, entrain.Playing) // none was meant for it

		back := m.Join(clean, entrain.ClientConfig{Resume: p[0].Resume()})
		m.run(2 * second)
		wantStatus(t, back, entrain.Playing)
		equal(t, "the player", back.Player(), p[0].Player())
	}, entrain.Predicted, entrain.Lockstep)
}

func TestEmittedEventsAreBoundOnlyByBandwidthAndTheLink(t *testing.T) {
	for _, o := range []order{{Emit: 100, Ticks: 180}, {Emit: 500, Ticks: 120}, {Emit: 10_000, Ticks: 1}, {Emit: 1000, Ticks: 1, Bytes: 500}} {
		t.Run(fmt.Sprintf("%d in each of %d ticks", o.Emit, o.Ticks), func(t *testing.T) {
			m, p := startCrier(t, entrain.ServerConfig{}, clean, rough)
			m.order(o)
			m.run(5 * second)
			equal(t, "events on a clean link", p[0].embers, o.Emit*o.Ticks)
			equal(t, "events on a rough link", p[1].embers, o.Emit*o.Ticks)
		})
	}
}

func TestStateAndAnnouncementsFlowWhileEmittedEventsFillANarrowBandwidth(t *testing.T) {
	for _, bandwidth := range []int{2000, 20_000} {
		m, p := startCrier(t, entrain.ServerConfig{Bandwidth: bandwidth}, clean)
		before := p[0].Stats()
		m.order(order{Emit: 100, Ticks: 600})
		m.run(4 * second)
		after := p[0].Stats()
		within(t, "bytes a second", int(after.BytesIn-before.BytesIn)/4, bandwidth*8/10, bandwidth*21/20)
		within(t, "snapshots a second", (after.Snapshots-before.Snapshots)/4, 18, 20)
		within(t, "events a second", p[0].embers/4, bandwidth/30, bandwidth/8)
		m.Server().Read(func(w *crierWorld, _ uint64) { within(t, "ticks behind", w.Ticks-p[0].View().Ticks, 0, 15) })

		m.order(order{Emit: 100, Announce: 1, Ticks: 20})
		m.run(second)
		p[0].wantNotices(t, 20)
	}
}

func TestOnlyWrongGuessesAreRetractedUnderALoadOfEvents(t *testing.T) {
	for _, bandwidth := range []int{0, 4000} {
		m, p := startCrier(t, entrain.ServerConfig{Bandwidth: bandwidth}, clean)
		m.order(order{Emit: 100, Ticks: 600})
		m.run(second)
		for range 20 {
			p[0].SetInput(input{Fire: true})
			m.run(50 * ms)
			p[0].SetInput(input{})
			m.run(50 * ms)
		}
		m.run(500 * ms)
		equal(t, "wrong guesses", p[0].misfires, 20)
		equal(t, "wrong guesses retracted", p[0].retractedMisfire, 20)
		equal(t, "right guesses", p[0].shots, 20)
		equal(t, "right guesses retracted", p[0].retractedShots, 0)
	}
}
