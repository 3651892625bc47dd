package records

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/entrain/entrain/host/internal/store"
)

// A Profile is an account's record.
type Profile struct {
	Account string
	// Room and Stay say who has the profile. They are empty if no one has.
	Room, Stay string
	// Value is nil if none has been kept. While a room has the profile, that room's may be newer.
	Value []byte

	version string
	written time.Time
}

type profileHead struct {
	Format  int       `json:"format"`
	Write   string    `json:"write"` // makes each write differ, so that no version comes twice
	Written time.Time `json:"written"`
	Account []byte    `json:"account"`
	Room    string    `json:"room,omitempty"`
	Stay    string    `json:"stay,omitempty"`
	Size    int       `json:"size"`
}

// ProfileKey returns the key of an account's record.
func ProfileKey(account string) string {
	return fmt.Sprintf("%s/%x.profile", Profiles, sha256.Sum256([]byte(account)))
}

// ReadProfile returns an account's record, which is empty if there is none.
func ReadProfile(ctx context.Context, s store.Store, account string) (Profile, error) {
	data, version, err := s.Get(ctx, ProfileKey(account))
	if errors.Is(err, fs.ErrNotExist) {
		return Profile{Account: account}, nil
	} else if err != nil {
		return Profile{}, err
	}
	p, err := parseProfile(data)
	if err == nil && p.Account != account {
		err = fmt.Errorf("%w: it is of another account", ErrDamaged)
	}
	if err != nil {
		return Profile{version: version}, fmt.Errorf("%s: %w", ProfileKey(account), err)
	}
	p.version = version
	return p, nil
}

func parseProfile(data []byte) (Profile, error) {
	var head profileHead
	rest, err := readHead(data, &head, &head.Format)
	if err == nil && len(rest) != head.Size {
		err = fmt.Errorf("%w: its length is not what its first line says", ErrDamaged)
	}
	return Profile{Account: string(head.Account), Room: head.Room, Stay: head.Stay, Value: append([]byte(nil), rest...), written: head.Written}, err
}

// Exists reports whether the store had the record.
func (p Profile) Exists() bool { return p.version != "" }

// Write replaces the record that p was read from, or fails with [store.ErrConflict].
func (p Profile) Write(ctx context.Context, s store.Store) error {
	head := profileHead{format, rand.Text(), time.Now().UTC(), []byte(p.Account), p.Room, p.Stay, len(p.Value)}
	_, err := s.Put(ctx, ProfileKey(p.Account), append(line(head), p.Value...), p.version)
	return err
}

// HandBack frees the profile of a stay that is over, unless that has been done. The
// room's record must say so first.
func HandBack(ctx context.Context, s store.Store, stay Stay) (err error) {
	for range maxRaces {
		var p Profile
		p, err = ReadProfile(ctx, s, stay.Account)
		if err != nil || p.Stay != stay.ID {
			return err
		}
		p.Room, p.Stay = "", ""
		if stay.Profile != nil {
			p.Value = stay.Profile
		}
		err = p.Write(ctx, s)
		if !errors.Is(err, store.ErrConflict) {
			break
		}
	}
	return err
}

// Recover frees a profile from a room that is not open, given what ReadRoom returned. If a
// node runs the room after all, either that node loses its hold or this call does.
func Recover(ctx context.Context, h *Hold, r *Room, p Profile) error {
	if r == nil {
		r = &Room{Transient: true}
	}
	i := r.stay(p.Stay)
	if i < 0 { // the room was not saved after it took the profile
		i, r.Stays = len(r.Stays), append(r.Stays, Stay{Account: p.Account, ID: p.Stay})
	}
	if r.Transient {
		return Dissolve(ctx, h, *r)
	}
	r.Stays[i].Player, r.Open, r.Move, r.Handover = 0, false, "", nil
	if err := h.Write(ctx, *r); err != nil {
		return err
	}
	return HandBack(ctx, h.store, r.Stays[i])
}

func (r *Room) stay(id string) int {
	return slices.IndexFunc(r.Stays, func(s Stay) bool { return s.ID == id })
}

// Dissolve ends a room for good: it hands back every profile as the record has it, and deletes the record.
func Dissolve(ctx context.Context, h *Hold, r Room) error {
	last := Room{Transient: true, Stays: slices.Clone(r.Stays)}
	for i := range last.Stays {
		last.Stays[i].Player = 0
	}
	err := h.Write(ctx, last)
	for i := 0; err == nil && i < len(last.Stays); i++ {
		err = HandBack(ctx, h.store, last.Stays[i])
	}
	if err != nil {
		return err
	}
	if err := h.Delete(ctx); !IsLost(err) {
		return err
	}
	return nil // whoever wrote since had nothing to lose
}
