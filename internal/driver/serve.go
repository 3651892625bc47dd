package driver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const (
	// minWake is the least time between Updates that packets ask for, so that a flood
	// of them costs a bounded share of a core.
	minWake = time.Millisecond
	// longestPlainSleep is the longest sleep that nothing cuts short, not even a joiner or the
	// context's end, in a match that packets do not wake. Being ready to wake costs a small
	// match a twentieth of its time.
	longestPlainSleep = 20 * time.Millisecond
)

// Serve drives the match in real time until it is over.
func (s *Server) Serve(ctx context.Context, listeners []transport.Listener) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for _, l := range listeners {
		wg.Go(func() { s.accept(ctx, l, cancel) })
	}
	s.Inspect(func(m *session.Match) { m.Served = true })
	timer, plainSleeps := time.NewTimer(0), !s.match.Policy.UpdateOnPacket
	defer timer.Stop()
	for {
		now := time.Now()
		sleep, err := s.update(now)
		switch {
		case errors.Is(err, wire.Ended), errors.Is(err, wire.Closed), errors.Is(err, wire.Shutdown), errors.Is(err, wire.Moved):
			return nil
		case err != nil:
			return err
		}
		if plainSleeps && sleep <= longestPlainSleep && ctx.Err() == nil {
			time.Sleep(time.Until(now.Add(sleep)))
			continue
		}
		timer.Reset(time.Until(now.Add(sleep)))
		select {
		case <-timer.C:
		case <-s.wake:
			time.Sleep(time.Until(now.Add(min(sleep, minWake))))
		case <-ctx.Done():
			_ = s.Close() // a later Close reports the recording's error again
			return context.Cause(ctx)
		}
	}
}

// accept adds a listener's connections. A listener that is closed just stops; one
// that fails ends the match.
func (s *Server) accept(ctx context.Context, l transport.Listener, fail context.CancelCauseFunc) {
	for {
		c, err := l.Accept(ctx)
		if err != nil {
			if ctx.Err() == nil && !errors.Is(err, transport.ErrClosed) {
				fail(fmt.Errorf("entrain: accepting connections: %w", err))
			}
			return
		}
		s.AddConn(c)
	}
}
