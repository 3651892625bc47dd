// Package save writes and reads saved matches. A save is:
//
//	"ENTRSAVE"
//	the format's version, the body's length    32 and 64 bits, little-endian
//	the body
//	XXH3-64 of all that                        64 bits
//
// docs/formats.md specifies the body.
package save

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
)

const (
	magic     = "ENTRSAVE"
	version   = 2
	headBytes = len(magic) + 4 + 8
	sumBytes  = 8
)

// A Seat is a player who was in the match.
type Seat struct {
	Player   core.Player
	Identity core.Identity
	Secret   wire.Secret
	Bot      bool
}

// Leaving reports whether the seat had been given up, and the rules were yet to hear of it.
func (s Seat) Leaving() bool { return !s.Bot && s.Secret == wire.Secret{} }

// A Match is what a save holds.
type Match struct {
	Tick, Seed  uint64
	Setup       []byte
	Loaded      bool          // the rules gave Setup to Load
	World       *schema.World // the state after Tick
	Seats       []Seat        // in player order
	Generations []int         // by seat-1: how many players each seat has had
}

// Write writes m in one call to w.
func Write(w io.Writer, m *Match) error {
	plan := m.World.Plan
	b := binary.LittleEndian.AppendUint32([]byte(magic), version)
	b = binary.LittleEndian.AppendUint64(b, 0)
	b = stored.AppendBlob(stored.AppendBlob(b, plan.Name), plan.Version)
	b = stored.AppendBlob(stored.AppendUint(stored.AppendUint(b, m.Tick), m.Seed), m.Setup)
	b = stored.AppendUint(stored.AppendBool(b, m.Loaded), len(m.Generations))
	for _, n := range m.Generations {
		b = stored.AppendUint(b, n)
	}
	b = stored.AppendUint(b, len(m.Seats))
	for _, s := range m.Seats {
		b = stored.AppendIdentity(stored.AppendUint(b, s.Player), s.Identity)
		b = stored.AppendBool(append(b, s.Secret[:]...), s.Bot)
	}
	shape := stored.WorldShape(plan)
	b = shape.AppendWorld(shape.Append(b), m.World, nil)
	binary.LittleEndian.PutUint64(b[headBytes-8:], uint64(len(b)-headBytes))
	if _, err := w.Write(binary.LittleEndian.AppendUint64(b, xxh3.Hash(b))); err != nil {
		return fmt.Errorf("entrain: writing the save: %w", err)
	}
	return nil
}

// Read reads a save of any version of plan's game, and nothing after it. The
// match's World has no static data.
func Read(r io.Reader, plan *schema.Plan) (*Match, error) {
	body, format, err := readBody(r)
	if err != nil {
		return nil, err
	}
	return parse(stored.NewReader(body), format, plan)
}

// readBody returns the body and its format once its checksum holds. Its memory follows the bytes
// that come, not the length that they claim.
func readBody(r io.Reader) ([]byte, uint32, error) {
	var file bytes.Buffer
	if _, err := file.ReadFrom(io.LimitReader(r, int64(headBytes))); err != nil {
		return nil, 0, err
	}
	head := file.Bytes()
	switch start := string(head[:min(len(head), len(magic))]); {
	case len(head) == 0:
		return nil, 0, errors.New("the file is empty")
	case start == "ENTRPLAY":
		return nil, 0, errors.New("the file is a replay")
	case !strings.HasPrefix(magic, start):
		return nil, 0, errors.New("the file is not an Entrain save")
	case len(head) < headBytes:
		return nil, 0, fmt.Errorf("the file is cut short, after %d bytes", len(head))
	}
	format := binary.LittleEndian.Uint32(head[len(magic):])
	size := int64(min(binary.LittleEndian.Uint64(head[headBytes-8:]), math.MaxInt64/2)) + int64(headBytes+sumBytes)
	if _, err := file.ReadFrom(io.LimitReader(r, size-int64(headBytes))); err != nil {
		return nil, 0, err
	}
	b, end := file.Bytes(), file.Len()-sumBytes
	switch {
	case int64(len(b)) < size:
		return nil, 0, fmt.Errorf("the file is cut short, after %d of %d bytes", len(b), size)
	case xxh3.Hash(b[:end]) != binary.LittleEndian.Uint64(b[end:]):
		return nil, 0, errors.New("the file is damaged: its checksum is wrong")
	case format < 1 || format > version:
		return nil, 0, fmt.Errorf("the file has format %d, and this release reads up to %d: update Entrain", format, version)
	}
	return b[headBytes:end], format, nil
}

// HasSeat reports whether a save is sound, and has a seat that a secret resumes.
func HasSeat(file []byte, secret wire.Secret) bool {
	body, format, err := readBody(bytes.NewReader(file))
	if err != nil {
		return false
	}
	m, _, _ := parseHead(stored.NewReader(body), format)
	return secret != wire.Secret{} && slices.ContainsFunc(m.Seats, func(s Seat) bool { return s.Secret == secret })
}

// parseHead reads all that comes before the world.
func parseHead(r *stored.Reader, format uint32) (m *Match, name, gameVersion string) {
	name, gameVersion = r.Text(), r.Text()
	m = &Match{Tick: r.UpTo(core.MaxTick - 1), Seed: r.Uint(), Setup: r.Blob(wire.MaxSetup)}
	m.Loaded = format > 1 && r.UpTo(1) == 1
	m.readSeats(r, format)
	return m, name, gameVersion
}

func parse(r *stored.Reader, format uint32, plan *schema.Plan) (*Match, error) {
	m, name, gameVersion := parseHead(r, format)
	m.World = plan.NewWorld()
	shape := r.Shape()
	switch {
	case r.Failed():
		return nil, stored.ErrMalformed
	case name != plan.Name:
		return nil, fmt.Errorf("the save is of the game %q, not %q", name, plan.Name)
	}
	if err := stored.WorldShape(plan).ReadWorld(m.World, stored.Source{Reader: r, Shape: shape, Tick: m.Tick}); err != nil {
		return nil, fmt.Errorf("in the save, which is of version %q: %w", gameVersion, err)
	}
	if !r.Done() {
		return nil, stored.ErrMalformed
	}
	return m, nil
}

func (m *Match) readSeats(r *stored.Reader, format uint32) {
	for range r.Count(core.MaxSeats) {
		m.Generations = append(m.Generations, int(r.UpTo(core.MaxGeneration+1)))
	}
	taken := make([]bool, len(m.Generations))
	var last core.Player
	for range r.Count(len(taken)) {
		s := Seat{Player: r.Player(), Identity: r.Identity(format > 1)}
		copy(s.Secret[:], r.Bytes(len(s.Secret)))
		s.Bot = r.UpTo(1) == 1
		i := s.Player.Seat() - 1
		if s.Player <= last || i < 0 || i >= len(taken) || taken[i] || s.Player.Generation() >= m.Generations[i] {
			r.Fail()
			return
		}
		m.Seats, taken[i], last = append(m.Seats, s), true, s.Player
	}
}
