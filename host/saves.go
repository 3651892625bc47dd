package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/entrain/entrain/host/internal/delay"
	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/internal/format/save"
	"github.com/entrain/entrain/internal/session"
)

const (
	// retryEvery is the time between attempts at a save that fails.
	retryEvery = time.Second
	// slowestStore, in bytes a second, gives a large save more than storeTimeout.
	slowestStore = 1 << 20
	// handBacks is how many profiles one room hands back at once.
	handBacks = 8
)

// errRules says that there is nothing to save, since the rules have failed.
var errRules = errors.New("the rules have failed")

// saving is the state of a room's record. It belongs to the goroutine that tends the room.
type saving struct {
	hold *records.Hold  // nil for a room that is not persistent, of a game with no profiles
	owed []records.Stay // that were over when the room opened

	savedAt time.Time
	restAt  time.Time // before which no save starts
	dirty   bool      // one is due however recent the last
	settled bool      // the match was saved as it closed
}

// header returns the room's record with nothing in it.
func (o *opening) header(n *node) records.Room {
	h := records.Room{Kind: o.spec.Kind, Options: o.spec.Options.Encode(), Private: o.spec.Private, Transient: !o.spec.Persistent, Open: true}
	if n.clustered() {
		h.Cluster = n.config.Cluster
	}
	return h
}

// snapshot returns the room's record as of one moment. With a move's ID it has all of the
// match. With closing set it is the last, which ends every stay unless the seats are saved.
func (r *room) snapshot(closing bool, move string) (record records.Room, err error) {
	record = r.header(r.node)
	record.Open, record.Move = !closing, move
	var stays []session.Stay
	var match *save.Match
	r.match.Inspect(func(m *session.Match) {
		record.Transient = record.Transient || m.Ended
		whole := !record.Transient || move != ""
		stays, err = m.Stays(closing && !whole)
		if err == nil && whole {
			match, err = m.Save()
		}
		if err == nil && move != "" {
			record.Handover = m.Handover()
		}
	})
	if err != nil {
		return record, errRules
	}
	record.Stays = slices.Clone(r.owed)
	for _, s := range stays {
		if slices.ContainsFunc(r.owed, func(owed records.Stay) bool { return owed.ID == s.ID }) {
			continue // the match has only been asked to release it, and lacks its profile
		}
		record.Stays = append(record.Stays, records.Stay{Account: s.Account, ID: s.ID, Player: s.Player, Profile: records.Pack(r.match.Plan(), s.Profile)})
	}
	if match != nil {
		var b bytes.Buffer
		err = save.Write(&b, match)
		record.Match = b.Bytes()
	}
	return record, err
}

// writing returns a context for storing a record. It outlasts the node's, since the last saves come after that has ended.
func writing(record records.Room) (context.Context, context.CancelFunc) {
	size := len(record.Match) + len(record.Handover)
	for _, s := range record.Stays {
		size += len(s.Profile)
	}
	return context.WithTimeout(context.Background(), storeTimeout+time.Duration(size/slowestStore)*time.Second)
}

// nextSave returns when a save is due, if one will be: regularly, and soon after a change that should not wait.
func (r *room) nextSave() (at time.Time, due bool) {
	every := r.node.config.SaveEvery
	at = r.savedAt.Add(every - min(every/10, lookEvery)) // so that it is written by then
	if r.dirty || at.Before(r.restAt) {
		at = r.restAt
	}
	return at, r.hold != nil && (r.dirty || every > 0)
}

// save writes the room's record, and then hands back the profiles of those who have left.
func (r *room) save(closing bool) error {
	began := time.Now()
	record, err := r.snapshot(closing, "")
	if err != nil {
		return err
	}
	ctx, cancel := writing(record)
	defer cancel()
	if closing && record.Transient {
		err = records.Dissolve(ctx, r.hold, record)
	} else {
		err = r.hold.Write(ctx, record)
		if err == nil {
			err = r.handBack(ctx, record.Stays)
		}
	}
	r.noteSave(began, err)
	return err
}

func (r *room) handBack(ctx context.Context, stays []records.Stay) error {
	var all errgroup.Group
	all.SetLimit(handBacks)
	stays = slices.DeleteFunc(stays, func(s records.Stay) bool { return s.Player != 0 })
	for _, s := range stays {
		all.Go(func() error { return records.HandBack(ctx, r.node.store, s) })
	}
	if err := all.Wait(); err != nil || len(stays) == 0 {
		return err
	}
	r.owed = nil
	r.match.Inspect(func(m *session.Match) {
		for _, s := range stays {
			m.Forget(s.ID)
		}
	})
	return nil
}

// noteSave schedules the next save, and tells the operator how this one went.
func (r *room) noteSave(began time.Time, err error) {
	n, now := r.node, time.Now()
	n.metrics.Saved(now.Sub(began), err)
	taken, lost := errors.AsType[*records.LostError](err)
	r.dirty, r.savedAt, r.restAt = err != nil, began, now.Add(now.Sub(began)) // so that saving takes half the time at most
	if err != nil {
		r.restAt = now.Add(retryEvery)
	}
	n.mu.Lock()
	was := r.unsaved
	r.unsaved = err != nil && !lost
	if lost {
		r.lost, r.usurped = true, !n.clustered() || taken.Cluster != "" && taken.Cluster != n.config.Cluster
	}
	n.mu.Unlock()
	switch {
	case lost:
		r.wake()
		r.log.Warn("another server has written the room's save, so this copy is closed and not saved")
	case err != nil && !was:
		r.log.Error("a room could not be saved; it stays in memory, and its last save is kept", "err", err)
	case err == nil && was:
		r.log.Info("a room has been saved again")
	}
}

// saveLast saves a match that is over, or forgets it, and keeps trying until the node has to stop.
func (r *room) saveLast() {
	n := r.node
	for r.hold != nil && !r.settled {
		err := r.save(true)
		if err == nil || records.IsLost(err) || errors.Is(err, errRules) {
			break
		}
		if delay.Sleep(n.closing, retryEvery) != nil {
			n.fail(fmt.Errorf("saving room %q: %w", r.name, err))
			return
		}
	}
	if r.spec.Persistent && r.match.ended() {
		if err := n.dir.Pin(context.Background(), r.name, false); err != nil {
			r.log.Warn("an ended room could not be forgotten", "err", err)
		}
	}
}

// ended reports whether the rules have called End. It waits for a step.
func (m *match) ended() (ended bool) {
	m.Inspect(func(s *session.Match) { ended = s.Ended })
	return ended
}

func (m *match) pause(paused bool) { m.Inspect(func(s *session.Match) { s.Pause(paused) }) }
