package gametest

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/net/roomname"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
)

// A Host is several rooms on one virtual clock, with profiles and transfers between them
// as package host has them. It belongs to one goroutine.
type Host[W, I any] struct {
	clock     *clock[W, I]
	game      sim.Game[W, I]
	plan      *schema.Plan
	configure func(room string) entrain.ServerConfig
	rooms     map[string]*Match[W, I]
	accounts  map[string]*account[W, I]
	waiting   []func() (done bool) // for profiles, in order
}

// An account is a profile, and who has it.
type account[W, I any] struct {
	profile []byte
	room    *Match[W, I] // or nil
	stay    string
}

// NewHost returns a host with no rooms and no profiles. configure, which may be nil, gives each
// room's config as it opens, and again at each Move. Where that has no Admit, a client's Ticket is its account.
// Misuse fails the test: a name that no room may have, or a profile in a game that has none.
func NewHost[W, I any](t TB, g sim.Game[W, I], configure func(room string) entrain.ServerConfig) *Host[W, I] {
	t.Helper()
	plan, err := schema.Compile(g)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return &Host[W, I]{
		clock: newClock[W, I](t, 1), game: g, plan: plan, configure: configure,
		rooms: map[string]*Match[W, I]{}, accounts: map[string]*account[W, I]{},
	}
}

// Room returns a room's match, which it opens if there is none or the last is over. Rooms
// stay open though they are empty. The Run of any of them runs them all.
func (h *Host[W, I]) Room(name string) *Match[W, I] {
	h.clock.t.Helper()
	name, err := roomname.Parse(name)
	if err != nil {
		h.clock.t.Fatalf("gametest: %v", err)
	}
	if m := h.rooms[name]; m != nil && m.driver().Mailbox().Ending() == nil {
		return m
	}
	m := &Match[W, I]{clock: h.clock, game: h.game, host: h, room: name}
	c := h.config(name)
	if c.Restore == nil {
		c.Seed = cmp.Or(c.Seed, uint64(len(h.clock.matches)+1))
	}
	m.start(c)
	m.driver().Inspect(func(s *session.Match) { s.Host = roomHost[W, I]{m} })
	h.rooms[name] = m
	return m
}

func (h *Host[W, I]) config(room string) (c entrain.ServerConfig) {
	if h.configure != nil {
		c = h.configure(room)
	}
	if c.Admit == nil {
		c.Admit = func(j entrain.Join) (sim.Identity, error) { return sim.Identity{Account: j.Ticket, Data: j.Data}, nil }
	}
	return c
}

// Run is [Match.Run] for all rooms.
func (h *Host[W, I]) Run(d time.Duration, frame func()) {
	h.clock.t.Helper()
	h.clock.run(d, frame)
}

// Move does to a room what a deploy does: its match goes on in a new server, and its clients follow by
// themselves. The match's Server is the new one from then on: add bots and OnTick to it again.
func (h *Host[W, I]) Move(room string) {
	h.clock.t.Helper()
	m := h.Room(room)
	h.tend(m) // so that no transfer is waiting for its room
	var save bytes.Buffer
	var handover []byte
	m.driver().Inspect(func(s *session.Match) { s.Pause(true); handover = s.Handover() })
	stays := m.stays(false)
	err := cmp.Or(m.server.Save(&save), m.driver().Shutdown(&wire.Ending{Code: wire.Moved}))
	if err == nil {
		c := h.config(m.room)
		c.Restore, c.Seed, c.Setup = &save, 0, nil
		m.start(c)
		m.driver().Inspect(func(s *session.Match) {
			s.Host = roomHost[W, I]{m}
			err = s.TakeOver(handover)
			s.Adopt(stays)
		})
	}
	if err != nil {
		h.clock.t.Fatalf("gametest: moving %q: %v", room, err)
	}
}

// Profile returns an account's profile as of now, as a value of the type of the game's Profile.
func (h *Host[W, I]) Profile(account string) any {
	h.clock.t.Helper()
	a := h.account(account)
	if a.room != nil {
		for _, s := range a.room.stays(false) {
			if s.ID == a.stay && s.Profile != nil {
				return h.plan.Profile.Value(s.Profile)
			}
		}
	}
	return h.plan.Profile.Value(a.profile)
}

// SetProfile gives an account that is in no room a profile, of the type of the game's Profile.
func (h *Host[W, I]) SetProfile(account string, profile any) {
	h.clock.t.Helper()
	switch a, want := h.account(account), h.plan.Profile.GoType(); {
	case a.room != nil:
		h.clock.t.Fatalf("gametest: the room %q has the profile of %q", a.room.room, account)
	case reflect.TypeOf(profile) != want:
		h.clock.t.Fatalf("gametest: the game's Profile is a %v, not a %T", want, profile)
	default:
		a.profile = h.plan.Profile.EncodeValue(profile)
	}
}

func (h *Host[W, I]) account(name string) *account[W, I] {
	h.clock.t.Helper()
	if h.plan.Profile == nil {
		h.clock.t.Fatalf("gametest: the game has no Profile")
	}
	if h.accounts[name] == nil {
		h.accounts[name] = new(account[W, I])
	}
	return h.accounts[name]
}

// tend takes back the profiles that a room has done with, and passes them on.
func (h *Host[W, I]) tend(m *Match[W, I]) {
	if over := m.driver().Mailbox().Ending() != nil; m.changed || over {
		m.changed = false
		for _, s := range m.stays(over) {
			if s.Player != 0 {
				continue
			}
			if a := h.account(s.Account); a.stay == s.ID {
				a.room, a.stay = nil, ""
				if s.Profile != nil {
					a.profile = s.Profile
				}
			}
			m.driver().Inspect(func(match *session.Match) { match.Forget(s.ID) })
		}
	}
	h.waiting = slices.DeleteFunc(h.waiting, func(try func() bool) bool { return try() })
}

func (m *Match[W, I]) stays(last bool) (stays []session.Stay) {
	var err error
	m.driver().Inspect(func(s *session.Match) { stays, err = s.Stays(last) })
	m.check("the server", err)
	return stays
}

// A roomHost is a Host as one match sees it.
type roomHost[W, I any] struct{ m *Match[W, I] }

func (r roomHost[W, I]) Changed() { r.m.changed = true }

func (r roomHost[W, I]) Fetch(name, stay string, polite bool, done func([]byte, error)) {
	h, server := r.m.host, r.m.server
	a := h.account(name)
	h.waiting = append(h.waiting, func() bool {
		switch {
		case r.m.server != server || r.m.err != nil: // it has moved or closed
		case a.room == nil:
			a.room, a.stay = r.m, stay
			done(a.profile, nil)
		case polite && a.room != r.m:
			done(nil, session.SignedInElsewhere())
		default:
			a.room.driver().Mailbox().Release(name, a.stay)
			return false
		}
		return true
	})
}

func (r roomHost[W, I]) Direct(room string, who session.Invitee, done func(string, error)) {
	name, err := roomname.Parse(room)
	if err != nil {
		done("", &wire.Ending{Code: wire.Refused, Text: err.Error()})
		return
	}
	h := r.m.host
	h.waiting = append(h.waiting, func() bool {
		_ = h.Room(name).driver().Mailbox().Invite(who) // no room is paused between updates
		done(name, nil)
		return true
	})
}
