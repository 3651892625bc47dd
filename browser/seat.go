//go:build js && wasm

package browser

import (
	"errors"
	"iter"
	"strconv"
	"syscall/js"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/tool/dom"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport/auto"
)

// A client is an entrain.Client of any game.
type client interface {
	Update(now time.Time) error
	Status() entrain.Status
	Player() sim.Player
	Progress() float64
	Waiting() iter.Seq[sim.Player]
	Queue() entrain.QueueStatus
	Resume() string
	GuestTicket() string
	Close() error
}

// A seat is a client, and the script's copy of its state.
type seat struct {
	client
	dialer *auto.RoomDialer
	kit    js.Value
	told   state
}

// A state is all that the script knows of a client.
type state struct {
	status                          entrain.Status
	player, awaited                 sim.Player
	progress                        float64
	waiting, party, partySize       int
	room, node, resume, guestTicket string
	err                             error
}

// update updates the client until it ends, and tells the script of any change.
func (s *seat) update(now time.Time) {
	if s.told.err != nil {
		return
	}
	err := s.Update(now)
	queue := s.Queue()
	is := state{
		status: s.Status(), player: s.Player(), progress: s.Progress(), waiting: queue.Waiting, party: queue.Party, partySize: queue.PartySize,
		room: s.dialer.Room(), node: s.dialer.Node(), resume: s.Resume(), guestTicket: s.GuestTicket(), err: err,
	}
	for p := range s.Waiting() {
		is.awaited = p
	}
	if is != s.told {
		s.told = is
		s.kit.Call("describe", is.object())
	}
}

// endingCodes are the script's names for why a client has ended.
var endingCodes = [...]string{
	wire.Ended: "ended", wire.Closed: "closed", wire.Shutdown: "shutdown", wire.Kicked: "kicked", wire.Refused: "refused",
	wire.Full: "full", wire.Incompatible: "incompatible", wire.Ping: "ping", wire.Replaced: "replaced",
	wire.Connection: "connection", wire.Protocol: "protocol", wire.Rules: "rules", wire.Moved: "connection",
}

func (s state) object() object {
	o := object{
		"status": s.status.String(), "player": int(s.player), "progress": s.progress, "waiting": []any{},
		"queue": object{"waiting": s.waiting, "party": s.party, "partySize": s.partySize},
		"room":  s.room, "node": s.node, "resume": s.resume, "guestTicket": s.guestTicket,
	}
	if s.awaited != 0 {
		o["waiting"] = []any{int(s.awaited)}
	}
	if ending, ok := errors.AsType[*wire.Ending](s.err); ok {
		o["ending"] = object{"code": endingCodes[ending.Code], "reason": entrain.Reason(s.err), "message": s.err.Error()}
	}
	return o
}

// takeFirstReleaseSeat returns the secret that a page of the first release stored for its nth client, or "", and forgets it.
func takeFirstReleaseSeat(n int) string {
	key := "entrain.seat " + strconv.Itoa(n) + " " + js.Global().Get("location").Get("pathname").String() + " " + dom.Query("room")
	secret := dom.Tab.Get(key)
	dom.Tab.Set(key, "")
	return secret
}
