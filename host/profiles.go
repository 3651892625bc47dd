package host

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/entrain/entrain/host/internal/delay"
	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/internal/net/roomname"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const (
	// fetchTime is how long a joiner waits for a profile before its client is told to dial again.
	fetchTime = 4 * time.Second
	// directTime is how long a transfer waits for its room. Its client then tries by itself.
	directTime = 20 * time.Second
	// firstPause is the first wait between attempts at either, which then doubles up to lookEvery.
	firstPause = 5 * time.Millisecond
)

var (
	errProfile   = errors.New("your profile could not be read; the server's log says why")
	errOutdated  = errors.New("this room still runs an older version of the game than your profile is from: try again soon")
	errTwoStores = errors.New("the game has profiles, but the nodes of its cluster do not share a store: give them all the same -store")
)

// A matchHost is a room as its match sees it.
type matchHost struct {
	*room
	plan *schema.Plan
}

// Changed implements [session.Host].
func (h matchHost) Changed() { h.wake() }

// Fetch implements [session.Host].
func (h matchHost) Fetch(account, stay string, polite bool, done func([]byte, error)) {
	go func() {
		var profile []byte
		err := h.retry(fetchTime, func(ctx context.Context) (err error) {
			profile, err = h.fetch(ctx, account, stay, polite)
			return err
		})
		done(profile, err)
	}()
}

// retry calls f until it returns nil or an ending, for up to d, while the match runs. A copy
// of a room that has been closed must not take a player away from where it has gone since.
func (h matchHost) retry(d time.Duration, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(h.life, d)
	defer cancel()
	for pause := firstPause; ; pause = min(2*pause, lookEvery) {
		err := f(ctx)
		if _, final := errors.AsType[*wire.Ending](err); err == nil || final || delay.Sleep(ctx, pause) != nil {
			return err
		}
	}
}

// fetch takes a profile if it is free, and otherwise sees to it that it will be.
func (h matchHost) fetch(ctx context.Context, account, stay string, polite bool) (profile []byte, err error) {
	n := h.node
	if slices.ContainsFunc(n.dir.Nodes(), func(d directory.Node) bool { return d.ID != n.id && (d.Store != n.store.id || d.Store == "") }) {
		return nil, h.unreadable(account, errTwoStores)
	}
	p, err := records.ReadProfile(ctx, n.store, account)
	err = cmp.Or(ctx.Err(), err)
	switch {
	case err != nil:
	case p.Room == "" && n.isOutdated() && records.Drops(h.plan, p.Value):
		err = n.turnAway(wire.Refused, "draining", errOutdated)
	case p.Room == "" || p.Stay == stay: // the latter after a write that seemed to fail
		profile, err = records.Unpack(h.plan, p.Value)
		if err == nil && p.Room == "" {
			p.Room, p.Stay = h.name, stay
			err = p.Write(ctx, n.store)
		}
	case polite && p.Room != h.name:
		err = session.SignedInElsewhere()
	default:
		err = errors.Join(n.free(ctx, p), directory.ErrUnavailable)
	}
	if errors.Is(err, records.ErrDamaged) {
		return nil, h.unreadable(account, err)
	}
	return profile, err
}

// isOutdated reports whether a node of another build has started since this one.
func (n *node) isOutdated() bool {
	return slices.ContainsFunc(n.dir.Nodes(), func(d directory.Node) bool { return d.Build != n.config.build && d.Started.After(n.started) })
}

func (h matchHost) unreadable(account string, why error) error {
	h.log.Error("a player is refused, and the profile is left as it is", "account", account, "err", why)
	return h.node.turnAway(wire.Refused, "failure", errProfile)
}

// free has a profile's room give it up, or takes it from that room's save if the room is not open.
func (n *node) free(ctx context.Context, p records.Profile) error {
	if err := n.askRelease(ctx, p); !errors.Is(err, directory.ErrAbsent) {
		return err
	}
	saved, hold, err := records.ReadRoom(ctx, n.store, p.Room)
	if err != nil {
		return err
	}
	// A node that has opened the room since then is either found now, or has written the record after this read.
	if err := n.askRelease(ctx, p); !errors.Is(err, directory.ErrAbsent) {
		return err
	}
	return records.Recover(ctx, hold, saved, p)
}

func (n *node) askRelease(ctx context.Context, p records.Profile) error {
	at, err := n.dir.Locate(ctx, p.Room)
	switch {
	case err != nil:
		return err
	case at.Holder == nil:
		return directory.ErrAbsent
	}
	return n.dir.Ask(ctx, at.Holder.ID, directory.Request{Room: p.Room, Release: &directory.Release{Account: p.Account, Stay: p.Stay}})
}

// Direct implements [session.Host].
func (h matchHost) Direct(room string, who session.Invitee, done func(string, error)) {
	n := h.node
	name, err := roomname.Parse(room)
	if err != nil {
		done("", n.turnAway(wire.Refused, "request", err))
		return
	}
	req := n.transferTo(name)
	req.Invitee, req.Returning, req.Build = &who, true, wire.Build(h.plan.Print)
	go func() {
		if name == h.name && h.match.ended() { // the next match of that name cannot open until the player has gone
			done(name, nil)
			return
		}
		err := h.retry(directTime, func(ctx context.Context) error {
			_, err := n.placer.Named(ctx, req)
			if err != nil {
				err = n.explain(err, name, false)
			}
			if refused, ok := errors.AsType[*transport.RefusedError](err); ok {
				return &wire.Ending{Code: wire.Refused, Text: refused.Reason}
			}
			return err
		})
		if _, final := errors.AsType[*wire.Ending](err); !final {
			err = nil
		}
		done(name, err)
	}()
}

// transferTo returns the request for a room that the rules have named.
func (n *node) transferTo(room string) directory.Request {
	kind, _ := n.config.kind("") // there is always a default
	return directory.Request{Room: room, Open: !roomname.IsCode(room), Kind: kind, Private: room != roomname.Default}
}
