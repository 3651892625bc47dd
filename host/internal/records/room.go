// Package records is what a host keeps in its store, and the order of writes that keeps it whole:
//
//	rooms/room-NAME.save      a line of JSON; then the match's save, a handover, and each stay's profile
//	profiles/SHA256.profile   a line of JSON; then the profile
//
// Every write is made on top of the version that its writer read. A node opens a room by writing
// its record, which fences any node that had it before.
//
// While a room has an account's profile, the profile's record names the room and the stay. The
// value is then the one in the room's record, if that lists the stay, so one write saves a trade.
// A stay ends in two writes: the room's record, with the stay marked as over, and then the profile's.
// Whoever wants the profile of a room that is not open makes those same two writes.
//
// docs/formats.md specifies both records.
package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/core"
)

// The folders of a store.
const (
	Rooms    = "rooms"
	Profiles = "profiles"
)

const format = 2

// ErrDamaged is matched by the error for a record that cannot be read, and is left as it is.
var ErrDamaged = errors.New("it cannot be read")

// A Room is a room's record.
type Room struct {
	Kind    string `json:"kind"`
	Options string `json:"options"`
	Private bool   `json:"private"`

	// Queue names the queue that made the match, if one did, and Rating is the mean of its players'.
	Queue  string  `json:"queue,omitempty"`
	Rating float64 `json:"rating,omitempty"`

	// Transient marks a room that is not persistent. Its Match is only for a move.
	Transient bool `json:"transient,omitempty"`
	// Open says that a node was running the room, in Cluster, when this was Written.
	Open    bool      `json:"open,omitempty"`
	Cluster string    `json:"cluster,omitempty"`
	Written time.Time `json:"written,omitzero"`
	// Move names the move that Handover is for.
	Move string `json:"move,omitempty"`

	Match, Handover []byte `json:"-"`
	Stays           []Stay `json:"-"`
}

// A Stay is a time for which a room has an account's profile.
type Stay struct {
	Account, ID string
	Player      core.Player // 0 once the stay is over
	Profile     []byte      // nil means as in the profile's own record
}

// roomHead is the first line. Format 1 has only the room's first three fields, and all that follows is the match.
type roomHead struct {
	Room
	Format int        `json:"format"`
	Writer string     `json:"writer"`
	Serial int        `json:"serial"`
	Sizes  [2]int     `json:"sizes"` // of the match and the handover
	Stays  []stayHead `json:"stays,omitempty"`
}

type stayHead struct {
	Account []byte      `json:"account"` // it need not be UTF-8
	ID      string      `json:"id"`
	Player  core.Player `json:"player"`
	Size    int         `json:"size"`
}

func line(head any) []byte {
	b, _ := json.Marshal(head) // these types always can be
	return append(b, '\n')
}

func (r Room) encode(writer string, serial int) []byte {
	head := roomHead{Room: r, Format: format, Writer: writer, Serial: serial, Sizes: [2]int{len(r.Match), len(r.Handover)}}
	parts := [][]byte{nil, r.Match, r.Handover}
	for _, s := range r.Stays {
		head.Stays = append(head.Stays, stayHead{[]byte(s.Account), s.ID, s.Player, len(s.Profile)})
		parts = append(parts, s.Profile)
	}
	parts[0] = line(head)
	return bytes.Join(parts, nil)
}

func readHead(data []byte, head any, version *int) (rest []byte, err error) {
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	if err := json.Unmarshal(first, head); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	} else if *version > format {
		return nil, fmt.Errorf("%w: it has format %d, and this release reads up to %d: update Entrain", ErrDamaged, *version, format)
	}
	return rest, nil
}

func parseRoom(data []byte) (r Room, writer string, err error) {
	var head roomHead
	rest, err := readHead(data, &head, &head.Format)
	if err != nil {
		return Room{}, "", err
	}
	if head.Format < format {
		head.Sizes = [2]int{len(rest), 0}
	}
	fits := true
	take := func(size int) (part []byte) {
		fits = fits && size >= 0 && size <= len(rest)
		if fits && size > 0 {
			part, rest = rest[:size:size], rest[size:]
		}
		return part
	}
	r = head.Room
	r.Match, r.Handover = take(head.Sizes[0]), take(head.Sizes[1])
	for _, s := range head.Stays {
		r.Stays = append(r.Stays, Stay{string(s.Account), s.ID, s.Player, take(s.Size)})
	}
	if !fits || len(rest) > 0 || r.Match == nil && !r.Transient {
		return Room{}, "", fmt.Errorf("%w: its length is not what its first line says", ErrDamaged)
	}
	return r, head.Writer, nil
}
