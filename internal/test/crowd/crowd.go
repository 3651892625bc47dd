// Package crowd is the soak's clients, natively and in a browser. Each pays one visit after
// another to a cluster of [hosttest.Game], and has the mishaps that players have.
package crowd

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/transport"
)

// Keys of [Tally.Counts]. PlayedOver and MovedOver are followed by a transport's name.
const (
	Visits     = "visits"
	PlayedOver = "played over "
	MovedOver  = "followed a move over "
)

// A Dialer is the way into one room.
type Dialer interface {
	transport.Dialer
	// Node returns the URL of the node that last had the room.
	Node() string
}

// A Crowd runs once.
type Crowd struct {
	// Size is the number of clients, and Seed decides what they do.
	Size int
	Seed uint64
	// MaxStay is the longest that a visit plays.
	MaxStay time.Duration
	// Transports are dealt to the clients in turn. Dialer returns the way into a room over one.
	Transports []string
	Dialer     func(over, room string) Dialer

	playing atomic.Int64

	mu    sync.Mutex
	tally Tally
}

// A Tally is what a crowd's visitors did. It can be sent as JSON.
type Tally struct {
	Counts map[string]int
	// Dropped has the visits that ended in a lost connection or a refusal, and Failed
	// those that ended in any other error.
	Dropped, Failed []string
}

// Run lets the clients come and go, and returns once ctx has ended and all have left.
func (c *Crowd) Run(ctx context.Context) Tally {
	c.tally.Counts = map[string]int{}
	var clients sync.WaitGroup
	for n := range c.Size {
		clients.Go(func() {
			pause(ctx, c.MaxStay/4*time.Duration(n)/time.Duration(c.Size))
			c.comeAndGo(ctx, n)
		})
	}
	clients.Wait()
	return c.tally
}

// Playing returns the number of clients that are in a match now.
func (c *Crowd) Playing() int { return int(c.playing.Load()) }

func (c *Crowd) comeAndGo(ctx context.Context, n int) {
	rng := rand.New(rand.NewPCG(c.Seed, uint64(n)))
	over := c.Transports[n%len(c.Transports)]
	for ctx.Err() == nil {
		room := pickRoom(rng, time.Now())
		v := visit{crowd: c, rng: rng, over: over, watches: rng.IntN(10) == 0, dialer: c.Dialer(over, room)}
		c.count(Visits)
		if err := v.pay(ctx); err != nil {
			c.fail(fmt.Errorf("%s in %s (spectator: %v), %v after dialling: %w", over, room, v.watches, time.Since(v.dialled).Round(time.Millisecond), err))
			pause(ctx, time.Second)
		}
	}
}

func (c *Crowd) count(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally.Counts[what]++
}

func (c *Crowd) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if errors.Is(err, entrain.ErrConnection) || errors.Is(err, entrain.ErrRefused) {
		c.tally.Dropped = append(c.tally.Dropped, err.Error())
	} else {
		c.tally.Failed = append(c.tally.Failed, err.Error())
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
