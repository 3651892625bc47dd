package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/recording"
	"github.com/entrain/entrain/internal/format/save"
	"github.com/entrain/entrain/internal/net/web"
)

// openTimeout bounds the game's part in opening a room.
const openTimeout = 30 * time.Second

var (
	errManyRooms = errors.New("too many rooms have been opened from your address: try again in a minute")
	errNotOpened = errors.New("the room could not be opened; the server's log says why")
)

// An opening is a match that has been made and has not begun.
type opening struct {
	spec      Room
	match     *match
	recording *recording.Recording // or nil
	lineup    *lineup              // or nil
	saving
}

func (o opening) discard() {
	if o.match != nil {
		_ = o.match.Close() // it never ran
	}
	if o.recording != nil {
		o.recording.Discard()
	}
}

// open claims the room's name and makes its match. Its error is one that
// [directory.Host.Enter] may return.
func (r *room) open(req directory.Request) (opening, error) {
	n := r.node
	ctx, cancel := context.WithTimeout(n.closing, openTimeout)
	defer cancel()
	if req.Move != nil && !n.dir.Connected() {
		return opening{}, directory.ErrUnavailable
	}
	if req.Move == nil { // a room that is moving gets its name last, so that a failure leaves it where it is
		if err := n.dir.Claim(ctx, r.name, ""); err != nil {
			return opening{}, err
		}
	}
	o, err := r.makeWithin(ctx, req)
	switch {
	case err == nil:
		return o, nil
	case web.IsRefusal(err), errors.Is(err, directory.ErrUnsuitable), errors.Is(err, directory.ErrAbsent), errors.Is(err, directory.ErrUnavailable):
		return opening{}, err
	}
	r.log.Error("a room failed to open", n.failureAttr(err))
	return opening{}, n.refuse("failure", errNotOpened)
}

// makeWithin gives up on a game that panics, or outlasts ctx.
func (r *room) makeWithin(ctx context.Context, req directory.Request) (opening, error) {
	var o opening
	done := make(chan error)
	go func() {
		err := contain(func() error { return r.make(ctx, req, &o) })
		if err != nil {
			o.discard()
		}
		select {
		case done <- err:
		case <-ctx.Done():
			if err == nil {
				o.discard()
			}
		}
	}()
	select {
	case err := <-done:
		return o, err
	case <-ctx.Done():
		return opening{}, fmt.Errorf("the game's setup has not returned: %w", ctx.Err())
	}
}

func (r *room) make(ctx context.Context, req directory.Request, o *opening) error {
	n := r.node
	p, err := n.recall(ctx, req)
	if err != nil {
		return err
	}
	err = r.makeFrom(ctx, req, o, p)
	if err != nil && n.config.devState != "" && p.moving() && p.Transient {
		r.log.Warn("the match starts afresh, since the new rules cannot take it over", n.failureAttr(err))
		o.discard()
		p.forgetMove()
		*o, req.Open = opening{}, true
		err = r.makeFrom(ctx, req, o, p)
	}
	return err
}

func (r *room) makeFrom(ctx context.Context, req directory.Request, o *opening, p past) (err error) {
	n := r.node
	o.spec, err = r.specify(ctx, req, p)
	if err != nil {
		return err
	}
	if n.config.Record && o.spec.Server.Record == nil {
		o.recording, err = recording.Start(recording.Folder(n.config.DataDir), r.name, time.Now())
		if err != nil {
			return fmt.Errorf("starting the recording: %w", err)
		}
		o.spec.Server.Record = o.recording
	}
	o.match, err = n.open(ctx, o.spec)
	if err != nil && p.Match != nil && !p.Transient {
		return n.keptSave(r.name, err)
	} else if err != nil {
		return err
	}
	o.spec.Server.Restore = nil // the match has read it
	if o.spec.Queue != "" {
		if err := o.lineUp(n, req, p); err != nil {
			return err
		}
	}
	return r.takeUp(ctx, req, o, p)
}

// specify describes a room from its past, or else from the request, and lets the game change that.
func (r *room) specify(ctx context.Context, req directory.Request, p past) (Room, error) {
	n, c := r.node, r.node.config
	spec := Room{Name: r.name, Kind: req.Kind, Private: req.Private, Persistent: c.persists(r.name), Moved: p.moving(), Bots: c.Bots, Server: c.Server}
	options := req.Options
	if p.Match != nil {
		spec.Kind, spec.Queue, spec.Private, spec.Persistent, options = p.Kind, p.Queue, p.Private, !p.Transient, p.Options
		spec.Server.Restore = bytes.NewReader(p.Match)
	} else if req.Lineup != nil {
		spec.Queue = req.Lineup.Queue
	}
	n.fitToQueue(&spec)
	spec.Options, _ = url.ParseQuery(options) // a node encoded it
	switch {
	case p.Match != nil && !suits(spec, req):
		return spec, directory.ErrUnsuitable
	case p.Match == nil && !req.Open, req.Seat != nil && !save.HasSeat(p.Match, *req.Seat):
		return spec, directory.ErrAbsent
	case req.Move != nil, req.Invitee != nil, req.Returning && !req.Open: // a resume can only wake a saved room
	case req.Lineup != nil && !req.From.IsValid(): // strangers do not answer for each other
	case !n.addressRooms.Allow(req.From, time.Now()):
		return spec, n.refuse("address", errManyRooms)
	}
	if c.Configure != nil {
		kind, queue := spec.Kind, spec.Queue
		if err := c.Configure(ctx, &spec); err != nil {
			return spec, n.refuse("configure", err)
		}
		spec.Name, spec.Kind, spec.Queue, spec.Moved = r.name, kind, queue, p.moving()
		n.fitToQueue(&spec)
	}
	if p.moving() {
		spec.Persistent, spec.Server.Seed, spec.Server.Setup = !p.Transient, 0, nil
	}
	spec.Persistent = spec.Persistent && n.store.id != ""
	spec.Server.Admit = r.admit(spec.Server.Admit)
	if spec.Persistent && p.Match == nil && c.Store == nil && c.StoreURL == "" {
		return spec, r.checkPredecessor(ctx)
	}
	return spec, nil
}

// checkPredecessor keeps a persistent room from starting afresh while an earlier version's cluster has its save.
func (r *room) checkPredecessor(ctx context.Context) error {
	cluster, err := r.node.dir.Predecessor(ctx, r.name)
	if err != nil || cluster == "" {
		return err
	}
	r.log.Warn("a room waits for the node that has its save, which is in a cluster of another version: "+
		"restart that node in this cluster, or give this one -store if its worlds are its own", "cluster", cluster)
	return directory.ErrHomeAway
}
