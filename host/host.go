// Package host is a game's server process: the web page, every transport, rooms
// that open on demand, tickets, limits, metrics, saves, profiles and a graceful
// drain, on one machine or on several that share a NATS server and move rooms between them.
//
//	func main() { host.Main(dots.Game, host.Config{}) }
//
// Clients connect with package auto, and the query of their URL chooses a room:
//
//	(none)       the room "main", or a quick-match once that is full
//	?room=NAME   the room of that name, opened if need be; &private keeps it unlisted
//	?new         a new private room with a short code; ?new=public lists it
//	?code=CODE   the room that has that code
//	?quick       the fullest public room that has a seat, or a new one
//	?queue=NAME  a match from that [Queue]; &party=CODE&size=N waits with friends
//	&kind=KIND   the kind of a new room or of a quick-match
//
// GET entrain/rooms lists the public rooms as JSON. docs/hosting.md has the rest.
//
// The Prometheus client imports package expvar, which shows the command line at
// /debug/vars on [net/http.DefaultServeMux]. This package never serves that mux.
package host

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/sim"
)

// A Room is a match and its address. [Config.Configure] may change Private,
// Persistent, Bots and Server.
type Room struct {
	_ [0]func()

	// Name is a player's text: printable, in lower case, of at most 32
	// characters. That of a room with a code is "~" and the code.
	Name string
	// Kind is one of [Config.Kinds], or empty if there are none.
	Kind string
	// Queue names the [Queue] that the match is from, or is empty. Whatever Configure does, a
	// queue's room is private, is not persistent, has no Bots, and has at least its queue's seats.
	Queue string
	// Options is the query of the player who opened the room, and cannot be trusted.
	Options url.Values

	// Private keeps the room out of the public list and of quick-match.
	Private bool
	// Persistent saves the room in the node's store until its rules call End.
	Persistent bool
	// Moved says, as a room opens, that its match comes from another node and goes on as it was:
	// changes to Persistent, Server.Seed and Server.Setup are ignored. For [Hooks.Closed] it says
	// that the match has gone to another node, and is not over.
	Moved bool
	// Bots is the number of bots to seat. One seat is always left for a player.
	Bots int
	// Server configures the match.
	Server entrain.ServerConfig
}

// Hooks are the callbacks that know a game's types. Each may be nil, and may be
// called for several rooms at once. A panic in one costs only its room.
type Hooks[W, I any] struct {
	_ [0]func()

	// Bot gives the input of every bot that [Room.Bots] or a [Queue] seats, as for
	// [entrain.Server.AddBot]. Without it bots give random valid input.
	Bot func(w *W, p sim.Player) I
	// Opened is called before a room's first tick, and may call OnTick or AddBot.
	// After an error the room does not open. It may fail to open after nil too, as when
	// the store is away; s is then closed, and Closed is not called.
	Opened func(ctx context.Context, r Room, s *entrain.Server[W, I]) error
	// Closed is called when a room that opened has closed, with what the server's
	// Serve returned. It is not called if a step never returned. With [Room.Moved] set,
	// the match goes on elsewhere and has no result yet.
	Closed func(r Room, s *entrain.Server[W, I], err error)
}

func (Hooks[W, I]) hooks() {}

// Serve listens, and runs rooms until ctx ends. It then drains. In a cluster, it moves
// each room to another node. Rooms that stay admit no new player: it saves and closes
// the persistent ones, and waits up to [Config.Drain] for other matches to end. It
// returns nil unless it could not start, a step never returned, or a room could not
// be saved during the drain.
//
// Serve calls open for each new room, from any goroutine, with a context that
// ends when open has taken too long or has returned. Open must give the room's
// Server field to [entrain.NewServer], since that carries the check of tickets,
// the room's save and its recording.
func Serve[W, I any](ctx context.Context, open func(context.Context, Room) (*entrain.Server[W, I], error), c Config) error {
	n, err := nodeFor(ctx, open, c)
	if err != nil {
		return err
	}
	return n.run(ctx, nil)
}

// nodeFor returns a node whose rooms are of one game.
func nodeFor[W, I any](ctx context.Context, open func(context.Context, Room) (*entrain.Server[W, I], error), c Config) (*node, error) {
	hooks, ok := c.Hooks.(Hooks[W, I])
	if !ok && c.Hooks != nil {
		return nil, fmt.Errorf("this game needs a %T as Config.Hooks, not a %T", hooks, c.Hooks)
	}
	if open == nil {
		return nil, errors.New("there is no function to open a room")
	}
	return newNode(ctx, c, func(ctx context.Context, r Room) (*match, error) {
		s, err := open(ctx, r)
		if err != nil {
			return nil, err
		}
		return hooks.start(ctx, r, s)
	})
}

// A match is a server without its type parameters.
type match struct {
	*driver.Server
	stats  func() entrain.ServerStats
	addBot func(core.Identity) error
	closed func(moved bool, err error)
}

// start readies a new server for its first tick, or closes it.
func (h Hooks[W, I]) start(ctx context.Context, r Room, s *entrain.Server[W, I]) (m *match, err error) {
	defer func() {
		if m == nil && s != nil {
			_ = s.Close() // the failure to open is what matters
		}
	}()
	addBot := func(id core.Identity) error {
		think := h.Bot
		if think == nil {
			think = randomBot[W, I]((*driver.Server)(s).Plan())
		}
		_, err := (*driver.Server)(s).AddBot(id, driver.Bot(think))
		return err
	}
	for i := range min(r.Bots, s.Stats().MaxPlayers-1) {
		id := core.Identity{Name: botName(i + 1)}
		if r.Moved && !(*driver.Server)(s).Mailbox().AwaitsBot(id) { // it has been kicked
			continue
		}
		if err := addBot(id); err != nil && (r.Server.Restore == nil || !errors.Is(err, entrain.ErrFull)) {
			return nil, fmt.Errorf("adding a bot: %w", err)
		}
	}
	if h.Opened != nil {
		if err := h.Opened(ctx, r, s); err != nil {
			return nil, err
		}
	}
	return &match{Server: (*driver.Server)(s), stats: s.Stats, addBot: addBot, closed: func(moved bool, err error) {
		r.Moved = moved
		if h.Closed != nil {
			h.Closed(r, s, err)
		}
	}}, nil
}
