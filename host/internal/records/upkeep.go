package records

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/entrain/entrain/host/internal/store"
)

// ErrInUse is matched by the error for a room that seems to be open.
var ErrInUse = errors.New("it is open on a server")

// An Operator works on a store from outside the servers, which may be running.
type Operator struct {
	Store store.Store
	// Quiet is how long an open room may go unsaved. After that its server is taken for dead.
	Quiet time.Duration
}

func (o Operator) inUse(r *Room) bool { return r.Open && time.Since(r.Written) < o.Quiet }

// idleRoom is ReadRoom for a room that no server has open.
func (o Operator) idleRoom(ctx context.Context, room string) (*Room, *Hold, error) {
	r, h, err := ReadRoom(ctx, o.Store, room)
	if err == nil && r != nil && o.inUse(r) {
		err = fmt.Errorf("the room %q: %w", room, ErrInUse)
	}
	return r, h, err
}

// Profile returns an account's record, with the newest value that has been saved. Its
// error matches [fs.ErrNotExist] if there is none.
func (o Operator) Profile(ctx context.Context, account string) (Profile, error) {
	for range maxRaces {
		p, err := ReadProfile(ctx, o.Store, account)
		if err == nil && !p.Exists() {
			err = fs.ErrNotExist
		}
		if err != nil || p.Room == "" {
			return p, err
		}
		r, _, err := ReadRoom(ctx, o.Store, p.Room)
		if err != nil {
			return p, err
		}
		if r != nil {
			if i := r.stay(p.Stay); i >= 0 && r.Stays[i].Profile != nil {
				p.Value = r.Stays[i].Profile
				return p, nil
			}
		}
		// The room has no newer value, unless it handed one back between the two reads.
		if again, err := ReadProfile(ctx, o.Store, account); err != nil || again.version == p.version {
			return p, err
		}
	}
	return Profile{}, errors.New("the profile keeps changing: try again")
}

// DeleteProfile deletes an account's record, and the copy in the room that has it. Its error
// matches ErrInUse while that room is open, and [fs.ErrNotExist] if there is no record.
func (o Operator) DeleteProfile(ctx context.Context, account string) error {
	for range maxRaces {
		p, err := ReadProfile(ctx, o.Store, account)
		switch {
		case err != nil && !errors.Is(err, ErrDamaged):
		case !p.Exists():
			err = fs.ErrNotExist
		case p.Room == "" || o.isStray(ctx, p):
			err = o.Store.Delete(ctx, ProfileKey(account), p.version)
			if err == nil {
				return nil
			}
		default:
			err = o.erase(ctx, p)
		}
		if err != nil && !errors.Is(err, store.ErrConflict) && !IsLost(err) {
			return err
		}
	}
	return errors.New("the profile keeps changing: try again")
}

// isStray reports whether a profile's room has long gone on without it, as after a crash just as its player joined.
func (o Operator) isStray(ctx context.Context, p Profile) bool {
	r, _, _ := ReadRoom(ctx, o.Store, p.Room)
	return r != nil && r.stay(p.Stay) < 0 && r.Written.Sub(p.written) > o.Quiet
}

// erase frees a profile, and leaves no value in the room that had it.
func (o Operator) erase(ctx context.Context, p Profile) error {
	r, h, err := o.idleRoom(ctx, p.Room)
	if err == nil {
		err = Recover(ctx, h, r, p)
	}
	if err != nil || r == nil || r.Transient {
		return err
	}
	r.Stays[r.stay(p.Stay)].Profile = nil
	return h.Write(ctx, *r)
}

// DeleteRoom deletes a room's record, once its profiles are handed back. Its error matches ErrInUse
// while the room is open, or if it has been saved since it was listed as written. A dry run only checks that.
func (o Operator) DeleteRoom(ctx context.Context, room string, written time.Time, dryRun bool) error {
	r, h, err := o.idleRoom(ctx, room)
	if err == nil && r != nil && r.Written.Sub(written) > time.Minute { // the two are by different clocks
		err = ErrInUse
	}
	if err != nil || r == nil || dryRun {
		return err
	}
	return Dissolve(ctx, h, *r)
}
