package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"runtime/debug"
	"time"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/roomstore"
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
	recording *roomstore.Recording // or nil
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
	if err := n.dir.Claim(ctx, r.name); err != nil {
		return opening{}, err
	}
	if !req.Returning || req.Open { // a resume can only wake a saved room
		if !n.addressRooms.Allow(req.From, time.Now()) {
			return opening{}, n.refuse("address", errManyRooms)
		}
	}
	o, err := r.makeWithin(ctx, req)
	switch {
	case err == nil:
		return o, nil
	case web.IsRefusal(err), errors.Is(err, directory.ErrUnsuitable), errors.Is(err, directory.ErrAbsent), errors.Is(err, directory.ErrUnavailable):
		return opening{}, err
	}
	r.log.Error("a room failed to open", "err", err)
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

// contain turns a panic in a game's code into an error.
func contain(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	return f()
}

func (r *room) make(ctx context.Context, req directory.Request, o *opening) (err error) {
	n := r.node
	o.spec, err = n.specify(ctx, req)
	if err != nil {
		return err
	}
	if n.config.Record && o.spec.Server.Record == nil {
		o.recording, err = n.store.Record(r.name, time.Now())
		if err != nil {
			return fmt.Errorf("starting the recording: %w", err)
		}
		o.spec.Server.Record = o.recording
	}
	o.match, err = n.open(ctx, o.spec)
	if restored := o.spec.Server.Restore != nil; err != nil && restored && o.spec.Persistent {
		return fmt.Errorf("%w (the save is left as it is: move %s away to start afresh)", err, n.store.Path(r.name))
	} else if err != nil {
		return err
	}
	o.spec.Server.Restore = nil // the match has read it
	if o.spec.Persistent {
		return n.dir.Pin(ctx, r.name, true)
	}
	return nil
}

// specify describes a room from its save, or else from the request, and lets the
// game change that.
func (n *node) specify(ctx context.Context, req directory.Request) (Room, error) {
	c := n.config
	spec := Room{Name: req.Room, Kind: req.Kind, Private: req.Private, Persistent: c.persists(req.Room), Bots: c.Bots, Server: c.Server}
	spec.Options, _ = url.ParseQuery(req.Options) // a node encoded it
	switch saved, err := n.restore(&spec); {
	case err != nil:
		return spec, err
	case saved && !suits(spec, req):
		return spec, directory.ErrUnsuitable
	case !saved && !req.Open:
		return spec, directory.ErrAbsent
	}
	if c.Configure != nil {
		kind := spec.Kind
		if err := c.Configure(ctx, &spec); err != nil {
			return spec, n.refuse("configure", err)
		}
		spec.Name, spec.Kind = req.Room, kind
	}
	spec.Persistent = spec.Persistent && n.store != nil
	spec.Server.Admit = n.admit(spec.Name, spec.Server.Admit)
	return spec, nil
}

// restore makes spec the room that was saved under its name, if one was.
func (n *node) restore(spec *Room) (saved bool, err error) {
	if n.store == nil || !n.store.Has(spec.Name) && !spec.Persistent {
		return false, nil
	}
	h, state, err := n.store.Load(spec.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	spec.Kind, spec.Private, spec.Persistent, spec.Server.Restore = h.Kind, h.Private, true, state
	spec.Options, err = url.ParseQuery(h.Options)
	return true, err
}
