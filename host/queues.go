package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/host/internal/store"
	"github.com/entrain/entrain/internal/core"
)

// A Queue makes matches of the players who ask for it by ?queue=NAME. Each match has a private
// room, and starts when all its players are in it. The rules learn the teams from [sim.Tick.Team].
type Queue struct {
	_ [0]func()

	// Name has 1 to 24 lower-case letters, digits, "-" and "_", and is no other queue's.
	Name string
	// Kind is the kind of its rooms, one of [Config.Kinds]; empty means the first.
	Kind string
	// Teams is the number of teams in a match, and TeamSize the number of seats in each.
	// Both must be at least 1. A party may be as large as a team.
	Teams, TeamSize int

	// Window is how far the ratings in a match may be from that of the player whom it is made
	// for; 0 means 100. It grows by Widen for each second that this player has waited; 0 means
	// 10. A negative value of either stands for zero, and a Window of +Inf ignores ratings.
	// A party counts by its mean.
	Window, Widen float64
	// BotsAfter, if positive, is the wait after which bots take the seats that no player can.
	// Otherwise players wait until their match is full.
	BotsAfter time.Duration
	// Backfill offers a seat that is left in a running match to those who are waiting, and after
	// BotsAfter to a bot.
	Backfill bool

	// Rate, if set, is called as a player enters the queue, and may be called again while it waits.
	// It may change w.Rating, within ±1e15, and w.Options. It is called for several players at once,
	// and may block until ctx ends. An error refuses the player, who is shown its text, unless it is
	// from [Waiter.Profile] or ctx has ended. A panic costs only that player.
	Rate func(ctx context.Context, w *Waiter) error
	// Together, if set, says whether two players of different parties may be in one match. Its answer
	// must not depend on their order. The queue waits for each of many calls, so it must be quick, and
	// it must not change the Options. A panic counts as false.
	Together func(a, b Waiter) bool
}

// A Waiter is a player in a [Queue]. In a call of [Queue.Together] it may also stand for
// the players of a running match that has a seat to fill.
type Waiter struct {
	_ [0]func()

	// Account is that of the player's ticket, or empty.
	Account string
	// Rating is the ticket's claim "rating", or 0, unless [Queue.Rate] has changed it.
	Rating float64
	// Options is the player's query, less ticket, party and size, and cannot be trusted.
	// A room has those of its player who waited longest.
	Options url.Values
	// Waited is the time that the player has spent in the queue. It is 0 for [Queue.Rate].
	Waited time.Duration
	// Claims are those of a ticket that the host has checked, as encoding/json decodes them, or
	// nil. Only [Queue.Rate] is given them.
	Claims map[string]any

	store store.Store
}

// Profile reads the player's profile into the struct that into points to, whose fields are matched
// by name. It is the profile as of the last time that a room gave it up. A player who has none gives
// zeros. Only [Queue.Rate] may call it, and should return its error: the player then tries again
// if the store is away, and is otherwise refused, with the cause in the log.
func (w *Waiter) Profile(ctx context.Context, into any) error {
	if w.store == nil {
		return errors.New("host: only a queue's Rate can read a profile")
	}
	p, err := records.ReadProfile(ctx, w.store, w.Account)
	if err != nil {
		return profileError{unavailable(err)}
	}
	if err := records.Decode(p.Value, into); err != nil {
		return profileError{err}
	}
	return nil
}

// A profileError is for the operator, not the player.
type profileError struct{ error }

func (e profileError) Unwrap() error { return e.error }

// completeQueues returns the queues with their defaults filled in, or says what is wrong with one.
func (c Config) completeQueues() ([]Queue, error) {
	queues := slices.Clone(c.Queues)
	for i := range queues {
		q := &queues[i]
		kind, err := c.kind(q.Kind)
		switch {
		case !kindName.MatchString(q.Name):
			err = errors.New("its name must be 1 to 24 lower-case letters, digits, - and _")
		case slices.ContainsFunc(queues[:i], func(other Queue) bool { return other.Name == q.Name }):
			err = errors.New("there are two of that name")
		case q.Teams < 1 || q.TeamSize < 1 || q.Teams > core.MaxSeats/q.TeamSize:
			err = fmt.Errorf("it has %d teams of %d: set Teams and TeamSize, for 1 to %d players", q.Teams, q.TeamSize, core.MaxSeats)
		case math.IsNaN(q.Window) || math.IsNaN(q.Widen) || math.IsInf(q.Widen, 0):
			err = errors.New("its Window must be a number, and its Widen a finite one")
		}
		if err != nil {
			return nil, fmt.Errorf("the queue %q: %w", q.Name, err)
		}
		q.Kind, q.Window, q.Widen = kind, max(cmp.Or(q.Window, 100), 0), max(cmp.Or(q.Widen, 10), 0)
	}
	return queues, nil
}

// queue returns the queue that a player means, or an error to show.
func (c Config) queue(asked string) (*Queue, error) {
	name, names := strings.ToLower(strings.TrimSpace(asked)), []string{}
	for i, q := range c.Queues {
		if q.Name == name || name == "" {
			return &c.Queues[i], nil
		}
		names = append(names, q.Name)
	}
	return nil, fmt.Errorf("no queue is called %.32q: there are %s", asked, strings.Join(names, ", "))
}
