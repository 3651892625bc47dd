package entrain

import (
	"iter"
	"time"

	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

// A Client is one player's or spectator's end of a match. It belongs to one
// goroutine, and no method blocks. In each frame, call SetInput and Send, then
// Update, then draw View and play Events.
type Client[W, I any] driver.Client

// NewClient checks the game and the config, and starts to connect. If the
// connection is lost later, the client dials again by itself.
func NewClient[W, I any](g sim.Game[W, I], d transport.Dialer, c ClientConfig) (*Client[W, I], error) {
	plan, err := schema.Compile(g)
	if err != nil {
		return nil, err
	}
	client, err := driver.NewClient(plan, d, c.internal())
	return (*Client[W, I])(client), err
}

func (c *Client[W, I]) session() *session.Client { return (*driver.Client)(c).Session() }

// SetInput says what the player wants from now on. Call it in every frame, or
// whenever something changes. A field tagged press counts one press each time it
// turns true, and the rest of that input is used with it, as is the view that was
// last drawn.
func (c *Client[W, I]) SetInput(in I) {
	s := c.session()
	*schema.At[I](s.InputBuffer()) = in
	s.TakeInput()
}

// Send queues a command, which reaches the rules once and in order. It fails if
// the type is not in the game's Commands, the value is outside its tags' bounds or
// takes over 4 KiB, the client is a spectator or closed, or with [ErrBusy].
func (c *Client[W, I]) Send(command any) error { return c.session().Send(command) }

// Update does all of the client's work for the frame at now. An error is final
// and says why; View and Events then hold the last of the match.
func (c *Client[W, I]) Update(now time.Time) error { return c.session().Update(now) }

// View returns the world to draw, which is empty until the first state arrives.
// It is read only, and valid until the next Update.
func (c *Client[W, I]) View() *W { return schema.As[W](c.session().View()) }

// ViewAt returns the world at a time in ticks, for a kill-cam or a replay while play goes on.
// It has only what this client was sent, all at that one time, and nothing predicted. It reaches
// from the last tick that is certain and that View has passed for all rows, which includes every
// announced event, back for [ClientConfig.History], but not beyond joining the match or its last Load,
// and less far if the changes in that time take over 64 MiB. Outside that it returns nil.
// The world is read only, and valid until the next ViewAt or Update.
func (c *Client[W, I]) ViewAt(tick float64) *W {
	if w := c.session().ViewAt(tick); w != nil {
		return schema.As[W](w)
	}
	return nil
}

// Tick returns the time, in ticks, at which View shows the local player.
func (c *Client[W, I]) Tick() float64 { return c.session().Tick() }

// Events yields the events that the last Update brought into view. Each comes
// exactly once.
func (c *Client[W, I]) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) { c.yield(c.session().Events.Shown(), yield) }
}

// Retracted yields the events, from earlier calls of Events, that the last
// Update found never to have happened.
func (c *Client[W, I]) Retracted() iter.Seq[Event] {
	return func(yield func(Event) bool) { c.yield(c.session().Events.Retracted(), yield) }
}

func (c *Client[W, I]) yield(events []rules.Event, yield func(Event) bool) {
	for _, e := range events {
		if !yield(publicEvent(c.session().Plan, e)) {
			return
		}
	}
}

// Pending yields the commands that were sent and whose effect is not yet in the
// view, oldest first, so that a game can play a wind-up meanwhile.
func (c *Client[W, I]) Pending() iter.Seq[any] {
	return func(yield func(any) bool) {
		s := c.session()
		s.Outbox.Pending(func(data []byte) bool { return yield(s.Plan.Value(data)) })
	}
}

// Waiting yields the players whose input a Lockstep match is being held for.
func (c *Client[W, I]) Waiting() iter.Seq[sim.Player] {
	return func(yield func(sim.Player) bool) {
		for _, p := range c.session().Awaited {
			if !yield(sim.Player(p)) {
				return
			}
		}
	}
}

// Player returns the local player: 0 while Connecting, and for a spectator.
func (c *Client[W, I]) Player() sim.Player { return sim.Player(c.session().Terms.Player) }

// Mode returns the match's mode. It means nothing while Connecting.
func (c *Client[W, I]) Mode() Mode { return Mode(c.session().Terms.Mode) }

// Resume returns the secret that takes this seat back, for [ClientConfig.Resume],
// or "" if there is no seat. Whoever holds it can play as this player.
func (c *Client[W, I]) Resume() string { return c.session().Resume() }

// Status returns the stage that the client has reached.
func (c *Client[W, I]) Status() Status { return Status(c.session().Status()) }

// Progress returns how much of the world or new level has arrived while Loading, from 0 to 1.
// It is one of those two while the match waits for MinPlayers.
func (c *Client[W, I]) Progress() float64 { return c.session().Progress }

// A QueueStatus describes a client's wait for a match.
type QueueStatus struct {
	_ [0]func()

	// Waiting is the number of players in the queue, this one included. It is 0 unless the client is in a queue.
	Waiting int
	// Party is how many of the client's party have come, of PartySize. Both are 1 for a player who waits alone,
	// and 0 outside a queue.
	Party, PartySize int
}

// Queue describes the wait in a host's queue, during which the client is Connecting. Close cancels the wait.
func (c *Client[W, I]) Queue() QueueStatus {
	n := c.session().Queue()
	return QueueStatus{Waiting: n.Waiting, Party: n.Party, PartySize: n.PartySize}
}

// GuestTicket returns the ticket that a host with guest accounts has issued to this client, or "" if it
// has issued none. Keep it, and give it as [ClientConfig.Ticket] from then on: whoever holds it has the account.
func (c *Client[W, I]) GuestTicket() string { return c.session().GuestTicket() }

// Stats describes the connection and the quality of play.
func (c *Client[W, I]) Stats() ClientStats { return publicClientStats(c.session().Stats()) }

// Close leaves the match and gives up the seat. To keep the seat over a page
// reload, store Resume and do not call Close. While Reconnecting, the server cannot
// be told, and holds the seat for its Grace. The same can happen if the program exits
// right after Close: WebSocket and WebRTC send their last packets in the background.
func (c *Client[W, I]) Close() error { return c.session().Close() }
