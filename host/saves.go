package host

import (
	"context"
	"fmt"
	"time"

	"github.com/entrain/entrain/host/internal/roomstore"
	"github.com/entrain/entrain/internal/session"
)

// saveRegularly starts saving a persistent room. The channel that stop returns
// is closed when no save is under way.
func (r *room) saveRegularly() (stop func() <-chan struct{}) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for every := r.node.config.SaveEvery; r.spec.Persistent && every > 0; {
			select {
			case <-quit:
				return
			case <-time.After(every):
			}
			if ended, over := r.match.progress(); !ended && !over {
				_ = r.save() // it is logged, and tried again
			}
		}
	}()
	return func() <-chan struct{} {
		close(quit)
		return done
	}
}

// progress reports whether the rules have called End, and whether the match has
// stopped, for whatever reason.
func (m *match) progress() (ended, over bool) {
	m.Inspect(func(s *session.Match) { ended, over = s.Ended, s.Mailbox.Ending() != nil })
	return ended, over
}

func (r *room) save() error {
	began := time.Now()
	h := roomstore.Header{Kind: r.spec.Kind, Options: r.spec.Options.Encode(), Private: r.spec.Private}
	err := r.node.store.Save(r.name, h, r.match.Save)
	r.node.metrics.Saved(time.Since(began), err)
	if err != nil {
		r.log.Error("a room could not be saved; its last save is kept", "err", err)
	}
	return err
}

// saveLast saves a match that was closed, and forgets one that its rules ended.
func (r *room) saveLast(why cause) {
	n := r.node
	if ended, _ := r.match.progress(); !ended {
		if err := r.save(); err != nil && why == drained {
			n.fail(fmt.Errorf("saving room %q: %w", r.name, err))
		}
		return
	}
	err := n.store.Remove(r.name)
	if err == nil {
		err = n.dir.Pin(context.Background(), r.name, false)
	}
	if err != nil {
		r.log.Warn("an ended room could not be forgotten", "err", err)
	}
}
