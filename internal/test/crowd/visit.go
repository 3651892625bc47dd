package crowd

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/hosttest"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

// patience is how long a visitor waits to play.
const patience = 90 * time.Second

// A visit is one stay in one room. It is its client's dialer.
type visit struct {
	crowd   *Crowd
	rng     *rand.Rand
	over    string // its transport
	watches bool
	dialer  Dialer
	client  *entrain.Client[hosttest.World, hosttest.Input]
	conn    transport.Conn // the last that was dialled
	dialled time.Time
	last    place // where it last played
}

// A place is a seat in a match, and that match's node.
type place struct {
	node   string
	match  uint64
	player sim.Player
}

func (v *visit) Dial(hello []byte) transport.Conn {
	v.dialled = time.Now()
	v.conn = v.dialer.Dial(hello)
	return v.conn
}

// pay joins, plays with perhaps one mishap, and leaves.
func (v *visit) pay(ctx context.Context) (err error) {
	config := entrain.ClientConfig{Spectator: v.watches}
	v.client, err = entrain.NewClient(hosttest.Game(nil), v, config)
	if err != nil {
		return err
	}
	defer func() { _ = v.client.Close() }()
	half := time.Duration(v.rng.Int64N(int64(v.crowd.MaxStay / 2)))
	fate := v.rng.IntN(10)
	if fate == 0 {
		v.crowd.count("gave up while connecting")
		pause(ctx, time.Duration(v.rng.Int64N(int64(30*time.Millisecond))))
		return nil
	}
	if err := v.play(ctx, half); err != nil {
		return err
	}
	switch fate {
	case 1, 2:
		v.crowd.count("lost the connection and resumed")
		_ = v.conn.Close()
	case 3:
		v.crowd.count("reloaded with the old connection open")
		old := v.client
		defer old.Close()
		config.Resume = old.Resume()
		v.client, err = entrain.NewClient(hosttest.Game(nil), v, config)
		if err != nil {
			v.client = old
			return err
		}
	case 4:
		v.crowd.count("froze")
		pause(ctx, 3*time.Second)
	case 5, 6:
		v.crowd.count("left without a word")
		return v.conn.Close()
	}
	return v.play(ctx, half)
}

var errNeverPlayed = errors.New("the client did not get to play")

// play runs the client until it has played for d.
func (v *visit) play(ctx context.Context, d time.Duration) error {
	frames := time.NewTicker(time.Second / hosttest.TickRate)
	defer frames.Stop()
	began := false
	for end := time.Now().Add(patience); time.Now().Before(end); <-frames.C {
		if ctx.Err() != nil {
			return nil
		}
		if v.rng.IntN(5) == 0 {
			v.client.SetInput(hosttest.Input{DX: int8(v.rng.IntN(3) - 1), Jump: v.rng.IntN(2) == 0})
		}
		if v.rng.IntN(50) == 0 && v.client.Player() != 0 {
			if err := v.client.Send(hosttest.Order{Do: hosttest.Score}); err != nil {
				return err
			}
		}
		if err := v.client.Update(time.Now()); err != nil {
			return err
		}
		if err := v.notePlace(); err != nil {
			return err
		}
		if !began && v.client.Status() == entrain.Playing && v.client.Stats().Transport != "" { // which is empty during a move
			began, end = true, time.Now().Add(d)
			v.crowd.count(PlayedOver + v.client.Stats().Transport)
			v.crowd.playing.Add(1)
			defer v.crowd.playing.Add(-1)
		}
	}
	if !began {
		return errNeverPlayed
	}
	return nil
}

// notePlace counts a move, and fails if one has cost the client its match or its seat.
func (v *visit) notePlace() error {
	if !v.isSettled() {
		return nil
	}
	was, is := v.last, place{v.dialer.Node(), v.client.View().Match, v.client.Player()}
	v.last = is
	switch {
	case was == place{}:
	case is.match != was.match || is.player != was.player:
		return fmt.Errorf("the client went from %+v to %+v", was, is)
	case is.node != was.node:
		v.crowd.count(MovedOver + v.over)
	}
	return nil
}

// isSettled reports whether the client has seen its match, and its own row if it plays.
// A move may give another number to a player whom the rules have not seen yet.
func (v *visit) isSettled() bool {
	if v.client.Status() != entrain.Playing || v.client.View().Match == 0 {
		return false
	}
	for range v.client.View().Players.Owned(v.client.Player()) {
		return true
	}
	return v.client.Player() == 0
}
