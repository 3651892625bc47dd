package session_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// A hall is a match of the counting game, which admits by ticket.
type hall struct {
	*gametest.Match[tally, input]
	t *testing.T
}

func newHall(t *testing.T, seats int, saved *bytes.Buffer) hall {
	c := entrain.ServerConfig{MaxPlayers: seats, Admit: admitByTicket, Grace: 5 * time.Second}
	if saved != nil {
		c.Restore = saved
	}
	return hall{gametest.NewMatch(t, counting, c), t}
}

func (h hall) settle() { h.Run(300*time.Millisecond, nil) }

func (h hall) enter(c entrain.ClientConfig) *gametest.Peer[tally, input] {
	defer h.settle()
	return h.Join(netsim.Link{}, c)
}

// drop cuts a player off, and keeps its client from dialling again.
func (h hall) drop(p *gametest.Peer[tally, input]) {
	p.Disconnect()
	p.Freeze(time.Hour)
	h.settle()
}

func (h hall) addBot(name string) sim.Player {
	p, err := h.Server().AddBot(sim.Identity{Name: name}, func(*tally, sim.Player) input { return input{} })
	if err != nil {
		h.t.Fatal(err)
	}
	return p
}

func (h hall) mustCount(connected, held, bots int) {
	h.t.Helper()
	want := session.Headcount{MaxPlayers: h.Server().Stats().MaxPlayers, Connected: connected, Held: held, Bots: bots}
	if got := (*driver.Server)(h.Server()).Headcount(); got != want {
		h.t.Errorf("the headcount is %+v, want %+v", got, want)
	}
}

func player(seat, generation int) sim.Player { return sim.Player(core.NewPlayer(seat, generation)) }

func TestTheLowestFreeSeatIsGivenOut(t *testing.T) {
	h := newHall(t, 201, nil)
	for i := range 200 {
		h.addBot(fmt.Sprint(i))
	}
	h.settle()
	for _, seat := range []int{200, 65, 3, 64, 129, 3} {
		h.Server().Kick(player(seat, 0), "")
	}
	h.settle()
	h.mustCount(0, 0, 195)
	for _, want := range []sim.Player{player(3, 1), player(64, 1), player(65, 1), player(129, 1), player(200, 1), player(201, 0)} {
		if got := h.enter(entrain.ClientConfig{}).Player(); got != want {
			t.Errorf("joined as %#x, want %#x", got, want)
		}
	}
	if err := h.enter(entrain.ClientConfig{}).Err(); !errors.Is(err, entrain.ErrFull) {
		t.Errorf("one too many: %v", err)
	}
	h.Server().Kick(player(3, 1), "")
	h.Server().Kick(player(64, 0), "") // who has gone
	h.settle()
	h.mustCount(5, 0, 195)
}

func TestAnAccountGetsItsFirstHeldSeatAndANewSecret(t *testing.T) {
	h := newHall(t, 9, nil)
	ann := entrain.ClientConfig{Ticket: "ann"}
	first, second, third, guest := h.enter(ann), h.enter(ann), h.enter(ann), h.enter(entrain.ClientConfig{})
	for _, p := range []*gametest.Peer[tally, input]{third, first, guest, second} {
		h.drop(p)
	}
	h.mustCount(0, 4, 0)
	h.Server().Kick(second.Player(), "")
	h.settle()
	var got []sim.Player
	for _, c := range []entrain.ClientConfig{ann, {Resume: first.Resume()}, ann, ann, {Resume: guest.Resume()}} {
		got = append(got, h.enter(c).Player())
	}
	if want := []sim.Player{1, player(2, 1), 3, 5, 4}; !slices.Equal(got, want) {
		t.Errorf("joined as %v, want %v", got, want)
	}
	h.mustCount(5, 0, 0)
}

func TestASeatIsCountedUntilItsPlayerLeaves(t *testing.T) {
	h := newHall(t, 9, nil)
	leaver, dropper := h.enter(entrain.ClientConfig{Ticket: "ann"}), h.enter(entrain.ClientConfig{Ticket: "bo"})
	h.enter(entrain.ClientConfig{Spectator: true})
	h.mustCount(2, 0, 0)
	_ = leaver.Close()
	h.drop(dropper)
	h.mustCount(0, 1, 0)
	h.Run(5*time.Second, nil)
	h.mustCount(0, 0, 0)
	h.Server().Read(func(w *tally, _ uint64) {
		if *w != (tally{Joined: 2, Left: 2}) {
			t.Errorf("the rules counted %+v", *w)
		}
	})
	if got := h.enter(entrain.ClientConfig{Ticket: "bo"}).Player(); got != player(1, 1) {
		t.Errorf("after its grace, an account joined as %#x", got)
	}
}

func TestASpectatorWhoLeavesMakesRoomForAnother(t *testing.T) {
	h, watch := newHall(t, 1, nil), entrain.ClientConfig{Spectator: true}
	for range 63 {
		h.Join(netsim.Link{}, watch)
	}
	last, refused := h.enter(watch), h.enter(watch)
	if last.Err() != nil || !errors.Is(refused.Err(), entrain.ErrFull) {
		t.Errorf("the 64th: %v; the 65th: %v", last.Err(), refused.Err())
	}
	_ = last.Close()
	h.settle()
	if err := h.enter(watch).Err(); err != nil {
		t.Error(err)
	}
}

func TestRestoredSeatsGoToTheirOwnBotsAndAccounts(t *testing.T) {
	before := newHall(t, 9, nil)
	for _, name := range []string{"twin", "gone", "twin", "twin"} {
		before.addBot(name)
	}
	before.enter(entrain.ClientConfig{Ticket: "ann"})
	before.Server().Kick(2, "")
	before.settle()
	var saved bytes.Buffer
	if err := before.Server().Save(&saved); err != nil {
		t.Fatal(err)
	}
	h := newHall(t, 9, &saved)
	h.mustCount(0, 1, 3)
	ann := h.enter(entrain.ClientConfig{Ticket: "ann"}).Player()
	h.Server().Kick(1, "")
	h.settle()
	got := []sim.Player{ann, h.addBot("twin"), h.addBot("other"), h.addBot("twin"), h.addBot("twin")}
	if want := []sim.Player{5, 3, player(1, 1), 4, player(2, 1)}; !slices.Equal(got, want) {
		t.Errorf("seated as %v, want %v", got, want)
	}
}
