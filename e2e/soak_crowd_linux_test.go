//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/test/hosttest"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
	"github.com/entrain/entrain/transport/webrtc"
)

var (
	soakTransports = []string{"udp", "ws", "webrtc"}
	soakModes      = []string{"predicted", "delayed", "lockstep", "rollback"}
)

// A soakCrowd is clients that each pay one visit after another to a server.
type soakCrowd struct {
	page    string
	maxStay time.Duration
	playing atomic.Int64

	mu     sync.Mutex
	counts map[string]int // of what visitors did
	errs   []error        // that ended a visit
}

func (c *soakCrowd) count(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[what]++
}

// run is the nth client, until ctx ends.
func (c *soakCrowd) run(ctx context.Context, n int) {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	for ctx.Err() == nil {
		// Most go to the four rooms that last. The rest open one, which closes behind them.
		room := soakModes[rng.IntN(len(soakModes))] + "-main"
		if rng.IntN(10) == 0 {
			room = fmt.Sprintf("%s-%x", soakModes[rng.IntN(len(soakModes))], rng.Uint32())
		}
		v := soakVisit{crowd: c, rng: rng, room: room, transport: soakTransports[n%len(soakTransports)]}
		c.count("visits")
		if err := v.pay(ctx); err != nil {
			c.mu.Lock()
			c.errs = append(c.errs, fmt.Errorf("%s in %s, %v after dialling: %w", v.transport, room, time.Since(v.dialled).Round(time.Millisecond), err))
			c.mu.Unlock()
			pause(ctx, time.Second)
		}
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// A soakVisit is one stay in one room. It is its client's dialer.
type soakVisit struct {
	crowd           *soakCrowd
	rng             *rand.Rand
	room, transport string
	client          *entrain.Client[hosttest.World, hosttest.Input]
	conn            transport.Conn // the last that was dialled
	dialled         time.Time
}

func (v *soakVisit) Dial(hello []byte) transport.Conn {
	v.dialled = time.Now()
	if v.transport != "webrtc" {
		v.conn = auto.DialConfig{Transport: v.transport}.Dialer(v.crowd.page + "?room=" + v.room).Dial(hello)
		return v.conn
	}
	// Package auto takes WebRTC only in a browser, so this asks for the room as it would.
	// If that fails, so does the connection.
	if u, err := web.ParseURL(v.crowd.page + join.PathJoin + "?room=" + v.room); err == nil {
		_, _ = web.Client{}.Post(context.Background(), u, join.Request{Hello: hello}.Form())
	}
	v.conn = webrtc.Dialer(v.crowd.page + join.PathWebRTC + "?" + web.RouteParam + "=" + v.room).Dial(hello)
	return v.conn
}

// pay joins, plays with perhaps one mishap, and leaves.
func (v *soakVisit) pay(ctx context.Context) (err error) {
	config := entrain.ClientConfig{Spectator: v.rng.IntN(10) == 0}
	v.client, err = entrain.NewClient(hosttest.Game(nil), v, config)
	if err != nil {
		return err
	}
	defer func() { _ = v.client.Close() }()
	half := time.Duration(v.rng.Int64N(int64(v.crowd.maxStay / 2)))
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
func (v *soakVisit) play(ctx context.Context, d time.Duration) error {
	frames := time.NewTicker(time.Second / hosttest.TickRate)
	defer frames.Stop()
	began := false
	for end := time.Now().Add(hostingPatience); time.Now().Before(end); <-frames.C {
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
		if !began && v.client.Status() == entrain.Playing {
			began, end = true, time.Now().Add(d)
			v.crowd.count("played over " + v.client.Stats().Transport)
			v.crowd.playing.Add(1)
			defer v.crowd.playing.Add(-1)
		}
	}
	if !began {
		return errNeverPlayed
	}
	return nil
}
