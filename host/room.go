package host

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/entrain/entrain/host/internal/directory"
)

// lookEvery is how often a room is measured, and checked for a reason to close.
const lookEvery = 250 * time.Millisecond

// A stage is how far a room has come. It holds its name in all of them, so that
// a new room of that name cannot start before the old one's save is written.
type stage int

const (
	starting stage = iota
	running
	stopping
)

// A room is a name that this node holds, and the match behind it.
type room struct {
	node *node
	name string
	log  *slog.Logger

	ready   chan struct{} // closed once failure, or the fields below it, are set
	gone    chan struct{} // closed once the name is free
	changed chan struct{} // asks for a save

	life context.Context // ends when its match does
	end  context.CancelFunc

	failure error
	opening
	opened time.Time
	moveAt time.Time // of the next attempt
	pulse  pulse

	// Guarded by the node's mutex.
	stage      stage
	attendance attendance
	occupied   time.Time // when someone was last here or expected
	unsaved    bool      // its last save failed
	stranded   bool      // it could not be moved from a node that is draining
	lost       bool      // another node has it
	usurped    bool      // and that node is not of this cluster
}

func newRoom(n *node, name string) *room {
	life, end := context.WithCancel(context.Background())
	return &room{
		life: life, end: end,
		node: n, name: name, log: n.log.With("room", name),
		ready: make(chan struct{}), gone: make(chan struct{}), changed: make(chan struct{}, 1),
	}
}

// census needs the node's mutex.
func (r *room) census(now time.Time) census { return r.attendance.census(r.match.Headcount(), now) }

// expect, with the node's mutex held, counts on the client of a request.
func (r *room) expect(req directory.Request, now time.Time) error {
	if req.Invitee != nil && !r.match.Mailbox().Invite(*req.Invitee) {
		return directory.ErrUnavailable
	}
	r.attendance.expect(req.Spectator, now)
	return nil
}

// live is a room's whole life.
func (r *room) live(req directory.Request) {
	n := r.node
	if r.failure == nil {
		r.opening, r.failure = r.open(req)
	}
	if r.failure != nil {
		r.vacate()
		close(r.ready)
		return
	}
	r.opened = time.Now()
	n.mu.Lock()
	r.stage, r.occupied, r.dirty = running, r.opened, len(r.owed) > 0
	if req.Move == nil {
		_ = r.expect(req, r.opened) // a new match is not paused
	}
	n.mu.Unlock()
	close(r.ready)
	n.metrics.Opened(r.spec.Kind)
	r.log.Info("room opened", "kind", r.spec.Kind, "private", r.spec.Private, "persistent", r.spec.Persistent)

	tended := make(chan cause, 1)
	go func() { tended <- r.tend() }()
	why, err := r.watch()
	r.end()
	n.mu.Lock()
	r.stage = stopping
	n.mu.Unlock()
	if why == stuck {
		r.abandon() // tend may be waiting for the step
	} else {
		if closed := <-tended; err == nil {
			why = cmp.Or(closed, why)
		}
		r.finish(why, err)
	}
	if r.recording != nil {
		if err := r.recording.Close(); err != nil {
			r.log.Error("a recording is incomplete", "file", r.recording.Path(), "err", err)
		}
	}
	n.metrics.Closed(r.spec.Kind, string(why))
	r.log.Info("room closed", "cause", string(why), "after", time.Since(r.opened).Round(time.Second))
	r.vacate()
}

func (r *room) vacate() {
	n := r.node
	n.dir.Release(context.Background(), r.name)
	n.mu.Lock()
	delete(n.rooms, r.name)
	n.mu.Unlock()
	close(r.gone)
}

// finish saves a room whose match is over, and tells the game.
func (r *room) finish(why cause, err error) {
	if err != nil {
		r.log.Error("a match failed", r.node.failureAttr(err))
	}
	_ = r.match.Close() // a recording reports its own failure
	if why != failed && why != lost && why != moved {
		r.saveLast()
	}
	if err := contain(func() error { r.match.closed(why == moved, err); return nil }); err != nil {
		r.log.Error("the Closed hook failed", r.node.failureAttr(err))
	}
}
